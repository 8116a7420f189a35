"""A folder or a glob, as the datasets that it holds. No file is opened here."""

import glob
import logging
import os
import re
from collections import Counter
from pathlib import Path
from typing import TypeVar

from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.source import DataSource
from mcs_cli.io import keel_names

log = logging.getLogger(__name__)

Source = TypeVar("Source", bound=DataSource)

WILDCARDS = "*?"
MOST_NAMED = 6  # of the files that are passed over
# What lies beside datasets and is none. Any other file must be readable, or it is reported.
_COMPANION = re.compile(
    r"(readme|license|licence|credits|manifest|index)(\.\w+)?"
    r"|.*\.(md|rst|names|info|pdf|html?|docx?|tex|bib|png|jpe?g|svg)"
    r"|.*\.(ya?ml|toml|py|ipynb|r|m|sh|mcs)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
# The words by which a training file and its test file usually differ.
TRAINING_AND_TEST = [
    ("train", "test"),
    ("training", "test"),
    ("training", "testing"),
    (".data", ".test"),
    (".tra", ".tes"),
    (".trn", ".tst"),
]


def expand(source: Source, folder: Path) -> list[Source]:
    """An entry for each dataset in a folder or a glob, all with the settings of `source`.

    Any other entry is returned as it is. Paths start at `folder`.
    """
    if source.path is None or (folder / source.path).is_file():
        return [source]
    if (folder / source.path).is_dir():
        matches = [Path(source.path)]
    elif keel_names.files_of_dataset(folder / source.path):
        return [_entry(source, Path(source.path), source.name or _title(Path(source.path)))]
    elif any(sign in source.path for sign in WILDCARDS):
        matches = _matches(source.path, folder)
    else:
        return [source]  # whose file is missing, as reading it will say

    paths, passed_over = _datasets_among(matches, folder)
    if not paths:
        raise InputError(f"{source.path} holds no dataset; check the path")
    if passed_over:
        names = [path.name for path in passed_over]
        log.info(f"In {source.path}, passed over {listing(names, MOST_NAMED)}.")
    if len(paths) == 1:
        return [_entry(source, paths[0], source.name or _title(paths[0]))]

    for key in ("name", "test"):
        if getattr(source, key):
            raise InputError(
                f"`{key}` is for one dataset, and {source.path} holds {len(paths):,}; remove it"
            )
    if source.view_files(folder):
        raise InputError(
            f"a view's file is for one dataset, and {source.path} holds {len(paths):,}"
        )
    _refuse_test_files(paths)
    titles = _distinct_titles(paths)
    return [_entry(source, path, title) for path, title in zip(paths, titles, strict=True)]


def _entry(source: Source, path: Path, title: str) -> Source:
    return source.model_copy(update={"path": path.as_posix(), "name": title})


def _matches(pattern: str, folder: Path) -> list[Path]:
    """What a glob matches. `**` reaches into subfolders, and brackets are just text."""
    found = glob.glob(pattern.replace("[", "[[]"), root_dir=folder, recursive=True)  # noqa: PTH207
    if not found:
        raise InputError(f"{pattern} matches no file; check the pattern, which starts at the spec")
    return [Path(name) for name in found]


def _datasets_among(matches: list[Path], folder: Path) -> tuple[list[Path], list[Path]]:
    """The datasets among some files and in some folders, and the paths that are none.

    The files of a KEEL dataset, which may also be one folder further down, give a single path.
    """
    files = set()
    subfolders = set()
    for match in matches:
        if not (folder / match).is_dir():
            files.add(match)
            continue
        for path in _contents(match, folder):
            if (folder / path).is_dir():
                subfolders.add(path)
            else:
                files.add(path)

    passed_over = []
    for subfolder in sorted(subfolders.difference(matches)):
        contents = _contents(subfolder, folder)
        fold_files = [path for path in contents if keel_names.FOLD_FILE.fullmatch(path.name)]
        files.update(fold_files)
        if not fold_files:
            passed_over.append(subfolder)

    datasets = list(keel_names.group_by_dataset(files))
    for file in sorted(files):
        if _COMPANION.fullmatch(file.name):
            passed_over.append(file)
        elif not keel_names.FOLD_FILE.fullmatch(file.name) and not _HIDDEN.fullmatch(file.name):
            datasets.append(file)
    return sorted(datasets, key=Path.as_posix), passed_over


def _contents(directory: Path, folder: Path) -> list[Path]:
    try:
        names = [path.name for path in (folder / directory).iterdir()]
    except OSError as error:
        raise InputError(f"cannot list {directory}: {error.strerror}; check its rights") from None
    return [directory / name for name in names if not _HIDDEN.fullmatch(name)]


def _refuse_test_files(paths: list[Path]) -> None:
    """Refuse two files that seem to be halves of one dataset, which would count as two."""
    by_name = {(path.parent, path.name.lower()): path for path in paths}
    for path in paths:
        name = path.name.lower()
        for training_word, test_word in TRAINING_AND_TEST:
            test = by_name.get((path.parent, name.replace(training_word, test_word)))
            if test is not None and test != path:
                raise InputError(
                    f"{path.name} and {test.name} look like parts of one dataset; list it as "
                    f"{{path: {path.as_posix()}, test: {test.as_posix()}}}, and the others by a "
                    "glob that leaves it out"
                )


def _title(path: Path) -> str:
    if path.name.endswith(keel_names.ALL_FOLDS):
        return keel_names.dataset_name(path)
    return DataSource(path=path.name).title


def _distinct_titles(paths: list[Path]) -> list[str]:
    """Each dataset's title. Namesakes are called by their paths below the shared folder."""
    titles = [_title(path) for path in paths]
    counts = Counter(titles)
    shared = os.path.commonpath(paths)
    for place, path in enumerate(paths):
        if counts[titles[place]] > 1:
            titles[place] = path.relative_to(shared).as_posix()
    return titles


def warn_of_listed_folds(sources: list[Source]) -> None:
    """Warn if several entries are folds of one KEEL dataset, which tests would take for several."""
    files = [Path(source.path) for source in sources if source.path]
    for pattern, listed in keel_names.group_by_dataset(files).items():
        if len(listed) > 1:
            log.warning(
                f"{len(listed)} datasets are folds of {keel_names.dataset_name(pattern)}, and "
                f"tests across datasets count each; to make them one, name {pattern.as_posix()}"
            )
