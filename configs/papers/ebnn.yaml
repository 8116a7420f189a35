title: Bagging distilled into one net (EBNN)
source: >-
  Zhao 2017, doi:10.16180/j.cnki.issn1007-7820.2017.12.011: ensemble-based neural network.
dataset:
  [australian, balance-scale, balloons, banknote, breast-cancer, vertebral, labor, glass,
   hayes-roth, solar-flare]
protocol: {name: kfold, folds: 10, repeats: 5}
member: c45
pool: {name: bagging, size: 50}
methods:
  EBNN: {fusion: mean, distil: bp}
  EP: {select: margin, fusion: vote}
  Bagging: {fusion: vote}
  C4.5: {pool: single}
  BP: {member: {name: bp, hidden: half}, pool: single}
  SVM: {member: {name: svm, kernel: linear, scale: range}, pool: single}
baseline: EBNN
test: paired-t   # as in the paper; the claims use the corrected variance
figures: [{kind: ranks}, {kind: critical-difference}]
published:
  australian:
    {EBNN: 86.3 (4.17), EP: 87.03 (4.16), Bagging: 86.3 (3.6),
     C4.5: 86.01 (4.47), BP: 84.78 (4.64)*, SVM: 84.71 (4.19)*}
  balance-scale:
    {EBNN: 91.44 (1.29), EP: 81.68 (3.71)*, Bagging: 82.32 (3.72)*,
     C4.5: 77.52 (4.39)*, BP: 90 (2.15)*, SVM: 87.36 (2.51)*}
  balloons:
    {EBNN: 71.52 (18.17), EP: 77.5 (14.11), Bagging: 72.23 (15.26),
     C4.5: 60.98 (13.02)*, BP: 77.05 (14.67), SVM: 74.37 (13.06)}
  banknote:
    {EBNN: 99.31 (0.80), EP: 98.87 (0.69), Bagging: 98.83 (0.96),
     C4.5: 97.89 (1.2)*, BP: 100 (0.00)v, SVM: 97.92 (1.19)*}
  breast-cancer:
    {EBNN: 73.95 (6.61), EP: 73.26 (7.57), Bagging: 73.24 (6.92),
     C4.5: 75.89 (5.66)v, BP: 67.67 (6.8)*, SVM: 69.05 (8.53)*}
  vertebral:
    {EBNN: 84.84 (4.81), EP: 82.26 (6.82)*, Bagging: 83.55 (6.09),
     C4.5: 79.68 (7.41)*, BP: 84.84 (6.29), SVM: 79.35 (7.5)*}
  labor:
    {EBNN: 80.83 (14.18), EP: 85 (13.18), Bagging: 80.5 (13.56),
     C4.5: 79.67 (13.89), BP: 89.67 (12.79), SVM: 91.83 (12.59)}
  glass:
    {EBNN: 67.09 (11.16), EP: 72.42 (8.41)v, Bagging: 73.86 (11.47)v,
     C4.5: 67.03 (9.41), BP: 65.89 (11.32), SVM: 57.74 (9.10)*}
  hayes-roth:
    {EBNN: 79.81 (8.85), EP: 72.94 (10.77)*, Bagging: 82.2 (10.45)*,
     C4.5: 70.3 (10.67)*, BP: 82.12 (7.66), SVM: 81.76 (8.73)}
  solar-flare:
    {EBNN: 86.8 (1.36), EP: 86.8 (1.36), Bagging: 86.8 (1.36),
     C4.5: 86.8 (1.36), BP: 82.44 (4.37), SVM: 86.65 (1.40)}
claims:
  - {says: EBNN has the best mean rank, method: EBNN, beats: [EP, Bagging, C4.5, BP, SVM], ranks: true}
  - {method: EBNN, beats: Bagging}
  - {method: EBNN, beats: C4.5, by: 4}
  - {method: EBNN, beats: BP, by: 1}
  - {method: EBNN, beats: SVM, by: 2}
  - {says: EBNN is smaller than Bagging, method: EBNN, beats: Bagging, metric: model-size}
  - {says: EBNN predicts faster than Bagging, method: EBNN, beats: Bagging, metric: prediction-time}
notes:
  - >-
    The paper says 5x2 cross-validation and 50 models, but its spreads fit ten folds. So this run,
    at 5x10, stands beside the printed table, and ebnn-5x2 has the same methods at 5x2.
  - >-
    In the published cells, the standard deviation is in brackets, * means that EBNN was
    significantly better and v that it was worse. In our table, - and + say the same of a column,
    after Holm's adjustment.
  - >-
    The printed averages (82.163, 81.329, 82.05, 77.884, 81.57, 80.093) do not match the printed
    rows, so the published averages here are recomputed; BP's is then above EBNN's. The printed mean
    ranks are 2.45, 2.65, 3.3, 4.7, 3.55 and 3.75. The printed wins, ties and losses, turned to each
    column's side as ours are, are 4/1/5, 3/2/5, 1/1/8, 4/1/5 and 3/0/7.
  - >-
    The paper's solar-flare file is unknown: its majority class is 86.8% and ours is 88.9%, which
    lifts all of our averages by about 0.2. The paper's "column" is vertebral.
  - >-
    Ours: 50 trees; the pruning formula, as the cited one was not found, keeping 30% of the trees
    by out-of-fold votes; and the nets' decay and optimiser, one setting chosen on the bundled data.
    Size and time are compared as geometric means of ratios, and the time depends on the machine.
