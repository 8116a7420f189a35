format: 3
versions: {mcs-cli: 0.3.0, source: 5a239028df38ec7a, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  title: SOM-based correction of classifier outputs
  source: Section 3.4 of a book, on basic probability assignment for highly conflicting sources. Our copy
    names no author.
  notes: ['Our copy has lost its table, so there are no published accuracies to set beside ours. Claims
      are judged on the average over the datasets.', 'As in the text, the correction sees no label: its
      references are test rows on which the members agree. Dempster, plain fusion of the three, is our
      addition, since those references come from it.', 'The text''s vote threshold of 0.8 is for five
      members. With three it would keep only unanimous rows and change nothing, so we use a strict majority.',
    'Ours too: "ENN" is Denoeux''s prototype net; every dataset is split in half; the map lies in feature
      space and has at most 25 units; and a confusion matrix is fitted for each unit and class, on the
      30 nearest references.', 'No label changes on iris, pima, sonar or vertebral, and that comes from
      our reading. A label changes only where most of the 30 nearest references contradict the member,
      and these small sets have no such region. With 5 references (the second table) labels do change
      on all but iris, yet by less than a point either way. So the lack of a gain there is the method''s.',
    'The averages hide where the effect lies. Banana gives about two thirds of naive Bayes''s gain, and
      magic about four fifths of the SVM''s loss, so the claims are also judged with those sets apart.']
  baseline: Dempster
  tables:
  - title: Before and after correction (the text's Table 3.6)
    methods: [Bayes, Bayes+SOM, SVM, SVM+SOM, ENN, ENN+SOM, Dempster]
  - title: With the 5 nearest references in place of 30
    methods: [Bayes, Bayes+SOM5, SVM, SVM+SOM5, ENN, ENN+SOM5]
  figures:
  - title: Each member before and after correction
    methods: [Bayes, Bayes+SOM, SVM, SVM+SOM, ENN, ENN+SOM, Dempster]
    kind: bars
  claims:
  - says: Correction improves naive Bayes
    method: Bayes+SOM
    beats: [Bayes]
  - says: Correction improves the SVM
    method: SVM+SOM
    beats: [SVM]
  - says: Correction improves ENN
    method: ENN+SOM
    beats: [ENN]
  - datasets: [banana]
    says: It improves naive Bayes on banana
    method: Bayes+SOM
    beats: [Bayes]
  - datasets: [iris, magic, pima, satimage, sonar, titanic, vehicle, vertebral, vowel]
    says: It improves naive Bayes on the other nine
    method: Bayes+SOM
    beats: [Bayes]
  - datasets: [magic]
    says: It improves the SVM on magic
    method: SVM+SOM
    beats: [SVM]
  - datasets: [banana, iris, pima, satimage, sonar, titanic, vehicle, vertebral, vowel]
    says: It improves the SVM on the other nine
    method: SVM+SOM
    beats: [SVM]
  seed: 0
  metrics: [accuracy]
  dataset:
  - name: banana
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: iris
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: magic
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: pima
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: satimage
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: sonar
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: titanic
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: vehicle
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: vertebral
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  - name: vowel
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  methods:
    Bayes:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      fusion: {name: member, abstain: null, index: 0}
    Bayes+SOM:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 30, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 0}
    SVM:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      fusion: {name: member, abstain: null, index: 1}
    SVM+SOM:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 30, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 1}
    ENN:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      fusion: {name: member, abstain: null, index: 2}
    ENN+SOM:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 30, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 2}
    Dempster:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      fusion: {name: dempster, abstain: null, decision: pignistic, discount: false}
    Bayes+SOM5:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 5, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 0}
    SVM+SOM5:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 5, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 1}
    ENN+SOM5:
      member:
      - {name: naive-bayes, smoothing: 1.0e-06}
      - {name: svm, kernel: rbf, C: 1.0, gamma: null, scale: standard, max_rows: null}
      - {name: prototype-net, prototypes: 5, max_iter: 60}
      pool: {name: single}
      correct: {name: som, reference: agreement, sigma: null, units: null, neighbours: 5, gamma: 1.0,
        radius: 0.3, steps: 5000}
      fusion: {name: member, abstain: null, index: 2}
metrics:
- {name: accuracy, better: higher, percent: true, classwise: false, digits: .3f}
datasets:
- name: banana
  rows: 5300
  features: 2
  nominal: 0
  missing: 0
  target: class
  classes: {'-1': 2924, '1': 2376}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: '1'
  cautions: []
  digest: 252d1726f3e20e19ee138929753dc4c439dd57354c7b17377411a5b2eedfa441
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 2650
  test_rows: 2650
  test_over_train: 1.0
  skipped: {}
- name: iris
  rows: 150
  features: 4
  nominal: 0
  missing: 0
  target: class
  classes: {Iris-setosa: 50, Iris-versicolor: 50, Iris-virginica: 50}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 4ff7d93df905edde24c5b69f451f8c6f12a634b7f27b47793dcdf08cf81c75c9
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 75
  test_rows: 75
  test_over_train: 1.0
  skipped: {}
- name: magic
  rows: 19020
  features: 10
  nominal: 0
  missing: 0
  target: class
  classes: {g: 12332, h: 6688}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: h
  cautions: []
  digest: 9d7b4e6a63edb6857ee3dc132cb9c897be4bd867f929b03e95b359572187a45c
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 9510
  test_rows: 9510
  test_over_train: 1.0
  skipped: {}
- name: pima
  rows: 768
  features: 8
  nominal: 0
  missing: 0
  target: class
  classes: {tested_negative: 500, tested_positive: 268}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: tested_positive
  cautions: []
  digest: 89f2701bbdfdfe2cd7042b1343d85bdd5142bc8c95b37e8a5b5cb251e6ac3a4f
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 384
  test_rows: 384
  test_over_train: 1.0
  skipped: {}
- name: satimage
  rows: 6435
  features: 36
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 1533, '2': 703, '3': 1358, '4': 626, '5': 707, '7': 1508}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: ea1b830621dbc6249b1cc855786bdafaff0d60b8d860e0751877c41839ec8c89
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 3217
  test_rows: 3218
  test_over_train: 1.0003108486167236
  skipped: {}
- name: sonar
  rows: 208
  features: 60
  nominal: 0
  missing: 0
  target: class
  classes: {M: 111, R: 97}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: R
  cautions: []
  digest: ba3af3c40e7361677e7a16ad1f73c47c2d3175976f69d4d604524bbe4fd541dc
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 104
  test_rows: 104
  test_over_train: 1.0
  skipped: {}
- name: titanic
  rows: 2201
  features: 3
  nominal: 3
  missing: 0
  target: class
  classes: {'no': 1490, 'yes': 711}
  nominal_columns: [status, age, sex]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: 'yes'
  cautions: ['2,187 of 2,201 rows are duplicates of others, so test rows have twins in training; if they
      are copies and not new cases, the scores are too high, so give the protocol `copies: together`']
  digest: e9222a5530558df616179ec5529bcf3acc73aa701b870a5a2a58016a41667f11
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 1101
  test_rows: 1100
  test_over_train: 0.9990917347865577
  skipped: {}
- name: vehicle
  rows: 846
  features: 18
  nominal: 0
  missing: 0
  target: class
  classes: {bus: 218, opel: 212, saab: 217, van: 199}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: b1ce195403cd9b5635b218aa906ba37a030ee832e1d33ae202f516028f963801
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 423
  test_rows: 423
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
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 155
  test_rows: 155
  test_over_train: 1.0
  skipped: {}
- name: vowel
  rows: 990
  features: 10
  nominal: 0
  missing: 0
  target: class
  classes: {'0': 90, '1': 90, '2': 90, '3': 90, '4': 90, '5': 90, '6': 90, '7': 90, '8': 90, '9': 90,
    '10': 90}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 31ea3e0688058f6f53146ada3a4cb2ff797b4597e81dab2b363aa71d2f670366
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.5}
  design: 10 holdout splits testing on 50%
  trials: 10
  train_rows: 495
  test_rows: 495
  test_over_train: 1.0
  skipped: {}
methods:
- {name: Bayes, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: Bayes+SOM, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: SVM, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: SVM+SOM, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: ENN, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: ENN+SOM, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: Dempster, pool: 'single naive-bayes, svm and prototype-net', family: belief}
- {name: Bayes+SOM5, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: SVM+SOM5, pool: 'single naive-bayes, svm and prototype-net', family: reference}
- {name: ENN+SOM5, pool: 'single naive-bayes, svm and prototype-net', family: reference}
