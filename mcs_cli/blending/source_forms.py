"""The form of one source, once its columns are known: which classes those columns name."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.blending import column_names
from mcs_cli.blending.forms import SourceForm, Spelling
from mcs_cli.blending.table import ENOUGH_ROWS, PredictionTable, ReadingOptions
from mcs_cli.core import limits
from mcs_cli.io.decision_csv import classes_in_heading
from mcs_cli.io.sheet import is_unnamed

MANY_LABELS_REMEDY = "name the id column with --id, or if each row is one answer, give --columns"


def of_scores(
    table: PredictionTable, columns: Sequence[str], headers: Sequence[str] | None = None
) -> SourceForm:
    """A source with a column for each class, or for each set of classes.

    `headers` name those classes. By default the columns' names do, or without a header 0, 1, 2...
    """
    if headers is None:
        headers = columns
        if not table.frame.has_header:
            headers = [str(index) for index in range(len(columns))]

    # proba_cat is most likely about cat. c0 is most likely about c0, but may be about 0.
    readings = [list(headers)]
    without_sure_affix = column_names.without_sure_affix(headers)
    if without_sure_affix is not None:
        readings.insert(0, without_sure_affix)
    without_loose_affix = column_names.without_loose_affix(readings[0])
    if without_loose_affix is not None:
        readings.append(without_loose_affix)
    spellings: list[Spelling] = []
    for reading in readings:
        spelling = tuple(classes_in_heading(header) for header in reading)
        spellings.append(spelling)

    likeliest = spellings[0]
    distinct_sets = {frozenset(classes) for classes in likeliest}
    has_blank = any("" in classes for classes in likeliest)
    if has_blank or len(distinct_sets) < len(likeliest):
        raise table.frame.error(
            "each column must name a class, or a set such as cat|dog, just once"
        )
    return SourceForm("scores", tuple(columns), tuple(spellings))


def of_column(table: PredictionTable, name: str, options: ReadingOptions) -> SourceForm:
    """A source in a single column, which holds either a probability or labels."""
    if table.holds_fractions(name):
        return _of_probability(table, name, options)
    source = of_labels(table, name)
    is_zero_or_one = set(source.spellings[0]) <= {("0",), ("1",)}
    if is_zero_or_one and column_names.says_probability(name):
        return _of_probability(table, name, options)
    return source


def of_labels(table: PredictionTable, name: str, remedy: str = MANY_LABELS_REMEDY) -> SourceForm:
    """A source in a column of predicted labels. `remedy` is for a column of too many."""
    classes = table.labels(name).spellings
    if not classes:
        raise table.frame.error(f"the column {name!r} is empty; fill it in")
    what = f"classes in {name!r} of {table.frame.origin}"
    limits.require(len(classes), limits.CLASSES, what, remedy)
    spelling = tuple((label,) for label in classes)
    return SourceForm("labels", (name,), (spelling,))


def _of_probability(table: PredictionTable, name: str, options: ReadingOptions) -> SourceForm:
    """A source in a column with the probability, or the logit, of one of two classes."""
    possible_classes = []
    # pandas writes a Series that has no name under the header ",0", or "0".
    is_nameless = name == "0" and (table.id_column is None or is_unnamed(table.id_column))
    if table.frame.has_header and not is_nameless:
        possible_classes.append(name)
        possible_classes += column_names.without_sure_affix([name]) or []
        possible_classes += column_names.without_loose_affix([possible_classes[-1]]) or []
    # Each of these names is a spelling of its own, with one column of one class.
    spellings: list[Spelling] = []
    for label in possible_classes:
        class_set = (label,)
        spellings.append((class_set,))

    logits = options.logits
    if logits and len(table) >= ENOUGH_ROWS:  # so many logits would not all lie between 0 and 1
        values = table.numbers(name)
        logits = bool(np.nanmin(values) < 0 or np.nanmax(values) > 1)
    return SourceForm("probability", (name,), tuple(spellings), logits=logits)
