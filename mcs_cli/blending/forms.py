"""What the columns of a prediction file stand for. It is settled from that file alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mcs_cli.blending import column_names as named
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import gaps
from mcs_cli.data.roles import ID_NAME
from mcs_cli.io.decision_csv import OWN_COLUMNS, classes_of
from mcs_cli.io.sheet import is_unnamed

ROUNDING = 0.03  # how far from 1 a row of rounded probabilities may sum
ENOUGH_ROWS = 30  # fewer may look like another form by chance: all whole, or all between 0 and 1
# Columns are one model's scores, with faults to report, if this share of their rows sums to 1.
# Whole numbers need far more, since the labels of two or three models often sum to 1.
FRACTIONS_SUMMING, WHOLE_NUMBERS_SUMMING = 0.2, 0.9

ClassSet = tuple[str, ...]  # one class, or several for a mass
Spelling = tuple[ClassSet, ...]


@dataclass(frozen=True)
class SourceForm:
    """The columns that hold one model's predictions."""

    kind: Literal["scores", "probability", "labels"]
    columns: tuple[str, ...]
    # The classes of the columns, or those among the labels. Where a header can be read in several
    # ways (c0 as "c0" or as "0"), the likeliest comes first. A probability may name no class.
    spellings: tuple[Spelling, ...]
    model: str = ""  # its name, in a file of several
    logits: bool = False
    doubtful: bool = False  # whether it is as likely to be the truth as a model


@dataclass(frozen=True)
class Form:
    """A prediction file's id column, its sources, and each column that is left out with why."""

    id_column: str | None
    sources: tuple[SourceForm, ...]
    left_out: tuple[tuple[str, str], ...] = ()
    has_header: bool = True

    @property
    def columns(self) -> set[str]:
        """Those that the sources are read from."""
        return {column for source in self.sources for column in source.columns}

    def without(self, source: SourceForm, reason: str) -> "Form":
        kept = tuple(other for other in self.sources if other != source)
        return replace(self, sources=kept, left_out=(*self.left_out, (source.columns[0], reason)))


def settle(table: PredictionTable, options: ReadingOptions, learned: Form | None = None) -> Form:
    """The form of a file. `learned` is the one that its model had when a blend was learned."""
    kept = {table.find(name) for name in options.keep}
    reasons = _bookkeeping(table, options, kept)
    if learned is not None and learned.columns <= set(table.names):
        for name, reason in learned.left_out:
            if name not in kept:
                reasons.setdefault(name, reason)
    names = [name for name in table.names if name not in reasons]
    if not names:
        raise table.frame.error(
            "it has no column of labels or probabilities, other than true classes and folds; "
            "leave the file out, or name a model's column with --keep"
        )
    sources = (
        _as_learned(table, names, learned)
        or _class_scores(table, names)
        or _scores_by_model(table, names, options)
        or _class_logits(table, names, options)
        or _one_model(table, names, options, kept)
        or _column_for_each_model(table, names, options, kept)
    )
    used = {column for source in sources for column in source.columns}
    left_out = []
    for name in table.names:
        if name not in used:
            left_out.append((name, reasons.get(name) or _why_unused(name)))
    return Form(table.id_column, tuple(sources), tuple(left_out), table.frame.has_header)


def stray_rows(totals: Array, columns: int) -> Array:
    """Which rows do not sum to 1, or in a file of percentages to 100. Empty rows are not strays."""
    tolerance = max(ROUNDING, 0.005 * min(columns, 20))  # each column adds its own rounding
    if np.mean(np.abs(totals[:1000] / 100 - 1) < tolerance) > 0.5:
        totals = totals / 100
    return np.abs(totals - 1) > tolerance


def _bookkeeping(
    table: PredictionTable, options: ReadingOptions, kept: set[str | None]
) -> dict[str, str]:
    """The columns that are no predictions in any form, each with the reason."""
    target = table.find(options.target)
    group = table.find(options.group)
    written_by_mcs = "prediction" in table.names
    reasons = {}
    for name in table.names:
        if name in kept:
            continue
        if name == group:
            reasons[name] = "the groups"
        elif written_by_mcs and name != "prediction" and OWN_COLUMNS.fullmatch(name):
            reasons[name] = "not needed"
        elif table.holds_fractions(name):
            continue
        elif named.TRUTH.fullmatch(name):
            reasons[name] = "the true class"
        elif named.FOLD.fullmatch(name):
            reasons[name] = "the fold"
        elif ID_NAME.fullmatch(name) and table.ids is not None and _is_counter(table, name):
            reasons[name] = "another id"
        elif gaps(table.frame.columns[name]).all() and len(table) >= ENOUGH_ROWS:
            reasons[name] = "empty"
    # Where the target's name heads the only column, it heads predictions.
    others = set(table.names) - set(reasons) - {target}
    if target is not None and others and not table.holds_fractions(target):
        reasons[target] = "the true class"
    return reasons


def _is_counter(table: PredictionTable, name: str) -> bool:
    """Whether a column has too many values to be labels."""
    return len(table.labels(name).spellings) > max(2, len(table) / 2)


def _why_unused(name: str) -> str:
    if named.TARGET.fullmatch(name):
        return "the true class"
    if named.ANSWER.fullmatch(name):
        return "the scores say more"
    return "not the model's output"


# The forms. Each function returns no source if the file is not of its form.


def _as_learned(table: PredictionTable, names: list[str], learned: Form | None) -> list[SourceForm]:
    """A few rows cannot show their form, so under the same header they have the learned one."""
    if learned is None or len(table) >= ENOUGH_ROWS or set(names) != learned.columns:
        return []
    sources = []
    for source in learned.sources:
        if source.kind == "labels":
            source = replace(_labels(table, source.columns[0]), model=source.model)
        sources.append(source)
    return sources


def _class_scores(table: PredictionTable, names: list[str]) -> list[SourceForm]:
    """id,cat,dog: a probability for each class, or a mass for each set, that sum to 1."""
    best: list[str] = []
    best_share = 0.0
    for columns in _possible_score_columns(table, names):
        share = _share_summing_to_one(table, columns)
        if share > best_share:
            best = columns
            best_share = share
        if share == 1:
            break
    needed = WHOLE_NUMBERS_SUMMING
    if any(table.holds_fractions(name) for name in best):
        needed = FRACTIONS_SUMMING
    if best_share < needed:
        return []
    return [_scores(table, best, _class_headers(table, best))]


def _scores_by_model(
    table: PredictionTable, names: list[str], options: ReadingOptions
) -> list[SourceForm]:
    """id,lgbm_cat,lgbm_dog,net_cat,net_dog: each model's score for each class."""
    models: dict[str, dict[str, str]] = {}
    for name in names:
        model, label = named.model_and_class(name)
        if model and table.holds_numbers(name):
            models.setdefault(model, {})[label] = name
    class_sets = {frozenset(columns) for columns in models.values()}
    if len(models) < 2 or len(class_sets) > 1 or len(class_sets.pop()) < 2:
        return []
    sources = []
    for model, by_class in models.items():
        columns = list(by_class.values())
        are_shares = _share_summing_to_one(table, columns) >= FRACTIONS_SUMMING
        if not are_shares and not options.logits:
            return []  # lgbm_1, lgbm_2, net_1 and net_2 are four models
        scores = _scores(table, columns, list(by_class))
        sources.append(replace(scores, model=model, logits=not are_shares))
    return sources


def _class_logits(
    table: PredictionTable, names: list[str], options: ReadingOptions
) -> list[SourceForm]:
    """id,cat,dog with --logits: any numbers."""
    if not options.logits:
        return []
    numbers = [name for name in names if table.holds_numbers(name)]
    columns = [name for name in numbers if not _looks_like_labels(table, name)]
    if len(columns) < 2:
        return []
    return [replace(_scores(table, columns, _class_headers(table, columns)), logits=True)]


def _one_model(
    table: PredictionTable, names: list[str], options: ReadingOptions, kept: set[str | None]
) -> list[SourceForm]:
    """id,Survived or id,pred,Survived: one column of probabilities, or of labels."""
    names = _without_target(table, names, kept)
    if len(names) == 1:
        return [_one_column(table, names[0], options)]
    if kept.intersection(names):
        return []
    fractions = [name for name in names if table.holds_fractions(name)]
    answers = [name for name in names if named.ANSWER.fullmatch(name) and name not in fractions]
    if not fractions and len(answers) == 1:
        return [_labels(table, answers[0])]
    if len(fractions) != 1:
        return []
    if answers and _is_confidence(table, fractions[0], answers[0]):
        return [_labels(table, answers[0])]
    if answers or named.OUTPUT.fullmatch(fractions[0]) or named.says_probability(fractions[0]):
        return [_one_column(table, fractions[0], options)]
    return []


def _column_for_each_model(
    table: PredictionTable, names: list[str], options: ReadingOptions, kept: set[str | None]
) -> list[SourceForm]:
    """id,lgbm,net: each column is one model's probability, or its label."""
    names = _without_target(table, names, kept)
    has_probabilities = any(table.holds_fractions(name) for name in names)
    if has_probabilities and not table.frame.has_header:
        # Nothing says that these are models, so reading them will report the rows' sums.
        columns = [name for name in names if table.holds_numbers(name)]
        if len(columns) > 1:
            return [_scores(table, columns, _class_headers(table, columns))]
    has_numbers = any(table.holds_numbers(name) for name in names)
    sources = []
    for name in names:
        if name in kept or table.holds_fractions(name):
            source = _one_column(table, name, options)
        elif has_numbers and not table.holds_numbers(name):
            continue
        elif not has_probabilities:
            source = _labels(table, name)
        elif len(table.labels(name).spellings) <= 2 and not named.ANSWER.fullmatch(name):
            source = replace(_labels(table, name), doubtful=True)
        else:
            continue
        sources.append(source)
    if len(sources) == 1:
        return sources
    return [replace(source, model=source.columns[0]) for source in sources]


# The sources that the forms are made of.


def _scores(table: PredictionTable, columns: Sequence[str], headers: Sequence[str]) -> SourceForm:
    readings = [list(headers)]
    bare = named.without_sure_affix(headers)
    if bare is not None:
        readings.insert(0, bare)
    barer = named.without_loose_affix(readings[0])
    if barer is not None:
        readings.append(barer)
    spellings = tuple(tuple(map(classes_of, reading)) for reading in readings)

    likeliest = spellings[0]
    repeats = max(Counter(map(frozenset, likeliest)).values())
    if repeats > 1 or any("" in classes for classes in likeliest):
        raise table.frame.error(
            "each column must name a class, or a set such as cat|dog, just once"
        )
    return SourceForm("scores", tuple(columns), spellings)


def _one_column(table: PredictionTable, name: str, options: ReadingOptions) -> SourceForm:
    if table.holds_fractions(name):
        return _probability(table, name, options)
    labels = _labels(table, name)
    if named.says_probability(name) and set(labels.spellings[0]) <= {("0",), ("1",)}:
        return _probability(table, name, options)
    return labels


def _probability(table: PredictionTable, name: str, options: ReadingOptions) -> SourceForm:
    classes = []
    # pandas writes a Series that has no name under the header ",0", or "0".
    is_nameless = name == "0" and (table.id_column is None or is_unnamed(table.id_column))
    if table.frame.has_header and not is_nameless:
        classes.append(name)
        classes.extend(named.without_sure_affix([name]) or [])
        classes.extend(named.without_loose_affix(classes[-1:]) or [])
    spellings = tuple(((label,),) for label in classes)

    logits = options.logits
    if logits and len(table) >= ENOUGH_ROWS:
        values = table.numbers(name)
        logits = bool(np.nanmin(values) < 0 or np.nanmax(values) > 1)
    return SourceForm("probability", (name,), spellings, logits=logits)


def _labels(table: PredictionTable, name: str) -> SourceForm:
    classes = table.labels(name).spellings
    if not classes:
        raise table.frame.error(f"the column {name!r} is empty; fill it in")
    what = f"classes in {name!r} of {table.frame.origin}"
    limits.require(len(classes), limits.CLASSES, what, "name the id column with --id")
    return SourceForm("labels", (name,), (tuple((label,) for label in classes),))


# What the forms ask of columns.


def _possible_score_columns(table: PredictionTable, names: list[str]) -> list[list[str]]:
    """The sets of columns that might be one model's scores, the likeliest first."""
    numbers = [name for name in names if table.holds_numbers(name)]
    unanswered = [name for name in numbers if not named.ANSWER.fullmatch(name)]
    untargeted = _without_target(table, unanswered, set())
    # A class that is never predicted has only zeros. Other whole numbers may be the truth.
    fractions = []
    for name in untargeted:
        if table.holds_fractions(name) or not table.numbers(name).any():
            fractions.append(name)
    possible = []
    for columns in (untargeted, fractions, unanswered):
        if len(columns) > 1 and columns not in possible:
            possible.append(columns)
    return possible


def _share_summing_to_one(table: PredictionTable, columns: Sequence[str]) -> float:
    totals = np.zeros(len(table))
    for name in columns:
        totals += table.numbers(name)
    totals = totals[~np.isnan(totals)]
    if not len(totals):
        return 0.0
    return float(1 - stray_rows(totals, len(columns)).mean())


def _class_headers(table: PredictionTable, columns: Sequence[str]) -> list[str]:
    """Without a header, the classes are 0, 1, 2..."""
    if table.frame.has_header:
        return list(columns)
    return [str(place) for place in range(len(columns))]


def _without_target(table: PredictionTable, names: list[str], kept: set[str | None]) -> list[str]:
    """Without labels under a name such as `target`, unless there is nothing else."""
    others = []
    for name in names:
        if name in kept or not named.TARGET.fullmatch(name) or table.holds_fractions(name):
            others.append(name)
    return others or names


def _looks_like_labels(table: PredictionTable, name: str) -> bool:
    """Whether numbers among logits are labels. A constant is a reference class's logit."""
    if table.holds_fractions(name):
        return False
    if named.has_a_role(name):
        return True
    values = table.numbers(name)
    return len(table) >= ENOUGH_ROWS and 0 <= np.nanmin(values) < np.nanmax(values)


def _is_confidence(table: PredictionTable, scores: str, answers: str) -> bool:
    """Whether a score is that of each row's own answer, and so of no one class."""
    classes = len(table.labels(answers).spellings)
    values = table.numbers(scores)
    if classes < 2 or np.nanmin(values) < 0:
        return False
    return classes > 2 or bool(np.nanmin(values) >= 0.5)
