"""Judging whether fusing helps, by cross-validating rules against the best single source."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcs_cli.blending.candidates import CALIBRATION, Candidate, Stages, with_calibration
from mcs_cli.blending.learning import require_suited
from mcs_cli.blending.likeness import recalibrations_of
from mcs_cli.blending.measuring import CrossValidation, Measurement
from mcs_cli.blending.verdict import BASELINE, VOTE, Verdict, VerdictAgainstVote
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import listing
from mcs_cli.pools.outputs import OutOfFold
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
MOST_STACKED_CLASSES = 100  # stacking learns a weight for each pair of classes
RANKING_METRICS = ("roc-auc", "pr-auc")  # which no calibration of two classes changes
FIRST_SOURCE = {"name": "member", "index": 0}  # the rule that passes a single source through


@dataclass(frozen=True)
class JudgingSetup:
    """Which candidates are compared, by which metric, and on which folds."""

    candidates: Sequence[Candidate]
    stages: Stages
    metric: str
    seed: int
    repeats: int


class _RuleOutcomes(NamedTuple):
    """What came of measuring the candidates, by their names."""

    measured: dict[str, Measurement]
    skipped: dict[str, str]  # why each does not suit the sources
    failed: dict[str, str]  # the error of each


def judge(known: OutOfFold, names: Sequence[str], setup: JudgingSetup, mapper: Mapper) -> Verdict:
    """Compare the candidates with the best single source. `names` are those of the sources."""
    validation = _cross_validation(known, setup)
    sources = _measure_sources(validation, names, setup.metric)
    candidates = _add_calibrated_variants(validation, setup)
    rules, skipped, failed = _measure_rules(validation, candidates, mapper)

    # A rule has to beat every source with the same steps around it that the rule has.
    baselines = _each_source_at_its_best(validation, sources, setup.stages, mapper)
    best_member = baselines.index(validation.best(baselines))
    rivals = _further_calibrations(validation, sources, best_member, setup.stages, mapper)
    # Whatever a rule makes of one source and its recalibrations is no gain from fusing.
    copies = recalibrations_of(best_member, validation.known)
    rivals += _rules_on_copies(validation, sources, copies, candidates, rules, mapper)
    baseline = validation.best([baselines[best_member], *rivals])
    runners_up = [other for other in baselines if other is not baseline]

    gains = validation.gains(rules, baseline, runners_up, mapper)
    for name in _useless_calibrations(validation, setup.candidates, rules):
        del rules[name]
        del gains[name]
    return Verdict(
        scale=Scale.of(setup.metric, validation.metric),
        rows=len(validation.known),
        source_scores={source.name: source.score for source in sources},
        baseline=baseline.name,
        baseline_score=baseline.score,
        rule_scores={name: rule.score for name, rule in rules.items()},
        gains=gains,
        candidates={candidate.name: candidate for candidate in candidates},
        is_one_source=len(copies) == len(sources),
        shortage=_shortage(validation),
        skipped=skipped,
        failed=failed,
    )


def judge_against_vote(known: OutOfFold, setup: JudgingSetup, mapper: Mapper) -> Verdict:
    """Compare the candidates with the vote, for sources that each answer only some of the rows."""
    vote = Candidate.of(VOTE, setup.stages)
    others = [candidate for candidate in setup.candidates if candidate.name != VOTE]
    validation = _cross_validation(known, setup)
    votes = _add_calibrated_variants(validation, replace(setup, candidates=[vote]))
    baselines = [validation.measure(variant.name, variant.combiner) for variant in votes]
    baseline = validation.best(baselines)
    if not np.isfinite(baseline.score):
        raise _undefined(setup.metric)
    runners_up = [other for other in baselines if other is not baseline]

    candidates = _add_calibrated_variants(validation, replace(setup, candidates=others))
    rules, skipped, failed = _measure_rules(validation, candidates, mapper)
    gains = validation.gains(rules, baseline, runners_up, mapper)
    for name in _useless_calibrations(validation, others, rules):
        del rules[name]
        del gains[name]
    return VerdictAgainstVote(
        scale=Scale.of(setup.metric, validation.metric),
        rows=len(validation.known),
        source_scores={},
        baseline=baseline.name,
        baseline_score=baseline.score,
        rule_scores={name: rule.score for name, rule in rules.items()},
        gains=gains,
        candidates={candidate.name: candidate for candidate in [*votes, *candidates]},
        is_one_source=False,
        shortage=_shortage(validation),
        skipped=skipped,
        failed=failed,
    )


def _cross_validation(known: OutOfFold, setup: JudgingSetup) -> CrossValidation:
    if len(known) < ROWS_TO_SCORE:
        raise InputError(
            f"{len(known)} labelled rows are too few to compare rules on; give one --rule"
        )
    return CrossValidation(_sample(known, setup), setup.metric, setup.seed, setup.repeats)


def _undefined(metric: str) -> InputError:
    return InputError(f"{metric} is undefined on so few rows of a class; choose another --metric")


def _sample(known: OutOfFold, setup: JudgingSetup) -> OutOfFold:
    """The labelled rows, or a random sample of them if measuring on all would take long."""
    cells_per_row = known.outputs.members * known.outputs.classes
    size = int(np.clip(MOST_CELLS // cells_per_row, LEAST_SAMPLE, MOST_ROWS))
    if len(setup.candidates) == 1:
        size *= ONE_RULE_FACTOR
    if len(known) <= size:
        return known
    shuffled = np.random.default_rng(setup.seed).permutation(len(known))
    # A class must not be lost by chance, so each keeps a row.
    _, first_of_class = np.unique(known.truth[shuffled], return_index=True)
    sample = known.rows(np.union1d(shuffled[:size], shuffled[first_of_class]))
    log.info(f"Judged on a sample of {len(sample):,} labelled rows.")
    return sample


def _shortage(validation: CrossValidation) -> str | None:
    """Why the labelled rows are too few to judge on, if they are."""
    rows = len(validation.known)
    if rows < ROWS_TO_JUDGE:
        return f"it takes {ROWS_TO_JUDGE} labelled rows, not {rows}"
    cases, minority = validation.independent_cases()
    noun = "distinct rows" if validation.known.groups is None else "groups"
    if cases < CASES_TO_JUDGE:
        return f"it takes {CASES_TO_JUDGE} {noun}, not {cases}"
    if minority < MINORITY_TO_JUDGE:
        return f"it takes {MINORITY_TO_JUDGE} {noun} outside the commonest class, not {minority}"
    return None


# The rules.


def _add_calibrated_variants(validation: CrossValidation, setup: JudgingSetup) -> list[Candidate]:
    """The candidates, and then each again with a calibration after it, where that can matter."""
    candidates = [candidate for candidate in setup.candidates if candidate.name != BASELINE]
    if validation.known.outputs.classes == 2 and setup.metric in RANKING_METRICS:
        return candidates
    variants = []
    for candidate in candidates:
        # A calibration has the rule's weights learned six times over, which pays only under a loss
        # such as log-loss.
        if candidate.combiner.rule.learns and validation.metric.better != "lower":
            continue
        variant = with_calibration(candidate, setup.stages)
        if variant is not None and _is_suited(variant, validation.known):
            variants.append(variant)
    return candidates + variants


def _useless_calibrations(
    validation: CrossValidation, candidates: Sequence[Candidate], rules: dict[str, Measurement]
) -> set[str]:
    """The names of the calibrated variants that do no better than their plain rule."""
    useless = set()
    for candidate in candidates:
        plain = rules.get(candidate.name)
        calibrated = rules.get(candidate.calibrated_name)
        if plain is None or calibrated is None:
            continue
        if validation.merit(calibrated) <= validation.merit(plain):
            useless.add(candidate.calibrated_name)
    return useless


def _measure_rules(
    validation: CrossValidation,
    candidates: Sequence[Candidate],
    mapper: Mapper,
    members: Sequence[int] | None = None,
) -> _RuleOutcomes:
    """Measure each candidate on these members, or else on all."""

    def attempt(candidate: Candidate) -> Measurement | Exception:
        try:
            return validation.measure(candidate.name, candidate.combiner, members)
        except Exception as error:  # a user's rule must not take the others with it
            return error

    outcomes = _RuleOutcomes(measured={}, skipped={}, failed={})
    for candidate, result in zip(candidates, mapper(attempt, candidates), strict=True):
        if isinstance(result, Measurement):
            outcomes.measured[candidate.name] = result
        elif _is_suited(candidate, validation.known):
            outcomes.failed[candidate.name] = describe_error(result)
        else:
            outcomes.skipped[candidate.name] = describe_error(result)
    return outcomes


def _is_suited(candidate: Candidate, known: OutOfFold) -> bool:
    """Whether a candidate can work on these sources, and learn from these labels."""
    try:
        require_suited(candidate.combiner, known.outputs, known)
    except InputError:
        return False
    return True


# What can be had without fusing.


def _measure_sources(
    validation: CrossValidation, names: Sequence[str], metric: str
) -> list[Measurement]:
    """Measure each source as it was given."""
    pass_through = Combiner.of({"fusion": FIRST_SOURCE})
    sources = []
    for member, name in enumerate(names):
        sources.append(validation.measure(name, pass_through, [member]))
    scores = [source.score for source in sources]
    if not np.isfinite(scores).all():
        raise _undefined(metric)
    return sources


def _each_source_at_its_best(
    validation: CrossValidation, sources: Sequence[Measurement], stages: Stages, mapper: Mapper
) -> list[Measurement]:
    """For each source, the best of it as given, with the rules' steps, and calibrated too."""
    calibrations = [stages.calibrate, CALIBRATION]

    def at_its_best(member: int) -> Measurement:
        source = sources[member]
        variants = _measure_with_steps(validation, source.name, member, stages, calibrations)
        if stages.decide is not None and variants:
            return validation.best(variants)  # the source as given has not had to heed the costs
        return validation.best([source, *variants])

    return list(mapper(at_its_best, range(len(sources))))


def _further_calibrations(
    validation: CrossValidation,
    sources: Sequence[Measurement],
    member: int,
    stages: Stages,
    mapper: Mapper,
) -> list[Measurement]:
    """Measure one source under calibrations that bend its scores as far as a rule might."""
    name = sources[member].name
    variants = _measure_with_steps(validation, name, member, stages, ["temperature", "isotonic"])
    if 2 < validation.known.outputs.classes <= MOST_STACKED_CLASSES:
        stacking = Candidate.of("stacking", stages)
        measured = _measure_rules(validation, [stacking], mapper, [member]).measured
        if stacking.name in measured:
            variants.append(replace(measured[stacking.name], name=f"{name} + stacking"))
    return variants


def _rules_on_copies(
    validation: CrossValidation,
    sources: Sequence[Measurement],
    copies: Sequence[int],
    candidates: Sequence[Candidate],
    rules_on_all: dict[str, Measurement],
    mapper: Mapper,
) -> list[Measurement]:
    """Measure the candidates on just those members that are `copies` of one source."""
    if len(copies) == 1:
        return []
    if len(copies) == len(sources):
        rules = rules_on_all
    else:
        rules = _measure_rules(validation, candidates, mapper, copies).measured
    names = [sources[member].name for member in copies]
    renamed = []
    for rule in rules.values():
        renamed.append(replace(rule, name=f"{rule.name} of {listing(names)}, which are one source"))
    return renamed


def _measure_with_steps(
    validation: CrossValidation,
    name: str,
    member: int,
    stages: Stages,
    calibrations: Sequence[object],
) -> list[Measurement]:
    """Measure one source with the rules' correction and threshold, under each calibration."""
    measurements = []
    for calibration in calibrations:
        combiner = replace(stages, calibrate=calibration).combiner_for(FIRST_SOURCE)
        label = _name_with_steps(name, combiner)
        try:
            measurements.append(validation.measure(label, combiner, [member]))
        except InputError:  # the labels lack a class, so no rule gets this step either
            continue
    return measurements


def _name_with_steps(source: str, combiner: Combiner) -> str:
    """A name such as "net.csv + platt + threshold"."""
    words = [source]
    for stage, step in combiner.steps.items():
        if stage in ("correct", "calibrate"):
            words.append(step.name)
        elif stage == "decide" and step.name != "coverage":
            words.append("threshold")
    return " + ".join(words)
