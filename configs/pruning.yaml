# The comparison that papers on ensemble pruning make (Martínez-Muñoz et al. 2009).
# Add a method with your own `select`, and run with --plugin.
title: Keeping 20 of 100 bagged trees
dataset:
  [australian, balance-scale, breast-cancer, car, glass, hayes-roth, pima, seeds, sonar, vehicle,
   vowel, wdbc]
protocol: 5x2cv
metrics: [accuracy, model-size]
member: c45
pool: {name: bagging, size: 100}
fusion: vote
methods:
  All 100:
  First 20: {pool: {name: bagging, size: 20}}
  Top: {select: {name: top, keep: 20}}
  Reduce-error: {select: {name: reduce-error, keep: 20}}
  Kappa: {select: {name: kappa, keep: 20}}
  Complementarity: {select: {name: complementarity, keep: 20}}
  Margin: {select: {name: margin, keep: 20}}
  Orientation: {select: {name: orientation, keep: 20}}
  DREP: {select: {name: drep, keep: 20}}
baseline: All 100
ranked: true
figures:
  - {kind: critical-difference}
  - {kind: kappa-error, methods: All 100, datasets: [glass, pima, vehicle]}
