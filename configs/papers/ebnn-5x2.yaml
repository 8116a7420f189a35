title: EBNN under the protocol that its text states
source: >-
  Zhao 2017, doi:10.16180/j.cnki.issn1007-7820.2017.12.011: ensemble-based neural network.
dataset:
  [australian, balance-scale, balloons, banknote, breast-cancer, vertebral, labor, glass,
   hayes-roth, solar-flare]
protocol: 5x2cv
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
notes:
  - The published table and the claims are with the 5x10 run, ebnn, whose protocol fits its spreads.
