format: 3
versions: {mcs-cli: 0.3.0, source: 5a239028df38ec7a, python: '3.11', numpy: 2.4.6, scipy: 1.17.1, numba: 0.68.1,
  llvmlite: 0.50.0, scikit-learn: 1.9.1, lightgbm: 4.7.0}
plugins: {}
spec:
  title: Mayfly-initialised nets with voting (voting IMA-BP)
  source: 'Huang and Han: a voting IMA-BP classifier for imbalanced data.'
  notes: ['Our copy has lost its tables; the published figures are those in its running text. They come
      from one split, on which the member count was apparently picked. Ours are means over ten splits,
      and Voting IMA-BP is the soft vote of all 25 members.', 'Hard is a majority, which gives no answer,
      counted as wrong, without more than half of the votes. Soft weights each label by the member''s
      out-of-fold accuracy. Where no answer is missing the two nearly always agree, and a majority can
      hardly ever beat the soft vote.', 'The paper counts the damping of the dance and the flight as its
      own improvement, so it is off for MA here. The original mayfly algorithm has it.', 'A search has
      found the minimum once its best value is within 1e-4 of it; the paper gives no tolerance. A run
      that never does counts as 11 steps. A step is 40 evaluations for all four. The paper''s 2, 3, 7
      and 8 steps are cited to show that IMA is the fastest, so that order is what is judged. Its inertia
      formula is lost. On the position it pulls towards the origin, which lies outside this box, so that
      curve stalls; the other reading puts it on the velocity.', 'We read "nearly 7 points" over AB-LSSVM
      as 6.67, which is ten of 150 test rows. The largest margins quoted from Table 5, 13.34 and 20 points,
      name no dataset or rival and are not judged.', 'Ours too: weights searched in [-1, 1] with 4,040
      evaluations; attraction per coordinate; inertia cos(πt/2T); a fifth for testing on the last three
      datasets; k-NN on standardised inputs; PSO-NBC as naive Bayes with searched feature weights; ten
      rounds of AdaBoost; and the net''s default size, decay and optimiser, one setting chosen on the
      bundled data.']
  metrics: [accuracy, balanced-accuracy]
  baseline: Voting IMA-BP
  tables:
  - datasets: [vehicle]
    title: Five nets (the paper's Table 1)
    methods: [BP, PSO-BP, GA-BP, MA-BP, IMA-BP]
  - datasets: [vehicle]
    title: Soft and hard votes (Table 2)
    methods: [Soft, Hard]
    at: [5, 10, 15, 20, 25]
  - datasets: [vehicle]
    title: Other classifiers (Table 3)
    methods: [KNN, PSO-NBC, AB-LSSVM, Voting IMA-BP]
  - title: All eight (Table 5)
    methods: [BP, PSO-BP, GA-BP, MA-BP, KNN, PSO-NBC, AB-LSSVM, Voting IMA-BP]
  - metric: balanced-accuracy
    title: All eight
    methods: [BP, PSO-BP, GA-BP, MA-BP, KNN, PSO-NBC, AB-LSSVM, Voting IMA-BP]
  figures:
  - {kind: convergence}
  - datasets: [vehicle]
    methods: [Soft, Hard]
    kind: sweep
  - datasets: [vehicle]
    methods: [Voting IMA-BP]
    kind: confusion
  published:
    vehicle: {IMA-BP: '84.24', KNN: '66.00', Voting IMA-BP: '88.67', Soft (size=3): '88.67', Hard (size=2): '87.33'}
    iris: {Voting IMA-BP: '96.67'}
    wireless: {Voting IMA-BP: '91.25'}
    car: {Voting IMA-BP: '93.52'}
  claims:
  - datasets: [vehicle]
    method: IMA-BP
    beats: [BP, PSO-BP, GA-BP, MA-BP]
  - datasets: [vehicle]
    method: IMA-BP
    reaches: 84.24
  - datasets: [vehicle]
    method: Soft (size=5)
    beats: [Hard (size=5)]
  - datasets: [vehicle]
    method: Soft (size=10)
    beats: [Hard (size=10)]
  - datasets: [vehicle]
    method: Soft (size=15)
    beats: [Hard (size=15)]
  - datasets: [vehicle]
    method: Soft (size=20)
    beats: [Hard (size=20)]
  - datasets: [vehicle]
    method: Hard (size=25)
    beats: [Soft (size=25)]
  - datasets: [vehicle]
    method: Soft (size=3)
    reaches: 88.67
  - datasets: [vehicle]
    method: Hard (size=2)
    reaches: 87.33
  - datasets: [vehicle]
    method: Voting IMA-BP
    beats: [KNN]
    by: 22.67
  - datasets: [vehicle]
    method: Voting IMA-BP
    beats: [AB-LSSVM]
    by: 6.67
  - datasets: [iris, wireless, car]
    says: On each set of Table 5 the vote leads the four nets by at least 1.19
    method: Voting IMA-BP
    beats: [BP, PSO-BP, GA-BP, MA-BP]
    by: 1.19
    each: true
  - datasets: [iris, wireless, car]
    says: On each set of Table 5 the vote leads the other three by at least 3.34
    method: Voting IMA-BP
    beats: [KNN, PSO-NBC, AB-LSSVM]
    by: 3.34
    each: true
  - says: The vote beats all seven rivals on all four datasets
    method: Voting IMA-BP
    beats: [BP, PSO-BP, GA-BP, MA-BP, KNN, PSO-NBC, AB-LSSVM]
    each: true
  - datasets: [iris]
    method: Voting IMA-BP
    reaches: 96.67
  - datasets: [wireless]
    method: Voting IMA-BP
    reaches: 91.25
  - datasets: [car]
    method: Voting IMA-BP
    reaches: 93.52
  - {metric: steps, says: IMA finds the minimum within 2 steps, method: IMA, reaches: 2.0}
  - {metric: steps, says: So does IMA with inertia on the velocity, method: IMA on the velocity, reaches: 2.0}
  - metric: steps
    says: IMA needs fewer steps than MA, GA and PSO
    method: IMA
    beats: [MA, GA, PSO]
  - metric: steps
    says: IMA with inertia on the velocity needs fewer steps than MA, GA and PSO
    method: IMA on the velocity
    beats: [MA, GA, PSO]
  convergence:
    centre: 3.0
    low: 2.0
    high: 4.0
    searches:
      IMA: {name: ima, population: 20, steps: 10}
      IMA on the velocity: {name: ima, inertia: velocity, population: 20, steps: 10}
      MA: {name: ma, damping: false, population: 20, steps: 10}
      GA: {name: ga, population: 20, steps: 10}
      PSO: {name: pso, population: 20, steps: 10}
  seed: 0
  dataset:
  - name: vehicle
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 150}
  - name: iris
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  - name: wireless
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  - name: car
    protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
      test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  methods:
    BP:
      member:
      - {name: bp, hidden: root, decay: 1.0, max_iter: 100, init: null, max_rows: null}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    PSO-BP:
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: pso, population: 40, steps: 50}
        max_rows: null
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    GA-BP:
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ga, population: 40, steps: 50, mutation: 0.05}
        max_rows: null
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    MA-BP:
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ma, population: 40, steps: 50, damping: false}
        max_rows: null
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    IMA-BP:
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    KNN:
      member:
      - {name: knn, neighbours: 5, weighted: false, scale: standard, max_rows: null}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    PSO-NBC:
      member:
      - {name: pso-naive-bayes, smoothing: 1.0e-06, search: pso}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    AB-LSSVM:
      member:
      - {name: adaboost-lssvm, C: 10.0, gamma: null, centres: 600, max_rows: 20000, rounds: 10}
      pool: {name: single}
      fusion: {name: mean, abstain: null, weights: null}
    Voting IMA-BP:
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 25}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=1):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 1}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=2):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 2}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=3):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 3}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=4):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 4}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=5):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 5}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=6):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 6}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=7):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 7}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=8):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 8}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=9):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 9}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=10):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 10}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=11):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 11}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=12):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 12}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=13):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 13}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=14):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 14}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=15):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 15}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=16):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 16}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=17):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 17}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=18):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 18}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=19):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 19}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=20):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 20}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=21):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 21}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=22):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 22}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=23):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 23}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=24):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 24}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Soft (size=25):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 25}
      fusion: {name: weighted-vote, abstain: null, weights: null}
    Hard (size=1):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 1}
      fusion: {name: majority, abstain: null}
    Hard (size=2):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 2}
      fusion: {name: majority, abstain: null}
    Hard (size=3):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 3}
      fusion: {name: majority, abstain: null}
    Hard (size=4):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 4}
      fusion: {name: majority, abstain: null}
    Hard (size=5):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 5}
      fusion: {name: majority, abstain: null}
    Hard (size=6):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 6}
      fusion: {name: majority, abstain: null}
    Hard (size=7):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 7}
      fusion: {name: majority, abstain: null}
    Hard (size=8):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 8}
      fusion: {name: majority, abstain: null}
    Hard (size=9):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 9}
      fusion: {name: majority, abstain: null}
    Hard (size=10):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 10}
      fusion: {name: majority, abstain: null}
    Hard (size=11):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 11}
      fusion: {name: majority, abstain: null}
    Hard (size=12):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 12}
      fusion: {name: majority, abstain: null}
    Hard (size=13):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 13}
      fusion: {name: majority, abstain: null}
    Hard (size=14):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 14}
      fusion: {name: majority, abstain: null}
    Hard (size=15):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 15}
      fusion: {name: majority, abstain: null}
    Hard (size=16):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 16}
      fusion: {name: majority, abstain: null}
    Hard (size=17):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 17}
      fusion: {name: majority, abstain: null}
    Hard (size=18):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 18}
      fusion: {name: majority, abstain: null}
    Hard (size=19):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 19}
      fusion: {name: majority, abstain: null}
    Hard (size=20):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 20}
      fusion: {name: majority, abstain: null}
    Hard (size=21):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 21}
      fusion: {name: majority, abstain: null}
    Hard (size=22):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 22}
      fusion: {name: majority, abstain: null}
    Hard (size=23):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 23}
      fusion: {name: majority, abstain: null}
    Hard (size=24):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 24}
      fusion: {name: majority, abstain: null}
    Hard (size=25):
      member:
      - name: bp
        hidden: root
        decay: 1.0
        max_iter: 100
        init: {name: ima, population: 40, steps: 50, damping: true, inertia: position}
        max_rows: null
      pool: {name: restarts, size: 25}
      fusion: {name: majority, abstain: null}
metrics:
- {name: accuracy, better: higher, percent: true, classwise: false, digits: .3f}
- {name: balanced-accuracy, better: higher, percent: true, classwise: true, digits: .3f}
datasets:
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
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 150}
  design: 10 holdout splits testing on 150 rows
  trials: 10
  train_rows: 696
  test_rows: 150
  test_over_train: 0.21551724137931033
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
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  design: 10 holdout splits testing on 20%
  trials: 10
  train_rows: 120
  test_rows: 30
  test_over_train: 0.25
  skipped: {}
- name: wireless
  rows: 2000
  features: 7
  nominal: 0
  missing: 0
  target: class
  classes: {'1': 500, '2': 500, '3': 500, '4': 500}
  nominal_columns: []
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: 9959e514c7b0d08ac30cb5aec1ffda5147c9f8a6932fd86a34020dab126685cd
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  design: 10 holdout splits testing on 20%
  trials: 10
  train_rows: 1600
  test_rows: 400
  test_over_train: 0.25
  skipped: {}
- name: car
  rows: 1728
  features: 6
  nominal: 6
  missing: 0
  target: class
  classes: {acc: 384, good: 69, unacc: 1210, vgood: 65}
  nominal_columns: [buying, maint, doors, persons, lug_boot, safety]
  date_columns: []
  text_columns: []
  unused_columns: []
  group: null
  positive: null
  cautions: []
  digest: b3f26eb283560944fb0677a85d0268764a2a69e6b66f320ac07af6f24f91889f
  protocol: {name: holdout, repeats: 10, label_noise: 0.0, validation: 0.0, train: 1.0, test_noise: 0.0,
    test_dropout: 0.0, test_conflict: 0.0, copies: apart, test: 0.2}
  design: 10 holdout splits testing on 20%
  trials: 10
  train_rows: 1382
  test_rows: 346
  test_over_train: 0.2503617945007236
  skipped: {}
methods:
- {name: BP, pool: single bp, family: fixed}
- {name: PSO-BP, pool: single bp (init=pso), family: fixed}
- {name: GA-BP, pool: single bp (init=ga), family: fixed}
- {name: MA-BP, pool: single bp (init=ma), family: fixed}
- {name: IMA-BP, pool: single bp (init=ima), family: fixed}
- {name: KNN, pool: single knn, family: fixed}
- {name: PSO-NBC, pool: single pso-naive-bayes, family: fixed}
- {name: AB-LSSVM, pool: single adaboost-lssvm, family: fixed}
- {name: Voting IMA-BP, pool: restarts of 25 x bp (init=ima), family: trained}
- name: Soft (size=1)
  pool: restarts of 1 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 1}
- name: Soft (size=2)
  pool: restarts of 2 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 2}
- name: Soft (size=3)
  pool: restarts of 3 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 3}
- name: Soft (size=4)
  pool: restarts of 4 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 4}
- name: Soft (size=5)
  pool: restarts of 5 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 5}
- name: Soft (size=6)
  pool: restarts of 6 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 6}
- name: Soft (size=7)
  pool: restarts of 7 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 7}
- name: Soft (size=8)
  pool: restarts of 8 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 8}
- name: Soft (size=9)
  pool: restarts of 9 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 9}
- name: Soft (size=10)
  pool: restarts of 10 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 10}
- name: Soft (size=11)
  pool: restarts of 11 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 11}
- name: Soft (size=12)
  pool: restarts of 12 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 12}
- name: Soft (size=13)
  pool: restarts of 13 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 13}
- name: Soft (size=14)
  pool: restarts of 14 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 14}
- name: Soft (size=15)
  pool: restarts of 15 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 15}
- name: Soft (size=16)
  pool: restarts of 16 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 16}
- name: Soft (size=17)
  pool: restarts of 17 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 17}
- name: Soft (size=18)
  pool: restarts of 18 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 18}
- name: Soft (size=19)
  pool: restarts of 19 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 19}
- name: Soft (size=20)
  pool: restarts of 20 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 20}
- name: Soft (size=21)
  pool: restarts of 21 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 21}
- name: Soft (size=22)
  pool: restarts of 22 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 22}
- name: Soft (size=23)
  pool: restarts of 23 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 23}
- name: Soft (size=24)
  pool: restarts of 24 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 24}
- name: Soft (size=25)
  pool: restarts of 25 x bp (init=ima)
  family: trained
  sweep: Soft
  values: {pool.size: 25}
- name: Hard (size=1)
  pool: restarts of 1 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 1}
- name: Hard (size=2)
  pool: restarts of 2 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 2}
- name: Hard (size=3)
  pool: restarts of 3 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 3}
- name: Hard (size=4)
  pool: restarts of 4 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 4}
- name: Hard (size=5)
  pool: restarts of 5 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 5}
- name: Hard (size=6)
  pool: restarts of 6 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 6}
- name: Hard (size=7)
  pool: restarts of 7 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 7}
- name: Hard (size=8)
  pool: restarts of 8 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 8}
- name: Hard (size=9)
  pool: restarts of 9 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 9}
- name: Hard (size=10)
  pool: restarts of 10 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 10}
- name: Hard (size=11)
  pool: restarts of 11 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 11}
- name: Hard (size=12)
  pool: restarts of 12 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 12}
- name: Hard (size=13)
  pool: restarts of 13 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 13}
- name: Hard (size=14)
  pool: restarts of 14 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 14}
- name: Hard (size=15)
  pool: restarts of 15 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 15}
- name: Hard (size=16)
  pool: restarts of 16 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 16}
- name: Hard (size=17)
  pool: restarts of 17 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 17}
- name: Hard (size=18)
  pool: restarts of 18 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 18}
- name: Hard (size=19)
  pool: restarts of 19 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 19}
- name: Hard (size=20)
  pool: restarts of 20 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 20}
- name: Hard (size=21)
  pool: restarts of 21 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 21}
- name: Hard (size=22)
  pool: restarts of 22 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 22}
- name: Hard (size=23)
  pool: restarts of 23 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 23}
- name: Hard (size=24)
  pool: restarts of 24 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 24}
- name: Hard (size=25)
  pool: restarts of 25 x bp (init=ima)
  family: fixed
  sweep: Hard
  values: {pool.size: 25}
convergence:
  IMA:
    median: [0.001383255284699804, 4.958578085702401e-05, 1.0760399625428329e-05, 1.0688633907964425e-05,
      1.0688633907964425e-05, 1.0688633907964425e-05, 1.0688633907964425e-05, 1.0688633907964425e-05,
      1.0688633907964425e-05, 1.0688633907964425e-05, 1.0688633907964425e-05]
    steps: [2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1, 3, 0, 1, 1, 2, 1, 2, 1, 0, 0, 1, 1, 1, 1, 2, 0, 0,
      2, 2, 2, 0, 0, 2, 2, 0, 0, 0, 2, 1, 1, 2, 0, 1, 2, 1, 2, 11, 2, 2, 0, 1, 1, 11, 1, 2, 2, 1, 1, 11,
      2, 11, 1, 1, 2, 1, 0, 1, 0, 2, 1, 0, 2, 0, 1, 1, 1, 2, 0, 1, 2, 0, 11, 1, 11, 1, 1, 1, 1, 1, 0,
      1, 1, 1, 1, 1, 11, 1]
  IMA on the velocity:
    median: [0.001383255284699804, 3.479151002330309e-05, 1.2603079727504449e-06, 1.3566031563678687e-07,
      2.5005151187014144e-08, 3.5693030929637174e-09, 2.0921453716639717e-10, 2.164442203799374e-11, 3.860632641741823e-12,
      8.298761074661638e-13, 3.525678621081874e-13]
    steps: [1, 2, 2, 1, 1, 1, 1, 2, 1, 2, 2, 1, 1, 1, 0, 2, 1, 1, 1, 1, 2, 0, 0, 2, 1, 1, 1, 1, 0, 0,
      1, 1, 3, 0, 0, 1, 2, 0, 0, 0, 2, 1, 2, 1, 0, 1, 1, 1, 1, 1, 2, 1, 0, 1, 1, 2, 1, 1, 1, 1, 2, 2,
      1, 2, 3, 1, 1, 1, 0, 1, 0, 1, 1, 0, 2, 0, 2, 2, 1, 1, 0, 1, 2, 0, 1, 2, 1, 2, 1, 1, 2, 1, 0, 1,
      1, 1, 1, 1, 2, 1]
  MA:
    median: [0.001383255284699804, 2.9769590378523276e-05, 2.0924272696967013e-06, 5.841075893134837e-07,
      9.539385707776308e-08, 1.8619491802328365e-08, 8.979288308919368e-09, 2.1174172230454387e-09, 3.99786056435349e-10,
      1.2097659990065052e-10, 1.0132610809130632e-11]
    steps: [1, 2, 2, 1, 1, 1, 1, 2, 1, 2, 3, 1, 1, 1, 0, 2, 1, 1, 1, 1, 3, 0, 0, 2, 1, 2, 1, 1, 0, 0,
      2, 1, 2, 0, 0, 1, 2, 0, 0, 0, 2, 1, 1, 1, 0, 1, 1, 2, 1, 1, 2, 1, 0, 1, 1, 2, 1, 1, 1, 1, 2, 2,
      1, 2, 3, 1, 1, 1, 0, 1, 0, 1, 1, 0, 2, 0, 1, 2, 1, 1, 0, 1, 2, 0, 1, 2, 1, 2, 1, 1, 2, 1, 0, 1,
      1, 1, 1, 1, 2, 1]
  GA:
    median: [0.001383255284699804, 8.461232416447485e-05, 1.6768640709888575e-06, 1.2235227435401628e-07,
      1.0735169812858246e-08, 1.217543338436771e-09, 3.9390518660805376e-11, 2.4377642166087704e-12, 2.605149511152126e-13,
      1.718717976607207e-14, 7.856311907921227e-16]
    steps: [2, 1, 1, 2, 1, 2, 2, 1, 1, 3, 2, 2, 2, 1, 0, 1, 2, 1, 2, 3, 2, 0, 0, 1, 2, 1, 2, 1, 0, 0,
      1, 1, 2, 0, 0, 1, 2, 0, 0, 0, 3, 3, 1, 3, 0, 1, 1, 2, 2, 1, 2, 2, 0, 1, 1, 2, 2, 2, 2, 1, 2, 2,
      3, 2, 3, 2, 1, 2, 0, 2, 0, 2, 1, 0, 2, 0, 2, 2, 1, 1, 0, 1, 2, 0, 2, 1, 1, 3, 1, 1, 1, 1, 0, 3,
      2, 2, 3, 1, 1, 1]
  PSO:
    median: [0.001383255284699804, 1.1274248933246006e-05, 3.385812631439445e-06, 1.2214727725553974e-06,
      3.1220223707955033e-07, 9.14133976778296e-08, 4.37387165668618e-08, 3.0330098023758387e-08, 2.1917888732536098e-08,
      1.093738756727587e-08, 6.875785361343586e-09]
    steps: [1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 0, 1, 1, 2, 1, 3, 2, 0, 0, 2, 2, 2, 1, 1, 0, 0,
      1, 1, 1, 0, 0, 1, 2, 0, 0, 0, 2, 3, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 3, 1, 1, 1,
      1, 1, 1, 1, 1, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 2, 1, 1, 1, 1, 1, 0, 2,
      1, 1, 1, 1, 1, 1]
