# What `mcs fit` trains unless it is given a spec. Each member is the mean of its five out-of-fold
# fits, and is weighted by greedy selection on their log-loss. None of them keeps a training row,
# and no leaf rests on fewer than three, as one row's leaves would give its values away.
# `when` adapts it to a table's size; its `columns` are those that are not text. This one setting
# was chosen on the sets that docs/performance.md names.
title: The recommended system
dataset: [glass, vehicle]   # for `mcs run recommended`; `mcs fit` uses the file that it is given
methods:
  recommended:
    member:   # the quickest first, as --time-limit keeps those that have finished
      - {name: text, when: {text: [1, null]}}
      - logistic

      - {name: bp, hidden: 32, decay: 10, when: {rows: [1, 2000], columns: [1, 1000]}}
      - {name: bp, hidden: 32, decay: 0.3, max_rows: 250000, when: {columns: [1, 1000]}}
      - {name: bp, hidden: 96, decay: 0.3, when: {rows: [1, 50000], columns: [1, 1000], classes: [11, null]}}
      - {name: bp, hidden: 32, max_rows: 20000, when: {rows: [1001, null], columns: [1001, null]}}

      - {name: forest, trees: 60, min_distinct: 3, when: {rows: [1, 2000], columns: [1, null]}}
      - {name: forest, extra: true, trees: 60, features: 0.5, min_distinct: 3, when: {rows: [1, 2000], columns: [1, 1000]}}
      - {name: forest, extra: true, trees: 20, features: 0.6, max_rows: 4000, min_distinct: 3, when: {rows: [2001, 300000], columns: [1, 1000]}}

      - name: boosting   # deep trees
        leaves: 64
        min_leaf: 3
        rate: 0.1
        features: 0.5
        min_distinct: 3
        when: {rows: [150, 50000], columns: [1, 1000], classes: [2, 10], text: [0, 0]}
      - name: boosting   # with text, where there are too few rows for the next one
        min_distinct: 3
        when: {rows: [150, 999], columns: [1, 1000], classes: [2, 10], text: [1, null]}
      - name: boosting   # shallow trees on derived columns
        derived: true
        leaves: 16
        min_leaf: 10
        rate: 0.1
        features: 0.2
        bins: 63
        min_distinct: 3
        when: {rows: [1000, 50000], columns: [1, 1000], classes: [2, 10]}
      - name: boosting   # for long tables
        leaves: 63
        rate: 0.25
        rounds: 70
        max_rows: 100000
        min_distinct: 3
        when: {rows: [50001, null], columns: [1, 1000], classes: [2, 10]}
      - name: boosting   # for wide tables
        leaves: 8
        min_leaf: 10
        rate: 0.15
        rounds: 150
        features: 0.1
        bins: 15
        min_distinct: 3
        when: {columns: [1001, null], classes: [2, 10]}
    pool: folds
    fusion: {name: greedy, loss: log-loss}
    calibrate: temperature
