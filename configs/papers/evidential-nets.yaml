title: Evidential nets with Dempster-Shafer fusion
source: >-
  He, Han and Yang 2018, Journal of Xi'an Jiaotong University no. 11: multiple classifier systems
  from evidential neural networks.
dataset:
  - {name: discs, pool: &planes {name: subspaces, blocks: [[x1, y1], [x2, y2], [x3, y3]]}}
  - {name: discs-50, pool: *planes}
  - {name: discs-30, pool: *planes}
  - {name: discs-15, pool: *planes}
  - pima
  - magic
  - diabetic-retinopathy
  - wdbc
  - seeds
  - iris
  - waveform
protocol: {name: 5-fold-3-2, repeats: 20}
member: evidential-net
pool: subspaces
methods:
  MNE-DS: {fusion: dempster}
  MNE-Yager: {fusion: {name: yager, pairwise: true}}
  MNE-Mur: {fusion: murphy}
  MaVot: {member: bp, fusion: vote}
  MaVot-first: {member: bp, fusion: {name: vote, ties: first}}
  BBBA: {member: bp, fusion: dempster}
  One net: {member: bp, pool: single}
baseline: MaVot
tables:
  - title: Artificial data (the paper's Table 5), with ever more overlap
    datasets: &discs [discs, discs-50, discs-30, discs-15]
  - title: UCI data (the paper's Table 7)
    datasets: &uci [pima, magic, diabetic-retinopathy, wdbc, seeds, iris, waveform]
figures:
  - {kind: scatter, datasets: discs}
  - {kind: bars, datasets: *discs, title: Accuracy as the discs move together}
  - {kind: bars, datasets: *uci}
  - {kind: critical-difference, datasets: *uci}
claims:
  - {method: MNE-DS, beats: &plain [MaVot, BBBA], datasets: *discs}
  - {method: MNE-Yager, beats: *plain, datasets: *discs}
  - {method: MNE-Mur, beats: *plain, datasets: *discs}
  - {says: MNE-DS beats MaVot and BBBA on the UCI data, method: MNE-DS, beats: *plain, datasets: *uci}
  - {says: MNE-Yager beats MaVot and BBBA on the UCI data, method: MNE-Yager, beats: *plain, datasets: *uci}
  - {says: MNE-Mur beats MaVot and BBBA on the UCI data, method: MNE-Mur, beats: *plain, datasets: *uci}
  - {method: MNE-DS, beats: *plain, datasets: seeds}
  - {method: MNE-DS, beats: *plain, datasets: diabetic-retinopathy}
  - {method: MNE-DS, beats: MaVot, datasets: pima}
  - {method: MNE-DS, beats: MaVot, datasets: wdbc}
  - {method: MNE-DS, beats: MaVot-first, datasets: pima}
  - {method: MNE-DS, beats: MaVot-first, datasets: wdbc}
  - {method: MNE-DS, beats: MaVot, by: 6, datasets: magic}
  - {method: MNE-DS, beats: MaVot, by: 10, datasets: waveform}
  - {method: MNE-DS, beats: MaVot-first, by: 6, datasets: magic}
  - {method: MNE-DS, beats: MaVot-first, by: 10, datasets: waveform}
notes:
  - >-
    The copy of the paper that we had has lost its tables, so there are no published accuracies to
    set beside ours. The two figures, 6 and 10 points over voting, come from a catalogue record of
    its abstract. It names no rule, so we read them as being about MNE-DS.
  - >-
    The paper does not say how a tied vote ends, and that matters. MaVot gives a tie to the higher
    mean support, and MaVot-first to the first class in the data. One net, on all features, is our
    addition.
  - >-
    The paper's "Diabetes" is not identified; we use diabetic-retinopathy. The centres of the discs
    are lost. At steps of 0.75 on the diagonal, where one pair is apart in each plane as the text
    says, BBBA is almost never wrong and so cannot be beaten. The claims are therefore judged over
    steps of 0.75, 0.5, 0.3 and 0.15.
  - >-
    Ours too: 5 neighbours, at most 32 mixed sets, a partition judged with plain nets on training
    rows and shared by all columns, Yager's rule folded pairwise, and the net's default size, decay
    and optimiser, which are one setting chosen on the bundled data.
