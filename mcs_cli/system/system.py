"""A method fitted to some rows: what `fit` saves and an estimator holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.combine.combiner import Combiner, FittedCombiner
from mcs_cli.combine.labelling import Decision, answers_of
from mcs_cli.core.arrays import row_blocks
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.core.threads import Mapper, serial_map
from mcs_cli.data.features import ClassList, Features
from mcs_cli.data.folds import Fold, tested_rows
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.members.model import MemberComponent
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.pools.pool import FittedMember, predict_member
from mcs_cli.pools.training import PoolFit, chosen_options
from mcs_cli.registry.components import component_of_kind
from mcs_cli.system.distillation import Distillation
from mcs_cli.system.method import Method

# Many rows are predicted in blocks, so that the members' outputs stay within this many numbers.
BLOCK_CELLS = 10_000_000
LEAST_CELLS_PER_ROW = 500  # a row also takes working memory, however few its outputs are


@dataclass(frozen=True, eq=False)
class System:
    """Fitted members, and the fitted steps that combine their outputs.

    It holds only the members that count for its answers. A distilled system is a lone net.
    """

    kinds: Sequence[MemberComponent]  # a member's `kind` is a position in this
    members: list[FittedMember]
    fitted: FittedCombiner
    class_list: ClassList
    tuned: tuple[str, ...] = ()  # what tuning chose at every stage, in words

    @classmethod
    def fit(cls, method: Method, pool: PoolFit, indices: list[int] | None = None) -> "System":
        """Fit a method to the pool's rows, with all of its members or with those at `indices`.

        A tuned pool has the members of its best candidate, whatever the `indices`.
        """
        if method.pool.grid:
            return _with_best_pool(method, pool)
        if not indices:
            indices = list(range(method.size(pool.rows.features.width)))
        if method.distil:
            return _distil(method, pool, indices)
        fitted = fit_combiner(method, pool, indices)
        kept, fitted = fitted.without_unused_members(len(indices), method.uses_views)
        members = pool.members([indices[position] for position in kept])
        tuned = list(fitted.tuned)
        for member in members:
            tuned += chosen_options(method.members, member)
        return cls(method.members, members, fitted, pool.rows.class_list, tuple(tuned))

    @property
    def wants_raw(self) -> bool:
        """Whether some member needs the columns as the user gave them."""
        return any(self.kinds[member["kind"]].built.wants_raw for member in self.members)

    def member_names(self) -> list[str]:
        """A name for each member: its view's or its kind's, with a number if several share it."""
        names = []
        for member in self.members:
            names.append(member.get("view") or self.kinds[member["kind"]].name.rpartition(".")[2])
        totals = Counter(names)
        seen: Counter[str] = Counter()
        numbered = []
        for name in names:
            seen[name] += 1
            numbered.append(name if totals[name] == 1 else f"{name} {seen[name]}")
        return numbered

    def row_keepers(self) -> list[str]:
        """The names of the members and steps that hold training rows, each once."""
        kinds = [self.kinds[member["kind"]] for member in self.members]
        steps = self.fitted.combiner.steps.values()
        names = [kind.name for kind in kinds if kind.built.keeps_rows]
        names += [step.name for step in steps if step.built.keeps_rows]
        return list(dict.fromkeys(names))

    def outputs(self, features: Features) -> Outputs:
        """Every member's output on some rows."""
        outputs = []
        for member in self.members:
            outputs.append(predict_member(self.kinds, member, features, self.class_list))
        weights = [member["weight"] for member in self.members]
        return Outputs.of(outputs, self.class_list, features, weights)

    def predict(self, features: Features, mapper: Mapper = serial_map) -> Decision:
        """The decision on some rows. If they are many, `mapper` runs over blocks of them."""
        cells_per_row = max(len(self.members) * len(self.class_list), LEAST_CELLS_PER_ROW)
        if self.fitted.by_batch or len(features) * cells_per_row <= BLOCK_CELLS:
            return self.fitted.decide(self.outputs(features))

        def predict_block(rows: slice) -> Decision:
            return self.fitted.decide(self.outputs(features.rows(rows)))

        blocks = row_blocks(len(features), cells_per_row, BLOCK_CELLS)
        return Decision.joined(list(mapper(predict_block, blocks)))


def fit_combiner(method: Method, pool: PoolFit, indices: Sequence[int]) -> FittedCombiner:
    """The method's steps, fitted to the out-of-fold outputs of the members at `indices`."""
    known = pool.out_of_fold(indices) if method.combiner.learns else None
    return method.combiner.fit(known, pool.rows.class_counts, pool.seed)


def refitted_decisions(
    method: Method, pool: PoolFit, indices: list[int], folds: Sequence[Fold]
) -> list[Decision]:
    """For each fold, the decision on its held-out rows by the whole method, fitted to the rest."""
    decisions = []
    for fold in folds:
        training, held_out = pool.rows.split(fold.train, fold.test)
        system = System.fit(method, pool.for_rows(training), indices)
        decisions.append(system.predict(held_out))
    return decisions


def student_steps(method: Method) -> Combiner:
    """The steps after a distilled net, the student, which abstains and decides as the method."""
    fusion = {"name": "mean", "abstain": method.combiner.rule.abstention_threshold}
    return Combiner.of({"fusion": fusion, "decide": method.combiner.steps.get("decide")})


def students_out_of_fold(method: Method, pool: PoolFit, indices: list[int]) -> OutOfFold:
    """The held-out rows' scores, each by a net whose teacher was fitted without that row."""
    undecided = replace(method, combiner=method.combiner.without("decide"))
    key = digest(undecided.describe(), indices)
    if key in pool.system_outputs:
        return pool.system_outputs[key]

    rows = pool.rows
    tested, _ = tested_rows(pool.folds)
    if len(pool.folds[0].train):
        decisions = refitted_decisions(undecided, pool, indices, pool.folds)
        scores = Decision.joined(decisions, [fold.test for fold in pool.folds]).scores
    else:  # nothing could be held out, so there is no net to ask
        scores = np.full((len(tested), rows.classes), 1 / rows.classes)
    as_lone_member = Outputs(scores[None], rows.class_list)
    pool.system_outputs[key] = OutOfFold.of(as_lone_member, rows, tested)
    return pool.system_outputs[key]


def _with_best_pool(method: Method, pool: PoolFit) -> System:
    """The system on whichever candidate of a tuned pool leads to the best held-out answers."""
    rivals = [replace(method, pool=candidate) for candidate in method.pool.candidates]

    def held_out_answers(rival: Method) -> Answers:
        indices = range(rival.size(pool.rows.features.width))
        known = pool.of_candidate(rival.pool).out_of_fold(indices)
        return answers_of(rival.combiner.cross_validate(known, pool.seed))

    best = method.pool.tuned_by.built.position_of_best(map(held_out_answers, rivals))
    system = System.fit(rivals[best], pool.of_candidate(rivals[best].pool))
    return replace(system, tuned=(method.pool.choice_in_words(best), *system.tuned))


def _distil(method: Method, pool: PoolFit, indices: list[int]) -> System:
    """A system of one net, trained to give the scores of the method's whole ensemble.

    Thresholds and sets are learned for the net itself, as its scores are not quite its teacher's.
    """
    assert method.distil is not None
    teacher = _fit_teacher(method, pool, indices)
    tuned = teacher.tuned
    distil = method.distil
    if distil.grid:
        best = _best_distillation(method, pool, indices)
        tuned += (distil.choice_in_words(best),)
        distil = distil.candidates[best]
    student = _fit_student(distil.built, teacher, pool)

    # The net abstains as the rule that tuning chose does.
    rule = teacher.fitted.combiner.steps["fusion"]
    chosen = replace(method, combiner=Combiner(method.combiner.steps | {"fusion": rule}))
    steps = student_steps(chosen)
    known = None
    if steps.learns:
        known = students_out_of_fold(method, pool, indices)
    fitted = steps.fit(known, pool.rows.class_counts, pool.seed)
    return replace(student, fitted=fitted, tuned=tuned + fitted.tuned)


def _fit_teacher(method: Method, pool: PoolFit, indices: list[int]) -> System:
    ensemble = replace(method, combiner=method.combiner.without("decide"), distil=None)
    return System.fit(ensemble, pool, indices)


def _fit_student(distillation: Distillation, teacher: System, pool: PoolFit) -> System:
    """A lone net that copies the teacher on the pool's rows, and answers by its top score."""
    rng = np.random.default_rng(derive_seed(pool.seed, "distil"))
    net = distillation.fit(pool.rows, lambda rows: teacher.predict(rows).scores, rng)
    member = FittedMember(kind=0, weight=1.0, hard=False, models=[net])
    top_score = Combiner.of({}).fit(None, pool.rows.class_counts, pool.seed)
    return System([component_of_kind("member", "bp")], [member], top_score, pool.rows.class_list)


def _best_distillation(method: Method, pool: PoolFit, indices: list[int]) -> int:
    """The position of the candidate whose nets do best on rows that they and their teacher lack.

    Each fold has one teacher, which all candidates copy.
    """
    assert method.distil is not None
    if not len(pool.folds[0].train):  # nothing could be held out
        return 0
    candidates = method.distil.candidates
    folds_of_candidate: list[list[Answers]] = [[] for _ in candidates]
    for fold in pool.folds:
        training, held_out = pool.rows.split(fold.train, fold.test)
        fold_pool = pool.for_rows(training)
        teacher = _fit_teacher(method, fold_pool, indices)
        for candidate, answers in zip(candidates, folds_of_candidate, strict=True):
            decision = _fit_student(candidate.built, teacher, fold_pool).predict(held_out)
            answers.append(decision.to_answers(pool.rows.labels[fold.test]))
    metric: Metric = method.distil.tuned_by.built
    return metric.position_of_best(map(Answers.joined, folds_of_candidate))
