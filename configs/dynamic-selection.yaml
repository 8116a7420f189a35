# The comparison that papers on dynamic selection make (Cruz, Sabourin and Cavalcanti 2018).
# Add your rule to `fusion`, and run with --plugin.
title: Dynamic selection from 100 bagged perceptrons
dataset:
  [australian, balance-scale, breast-cancer, car, glass, hayes-roth, pima, seeds, sonar, vehicle,
   vowel, wdbc]
# Half the rows train the pool, a quarter measure its competence, and a quarter test.
protocol: {name: holdout, test: 0.25, validation: 0.25, repeats: 20}
member: perceptron
pool: {name: bagging, size: 100}
fusion:
  [ola, lca, mla, rank, a-priori, a-posteriori, mcb, knora-e, knora-u, knop, des-p, des-knn,
   des-clustering, des-rrc, des-kl, des-mi, meta-des, {name: knora-e, frienemy: true}, vote,
   single-best, oracle]
baseline: vote
ranked: true
figures: [{kind: critical-difference}]
