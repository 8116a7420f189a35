format: 1
versions: {mcs-cli: 0.1.0, source: 28c3580e131c844f, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, pandas: 3.1.2}
spec:
  seed: 0
  metrics: [accuracy]
  dataset:
  - name: labor
    protocol: {name: holdout, repeats: 1, test: 0.3}
  methods:
    c45:
      member:
      - {name: c45, min_leaf: 2, confidence: 0.25, prune: true}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
datasets:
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
  protocol: {name: holdout, repeats: 1, test: 0.3}
  design: 1 holdout split testing on 30%
  trials: 1
  train_rows: 40
  test_rows: 17
  test_over_train: 0.425
  skipped: {}
methods:
- {name: c45, pool: single c45}
