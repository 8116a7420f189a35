format: 3
versions: {mcs-cli: 0.3.0, source: 5a239028df38ec7a, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  title: EBNN under the protocol that its text states
  source: 'Zhao 2017, doi:10.16180/j.cnki.issn1007-7820.2017.12.011: ensemble-based neural network.'
  notes: ['The published table and the claims are with the 5x10 run, ebnn, whose protocol fits its spreads.']
  baseline: EBNN
  test: paired-t
  figures:
  - {kind: ranks}
  - {kind: critical-difference}
  seed: 0
  metrics: [accuracy]
  dataset:
  - name: australian
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: balance-scale
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: balloons
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: banknote
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: breast-cancer
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: vertebral
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: labor
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: glass
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: hayes-roth
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: solar-flare
    protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 345
  test_rows: 345
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 312
  test_rows: 312
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 38
  test_rows: 38
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 686
  test_rows: 686
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 143
  test_rows: 143
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 155
  test_rows: 155
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 28
  test_rows: 28
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 107
  test_rows: 107
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 80
  test_rows: 80
  test_over_train: 1.0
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
  protocol: {name: 5x2cv, repeats: 5, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5x2 cross-validation
  trials: 10
  train_rows: 162
  test_rows: 162
  test_over_train: 1.0
  skipped: {}
methods:
- {name: EBNN, pool: bagging of 50 x c45, family: fixed}
- {name: EP, pool: bagging of 50 x c45, family: fixed}
- {name: Bagging, pool: bagging of 50 x c45, family: fixed}
- {name: C4.5, pool: single c45, family: fixed}
- {name: BP, pool: single bp (hidden=half), family: fixed}
- {name: SVM, pool: 'single svm (kernel=linear, scale=range)', family: fixed}
