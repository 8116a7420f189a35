format: 3
versions: {mcs-cli: 0.3.0, source: 5a239028df38ec7a, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  title: Bagging distilled into one net (EBNN)
  source: 'Zhao 2017, doi:10.16180/j.cnki.issn1007-7820.2017.12.011: ensemble-based neural network.'
  notes: ['The paper says 5x2 cross-validation and 50 models, but its spreads fit ten folds. So this run,
      at 5x10, stands beside the printed table, and ebnn-5x2 has the same methods at 5x2.', 'In the published
      cells, the standard deviation is in brackets, * means that EBNN was significantly better and v that
      it was worse. In our table, - and + say the same of a column, after Holm''s adjustment.', 'The printed
      averages (82.163, 81.329, 82.05, 77.884, 81.57, 80.093) do not match the printed rows, so the published
      averages here are recomputed; BP''s is then above EBNN''s. The printed mean ranks are 2.45, 2.65,
      3.3, 4.7, 3.55 and 3.75. The printed wins, ties and losses, turned to each column''s side as ours
      are, are 4/1/5, 3/2/5, 1/1/8, 4/1/5 and 3/0/7.', 'The paper''s solar-flare file is unknown: its
      majority class is 86.8% and ours is 88.9%, which lifts all of our averages by about 0.2. The paper''s
      "column" is vertebral.', 'Ours: 50 trees; the pruning formula, as the cited one was not found, keeping
      30% of the trees by out-of-fold votes; and the nets'' decay and optimiser, one setting chosen on
      the bundled data. Size and time are compared as geometric means of ratios, and the time depends
      on the machine.']
  baseline: EBNN
  test: paired-t
  figures:
  - {kind: ranks}
  - {kind: critical-difference}
  published:
    australian: {EBNN: 86.3 (4.17), EP: 87.03 (4.16), Bagging: 86.3 (3.6), C4.5: 86.01 (4.47), BP: 84.78
        (4.64)*, SVM: 84.71 (4.19)*}
    balance-scale: {EBNN: 91.44 (1.29), EP: 81.68 (3.71)*, Bagging: 82.32 (3.72)*, C4.5: 77.52 (4.39)*,
      BP: 90 (2.15)*, SVM: 87.36 (2.51)*}
    balloons: {EBNN: 71.52 (18.17), EP: 77.5 (14.11), Bagging: 72.23 (15.26), C4.5: 60.98 (13.02)*, BP: 77.05
        (14.67), SVM: 74.37 (13.06)}
    banknote: {EBNN: 99.31 (0.80), EP: 98.87 (0.69), Bagging: 98.83 (0.96), C4.5: 97.89 (1.2)*, BP: 100
        (0.00)v, SVM: 97.92 (1.19)*}
    breast-cancer: {EBNN: 73.95 (6.61), EP: 73.26 (7.57), Bagging: 73.24 (6.92), C4.5: 75.89 (5.66)v,
      BP: 67.67 (6.8)*, SVM: 69.05 (8.53)*}
    vertebral: {EBNN: 84.84 (4.81), EP: 82.26 (6.82)*, Bagging: 83.55 (6.09), C4.5: 79.68 (7.41)*, BP: 84.84
        (6.29), SVM: 79.35 (7.5)*}
    labor: {EBNN: 80.83 (14.18), EP: 85 (13.18), Bagging: 80.5 (13.56), C4.5: 79.67 (13.89), BP: 89.67
        (12.79), SVM: 91.83 (12.59)}
    glass: {EBNN: 67.09 (11.16), EP: 72.42 (8.41)v, Bagging: 73.86 (11.47)v, C4.5: 67.03 (9.41), BP: 65.89
        (11.32), SVM: 57.74 (9.10)*}
    hayes-roth: {EBNN: 79.81 (8.85), EP: 72.94 (10.77)*, Bagging: 82.2 (10.45)*, C4.5: 70.3 (10.67)*,
      BP: 82.12 (7.66), SVM: 81.76 (8.73)}
    solar-flare: {EBNN: 86.8 (1.36), EP: 86.8 (1.36), Bagging: 86.8 (1.36), C4.5: 86.8 (1.36), BP: 82.44
        (4.37), SVM: 86.65 (1.40)}
  claims:
  - says: EBNN has the best mean rank
    method: EBNN
    beats: [EP, Bagging, C4.5, BP, SVM]
    ranks: true
  - method: EBNN
    beats: [Bagging]
  - method: EBNN
    beats: [C4.5]
    by: 4.0
  - method: EBNN
    beats: [BP]
    by: 1.0
  - method: EBNN
    beats: [SVM]
    by: 2.0
  - metric: model-size
    says: EBNN is smaller than Bagging
    method: EBNN
    beats: [Bagging]
  - metric: prediction-time
    says: EBNN predicts faster than Bagging
    method: EBNN
    beats: [Bagging]
  seed: 0
  metrics: [accuracy]
  dataset:
  - name: australian
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: balance-scale
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: balloons
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: banknote
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: breast-cancer
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: vertebral
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: labor
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: glass
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: hayes-roth
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  - name: solar-flare
    protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  methods:
    EBNN:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 50, rows: 1.0}
      fusion: {name: mean, abstain: null, weights: null}
      distil: {name: bp, hidden: wide, decay: 1.0, max_iter: 100, init: null, augment: 0}
    EP:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 50, rows: 1.0}
      select: {name: margin, keep: 0.3}
      fusion: {name: vote, abstain: null, weights: null, ties: support}
    Bagging:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 50, rows: 1.0}
      fusion: {name: vote, abstain: null, weights: null, ties: support}
    C4.5:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    BP:
      member:
      - {name: bp, hidden: half, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    SVM:
      member:
      - {name: svm, kernel: linear, C: 1.0, gamma: null, scale: range, max_rows: null}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
metrics:
- {name: accuracy, better: higher, percent: true, classwise: false, digits: .3f}
datasets:
- name: australian
  rows: 690
  features: 14
  nominal: 8
  missing: 0
  target: class
  classes: {'0': 383, '1': 307}
  nominal_columns: [A1, A4, A5, A6, A8, A9, A11, A12]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: '1'
  cautions: []
  digest: 0732acaeadd67f3e5588a1ccd213a670271edc323ec96e1c5455d5e0df990731
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 621
  test_rows: 69
  test_over_train: 0.1111111111111111
  skipped: {}
- name: balance-scale
  rows: 625
  features: 4
  nominal: 0
  missing: 0
  target: class
  classes: {B: 49, L: 288, R: 288}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 1f6c3c37217e9224409af04beab4447b70c0ea26f0bbc47a921af943baf2c553
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 562
  test_rows: 62
  test_over_train: 0.1111111111111111
  skipped: {}
- name: balloons
  rows: 76
  features: 4
  nominal: 4
  missing: 0
  target: class
  classes: {F: 41, T: 35}
  nominal_columns: [color, size, act, age]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: T
  cautions: ['60 of 76 rows are duplicates of others, so test rows have twins in training; if they are
      copies and not new cases, the scores are too high, so give the protocol `copies: together`']
  digest: 58aa2baa9bf40e3496c98d0291d2a06a677aec992e572d7ea1d21445c45372a4
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 68
  test_rows: 8
  test_over_train: 0.11111111111111109
  skipped: {}
- name: banknote
  rows: 1372
  features: 4
  nominal: 0
  missing: 0
  target: class
  classes: {'0': 762, '1': 610}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: '1'
  cautions: []
  digest: 2ac105932672a13238eab02ea3d6ccbd2dcb98fee8778591496cd5272d76f826
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 1235
  test_rows: 137
  test_over_train: 0.1111111111111111
  skipped: {}
- name: breast-cancer
  rows: 286
  features: 9
  nominal: 9
  missing: 9
  target: class
  classes: {no-recurrence-events: 201, recurrence-events: 85}
  nominal_columns: [age, menopause, tumor-size, inv-nodes, node-caps, deg-malig, breast, breast-quad,
    irradiat]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: recurrence-events
  cautions: []
  digest: 5384ca7888ed30d340e33089967e026876c19e05560319e8c45a6106cdc616f0
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 257
  test_rows: 29
  test_over_train: 0.11111111111111113
  skipped: {}
- name: vertebral
  rows: 310
  features: 6
  nominal: 0
  missing: 0
  target: class
  classes: {Hernia: 60, Normal: 100, Spondylolisthesis: 150}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 2c0726d273faff4260cb138b4a92d96ac2a93e52119d19f519363398bc98a6dd
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 279
  test_rows: 31
  test_over_train: 0.1111111111111111
  skipped: {}
- name: labor
  rows: 57
  features: 16
  nominal: 8
  missing: 326
  target: class
  classes: {bad: 20, good: 37}
  nominal_columns: [cost-of-living-adjustment, pension, education-allowance, vacation, longterm-disability-assistance,
    contribution-to-dental-plan, bereavement-assistance, contribution-to-health-plan]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: bad
  cautions: []
  digest: 58d8abe4f15096ae22f97a0044e9560fa0d57fbb34f207eda63fc8dccfb6157b
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 51
  test_rows: 6
  test_over_train: 0.11111111111111112
  skipped: {}
- name: glass
  rows: 214
  features: 9
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 70, '2': 76, '3': 17, '5': 13, '6': 9, '7': 29}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: c6d2706bd139da5292390343f22a0bda592fba4548e4ad6efaa9c4603727f596
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 193
  test_rows: 21
  test_over_train: 0.1111111111111111
  skipped: {}
- name: hayes-roth
  rows: 160
  features: 4
  nominal: 4
  missing: 0
  target: class
  classes: {'1': 65, '2': 64, '3': 31}
  nominal_columns: [hobby, age, education, marital]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: ['76 of 160 rows are duplicates of others, so test rows have twins in training; if they are
      copies and not new cases, the scores are too high, so give the protocol `copies: together`']
  digest: d2bb7bd63a4c9629bc62fa8c17f7d1ca77f4565cd1437903d3059354fff94d0c
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 144
  test_rows: 16
  test_over_train: 0.1111111111111111
  skipped: {}
- name: solar-flare
  rows: 323
  features: 10
  nominal: 10
  missing: 0
  target: class
  classes: {'0': 287, '1': 29, '2': 7}
  nominal_columns: [zurich_class, largest_spot_size, spot_distribution, activity, evolution, previous_24h,
    historically_complex, became_complex, area, largest_spot_area]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: ['166 of 323 rows are duplicates of others, so test rows have twins in training; if they are
      copies and not new cases, the scores are too high, so give the protocol `copies: together`']
  digest: 7f4f01d401ea7c03a62c0bb273163a01feb1c4bb2212e68aa23cbd662f555a90
  protocol: {name: kfold, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, folds: 10}
  design: 5 x 10-fold cross-validation
  trials: 50
  train_rows: 291
  test_rows: 32
  test_over_train: 0.1111111111111111
  skipped: {}
methods:
- {name: EBNN, pool: bagging of 50 x c45, family: fixed}
- {name: EP, pool: bagging of 50 x c45, family: fixed}
- {name: Bagging, pool: bagging of 50 x c45, family: fixed}
- {name: C4.5, pool: single c45, family: fixed}
- {name: BP, pool: single bp (hidden=half), family: fixed}
- {name: SVM, pool: 'single svm (kernel=linear, scale=range)', family: fixed}
