format: 2
versions: {mcs-cli: 0.2.0, source: 493f417e5392b679, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  metrics: [accuracy, roc-auc]
  baseline: Tree
  seed: 0
  dataset:
  - name: iris
    protocol: {name: kfold, repeats: 1, label_noise: 0.0, folds: 3}
  - name: labor
    protocol: {name: kfold, repeats: 1, label_noise: 0.0, folds: 3}
  methods:
    Tree:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    Bagging:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 5, rows: 1.0}
      fusion: {name: mean, abstain: null, weights: null}
      decide: {name: coverage, coverage: 0.9, per_class: false}
metrics:
- {name: accuracy, better: higher, percent: true, classwise: false, digits: .3f}
- {name: roc-auc, better: higher, percent: false, classwise: true, digits: .3f}
datasets:
- name: iris
  rows: 150
  features: 4
  nominal: 0
  missing: 0
  target: class
  classes: {Iris-setosa: 50, Iris-versicolor: 50, Iris-virginica: 50}
  nominal_columns: []
  date_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 4ff7d93df905edde24c5b69f451f8c6f12a634b7f27b47793dcdf08cf81c75c9
  protocol: {name: kfold, repeats: 1, label_noise: 0.0, folds: 3}
  design: 1 x 3-fold cross-validation
  trials: 3
  train_rows: 100
  test_rows: 50
  test_over_train: 0.5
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
  unused_columns: []
  group: null
  positive: bad
  cautions: []
  digest: 58d8abe4f15096ae22f97a0044e9560fa0d57fbb34f207eda63fc8dccfb6157b
  protocol: {name: kfold, repeats: 1, label_noise: 0.0, folds: 3}
  design: 1 x 3-fold cross-validation
  trials: 3
  train_rows: 38
  test_rows: 19
  test_over_train: 0.5
  skipped: {}
methods:
- {name: Tree, pool: single c45, family: fixed}
- {name: Bagging, pool: bagging of 5 x c45, family: fixed}
