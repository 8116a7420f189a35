"""How KEEL names a dataset's fold files, such as glass2-5-1tra.dat and glass2-5-1tst.dat."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

FOLD_FILE = re.compile(r"(?P<stem>.+)-(?P<fold>\d+)(?P<part>tra|tst)\.dat")
ALL_FOLDS = "-*.dat"  # after a stem, this stands for all of that dataset's files
_FOLD_COUNT = re.compile(r"-\d+(dobscv)?$")  # a stem ends in the number of folds


def group_by_dataset(files: Iterable[Path]) -> dict[Path, list[Path]]:
    """Those of the files that are KEEL's folds, by a pattern that stands for their dataset."""
    groups = defaultdict(list)
    for file in files:
        parts = FOLD_FILE.fullmatch(file.name)
        if parts:
            groups[file.with_name(parts["stem"] + ALL_FOLDS)].append(file)
    return dict(groups)


def dataset_name(pattern: Path) -> str:
    """What tables call the dataset of one of those patterns.

    >>> dataset_name(Path("glass2-5-*.dat"))
    'glass2'
    """
    stem = pattern.name.removesuffix(ALL_FOLDS)
    return _FOLD_COUNT.sub("", stem) or stem


def files_of_dataset(path: Path) -> list[Path]:
    """The fold files of a folder that holds one KEEL dataset, or of its pattern; or else none."""
    if path.is_dir():
        groups = list(group_by_dataset(sorted(path.iterdir())).values())
        return groups[0] if len(groups) == 1 else []
    if path.name.endswith(ALL_FOLDS) and path.parent.is_dir():
        return group_by_dataset(sorted(path.parent.iterdir())).get(path, [])
    return []
