"""Whether fusing helps: candidates, cross-validated, against the best that one source can do."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.blending.candidates import CALIBRATION, Candidate, Stages, calibrated
from mcs_cli.blending.learning import independent_units, require_suited
from mcs_cli.blending.likeness import recalibrations_of
from mcs_cli.blending.verdict import BASELINE, Verdict
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import answers_of
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import listing
from mcs_cli.data.folds import FOLDS, Fold, cut
from mcs_cli.evaluation.gains import (
    Gain,
    jackknife_blocks,
    pseudo_values,
    simultaneous_gains,
    unseen_share,
)
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.pools.outputs import OutOfFold
from mcs_cli.registry.components import component
from mcs_cli.results.header import Scale

log = logging.getLogger(__name__)
ROWS_TO_SCORE = 20  # with fewer, rules are not even compared
# With fewer rows, independent cases, or cases outside the commonest class, intervals may mislead.
ROWS_TO_JUDGE = 50
CASES_TO_JUDGE = 25
MINORITY_TO_JUDGE = 20
# Larger inputs are judged on a sample. One rule alone can afford a larger one.
MOST_ROWS = 20_000
MOST_CELLS = 600_000
LEAST_SAMPLE = 500
ONE_RULE_FACTOR = 5
MOST_STACKED_CLASSES = 100
RANKING_METRICS = ("roc-auc", "pr-auc")  # which no calibration of two classes changes
FIRST_SOURCE = {"name": "member", "index": 0}


@dataclass(frozen=True)
class Question:
    """What is compared, and how."""

    candidates: Sequence[Candidate]
    stages: Stages
    metric: str
    seed: int = 0
    repeats: int = 1


@dataclass(frozen=True, eq=False)
class Measured:
    """One method's answers on held-out rows, for each repeat."""

    name: str
    answers: list[Answers]
    score: float


class Bench:
    """The labelled rows and the folds on which every method is measured."""

    def __init__(self, known: OutOfFold, question: Question) -> None:
        self.known = known
        self.metric = component(Metric, question.metric).built
        self.seed = question.seed
        self.units = independent_units(known)
        self.blocks = jackknife_blocks(self.units, known.outputs.classes, question.seed)
        self.cuts: list[list[Fold]] = []
        for repeat in range(question.repeats):
            self.cuts.append(cut(known, FOLDS, derive_seed(question.seed, repeat)))
        if any(sum(len(fold.test) for fold in folds) < len(known) for folds in self.cuts):
            raise InputError(
                "the labelled rows form one group, so none can be held out; check --group"
            )

    def measure(
        self, name: str, combiner: Combiner, members: Sequence[int] | None = None
    ) -> Measured:
        """With `members`, on those sources alone."""
        known = self.known
        if members is not None:
            known = known.with_outputs(known.outputs.of_members(members))
        require_suited(combiner, known.outputs, known)
        answers = []
        for folds in self.cuts if combiner.learns else self.cuts[:1]:
            answers.append(answers_of(combiner.cross_validate(known, self.seed, folds)))
        return Measured(name, answers, float(np.mean([self.metric.score(one) for one in answers])))

    def best(self, methods: Sequence[Measured]) -> Measured:
        """Of equals, the first."""
        return max(methods, key=self.merit)

    def merit(self, method: Measured) -> float:
        return float(np.nan_to_num(self.metric.direction * method.score, nan=-np.inf))

    def pseudo_values(self, method: Measured) -> Array:
        each = [pseudo_values(self.metric, answers, self.blocks) for answers in method.answers]
        return np.mean(each, axis=0)

    def independent_cases(self) -> tuple[int, int]:
        """How many rows or groups there are, and how many have other than the commonest class."""
        others = self.known.truth != self.known.class_counts.argmax()
        return len(np.unique(self.units)), len(np.unique(self.units[others]))


def judge(known: OutOfFold, names: Sequence[str], question: Question, mapper: Mapper) -> Verdict:
    """`names` are those of the sources."""
    if len(known) < ROWS_TO_SCORE:
        raise InputError(
            f"{len(known)} labelled rows are too few to compare rules on; give one --rule"
        )
    bench = Bench(_sample(known, question), question)
    as_given = Combiner.of({"fusion": FIRST_SOURCE})
    files = [bench.measure(name, as_given, [member]) for member, name in enumerate(names)]
    if not np.isfinite([file.score for file in files]).all():
        raise InputError(
            f"{question.metric} is undefined on so few rows of a class; choose another --metric"
        )

    candidates = _with_calibrations(question, bench)
    rules, skipped, failed = _measure_rules(bench, candidates, mapper)
    baselines, copies = _baselines(bench, files, question, candidates, rules, mapper)
    shortage = _shortage(bench)
    gains = _gains(bench, rules, baselines, mapper)

    # A calibrated rule is shown only where the calibration did it good.
    for candidate in question.candidates:
        name = f"{candidate.name} + {CALIBRATION}"
        if name not in rules or candidate.name not in rules:
            continue
        if bench.merit(rules[name]) <= bench.merit(rules[candidate.name]):
            del rules[name], gains[name]
    return Verdict(
        scale=Scale.of(question.metric, bench.metric),
        rows=len(bench.known),
        files={file.name: file.score for file in files},
        baseline=baselines[0].name,
        baseline_score=baselines[0].score,
        scores={name: rule.score for name, rule in rules.items()},
        gains=gains,
        candidates={candidate.name: candidate for candidate in candidates},
        is_one_source=len(copies) == len(files),
        shortage=shortage,
        skipped=skipped,
        failed=failed,
    )


def _sample(known: OutOfFold, question: Question) -> OutOfFold:
    cells_per_row = known.outputs.members * known.outputs.classes
    most = int(np.clip(MOST_CELLS // cells_per_row, LEAST_SAMPLE, MOST_ROWS))
    if len(question.candidates) == 1:
        most *= ONE_RULE_FACTOR
    if len(known) <= most:
        return known
    rows = np.random.default_rng(question.seed).permutation(len(known))
    # A class must not be lost by chance, so each keeps a row.
    _, first_of_class = np.unique(known.truth[rows], return_index=True)
    sample = known.rows(np.union1d(rows[:most], rows[first_of_class]))
    log.info(f"Judged on a sample of {len(sample):,} labelled rows.")
    return sample


def _with_calibrations(question: Question, bench: Bench) -> list[Candidate]:
    """The candidates, and then each again with a calibration after it, where that can matter."""
    candidates = [candidate for candidate in question.candidates if candidate.name != BASELINE]
    if bench.known.outputs.classes == 2 and question.metric in RANKING_METRICS:
        return candidates
    variants = []
    for candidate in candidates:
        # Weights are learned six times over for it, which pays only under a loss such as log-loss.
        if candidate.combiner.rule.learns and bench.metric.better != "lower":
            continue
        variant = calibrated(candidate, question.stages)
        if variant is not None and not _is_unsuited(variant, bench.known):
            variants.append(variant)
    return candidates + variants


def _measure_rules(
    bench: Bench,
    candidates: Sequence[Candidate],
    mapper: Mapper,
    members: Sequence[int] | None = None,
) -> tuple[dict[str, Measured], dict[str, str], dict[str, str]]:
    """The candidates that could be measured, why others do not suit, and why others failed."""

    def attempt(candidate: Candidate) -> Measured | Exception:
        try:
            return bench.measure(candidate.name, candidate.combiner, members)
        except Exception as error:  # a user's rule must not take the others with it
            return error

    measured = {}
    skipped = {}
    failed = {}
    for candidate, outcome in zip(candidates, mapper(attempt, candidates), strict=True):
        if isinstance(outcome, Measured):
            measured[candidate.name] = outcome
        elif _is_unsuited(candidate, bench.known):
            skipped[candidate.name] = describe(outcome)
        else:
            failed[candidate.name] = describe(outcome)
    return measured, skipped, failed


def _is_unsuited(candidate: Candidate, known: OutOfFold) -> bool:
    try:
        require_suited(candidate.combiner, known.outputs, known)
    except InputError:
        return True
    return False


def _baselines(
    bench: Bench,
    files: Sequence[Measured],
    question: Question,
    candidates: Sequence[Candidate],
    rules: dict[str, Measured],
    mapper: Mapper,
) -> tuple[list[Measured], list[int]]:
    """The best that each source can do alone, the best first; also the copies of that source."""
    stages = question.stages

    def at_its_best(member: int) -> Measured:
        treated = _treated(bench, files[member], member, stages, [stages.calibrate, CALIBRATION])
        if stages.decide is not None and treated:
            return bench.best(treated)  # the file as given has not had to heed the costs
        return bench.best([files[member], *treated])

    baselines = list(mapper(at_its_best, range(len(files))))
    best = baselines.index(bench.best(baselines))

    # Rules can bend scores further than a slope and shifts can. The best source may, too.
    rivals = _treated(bench, files[best], best, stages, ["temperature", "isotonic"])
    if 2 < bench.known.outputs.classes <= MOST_STACKED_CLASSES:
        stacking = Candidate.of("stacking", stages)
        for stacked in _measure_rules(bench, [stacking], mapper, [best])[0].values():
            rivals.append(replace(stacked, name=f"{files[best].name} + stacking"))

    # Whatever a rule makes of one source and its recalibrations is no gain from fusing.
    copies = recalibrations_of(best, bench.known)
    if len(copies) > 1:
        if len(copies) < len(files):
            rules = _measure_rules(bench, candidates, mapper, copies)[0]
        together = listing([files[member].name for member in copies])
        for name, rule in rules.items():
            rivals.append(replace(rule, name=f"{name} of {together}, which are one source"))

    leader = bench.best([baselines[best], *rivals])
    return [leader, *(baseline for baseline in baselines if baseline is not leader)], copies


def _treated(
    bench: Bench, file: Measured, member: int, stages: Stages, calibrations: Sequence[object]
) -> list[Measured]:
    """One source with the rules' correction and threshold, under each of these calibrations."""
    measured = []
    for calibration in calibrations:
        combiner = replace(stages, calibrate=calibration).around(FIRST_SOURCE)
        words = [file.name]
        for stage, step in combiner.steps.items():
            if stage in ("correct", "calibrate"):
                words.append(step.name)
            elif stage == "decide" and step.name != "coverage":
                words.append("threshold")
        try:
            measured.append(bench.measure(" + ".join(words), combiner, [member]))
        except InputError:  # the labels lack a class, so no rule gets this step either
            continue
    return measured


def _shortage(bench: Bench) -> str | None:
    """Why the labelled rows are too few to judge on, if they are."""
    if len(bench.known) < ROWS_TO_JUDGE:
        return f"it takes {ROWS_TO_JUDGE} labelled rows, not {len(bench.known)}"
    cases, minority = bench.independent_cases()
    noun = "distinct rows" if bench.known.groups is None else "groups"
    if cases < CASES_TO_JUDGE:
        return f"it takes {CASES_TO_JUDGE} {noun}, not {cases}"
    if minority < MINORITY_TO_JUDGE:
        return f"it takes {MINORITY_TO_JUDGE} {noun} outside the commonest class, not {minority}"
    return None


def _gains(
    bench: Bench, rules: dict[str, Measured], baselines: Sequence[Measured], mapper: Mapper
) -> dict[str, Gain]:
    rivals = dict(zip(rules, mapper(bench.pseudo_values, rules.values()), strict=True))
    best, *runners_up = mapper(bench.pseudo_values, baselines)
    cases, minority = bench.independent_cases()
    unseen = unseen_share(bench.metric, min(cases, 2 * minority))
    return simultaneous_gains(rivals, best, bench.metric.direction, runners_up, unseen)
