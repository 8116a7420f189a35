title: Mayfly-initialised nets with voting (voting IMA-BP)
source: "Huang and Han: a voting IMA-BP classifier for imbalanced data."
dataset:
  - {name: vehicle, protocol: {name: holdout, test: 150, repeats: 10}}
  - iris
  - wireless
  - car
protocol: {name: holdout, test: 0.2, repeats: 10}
metrics: [accuracy, balanced-accuracy]
methods:
  BP: {member: bp}
  PSO-BP: {member: {name: bp, init: pso}}
  GA-BP: {member: {name: bp, init: ga}}
  MA-BP: {member: {name: bp, init: &undamped {name: ma, damping: false}}}
  IMA-BP: {member: &ima {name: bp, init: ima}}
  KNN: {member: knn}
  PSO-NBC: {member: pso-naive-bayes}
  AB-LSSVM: {member: adaboost-lssvm}
  Voting IMA-BP: {member: *ima, pool: {name: restarts, size: 25}, fusion: weighted-vote}
  Soft:
    member: *ima
    pool: restarts
    fusion: weighted-vote
    sweep: &sizes
      pool.size: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]
  Hard: {member: *ima, pool: restarts, fusion: majority, sweep: *sizes}
baseline: Voting IMA-BP
convergence:   # (x - 3)² = x² - 6x + 9 on (2, 4)
  function: sphere
  centre: 3
  low: 2
  high: 4
  tolerance: 1e-4
  searches:
    IMA: {name: ima, population: 20, steps: 10}
    IMA on the velocity: {name: ima, inertia: velocity, population: 20, steps: 10}
    MA: {name: ma, damping: false, population: 20, steps: 10}
    GA: {name: ga, population: 20, steps: 10}
    PSO: {name: pso, population: 20, steps: 10}
tables:
  - {title: Five nets (the paper's Table 1), datasets: vehicle, methods: [BP, PSO-BP, GA-BP, MA-BP, IMA-BP]}
  - {title: Soft and hard votes (Table 2), datasets: vehicle, methods: [Soft, Hard], at: [5, 10, 15, 20, 25]}
  - {title: Other classifiers (Table 3), datasets: vehicle, methods: [KNN, PSO-NBC, AB-LSSVM, Voting IMA-BP]}
  - title: All eight (Table 5)
    methods: &eight [BP, PSO-BP, GA-BP, MA-BP, KNN, PSO-NBC, AB-LSSVM, Voting IMA-BP]
  - {title: All eight, methods: *eight, metric: balanced-accuracy}
figures:
  - {kind: convergence}
  - {kind: sweep, datasets: vehicle, methods: [Soft, Hard]}
  - {kind: confusion, datasets: vehicle, methods: Voting IMA-BP}
published:
  vehicle: {IMA-BP: 84.24, KNN: "66.00", Voting IMA-BP: 88.67, Soft (size=3): 88.67, Hard (size=2): 87.33}
  iris: {Voting IMA-BP: 96.67}
  wireless: {Voting IMA-BP: 91.25}
  car: {Voting IMA-BP: 93.52}
claims:
  - {method: IMA-BP, beats: [BP, PSO-BP, GA-BP, MA-BP], datasets: vehicle}
  - {method: IMA-BP, reaches: 84.24, datasets: vehicle}
  - {method: Soft (size=5), beats: Hard (size=5), datasets: vehicle}
  - {method: Soft (size=10), beats: Hard (size=10), datasets: vehicle}
  - {method: Soft (size=15), beats: Hard (size=15), datasets: vehicle}
  - {method: Soft (size=20), beats: Hard (size=20), datasets: vehicle}
  - {method: Hard (size=25), beats: Soft (size=25), datasets: vehicle}
  - {method: Soft (size=3), reaches: 88.67, datasets: vehicle}
  - {method: Hard (size=2), reaches: 87.33, datasets: vehicle}
  - {method: Voting IMA-BP, beats: KNN, by: 22.67, datasets: vehicle}
  - {method: Voting IMA-BP, beats: AB-LSSVM, by: 6.67, datasets: vehicle}
  - says: On each set of Table 5 the vote leads the four nets by at least 1.19
    method: Voting IMA-BP
    beats: [BP, PSO-BP, GA-BP, MA-BP]
    by: 1.19
    datasets: &others [iris, wireless, car]
    each: true
  - says: On each set of Table 5 the vote leads the other three by at least 3.34
    method: Voting IMA-BP
    beats: [KNN, PSO-NBC, AB-LSSVM]
    by: 3.34
    datasets: *others
    each: true
  - says: The vote beats all seven rivals on all four datasets
    method: Voting IMA-BP
    beats: [BP, PSO-BP, GA-BP, MA-BP, KNN, PSO-NBC, AB-LSSVM]
    each: true
  - {method: Voting IMA-BP, reaches: 96.67, datasets: iris}
  - {method: Voting IMA-BP, reaches: 91.25, datasets: wireless}
  - {method: Voting IMA-BP, reaches: 93.52, datasets: car}
  - {says: IMA finds the minimum within 2 steps, metric: steps, method: IMA, reaches: 2}
  - {says: So does IMA with inertia on the velocity, metric: steps, method: IMA on the velocity, reaches: 2}
  - {says: "IMA needs fewer steps than MA, GA and PSO", metric: steps, method: IMA, beats: [MA, GA, PSO]}
  - says: IMA with inertia on the velocity needs fewer steps than MA, GA and PSO
    metric: steps
    method: IMA on the velocity
    beats: [MA, GA, PSO]
notes:
  - >-
    Our copy has lost its tables; the published figures are those in its running text. They come
    from one split, on which the member count was apparently picked. Ours are means over ten splits,
    and Voting IMA-BP is the soft vote of all 25 members.
  - >-
    Hard is a majority, which gives no answer, counted as wrong, without more than half of the
    votes. Soft weights each label by the member's out-of-fold accuracy. Where no answer is missing
    the two nearly always agree, and a majority can hardly ever beat the soft vote.
  - >-
    The paper counts the damping of the dance and the flight as its own improvement, so it is off
    for MA here. The original mayfly algorithm has it.
  - >-
    A search has found the minimum once its best value is within 1e-4 of it; the paper gives no
    tolerance. A run that never does counts as 11 steps. A step is 40 evaluations for all four.
    The paper's 2, 3, 7 and 8 steps are cited to show that IMA is the fastest, so that order is
    what is judged. Its inertia formula is lost. On the position it pulls towards the origin, which
    lies outside this box, so that curve stalls; the other reading puts it on the velocity.
  - >-
    We read "nearly 7 points" over AB-LSSVM as 6.67, which is ten of 150 test rows. The largest
    margins quoted from Table 5, 13.34 and 20 points, name no dataset or rival and are not judged.
  - >-
    Ours too: weights searched in [-1, 1] with 4,040 evaluations; attraction per coordinate; inertia
    cos(πt/2T); a fifth for testing on the last three datasets; k-NN on standardised inputs; PSO-NBC
    as naive Bayes with searched feature weights; ten rounds of AdaBoost; and the net's default
    size, decay and optimiser, one setting chosen on the bundled data.
