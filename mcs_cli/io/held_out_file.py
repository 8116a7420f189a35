"""A dataset's fixed test file: adding its rows, and checking that they are really held out."""

from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data.column_inference import infer_column
from mcs_cli.data.copies import count_repeats
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import ColumnLookup, Frame, TextColumn, as_text_column
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.schema import with_missing_emptied
from mcs_cli.data.source import DataSource
from mcs_cli.data.spelling import match_spellings, near_misses
from mcs_cli.io.sheet import Sheet
from mcs_cli.io.training_table import labelled_rows

MOSTLY_SEEN = 0.5  # a test file with more of its rows in training was made of training rows
OFTEN_SEEN = 0.1  # published splits have a few such rows, and are left as they are
CHANCE_MARGIN = 2  # more than so many times the share that chance would repeat is no accident
MOST_CLASS_NOTES = 5


def with_test_rows(dataset: Dataset, training: Frame, sheet: Sheet, source: DataSource) -> Dataset:
    """The dataset with the test sheet's rows after its own, read as `predict` would read them.

    `training` is the frame that the dataset was made of.
    """
    schema = dataset.schema
    overrides = SpellingOverrides(source.decimal, source.dates)
    lookup = sheet.lookup()
    target = lookup.require(dataset.target)
    group = lookup.find(dataset.group) if dataset.group else None
    as_text = [*schema.spelt, target]
    if group:
        as_text.append(group)
    test = with_missing_emptied(sheet.read(as_text), schema.missing)
    notes = dataset.notes + sheet.notes
    test, test_labels = labelled_rows(test, target, source, notes)

    if group and dataset.group:
        _require_new_groups(test, group, as_text_column(training.columns[dataset.group]))
    if source.time:
        _require_later_times(test, training, source.time, overrides)
    test_labels = spelt_as_in_training(test, target, test_labels, dataset.class_list.names, notes)

    class_list, labels = _joint_classes(dataset, test_labels, notes)
    values = []
    for trained, tested in zip(dataset.values, schema.read(test, overrides), strict=True):
        values.append(np.append(trained, tested))
    joined = replace(
        dataset,
        values=values,
        labels=labels,
        class_list=class_list.with_positive(source.positive, labels[: len(dataset)]),
        groups=_padded(dataset.groups, len(test)),
        weights=_padded(dataset.weights, len(test)),
        times=_padded(dataset.times, len(test)),
        test_rows=len(test),
        row_names=[],  # the test file need not have them
        notes=notes,
    )
    return _without_copies_of_test_rows(joined, test)


def _padded(values: Array | None, test_rows: int) -> Array | None:
    """Training's groups, weights or times, with a filler for the test rows, which need none."""
    if values is None:
        return None
    return np.pad(values, (0, test_rows), "edge")


def _joint_classes(
    dataset: Dataset, test_labels: TextColumn, notes: list[str]
) -> tuple[ClassList, Array]:
    """The classes of both files, and the labels of training's rows and then the test rows.

    The classes that only the test file has are added to `notes`.
    """
    trained = dataset.class_list
    code_of_spelling = match_spellings(trained.names, test_labels.spellings)
    new_places = np.flatnonzero(code_of_spelling < 0)
    new_names = [test_labels.spellings[place] for place in new_places]
    for name in new_names[:MOST_CLASS_NOTES]:
        notes.append(f"the class {name!r} is in the test file alone")
    new_codes = len(trained) + np.arange(len(new_names))
    code_of_spelling[new_places] = new_codes
    codes = np.append(dataset.labels, code_of_spelling[test_labels.codes])

    # A class list is made from classes in order of appearance, where the new ones come last.
    names_by_appearance = [trained.names[code] for code in trained.by_appearance]
    names_by_appearance += new_names
    appearance_of_code = np.append(trained.appearance_ranks, new_codes)
    return ClassList.from_names(names_by_appearance, appearance_of_code[codes])


def spelt_as_in_training(
    test: Frame, target: str, labels: TextColumn, classes: list[str], notes: list[str]
) -> TextColumn:
    """The labels, with training's spelling for those that differ from it only in punctuation.

    That is added to `notes`. It is refused unless the match is one to one, and so are labels that
    are all new.
    """
    spellings = list(labels.spellings)
    for place in np.flatnonzero(match_spellings(classes, spellings) < 0).tolist():
        text = spellings[place]
        similar = near_misses(classes, text)
        if not similar:
            continue
        if len(similar) > 1 or len(near_misses(labels.spellings, text)) > 1:
            raise _misspelt(test, target, labels, place, similar[0])
        spellings[place] = similar[0]
        notes.append(f"took the test file's class {text!r} for {similar[0]!r}")
    if (match_spellings(classes, spellings) < 0).all():
        raise _misspelt(test, target, labels, 0, classes[0])
    return TextColumn(labels.codes, spellings)


def _misspelt(test: Frame, target: str, labels: TextColumn, place: int, known: str) -> InputError:
    return test.error(
        f"the target {test.describe_cell(target, labels, place)}, where training has {known!r}; "
        "spell the classes alike"
    )


def _require_new_groups(test: Frame, name: str, trained_groups: TextColumn) -> None:
    """Refuse a test file that has a group of the training file."""
    test_groups = as_text_column(test.columns[name]).merged()
    places_in_training = match_spellings(trained_groups.merged().spellings, test_groups.spellings)
    shared = np.flatnonzero(places_in_training >= 0)
    if len(shared):
        raise test.error(
            f"{len(shared):,} of its groups are in the training file too: "
            f"{test.describe_cell(name, test_groups, int(shared[0]))}; put each group in one file, "
            "or name another `group`"
        )


def _require_later_times(
    test: Frame, training: Frame, time: str, overrides: SpellingOverrides
) -> None:
    """Refuse test rows from before training's last, if the test file has the column `time`."""
    name = ColumnLookup(training.columns, training.origin).require(time)
    if name not in test.columns:
        return
    column, _ = infer_column(name, training, overrides)
    last_in_training = column.read_in_order(training, overrides).max()
    earlier = np.flatnonzero(column.read_in_order(test, overrides) < last_in_training)
    if len(earlier):
        raise test.error(
            f"{len(earlier):,} of its rows, the first on {test.describe_row(int(earlier[0]))}, are "
            "earlier than the last training row; test on later rows, or remove `time`"
        )


def _without_copies_of_test_rows(dataset: Dataset, test: Frame) -> Dataset:
    """The dataset without the training rows that the test file repeats, if those are many.

    A test file that is mostly training rows is refused.
    """
    if dataset.twins is None:
        return dataset
    trained, tested = np.split(dataset.twins, [len(dataset) - dataset.test_rows])
    is_seen = np.isin(tested, trained)
    seen_share = is_seen.mean()
    are_copies = dataset.rows.copies is not None
    # In a table of few possible rows, any new row is as likely to have a twin as training's are.
    # A repeat gives a twin to two rows.
    share_by_chance = 2 * count_repeats(trained) / len(trained)
    is_beyond_chance = are_copies or seen_share > CHANCE_MARGIN * share_by_chance
    if seen_share > MOSTLY_SEEN and is_beyond_chance:
        raise test.error(
            f"{is_seen.sum():,} of its {len(is_seen):,} rows are rows of the training file, the "
            f"first on {test.describe_row(int(is_seen.argmax()))}; give `test` rows that were not "
            "trained on"
        )
    if not are_copies or seen_share <= OFTEN_SEEN:
        return dataset

    copied = np.flatnonzero(np.isin(trained, tested))
    if len(copied) == len(trained):
        raise test.error("it holds every training row; give `test` rows that were not trained on")
    note = f"left out {len(copied):,} training row(s) that the test file has too"
    kept = np.delete(np.arange(len(dataset)), copied)
    return replace(dataset.take(kept), notes=[*dataset.notes, note])
