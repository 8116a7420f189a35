title: SOM-based correction of classifier outputs
source: >-
  Section 3.4 of a book, on basic probability assignment for highly conflicting sources. Our copy
  names no author.
dataset: [banana, iris, magic, pima, satimage, sonar, titanic, vehicle, vertebral, vowel]
protocol: {name: holdout, test: 0.5, repeats: 10}
member: [naive-bayes, svm, prototype-net]
methods:
  Bayes: {fusion: {name: member, index: 0}}
  Bayes+SOM: {fusion: {name: member, index: 0}, correct: &som {name: som, reference: agreement}}
  SVM: {fusion: {name: member, index: 1}}
  SVM+SOM: {fusion: {name: member, index: 1}, correct: *som}
  ENN: {fusion: {name: member, index: 2}}
  ENN+SOM: {fusion: {name: member, index: 2}, correct: *som}
  Dempster: {fusion: dempster}
  Bayes+SOM5: {fusion: {name: member, index: 0}, correct: &near {name: som, reference: agreement, neighbours: 5}}
  SVM+SOM5: {fusion: {name: member, index: 1}, correct: *near}
  ENN+SOM5: {fusion: {name: member, index: 2}, correct: *near}
baseline: Dempster
tables:
  - title: Before and after correction (the text's Table 3.6)
    methods: &usual [Bayes, Bayes+SOM, SVM, SVM+SOM, ENN, ENN+SOM, Dempster]
  - title: With the 5 nearest references in place of 30
    methods: [Bayes, Bayes+SOM5, SVM, SVM+SOM5, ENN, ENN+SOM5]
figures: [{kind: bars, methods: *usual, title: Each member before and after correction}]
claims:
  - {says: Correction improves naive Bayes, method: Bayes+SOM, beats: Bayes}
  - {says: Correction improves the SVM, method: SVM+SOM, beats: SVM}
  - {says: Correction improves ENN, method: ENN+SOM, beats: ENN}
  - {says: It improves naive Bayes on banana, method: Bayes+SOM, beats: Bayes, datasets: banana}
  - says: It improves naive Bayes on the other nine
    method: Bayes+SOM
    beats: Bayes
    datasets: [iris, magic, pima, satimage, sonar, titanic, vehicle, vertebral, vowel]
  - {says: It improves the SVM on magic, method: SVM+SOM, beats: SVM, datasets: magic}
  - says: It improves the SVM on the other nine
    method: SVM+SOM
    beats: SVM
    datasets: [banana, iris, pima, satimage, sonar, titanic, vehicle, vertebral, vowel]
notes:
  - >-
    Our copy has lost its table, so there are no published accuracies to set beside ours. Claims are
    judged on the average over the datasets.
  - >-
    As in the text, the correction sees no label: its references are test rows on which the members
    agree. Dempster, plain fusion of the three, is our addition, since those references come from it.
  - >-
    The text's vote threshold of 0.8 is for five members. With three it would keep only unanimous
    rows and change nothing, so we use a strict majority.
  - >-
    Ours too: "ENN" is Denoeux's prototype net; every dataset is split in half; the map lies in
    feature space and has at most 25 units; and a confusion matrix is fitted for each unit and
    class, on the 30 nearest references.
  - >-
    No label changes on iris, pima, sonar or vertebral, and that comes from our reading. A label
    changes only where most of the 30 nearest references contradict the member, and these small sets
    have no such region. With 5 references (the second table) labels do change on all but iris, yet
    by less than a point either way. So the lack of a gain there is the method's.
  - >-
    The averages hide where the effect lies. Banana gives about two thirds of naive Bayes's gain, and
    magic about four fifths of the SVM's loss, so the claims are also judged with those sets apart.
