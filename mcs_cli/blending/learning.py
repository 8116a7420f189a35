"""Learning a blend from labelled rows. The command and `mcs_cli.fuse` both come through here."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from mcs_cli.combine.calibrate import Temperature
from mcs_cli.combine.combiner import Combiner, FittedCombiner
from mcs_cli.combine.decide import Costs, Coverage
from mcs_cli.combine.rules.dawid_skene import DawidSkene, learn_trust
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.select import Selector
from mcs_cli.combine.step import Step
from mcs_cli.combine.votes import CrowdRows, Votes
from mcs_cli.core.arrays import Array, average_ranks
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.copies import find_copies
from mcs_cli.pools.outputs import OutOfFold, Outputs

log = logging.getLogger(__name__)
# A source is clearly worse than chance if its AUC for a class is below this. Among many classes,
# a poor model is now and then a little below chance on one.
REVERSED_AUC = 0.45
REVERSED_AUC_AMONG_MANY = 0.35
FALSE_ALARMS = 1e-4  # how often sources of pure noise may be refused for it
CHECKED_ROWS = 3000  # which show such a fault as well as all would
ABSENT_BY_CHANCE = 10  # a class of which more rows were to be expected is not absent by chance
SURE = 0.99  # rows of which every source is this sure look alike without being copies
COMPARED_CLASSES = 4  # the supports of a few classes tell rows apart as well as those of all
TIE_DECIMALS = 12  # scores that agree so far differ only by rounding


@dataclass(frozen=True)
class Remedies:
    """What refusals advise, in the terms of the command or of Python."""

    no_labels: str
    wrong_class: str


def labelled_rows(
    outputs: Outputs, truth: Array, groups: Array | None, names: Sequence[str], remedies: Remedies
) -> OutOfFold:
    """The rows to learn from, with their copies marked. `names` are those of the sources.

    A source that is clearly worse than chance on these rows is refused, if it is among the `names`.
    """
    known = OutOfFold(outputs, truth, groups, copies=_copy_codes(outputs, truth))
    sample = known.sample(CHECKED_ROWS, np.random.default_rng(0))
    for member, name in enumerate(names):
        _require_no_worse_than_chance(sample, member, name, remedies)
    return known


def independent_units(known: OutOfFold) -> Array:
    """A code for each row, which the rows of a group or the copies of a row share."""
    if known.groups is not None:
        return known.groups
    if known.copies is not None:
        return known.copies
    return np.arange(len(known))


def require_learnable(
    combiner: Combiner, outputs: Outputs, known: OutOfFold | None, remedies: Remedies
) -> None:
    """Refuse what cannot work on these sources, or cannot learn from these labelled rows."""
    require_suited(combiner, outputs, known)
    if known is not None:
        return
    for step in combiner.steps.values():
        if step.built.needs_labels:
            raise InputError(f"{step.name} learns from labelled rows; {remedies.no_labels}")
        if step.grid:
            raise InputError(
                f"`tune` chooses the options of {step.name} on labelled rows; "
                f"{remedies.no_labels}, or set the options"
            )


def require_suited(combiner: Combiner, outputs: Outputs, known: OutOfFold | None) -> None:
    """Refuse what cannot work on these sources, or would lose one of their classes."""
    combiner.require_usable()
    combiner.check(outputs.members, outputs.class_list)
    if known is not None:
        _require_every_class(combiner, outputs, known)


def learn(
    combiner: Combiner, outputs: Outputs, known: OutOfFold | None, seed: int, remedies: Remedies
) -> FittedCombiner:
    """Fit a combiner to the labelled rows, or to none if it needs none."""
    require_learnable(combiner, outputs, known, remedies)
    if known is not None:
        # There are no training rows here, so the labelled rows give the classes' prior.
        return combiner.fit(known, known.class_counts, seed)
    fitted = combiner.fit(None, np.zeros(outputs.classes, int), seed)
    if not learns_from_all_rows(combiner):
        return fitted
    trust = learn_trust(Votes.of(fitted.before("fusion").transform(outputs)))
    return replace(fitted, states=fitted.states | {"fusion": trust})


def learns_from_all_rows(combiner: Combiner) -> bool:
    """Whether the rule also learns from rows without labels."""
    return isinstance(combiner.rule, DawidSkene)


def with_unlabelled_rows(
    known: Outputs, unlabelled: Outputs, combiners: Sequence[Combiner]
) -> Outputs:
    """The known outputs, which also carry the votes on the unlabelled rows if a rule needs them.

    The combiners differ only in their rules.
    """
    learners = [combiner for combiner in combiners if learns_from_all_rows(combiner)]
    if not learners or not len(unlabelled):
        return known
    first_stage = next(iter(learners[0].steps))
    if first_stage != "fusion":  # it changes the votes, and is applied to the labelled rows alone
        log.info(f"After `{first_stage}`, dawid-skene learns from the labelled rows alone.")
        return known
    return CrowdRows.among(Votes.of(known).followed_by(Votes.of(unlabelled)), known)


def _require_every_class(combiner: Combiner, outputs: Outputs, known: OutOfFold) -> None:
    """Refuse steps that would lose a class, since no labelled row has it."""
    absent = np.flatnonzero(known.class_counts == 0)
    if not len(absent):
        return
    predicted_shares = outputs.supports.mean(axis=(0, 1))[absent]
    names = [repr(outputs.class_list.names[code]) for code in absent]
    for stage, step in combiner.steps.items():
        if not _loses_absent_classes(step.built, predicted_shares, len(known)):
            continue
        if stage == "fusion":
            subject = "the rule"
            other_way = "choose one that only weighs, such as mean or optimal"
        else:
            subject = f"`{step.name}`"
            other_way = "do without it"
        raise InputError(
            f"no labelled row has the class {listing(names, 5)}, which {subject} would then lose; "
            f"label rows of every class, or {other_way}"
        )


def _loses_absent_classes(step: Step[object], predicted_shares: Array, rows: int) -> bool:
    """Whether a step would never answer the classes that none of so many labelled `rows` has.

    `predicted_shares` are how common the sources take each of those classes to be.
    """
    if not step.learns or isinstance(step, Temperature | Selector | DawidSkene):
        return False
    if isinstance(step, Rule):  # most learn only which sources to trust
        return not step.only_weighs and step.family not in ("belief", "dynamic")
    if isinstance(step, Coverage | Costs) and step.coverage is not None:
        if step.per_class:  # such a class is then in every set
            return False
        # The guarantee allows for classes so rare that chance left them out.
        breaks_coverage = predicted_shares.sum() > 1 - step.coverage
        expected_rows = predicted_shares.max() * rows
        return bool(breaks_coverage or expected_rows > ABSENT_BY_CHANCE)
    return True


def _copy_codes(outputs: Outputs, truth: Array) -> Array | None:
    """A code for each row, which rows with the same predictions and label share.

    Returns None if rows agree no more often than chance would have it.
    """
    is_unsure = outputs.supports.max(axis=2) < SURE
    if outputs.present is not None:
        is_unsure &= outputs.present
    rows = np.flatnonzero(is_unsure.any(axis=0))
    if len(rows) < 2:
        return None
    classes = min(outputs.classes - 1, COMPARED_CLASSES)  # the last follows from the others
    supports = outputs.supports[:, :, :classes].take(rows, axis=1)
    twin_set = find_copies(supports.transpose(1, 0, 2).reshape(len(rows), -1))
    if twin_set is None:
        return None

    # Rows with the same predictions are twins, and twins are copies if all their labels agree.
    labels = truth[rows]
    label_of_set = np.zeros(twin_set.max() + 1, int)  # that of any one of the set's rows
    label_of_set[twin_set] = labels
    set_disagrees = np.bincount(twin_set, weights=label_of_set[twin_set] != labels) > 0
    is_copy = ~set_disagrees[twin_set]

    # Other rows keep a code of their own. Then the codes are numbered without gaps.
    codes = np.arange(len(truth))
    codes[rows[is_copy]] = len(truth) + twin_set[is_copy]
    _, codes = np.unique(codes, return_inverse=True)
    return codes


def _require_no_worse_than_chance(
    known: OutOfFold, member: int, name: str, remedies: Remedies
) -> None:
    """Refuse a source whose AUC for some class is clearly below 0.5: its classes are mixed up."""
    outputs = known.outputs
    rows = np.arange(len(known))
    if outputs.present is not None:
        rows = rows[outputs.present[member]]
    if len(rows) < 2:
        return
    # One row stands for each class of each group, since its other rows are no further evidence.
    unit_and_class = independent_units(known)[rows] * outputs.classes + known.truth[rows]
    _, first_of_each = np.unique(unit_and_class, return_index=True)
    rows = rows[first_of_each]

    aucs, standard_errors = _one_vs_rest_aucs(outputs.supports[member, rows], known.truth[rows])
    tests = outputs.members * (outputs.classes - 1)  # for Bonferroni's correction
    lowest_by_chance = 0.5 + NormalDist().inv_cdf(FALSE_ALARMS / tests) * standard_errors
    clearly_reversed = REVERSED_AUC if outputs.classes == 2 else REVERSED_AUC_AMONG_MANY
    reversed_classes = np.flatnonzero(aucs < np.minimum(lowest_by_chance, clearly_reversed))
    if len(reversed_classes):
        code = reversed_classes[-1]
        raise InputError(
            f"{name} is clearly worse than chance on the labels (AUC {aucs[code]:.2f} for "
            f"{outputs.class_list.names[code]!r}), as if it meant another class; "
            f"{remedies.wrong_class}"
        )


def _one_vs_rest_aucs(scores: Array, truth: Array) -> tuple[Array, Array]:
    """Each class's AUC against the rest, and that AUC's standard error under chance.

    `scores` are (row, class). The AUC is Mann and Whitney's U over the number of pairs, and 0.5 for
    a class without pairs. It is worked out here so that fusing need not import scikit-learn.
    """
    rows, classes = scores.shape
    ranks = average_ranks(scores.T.round(TIE_DECIMALS))  # (class, row)
    rank_in_true_class = ranks[truth, np.arange(rows)]
    rank_sums = np.bincount(truth, weights=rank_in_true_class, minlength=classes)
    positives = np.bincount(truth, minlength=classes)
    u_statistics = rank_sums - positives * (positives + 1) / 2

    pairs = positives * (rows - positives)
    divisors = np.maximum(pairs, 1)
    aucs = np.where(pairs > 0, u_statistics / divisors, 0.5)
    standard_errors = np.sqrt((rows + 1) / (12 * divisors))
    return aucs, standard_errors
