"""The true classes in a later file of a model's table, if it has any."""

import logging
from collections.abc import Sequence

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import unknown_name
from mcs_cli.core.shell import quoted
from mcs_cli.data.frame import Frame, as_text_column
from mcs_cli.data.schema import Schema
from mcs_cli.data.spelling import ERROR_CELLS, NULL_WORDS, match_spellings
from mcs_cli.io.held_out_file import spelt_as_in_training

log = logging.getLogger(__name__)
MOST_CLASSES_OF_RIVAL = 20  # a new column of more values, and of no known class, is no target


def read_true_classes(
    frame: Frame, target: str, classes: list[str], missing: Sequence[str]
) -> Array:
    """Each row's code among the classes, or -1 if it has no label. An unknown class is refused."""
    gap_words = {*ERROR_CELLS, *NULL_WORDS, *missing} - set(classes)
    labels = as_text_column(frame.columns[target]).without(gap_words).merged()
    if not labels.spellings:
        return labels.codes
    notes: list[str] = []
    labels = spelt_as_in_training(frame, target, labels, classes, notes)
    for note in notes:
        log.info(f"{frame.origin}: {note}.")

    codes = match_spellings(classes, labels.spellings)
    if (codes < 0).any():
        place = int(codes.argmin())
        where = frame.describe_row(labels.first_row(place))
        what = f"class on {where} of {frame.origin}, which the model never saw:"
        raise unknown_name(what, labels.spellings[place], classes)
    return labels.by_row(codes, -1)


def refuse_other_target(frame: Frame, schema: Schema, classes: list[str]) -> None:
    """Refuse a file without the model's target, if one of its new columns looks like classes."""
    rivals = {}
    for name, cells in frame.columns.items():
        values = as_text_column(cells).spellings
        has_known_class = (
            len(values) <= len(classes) and (match_spellings(classes, values) >= 0).any()
        )
        is_few = 1 < len(values) <= min(MOST_CLASSES_OF_RIVAL, len(frame) / 2)
        if has_known_class or is_few:
            rivals[name] = bool(has_known_class)
    if not rivals:
        return
    likeliest = max(reversed(rivals), key=lambda name: rivals[name])
    lack = "the model names no target"
    if schema.target is not None:
        lack = f"it lacks the model's target {schema.target!r}"
    raise frame.error(
        f"{lack}, and {likeliest!r} may hold classes; add {quoted('--target', likeliest)} if they "
        "are the model's, or --target= to go without labels"
    )
