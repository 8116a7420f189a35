# Every belief rule on members that give true masses, each from a block of two columns.
# Add your rule to `fusion`, and run with --plugin.
title: Belief rules on evidential members
dataset:
  [australian, balance-scale, banknote, glass, hayes-roth, iris, pima, seeds, sonar, vehicle, wdbc,
   wireless]
protocol: 5x2cv
metrics: [accuracy, brier]
member: [evidential-knn, gaussian-bpa]
pool: {name: subspaces, block_size: 2, partitions: 1}
fusion:
  [dempster, conjunctive, {name: yager, pairwise: true}, dubois-prade, pcr6, florea, disjunctive,
   cautious, bold, lns, mean-mass, murphy, deng, zhang, yuan, xiao]
baseline: dempster
ranked: true
figures: [{kind: critical-difference}]
