"""Loading the dataset that a spec names, from a user's files or from the bundle."""

import logging
from pathlib import Path

from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import data_folder, shipped_folder
from mcs_cli.core.words import counted
from mcs_cli.data import bundled
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.frame import Frame
from mcs_cli.data.generated import SENSOR_VIEWS, generate
from mcs_cli.data.source import DataSource
from mcs_cli.io import keel_names
from mcs_cli.io.held_out_file import with_test_rows
from mcs_cli.io.keel_folds import open_keel_folds
from mcs_cli.io.like_training import open_like_training
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet
from mcs_cli.io.training_ids import TrainingIds
from mcs_cli.io.training_table import read_training_table

log = logging.getLogger(__name__)

# How much a message lists.
MOST_NAMES = 8
MOST_NOTES = 20


class NotFetchedError(InputError):
    """A dataset that cannot be bundled has not been downloaded."""


def load(source: DataSource, folder: Path = Path()) -> Dataset:
    """Read a dataset, whose paths are relative to `folder`. What a user's file held is logged."""
    dataset = load_quietly(source, folder)
    _log_reading(dataset, source)
    return dataset


def load_with_ids(source: DataSource) -> tuple[Dataset, TrainingIds]:
    """As `load`, for a dataset without a test file, and with what names its rows."""
    dataset, frame = _open_and_read(source, Path())
    _log_reading(dataset, source)
    return dataset, TrainingIds.of(dataset, frame)


def load_quietly(source: DataSource, folder: Path) -> Dataset:
    """Read a dataset without a word, as when it has been read before."""
    dataset, _ = _open_and_read(source, folder)
    return dataset


def _log_reading(dataset: Dataset, source: DataSource) -> None:
    if source.path is not None:
        log.info(_describe(dataset, source.path))
        for caution in dataset.cautions:
            log.warning(f"in {dataset.name}, {caution}")


def _open_and_read(source: DataSource, folder: Path) -> tuple[Dataset, Frame]:
    if source.path is None:
        source = _with_bundled_settings(source)
        return _read_dataset(_open_named(source), source, folder)
    return _read_dataset(_open_path(folder / source.path, source), source, folder)


def _open_path(path: Path, source: DataSource) -> Sheet:
    """The sheet of a file, or of KEEL's files of one dataset."""
    fold_files = keel_names.files_of_dataset(path)
    if fold_files and source.test:
        raise InputError(f"{path} has its own folds; remove `test`")
    if fold_files:
        return open_keel_folds(path, fold_files, source)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name one table in it")
    return open_sheet(path, source)


def _read_dataset(sheet: Sheet, source: DataSource, folder: Path) -> tuple[Dataset, Frame]:
    """The rows of the training sheet and then of any test file, and the training sheet's frame."""
    if suffix_of(sheet.path) == ".mat" and sheet.declared.target is None:
        raise InputError(f"{sheet.path} has no labels named Y or gt; add a vector of them")
    view_files = source.view_files(folder)
    if view_files and source.test:
        raise InputError(
            "views in files of their own cannot go with `test`; put all rows in the files, and "
            "mark the test rows in a column for `folds`"
        )
    if view_files:
        from mcs_cli.io.training_views import with_view_files

        sheet = with_view_files(sheet, source, view_files)
        views = {**(source.views or {}), **sheet.declared.views}
        source = source.model_copy(update={"views": views})
    dataset, frame = read_training_table(sheet, source)
    if source.test is None:
        return dataset, frame
    test_sheet = open_like_training(
        folder / source.test, source, dataset.schema, dataset.class_list.names
    )
    return with_test_rows(dataset, frame, test_sheet, source), frame


def _with_bundled_settings(source: DataSource) -> DataSource:
    """The source with its own views, or with the nominal columns that the manifest lists."""
    if source.title == "sensors" and source.views is None:
        return source.model_copy(update={"views": SENSOR_VIEWS})
    entry = bundled.manifest().get(source.title)
    if entry is None:
        return source
    nominal = [name for name in entry["nominal_columns"].split(";") if name]
    return source.model_copy(update={"nominal": source.nominal + nominal})


def _open_named(source: DataSource) -> Sheet:
    """The sheet of a dataset that has a name: a generated, a fetched or a shipped one."""
    name = source.title
    if name in bundled.GENERATED:
        columns = generate(name)
        return Sheet(Path(name), list(columns), lambda as_text: list(columns.values()))
    if name not in bundled.REMOTE:
        return open_sheet(shipped_folder("datasets") / f"{name}.csv", source)

    path = data_folder() / f"{name}.csv"
    if not path.is_file():
        raise NotFetchedError(
            f"{name} is not bundled: run `mcs data fetch`, "
            f"or put {name}.csv in the folder that MCS_DATA_DIR names"
        )
    return open_sheet(path, source)


def _describe(dataset: Dataset, path: str) -> str:
    """A line on what was read from a file, and below it the notes on what was guessed."""
    nominal = dataset.schema.nominal
    kinds = f"{len(nominal)} nominal: {_first_names(nominal)}" if nominal else "none nominal"
    date_columns = [column.name for column in dataset.schema.columns if column.kind == "date"]
    if date_columns:
        kinds += f"; dates: {_first_names(date_columns)}"
    if dataset.schema.text:
        kinds += f"; text: {_first_names(dataset.schema.text)}"

    features = counted(len(dataset.schema.names), "feature")
    classes = dataset.class_list.names
    opening = (
        f"Read {path}: {len(dataset):,} rows, {features} ({kinds}), "
        f"target {dataset.target!r} with {len(classes)} classes ({_first_names(classes)})"
    )
    lines = [opening, *dataset.notes[:MOST_NOTES]]
    if len(dataset.notes) > MOST_NOTES:
        lines.append(f"and {len(dataset.notes) - MOST_NOTES:,} more notes")
    return "\n  ".join(lines)


def _first_names(names: list[str]) -> str:
    """The names with commas between them, cut short if they are many."""
    if len(names) > MOST_NAMES:
        names = [*names[:MOST_NAMES], "..."]
    return ", ".join(names)
