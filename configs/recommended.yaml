# What `mcs fit` trains unless it is given a spec: unlike members, weighted by greedy selection on
# their out-of-fold Brier score. This one setting was chosen on the bundled datasets.
title: The recommended system
dataset: [glass, vehicle]   # for `mcs run recommended`; `mcs fit` uses the file that it is given
methods:
  recommended:
    member:
      - {name: forest, max_rows: 20000}
      - {name: forest, extra: true, max_rows: 20000}
      - lssvm
      - logistic
      - {name: knn, weighted: true, max_rows: 20000}
      - {name: bp, hidden: 8, decay: 3}
      - {name: bp, hidden: 32, decay: 0.3, max_iter: 200}
    fusion: greedy
