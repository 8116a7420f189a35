format: 3
versions: {mcs-cli: 0.3.0, source: 5a239028df38ec7a, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  title: Evidential nets with Dempster-Shafer fusion
  source: 'He, Han and Yang 2018, Journal of Xi''an Jiaotong University no. 11: multiple classifier systems
    from evidential neural networks.'
  notes: ['The copy of the paper that we had has lost its tables, so there are no published accuracies
      to set beside ours. The two figures, 6 and 10 points over voting, come from a catalogue record of
      its abstract. It names no rule, so we read them as being about MNE-DS.', 'The paper does not say
      how a tied vote ends, and that matters. MaVot gives a tie to the higher mean support, and MaVot-first
      to the first class in the data. One net, on all features, is our addition.', 'The paper''s "Diabetes"
      is not identified; we use diabetic-retinopathy. The centres of the discs are lost. At steps of 0.75
      on the diagonal, where one pair is apart in each plane as the text says, BBBA is almost never wrong
      and so cannot be beaten. The claims are therefore judged over steps of 0.75, 0.5, 0.3 and 0.15.',
    'Ours too: 5 neighbours, at most 32 mixed sets, a partition judged with plain nets on training rows
      and shared by all columns, Yager''s rule folded pairwise, and the net''s default size, decay and
      optimiser, which are one setting chosen on the bundled data.']
  baseline: MaVot
  tables:
  - datasets: [discs, discs-50, discs-30, discs-15]
    title: Artificial data (the paper's Table 5), with ever more overlap
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    title: UCI data (the paper's Table 7)
  figures:
  - datasets: [discs]
    kind: scatter
  - datasets: [discs, discs-50, discs-30, discs-15]
    title: Accuracy as the discs move together
    kind: bars
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    kind: bars
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    kind: critical-difference
  claims:
  - datasets: [discs, discs-50, discs-30, discs-15]
    method: MNE-DS
    beats: [MaVot, BBBA]
  - datasets: [discs, discs-50, discs-30, discs-15]
    method: MNE-Yager
    beats: [MaVot, BBBA]
  - datasets: [discs, discs-50, discs-30, discs-15]
    method: MNE-Mur
    beats: [MaVot, BBBA]
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    says: MNE-DS beats MaVot and BBBA on the UCI data
    method: MNE-DS
    beats: [MaVot, BBBA]
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    says: MNE-Yager beats MaVot and BBBA on the UCI data
    method: MNE-Yager
    beats: [MaVot, BBBA]
  - datasets: [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
    says: MNE-Mur beats MaVot and BBBA on the UCI data
    method: MNE-Mur
    beats: [MaVot, BBBA]
  - datasets: [seeds]
    method: MNE-DS
    beats: [MaVot, BBBA]
  - datasets: [diabetic-retinopathy]
    method: MNE-DS
    beats: [MaVot, BBBA]
  - datasets: [pima]
    method: MNE-DS
    beats: [MaVot]
  - datasets: [wdbc]
    method: MNE-DS
    beats: [MaVot]
  - datasets: [pima]
    method: MNE-DS
    beats: [MaVot-first]
  - datasets: [wdbc]
    method: MNE-DS
    beats: [MaVot-first]
  - datasets: [magic]
    method: MNE-DS
    beats: [MaVot]
    by: 6.0
  - datasets: [waveform]
    method: MNE-DS
    beats: [MaVot]
    by: 10.0
  - datasets: [magic]
    method: MNE-DS
    beats: [MaVot-first]
    by: 6.0
  - datasets: [waveform]
    method: MNE-DS
    beats: [MaVot-first]
    by: 10.0
  seed: 0
  metrics: [accuracy]
  dataset:
  - name: discs
    pool:
      name: subspaces
      blocks:
      - [x1, y1]
      - [x2, y2]
      - [x3, y3]
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: discs-50
    pool:
      name: subspaces
      blocks:
      - [x1, y1]
      - [x2, y2]
      - [x3, y3]
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: discs-30
    pool:
      name: subspaces
      blocks:
      - [x1, y1]
      - [x2, y2]
      - [x3, y3]
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: discs-15
    pool:
      name: subspaces
      blocks:
      - [x1, y1]
      - [x2, y2]
      - [x3, y3]
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: pima
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: magic
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: diabetic-retinopathy
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: wdbc
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: seeds
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: iris
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  - name: waveform
    protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  methods:
    MNE-DS:
      member:
      - {name: evidential-net, hidden: root, decay: 1.0, max_iter: 100, init: null, neighbours: 5, mixed_sets: 32}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: dempster, abstain: null, decision: pignistic, discount: false}
    MNE-Yager:
      member:
      - {name: evidential-net, hidden: root, decay: 1.0, max_iter: 100, init: null, neighbours: 5, mixed_sets: 32}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: yager, abstain: null, decision: pignistic, discount: false, pairwise: true}
    MNE-Mur:
      member:
      - {name: evidential-net, hidden: root, decay: 1.0, max_iter: 100, init: null, neighbours: 5, mixed_sets: 32}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: murphy, abstain: null, decision: pignistic, discount: false}
    MaVot:
      member:
      - {name: bp, hidden: root, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: vote, abstain: null, weights: null, ties: support}
    MaVot-first:
      member:
      - {name: bp, hidden: root, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: vote, abstain: null, weights: null, ties: first}
    BBBA:
      member:
      - {name: bp, hidden: root, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: subspaces, block_size: 3, partitions: 30, blocks: null}
      fusion: {name: dempster, abstain: null, decision: pignistic, discount: false}
    One net:
      member:
      - {name: bp, hidden: root, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
metrics:
- {name: accuracy, better: higher, percent: true, classwise: false, digits: .3f}
datasets:
- name: discs
  rows: 300
  features: 6
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 100, '2': 100, '3': 100}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 2212c624c09d03c3cfb09a7ca04c6520243eb34e2f176fb5609f3d6ec983b90c
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 180
  test_rows: 120
  test_over_train: 0.6666666666666666
  skipped: {}
  points:
    columns:
      x1: [0.456906, 0.10765, -0.300764, 0.475657, -0.353715, 0.071949, 0.294527, 0.841996, -0.147195,
        0.382454, 0.102095, 0.319028, 0.498601, 0.782742, -0.033418, 0.002536, -0.01775, -0.779112, 0.498089,
        -0.125052, -0.124653, 0.54161, 0.433828, -0.248641, -0.008997, -0.615776, -0.05835, -0.3165, -0.109093,
        -0.302145, 0.110908, 0.185683, 0.42736, -0.185824, 0.003369, 0.105836, -0.036217, -0.432973, -0.804369,
        -0.097434, -0.247501, 0.14272, -0.675556, 0.057875, 0.205229, 0.593755, -0.208911, -0.045049,
        -0.278725, 0.35196, -0.347861, 0.42782, -0.895369, -0.101843, -0.203504, -0.067403, -0.112677,
        0.174707, -0.364245, 0.235313, 0.061175, 0.090891, -0.631625, -0.13315, 0.145017, -0.356323, -0.132671,
        -0.078206, 0.690208, -0.035362, -0.303947, -0.219869, 0.041589, -0.396958, 0.046325, 0.020886,
        0.081272, 0.116262, -0.285956, -0.09985, 0.199164, -0.39939, 0.061237, -0.615507, 0.243715, 0.223037,
        0.209386, 0.050627, -0.397159, -0.746406, 0.294156, -0.592814, -0.007188, 0.417537, 0.283093,
        0.177141, -0.360551, -0.012494, 0.824581, 0.001859, 0.198499, 0.993796, 1.345828, 1.655921, 0.9197,
        0.197573, 0.475597, 0.811923, 0.582169, 1.68225, 1.194978, -0.013105, 1.386465, 0.746373, 0.896656,
        0.74205, 1.348885, 1.329611, 1.409622, 0.240662, 1.465787, 1.250402, -0.054189, 1.084915, 0.477292,
        0.144731, 0.769151, 1.026542, 0.886857, 0.680691, 0.783306, 0.525979, 0.753351, 0.59955, 0.183402,
        0.225073, 0.209248, 0.599304, 0.574274, 0.378858, 0.176155, 0.92435, 1.138317, 1.604916, 0.837828,
        0.34158, 0.789786, 1.665665, 1.450711, 1.575945, 0.706904, 1.617033, 0.750592, 1.234232, 0.867987,
        0.83818, 0.451713, 1.281272, 0.700767, 0.800929, 0.652005, 0.421227, 0.241692, 0.743404, 0.824661,
        1.153527, 0.738875, 0.629194, 1.138003, 0.763206, 0.229022, 0.80084, 0.616798, 0.762447, 1.488346,
        0.751076, 0.642404, 1.659345, 1.453979, 0.719609, 0.898634, 0.584901, 1.08234, 0.543369, 1.383976,
        0.262793, 0.353132, 1.216996, 1.465225, 0.451493, 0.688141, 0.574416, 0.898375, -0.036807, 0.04969,
        0.68348, 0.531439, 0.542624, 0.750578, 0.315878, 1.384527, 1.013728, 1.126888, 1.500671, 1.487637,
        1.559758, 1.940641, 1.93263, 1.487721, 0.654194, 2.283938, 1.374197, 1.45877, 1.388654, 1.48516,
        1.313839, 1.589429, 1.291087, 1.23701, 2.103066, 0.894556, 1.321966, 1.768621, 1.30317, 1.685408,
        0.836171, 0.825128, 1.690212, 2.3015, 0.893102, 1.750984, 1.382763, 1.127258, 1.495339, 1.551911,
        1.817317, 1.168927, 1.34371, 1.369253, 2.056753, 2.363731, 1.429252, 1.082182, 1.387934, 2.197336,
        1.893836, 1.313434, 1.57139, 1.355427, 1.254297, 1.590254, 2.270287, 0.784873, 0.757212, 1.188307,
        1.570186, 1.576913, 1.005918, 0.812559, 1.721507, 1.323232, 1.56705, 1.516307, 2.143869, 0.830181,
        2.19354, 1.227739, 2.019632, 1.530775, 1.976018, 2.355942, 2.354136, 1.653952, 0.762441, 1.721305,
        1.20648, 2.002078, 2.103803, 0.904975, 2.231867, 1.65665, 1.050157, 0.925137, 1.511737, 1.385387,
        1.502421, 2.45157, 1.944839, 1.961211, 2.034989, 1.476588, 1.609767, 1.115682, 1.313282, 1.328471,
        1.724299, 1.436601, 0.652429, 0.798159, 2.452896]
      y1: [-0.304028, -0.707041, 0.522364, 0.265797, 0.233172, 0.641874, 0.32363, 0.293771, -0.952355,
        0.027508, -0.785115, 0.421842, 0.272162, 0.494009, -0.062685, 0.087092, 0.00968, -0.293668, -0.597859,
        -0.860978, 0.970647, 0.587633, 0.157341, 0.739867, 0.117932, 0.174124, -0.130941, -0.890071, 0.510318,
        0.283994, 0.240185, -0.751638, 0.159488, -0.537203, -0.018485, -0.6085, 0.611023, 0.439479, -0.493611,
        0.674823, 0.260748, 0.413071, 0.174106, 0.016661, -0.634397, 0.311785, -0.02484, 0.1208, -0.147674,
        -0.091705, -0.451793, 0.096652, 0.418566, -0.006418, -0.047072, -0.146553, 0.643315, 0.183396,
        0.291156, -0.066117, 0.146727, -0.062622, -0.178376, 0.036955, -0.132721, 0.094827, -0.810203,
        0.057555, -0.475148, -0.089356, -0.927949, 0.413874, -0.975875, -0.456358, 0.737811, 0.033158,
        -0.270878, -0.030501, 0.076996, -0.064236, -0.247885, 0.110007, -0.019103, -0.317284, -0.511508,
        -0.143827, -0.479527, 0.079131, -0.417108, 0.553596, 0.122305, 0.306608, 0.131602, -0.582054,
        0.06012, -0.046691, 0.462602, 0.015755, 0.084896, 0.004312, 1.144059, 0.63395, 1.180696, 0.425786,
        0.56812, 0.913652, 1.274611, 1.318892, 0.603037, 0.946572, 0.793773, 1.116168, 1.040143, 1.047415,
        1.550474, 1.146426, 1.396281, 0.793917, 1.335112, 0.280772, 0.633199, 0.719606, 1.267084, 1.30005,
        0.425526, 0.786915, 0.748724, 0.870299, 0.104168, 1.031676, 1.367117, 0.384408, 0.885433, 0.49244,
        0.688137, 1.02126, 0.556515, 1.38558, 0.12202, 0.969944, 1.438838, 0.42642, 0.552041, 1.004255,
        1.551396, 1.323282, 0.658008, 0.666296, 0.611634, 0.188297, 0.8931, 0.706443, 0.912492, 1.130044,
        0.712443, 1.593411, -0.000193, 0.954024, 0.345804, 0.7032, 1.44051, 1.062425, 1.262823, -0.116357,
        1.72266, 1.504696, 0.753669, 1.089102, 0.131664, 0.921121, 0.742178, 0.73082, 0.600816, 0.736284,
        0.458793, 0.526078, 0.421837, 0.564456, 0.725223, 0.759492, 0.820937, 1.349148, 1.221956, 0.867884,
        1.436171, 0.376391, 1.10972, 0.389571, 0.603264, 0.659429, 1.143387, 0.635088, 0.637516, 1.272278,
        0.512301, 1.235927, 0.812837, 0.897283, 0.808026, 0.733991, 1.789625, 1.998431, 1.440976, 1.320398,
        1.521359, 1.469153, 0.982883, 1.636645, 2.036439, 1.79771, 2.105154, 1.676686, 0.838205, 1.261378,
        1.485639, 0.764825, 1.807268, 1.821559, 0.973737, 0.928202, 1.329543, 2.354297, 1.551654, 0.726607,
        1.509192, 2.183478, 1.368899, 1.398693, 2.005084, 1.907216, 1.538643, 1.678206, 1.140007, 1.525236,
        1.700871, 1.782254, 1.325663, 1.063565, 1.255086, 1.314685, 1.514672, 1.406146, 1.194862, 1.43012,
        1.333837, 1.541907, 0.966245, 1.331196, 1.49108, 1.921697, 1.156031, 2.03951, 1.772611, 1.40639,
        0.651733, 1.545091, 2.04681, 1.812242, 0.827135, 1.309514, 1.336441, 1.574587, 1.498, 0.829584,
        1.488548, 1.131941, 1.427572, 1.228229, 1.443936, 1.403872, 1.02792, 1.696756, 1.801082, 2.116947,
        1.431373, 2.402803, 2.29631, 0.97641, 1.708351, 1.021722, 1.747632, 0.780037, 1.726503, 1.506119,
        1.172227, 1.648121, 1.741873, 1.675944, 1.686232, 1.149698, 1.13216, 1.41819, 0.773242, 1.465669,
        1.98169, 1.497128, 1.574526, 1.658104, 2.173788, 1.376743]
      x2: [0.065151, -0.18976, 0.163165, 0.058859, 0.432152, 0.416446, 0.20688, -0.120683, 0.232512, 0.274609,
        0.369108, 0.316156, 0.963208, 0.109677, 0.063317, -0.313845, -0.398914, -0.361357, 0.018375, -0.394401,
        -0.193532, -0.717136, -0.63474, 0.661247, -0.919247, 0.413203, -0.116882, 0.677858, 0.048545,
        0.030521, 0.051392, 0.233157, -0.215526, 0.422818, -0.764008, 0.408334, -0.034981, 0.062386, -0.284954,
        0.291213, 0.539053, 0.132661, 0.892828, -0.109827, -0.300865, -0.055137, -0.134146, -0.337785,
        -0.120011, 0.038738, 0.100444, 0.573237, 0.126397, -0.042899, 0.366992, -0.033055, -0.466932,
        -0.114711, 0.276961, 0.752903, 0.079123, -0.614045, 0.089686, -0.262288, -0.177265, -0.162237,
        -0.667368, -0.043575, 0.647388, 0.463668, -0.038029, 0.192382, 0.570173, -0.069987, 0.822406,
        0.212589, -0.708941, -0.134338, -0.036883, -0.340522, 0.35732, 0.10925, -0.004882, -0.686881,
        0.096959, -0.60561, 0.493588, 0.31963, 0.216074, 0.013735, 0.864633, -0.012896, 0.068485, -0.403868,
        -0.04325, 0.298474, -0.18973, 0.017709, 0.069311, -0.372476, 1.188554, 1.722418, 1.420395, 1.478146,
        1.712999, 1.572701, 1.237067, 1.564926, 1.510502, 2.32026, 1.359086, 1.936853, 1.31923, 1.060375,
        1.652042, 1.330399, 1.067965, 1.520978, 1.203367, 1.515908, 1.566757, 0.826089, 1.481492, 2.349279,
        1.569379, 2.008878, 0.810466, 1.890138, 2.25902, 1.750622, 1.006973, 1.842463, 1.842437, 1.754594,
        1.405195, 1.099308, 1.492364, 1.449657, 1.581795, 1.342252, 1.529422, 1.104811, 1.4973, 1.474886,
        2.105753, 1.426349, 0.991204, 1.934767, 0.545201, 1.998163, 1.470541, 2.047522, 0.574027, 1.48,
        1.619387, 1.594786, 1.361722, 1.500354, 1.446187, 1.202702, 1.26014, 1.100117, 1.94434, 1.835247,
        0.62151, 2.318543, 2.441251, 1.867933, 2.111168, 1.957257, 2.175683, 1.728625, 1.461679, 1.565085,
        1.168456, 1.727876, 1.458353, 1.987922, 1.001954, 0.66288, 1.388566, 1.56546, 2.033339, 2.300867,
        1.565836, 1.384438, 1.793211, 1.477098, 1.863174, 1.393663, 1.153926, 1.679438, 1.518364, 1.588168,
        2.288598, 1.552617, 1.889548, 1.737009, 1.312234, 1.042609, 0.738613, 1.327605, 0.709263, 0.927953,
        1.555825, 0.897693, -0.197549, 1.07204, -0.134094, 0.037252, 0.854462, 0.198618, 0.569209, 1.201313,
        0.645114, 0.732933, 0.568722, 1.143231, 1.36959, 0.963398, 0.288697, 0.750326, 1.163582, 0.798836,
        0.608236, 1.68232, 0.964775, 0.066275, 1.306854, 0.612105, 1.355661, 0.786493, 1.450402, 0.441355,
        0.226149, 0.657631, 1.616136, 0.743372, 0.609463, 0.93548, 1.075209, 0.615147, 0.769283, 0.419404,
        1.128461, 0.046033, 0.627787, 0.340599, 0.53065, 0.610536, 1.628481, 0.258919, 0.750627, 0.668588,
        1.035548, 1.43295, 0.678124, 0.974385, 0.861414, 0.510874, 0.756078, 1.264273, 0.497187, 1.015335,
        1.227528, 1.706978, 0.625499, 0.513874, 1.013093, 1.186092, 0.476756, 0.608249, 0.219312, 0.47251,
        1.064915, 0.604798, 0.417093, 0.719126, 1.610147, 1.232017, 0.614865, 1.008641, 0.454878, 0.060122,
        1.000643, 0.518166, 0.543654, 0.315712, 0.877262, 1.330216, 0.928194, 1.163049, 0.676141, 0.362524,
        0.297471, 0.287325, 0.323944, 0.606464, 1.14843, 0.41409]
      y2: [-0.162052, 0.267521, 0.660493, 0.02304, -0.426611, -0.233921, 0.194568, 0.205613, 0.458979,
        0.244869, -0.268645, 0.118054, -0.118696, 0.076007, -0.073226, -0.139353, 0.436097, 0.551303,
        -0.396832, 0.918153, -0.293895, -0.078379, 0.060139, -0.473085, -0.328635, -0.788033, -0.755575,
        0.167509, -0.331967, 0.144497, -0.035807, 0.064453, 0.374721, 0.306113, 0.11811, -0.867437, 0.111984,
        0.086936, 0.516276, -0.686159, 0.654813, 0.926382, 0.412293, -0.384421, 0.232669, 0.13714, -0.67167,
        0.563239, -0.853668, -0.089211, 0.487538, -0.095159, 0.205849, 0.163491, 0.777301, 0.048308, 0.058806,
        -0.016088, -0.363587, -0.627267, 0.416253, -0.598006, 0.075626, 0.069157, 0.362803, 0.365416,
        0.073321, -0.341953, 0.300586, -0.439968, -0.397345, 0.386531, -0.229232, -0.002777, -0.000989,
        0.617872, -0.158038, 0.519846, 0.104139, -0.219313, -0.191442, -0.301882, -0.02955, -0.267839,
        -0.051494, 0.029088, -0.500885, -0.548444, 0.934487, -0.102381, 0.066251, 0.026187, 0.530515,
        -0.017426, -0.522397, 0.210265, -0.017841, -0.007217, 0.513493, -0.755999, 1.294351, 1.514083,
        1.512185, 1.417536, 1.560398, 1.431317, 1.466647, 1.512665, 1.564759, 1.254273, 1.419836, 1.849862,
        2.252034, 1.622635, 1.52013, 1.605233, 1.528657, 2.027817, 1.31529, 0.718682, 2.248049, 0.86316,
        1.477736, 1.215415, 1.113611, 0.784052, 1.541556, 2.407001, 1.480038, 1.764729, 1.589379, 1.656167,
        1.373915, 1.442965, 1.013175, 2.051557, 1.777235, 2.021958, 1.584188, 1.474193, 1.536403, 2.386648,
        1.497241, 1.323195, 1.593106, 1.534592, 0.779675, 0.926562, 1.649229, 1.402392, 1.798956, 1.546584,
        1.594857, 2.020377, 1.260947, 2.372264, 1.845257, 1.498663, 1.258232, 1.386482, 0.6754, 1.724319,
        1.51483, 1.523959, 1.437956, 1.972296, 1.812879, 1.41901, 0.751726, 2.146521, 1.50282, 1.412241,
        1.713038, 1.652761, 0.638862, 1.685886, 1.951176, 1.423018, 0.902086, 1.390623, 1.583209, 1.078144,
        2.152651, 1.333297, 1.421551, 1.394638, 1.581018, 1.428205, 1.279901, 1.483447, 1.950671, 1.669093,
        0.90385, 1.422291, 2.074858, 0.568924, 1.541918, 1.450226, 1.33434, 1.343596, 0.788338, 0.475053,
        1.156266, 0.417181, 0.674382, 0.056517, 0.636402, 0.891948, 0.904793, 1.041272, 1.091819, 1.037134,
        0.974916, 1.498927, 0.790483, 0.961748, 0.724709, 0.838313, 0.335898, 0.26824, 0.591797, 0.749562,
        0.650419, 0.790671, 0.597447, 0.738248, 0.733625, 0.231094, 1.328404, 0.670549, 0.757857, 0.859754,
        0.551863, 1.30776, 0.129658, 1.220401, 0.455411, 0.701098, 1.006969, 0.059423, 1.012782, 0.85829,
        0.855462, 0.002505, 1.033957, 1.281841, 1.473033, 0.733675, 1.052318, 0.25358, 0.886745, 0.200074,
        0.755115, 1.439367, -0.124046, 0.554227, 0.911755, 0.3217, 0.835296, 0.482238, -0.187097, 1.516822,
        0.876816, 0.537993, 1.113624, 0.859282, 0.670346, 0.851246, -0.082997, 0.522443, 1.606428, 0.869681,
        0.795888, 0.578387, 0.717942, 0.327371, 1.026999, 1.106011, 0.438041, 1.300554, 0.035113, 0.619024,
        0.25336, 1.1122, 1.505077, 1.004861, 0.007258, 0.155918, 0.688126, 0.107185, 0.346253, 0.493123,
        1.192244, 1.165104, 1.175521, 0.565297, -0.00485, 1.361104, 0.798967, 0.996569]
      x3: [0.458553, 1.239715, 0.906434, -0.109688, 1.340184, 0.578883, 0.913291, -0.023737, 0.847869,
        0.070046, 0.789508, 1.012109, 0.082726, 0.708976, 0.836147, 0.320624, 0.707828, 0.786782, 0.432855,
        1.312884, 0.170493, 1.47023, -0.181984, 0.743745, 0.870776, 0.955042, 1.018515, 0.042815, 0.566651,
        1.25158, 0.896756, 0.854109, 0.832653, 1.069847, 0.745353, 0.664001, 0.700599, 1.084333, 0.776443,
        0.726582, 0.471897, 0.69949, 1.372448, 0.802129, -0.049755, 0.575037, 1.119883, 0.311337, 0.185425,
        0.961699, 1.016331, 1.305264, 0.9771, -0.070744, 1.166379, 0.814123, 1.138451, 0.289521, 1.357384,
        1.638639, 0.585377, 0.464913, 1.193611, 0.178763, -0.163935, 0.224749, 1.532795, 0.797451, 0.192868,
        0.163687, 0.388289, 0.743831, 0.4325, 0.511006, 1.530179, 1.473489, 0.711016, 0.731584, 0.195662,
        0.818067, 0.806134, 1.169023, 0.74604, 0.851428, 0.985102, -0.090653, 0.63115, 1.072963, 0.801051,
        0.974367, 0.730584, 1.158587, 0.159735, 0.875457, 0.770151, 0.742721, 0.118477, 0.715566, 1.608656,
        0.810643, 0.757672, -0.250055, -0.148158, 0.745094, 0.67634, 0.296017, -0.343176, 0.076719, -0.515697,
        0.359113, -0.284775, -0.046647, -0.294006, -0.13108, -0.694753, 0.515361, 0.796813, 0.912418,
        0.322708, 0.757138, 0.214287, -0.021179, -0.01424, -0.235029, -0.092203, 0.667755, 0.958555, -0.033901,
        0.025137, 0.160065, -0.107884, 0.396269, 0.947195, 0.400447, -0.098925, -0.389565, -0.495728,
        0.423454, -0.110471, 0.086777, 0.102022, -0.458404, -0.697652, -0.906091, 0.213779, 0.757284,
        0.051143, 0.33004, 0.140005, 0.627163, 0.026049, 0.173463, 0.115238, -0.797512, -0.272866, -0.073972,
        0.075751, 0.022633, 0.06322, 0.472011, -0.654827, -0.738369, -0.236291, -0.494318, -0.511005,
        -0.641161, -0.775781, -0.093596, 0.662068, 0.330433, 0.34458, 0.10232, -0.185357, -0.026312, 0.131763,
        0.313721, -0.06308, 0.091961, 0.211417, -0.249105, -0.327916, 0.014292, 0.525188, 0.435087, 0.01844,
        -0.286774, 0.242414, 0.112679, 0.011073, -0.3166, 0.167176, 0.343451, 0.256881, 0.712801, 0.501063,
        -0.205584, 0.476852, -0.902245, -0.778159, -0.103162, 1.75448, 1.545521, 1.617984, 1.976748, 1.13429,
        0.592134, 1.397773, 1.50296, 1.180379, 2.005904, 1.445139, 1.090788, 2.144048, 1.568672, 1.646132,
        1.517071, 1.49306, 1.599036, 1.552217, 1.701663, 1.517657, 1.591333, 1.600332, 1.564621, 1.486674,
        1.584889, 1.330162, 1.998605, 1.749281, 0.562132, 1.806096, 1.45355, 1.13394, 1.792612, 1.123138,
        2.045456, 1.039325, 1.928414, 1.86876, 2.114192, 1.106069, 1.566739, 1.529974, 1.552736, 1.720378,
        1.535915, 2.209261, 2.207902, 1.720288, 1.398316, 0.877298, 1.138816, 1.245699, 0.94712, 1.653444,
        1.266833, 1.893514, 2.019789, 1.747352, 1.573049, 1.356243, 2.184628, 1.732154, 1.088134, 2.163883,
        2.168795, 1.402377, 1.607149, 0.886534, 0.665966, 1.488285, 0.86765, 1.065296, 1.553295, 1.640156,
        1.725374, 1.031719, 1.439607, 2.136962, 1.964509, 1.507836, 1.219637, 1.537724, 2.358738, 1.569749,
        1.400999, 1.139592, 1.653858, 1.590919, 1.718191, 1.70272, 1.153023, 1.835017, 1.836605, 0.816862,
        1.525163, 1.498446, 1.395926, 1.521919, 1.460069]
      y3: [0.851233, -0.054917, 1.624382, 0.782721, 0.470552, 0.451246, 0.226004, 0.493244, 0.737928,
        0.326463, 0.761616, 1.523203, 1.204868, 0.719688, 0.128784, 1.010952, 0.5855, 0.606252, 1.45523,
        0.676268, -0.044014, 0.082109, 0.408249, 0.63155, -0.18045, 0.616688, 1.121292, 0.478792, 0.83857,
        0.487081, 0.863976, 0.738555, 0.667815, 0.91001, 0.750264, 0.333941, 0.087643, 0.527347, 0.668382,
        0.808151, 0.752735, 0.588397, 1.487541, 0.891962, 0.845715, 1.309384, 0.317248, 0.485801, 1.540936,
        0.454083, 0.008462, 0.74426, 0.426038, 1.239177, 1.179664, 0.649853, 0.903116, 1.381529, 0.414784,
        0.526392, 0.549561, 0.047445, 0.871222, 0.697883, 0.472804, 1.576506, 1.10996, 1.105948, 1.441098,
        1.003099, 0.517486, 0.714794, 1.451634, 1.191579, 0.847024, 0.940006, 1.542609, 0.449913, 0.172083,
        0.205391, 0.280014, 0.220647, 0.729012, 0.736546, 0.576522, 0.240518, 0.676491, 0.820631, 0.749527,
        0.993718, 0.430263, -0.104108, 1.354874, 1.11162, 0.764402, -0.080999, 0.943615, 0.601578, 0.245156,
        0.829807, -0.421688, 0.155128, 0.409368, -0.278543, -0.039772, 0.889923, -0.517731, 0.060672,
        -0.718436, -0.680175, -0.652428, 0.026672, 0.265618, 0.104176, -0.439141, -0.474493, -0.380678,
        0.319, 0.704339, 0.644392, 0.576215, 0.030497, -0.000585, -0.248589, -0.818294, -0.551627, -0.065821,
        -0.055601, -0.036806, -0.899147, 0.285332, -0.392837, 0.260807, 0.000924, 0.658482, 0.094569,
        -0.586836, 0.314912, -0.21027, -0.257054, 0.237036, 0.270612, -0.088067, 0.283074, -0.660345,
        -0.19179, -0.160998, 0.176058, -0.389375, 0.278899, 0.294743, 0.248791, 0.336715, -0.143401, -0.509072,
        0.013956, -0.019604, 0.370596, -0.76398, -0.501489, -0.269149, 0.208379, -0.163167, 0.237139,
        -0.184677, 0.36874, 0.560147, -0.26176, 0.436992, 0.571293, -0.466841, -0.768095, 0.925657, 0.025572,
        -0.06607, -0.688149, -0.055154, 0.507865, 0.060346, 0.114824, -0.620525, -0.026596, -0.697757,
        0.090889, 0.502055, 0.457616, 0.5983, -0.325929, -0.100499, -0.033611, -0.018003, 0.437407, -0.187495,
        0.640162, 0.825578, -0.585057, 0.39232, -0.396137, 0.426311, -0.758083, 1.316754, 1.137306, 1.336942,
        1.600122, 2.420373, 1.411688, 1.559634, 1.525016, 2.339876, 1.319409, 1.692526, 2.035121, 1.515015,
        1.399059, 1.714564, 1.557602, 1.709746, 1.412269, 1.686048, 0.844869, 1.453756, 1.454915, 1.589085,
        1.809875, 1.201547, 1.740523, 2.231068, 2.364548, 1.97222, 1.609192, 1.7522, 1.596039, 1.681923,
        1.545494, 1.818474, 1.866311, 1.518597, 0.668744, 0.695746, 1.839912, 1.209123, 1.386477, 1.895881,
        0.797575, 1.319463, 1.402411, 2.066771, 1.540341, 2.07449, 2.285948, 0.942733, 1.82137, 0.656303,
        2.230854, 1.724042, 2.061021, 1.15009, 1.361419, 2.40445, 1.203683, 2.47287, 0.912526, 1.89564,
        0.793887, 1.888191, 1.389301, 1.195429, 1.335343, 1.226855, 1.622438, 1.488735, 1.384547, 1.584668,
        0.603495, 1.789312, 1.917202, 1.71377, 1.626791, 1.820147, 0.81158, 1.442623, 1.420603, 1.495072,
        1.921361, 0.836487, 2.459104, 1.890631, 2.287173, 1.136793, 1.778533, 1.180639, 0.941082, 1.63027,
        0.66492, 0.792786, 1.482895, 1.306383, 1.457944, 1.463747, 1.724213]
    labels: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
      0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
      1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
      1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
      1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
      2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
      2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
      2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]
- name: discs-50
  rows: 300
  features: 6
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 100, '2': 100, '3': 100}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: e77ec392884c246cfa8a1ba80d256f34d7faaf9a4d071816a859fd04e70ec409
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 180
  test_rows: 120
  test_over_train: 0.6666666666666666
  skipped: {}
- name: discs-30
  rows: 300
  features: 6
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 100, '2': 100, '3': 100}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: f94403b4aa135786b23fd53bea3d97dd6011470c76b4cf07fc76e6e9972263dc
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 180
  test_rows: 120
  test_over_train: 0.6666666666666666
  skipped: {}
- name: discs-15
  rows: 300
  features: 6
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 100, '2': 100, '3': 100}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 20803624e8e20932554f4a010f8d76a6c592e8963aba00788090a116324e8809
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 180
  test_rows: 120
  test_over_train: 0.6666666666666666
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
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 461
  test_rows: 307
  test_over_train: 0.665943600867679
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
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 11412
  test_rows: 7608
  test_over_train: 0.6666666666666666
  skipped: {}
- name: diabetic-retinopathy
  rows: 1151
  features: 19
  nominal: 0
  missing: 0
  target: class
  classes: {'0': 540, '1': 611}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: '0'
  cautions: []
  digest: 1010297061e5a36bae10577d4376f759cdaad2d7e30848b0d76402d7be3e355f
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 691
  test_rows: 460
  test_over_train: 0.6657018813314037
  skipped: {}
- name: wdbc
  rows: 569
  features: 30
  nominal: 0
  missing: 0
  target: class
  classes: {B: 357, M: 212}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: M
  cautions: []
  digest: 3a32160b4af0a5659878ebebfaeed207876aec87ab01c39733cdb8f38930443b
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 341
  test_rows: 228
  test_over_train: 0.6686217008797654
  skipped: {}
- name: seeds
  rows: 210
  features: 7
  nominal: 0
  missing: 0
  target: class
  classes: {Canadian: 70, Kama: 70, Rosa: 70}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: aa722963524647ec94b18caaae523a55e4549d22e3cfb7e36a625627a81adeca
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 126
  test_rows: 84
  test_over_train: 0.6666666666666666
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
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 90
  test_rows: 60
  test_over_train: 0.6666666666666666
  skipped: {}
- name: waveform
  rows: 5000
  features: 40
  nominal: 0
  missing: 0
  target: class
  classes: {'0': 1672, '1': 1682, '2': 1646}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: fb6e56b07e921c4acdc54594092e51cd1cc01f721d0a86e3bd6892193119932b
  protocol: {name: 5-fold-3-2, repeats: 20, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart}
  design: 5-fold-3-2 (three folds train, two test), 20 repeats
  trials: 20
  train_rows: 3000
  test_rows: 2000
  test_over_train: 0.6666666666666666
  skipped: {}
methods:
- {name: MNE-DS, pool: subspaces of evidential-net, family: belief}
- {name: MNE-Yager, pool: subspaces of evidential-net, family: belief}
- {name: MNE-Mur, pool: subspaces of evidential-net, family: belief}
- {name: MaVot, pool: subspaces of bp, family: fixed}
- {name: MaVot-first, pool: subspaces of bp, family: fixed}
- {name: BBBA, pool: subspaces of bp, family: belief}
- {name: One net, pool: single bp, family: fixed}
