"""Where a dataset comes from, and the overrides for whatever the reader would guess."""

import codecs
import os
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, model_validator

from mcs_cli.core.strict import Strict, Text, Texts
from mcs_cli.data import bundled

VIEW_SUFFIXES = (
    *(".npy", ".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".parquet", ".pq", ".zip"),
    *(".xlsx", ".xls", ".ods", ".json", ".jsonl", ".libsvm", ".dta", ".sav", ".sas7bdat"),
)


def _known_encoding(name: str) -> str:
    """Python's name for a text encoding. Anything else is an error."""
    try:
        # A lookup alone would also accept codecs that give no text, such as base64.
        b"ab  ".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not an encoding; try utf-8, cp1252 or gbk") from None
    return codecs.lookup(name).name


def names_a_file(items: list[str]) -> bool:
    """Whether a view is given as a file, and not as columns."""
    if len(items) != 1 or "*" in items[0]:
        return False
    return Path(items[0].lower().removesuffix(".gz")).suffix in VIEW_SUFFIXES


def _first_table(views: dict[str, list[str]]) -> str | None:
    """The first view's file that is a table, and so may hold the labels."""
    for items in views.values():
        if names_a_file(items) and not items[0].lower().endswith(".npy"):
            return items[0]
    return None


class Format(Strict):
    """How a file is laid out. None means: find out."""

    # Only the header of a dataset may repeat a name, or go on over rows that look like no data.
    is_of_dataset: ClassVar[bool] = False

    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    separator: Literal[",", ";", "|", "tab", "whitespace"] | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    sheet: Text | None = None
    missing: Texts | None = None
    dates: Literal["day-first", "month-first"] | None = None


class DataSource(Format):
    """A dataset's entry in a spec. docs/data-files.md explains each key."""

    is_of_dataset: ClassVar[bool] = True

    name: Text | None = None  # a bundled dataset, or what to call a file
    path: Text | None = None
    target: Text | None = None
    drop: Texts = Field(default_factory=list)
    keep: Texts = Field(default_factory=list)
    nominal: Texts = Field(default_factory=list)
    text: Texts = Field(default_factory=list)
    group: Text | None = None
    time: Text | None = None
    weight: Text | None = None
    positive: Text | None = None
    test: Text | None = None
    folds: Text | None = None  # the column that says in which fold each row is tested
    views: dict[str, Texts] | None = None  # each one's columns and patterns, or its file

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, value: object) -> object:
        """Take a bare word as a path if it looks like one, and else as a name."""
        if not isinstance(value, str):
            return value
        if any(sign in value for sign in "./*"):
            return {"path": value}
        return {"name": value}

    @model_validator(mode="after")
    def _require_name_or_path(self) -> "DataSource":
        if self.path is None and self.folds and self.name not in bundled.names():
            self.path = self.folds  # with no table to be a column of, it names KEEL's folder
            self.folds = None
        if self.path is None and self.name not in bundled.names():
            self.path = _first_table(self.views or {})
        if self.folds and self.test:
            raise ValueError("`folds` and `test` would each choose the test rows; remove one")
        if self.path is None:
            if self.name is None:
                raise ValueError("a dataset needs a `name` or a `path`")
            bundled.require_known(self.name)
        return self

    def view_files(self, folder: Path) -> dict[str, Path]:
        """The file of each view that is given as one. Paths start at `folder`."""
        files = {}
        for view, items in (self.views or {}).items():
            # Path.is_file would raise for a pattern that is no legal name.
            exists = len(items) == 1 and os.path.isfile(folder / items[0])  # noqa: PTH113
            if exists or names_a_file(items):
                files[view] = folder / items[0]
        return files

    @property
    def title(self) -> str:
        """What tables call the dataset: its name, or else its file's stem."""
        if self.name:
            return self.name
        file_name = Path(self.path or "").name.removesuffix(".gz").removesuffix(".zip")
        return Path(file_name).stem
