format: 1
versions: {mcs-cli: 0.1.0, source: 01decd373150cb9b, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, pandas: 3.1.2}
spec:
  title: A saved run
  metrics: [accuracy, log-loss]
  baseline: One tree
  published:
    iris: {One tree: '94'}
  claims:
  - method: Evidential nets
    beats: [One tree]
  seed: 0
  dataset:
  - name: iris
    protocol: {name: 5x2cv, repeats: 2}
  - name: labor
    protocol: {name: 5x2cv, repeats: 2}
  methods:
    One tree:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    Bagging (size=2):
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 2, rows: 1.0}
      fusion: {name: majority, abstain: null}
    Bagging (size=4):
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: bagging, size: 4, rows: 1.0}
      fusion: {name: majority, abstain: null}
    Evidential nets:
      member:
      - {name: evidential-net, hidden: root, decay: 1.0, max_iter: 100, init: null, neighbours: 5, mixed_sets: 32}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: dempster, abstain: null, decision: pignistic, discount: false}
datasets:
- name: iris
  rows: 150
  features: 4
  nominal: 0
  missing: 0
  target: class
  classes: {Iris-setosa: 50, Iris-versicolor: 50, Iris-virginica: 50}
  nominal_columns: []
  unused_columns: []
  digest: 4ff7d93df905edde24c5b69f451f8c6f12a634b7f27b47793dcdf08cf81c75c9
  protocol: {name: 5x2cv, repeats: 2}
  design: 2x2 cross-validation
  trials: 4
  train_rows: 75
  test_rows: 75
  test_over_train: 1.0
  skipped: {}
- name: labor
  rows: 57
  features: 16
  nominal: 8
  missing: 326
  target: class
  classes: {good: 37, bad: 20}
  nominal_columns: [cost-of-living-adjustment, pension, education-allowance, vacation, longterm-disability-assistance,
    contribution-to-dental-plan, bereavement-assistance, contribution-to-health-plan]
  unused_columns: []
  digest: 58d8abe4f15096ae22f97a0044e9560fa0d57fbb34f207eda63fc8dccfb6157b
  protocol: {name: 5x2cv, repeats: 2}
  design: 2x2 cross-validation
  trials: 4
  train_rows: 29
  test_rows: 28
  test_over_train: 1.0
  skipped: {}
methods:
- {name: One tree, pool: single c45}
- name: Bagging (size=2)
  pool: bagging of 2 x c45
  sweep: Bagging
  values: {pool.size: 2}
- name: Bagging (size=4)
  pool: bagging of 4 x c45
  sweep: Bagging
  values: {pool.size: 4}
- {name: Evidential nets, pool: subspaces of evidential-net}
