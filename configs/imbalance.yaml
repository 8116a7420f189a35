# The comparison that papers on imbalanced data make (Galar et al. 2012).
# Add a method with your own `pool`, and run with --plugin.
title: Pools of trees for imbalanced classes
dataset: [balance-scale, breast-cancer, car, glass, labor, pima, solar-flare, titanic]
protocol: 5x2cv
metrics: [roc-auc, g-mean, macro-f1, pr-auc]
member: c45
methods:
  Bagging: {pool: {name: bagging, size: 40}}
  AdaBoost: {pool: {name: adaboost, size: 40}}
  UnderBagging: {pool: {name: under-bagging, size: 40}}
  SMOTEBagging: {pool: {name: smote-bagging, size: 40}}
  RUSBoost: {pool: {name: rusboost, size: 40}}
  SMOTEBoost: {pool: {name: smoteboost, size: 40}}
  EasyEnsemble: {pool: {name: easy-ensemble, size: 4, rounds: 10}}
  Self-paced: {pool: {name: self-paced, size: 40}}
baseline: Bagging
ranked: true
figures:
  - {kind: critical-difference, metric: g-mean}
  - {kind: roc, datasets: &two [breast-cancer, pima, titanic]}
  - {kind: precision-recall, datasets: *two}
