# Which rules survive a failing source? Four sensors watch a machine, and each has its own net.
# The nets are trained once; only the test rows are spoilt.
title: Sensors that fail
dataset: sensors
protocol: 5x2cv
member: dirichlet-net
pool: views
baseline: mean
sweep:
  protocol.test_conflict: [0, 0.4]
  protocol.test_dropout: [0, 0.3]
  protocol.test_noise: [0, 0.3]
methods:
  one net: {pool: single}
  single-best: {fusion: single-best}
  vote: {fusion: vote}
  mean: {fusion: mean}
  dempster: {fusion: dempster}
  pcr6: {fusion: pcr6}
