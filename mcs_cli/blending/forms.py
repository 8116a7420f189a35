"""The form of a prediction file: what each of its columns stands for.

A source is one model's predictions, and a file holds one source or several. Forms are saved with a
blend, so the names of their fields are part of the file format.
"""

from dataclasses import dataclass, replace
from typing import Literal

ClassSet = tuple[str, ...]  # one class, or several for a mass
Spelling = tuple[ClassSet, ...]  # one way to read a source's header: the classes of each column


@dataclass(frozen=True)
class SourceForm:
    """The columns that hold one model's predictions."""

    kind: Literal["scores", "probability", "labels"]
    columns: tuple[str, ...]
    # A header may be read in several ways (c0 as "c0" or as "0"), and the likeliest comes first.
    # A column of labels has one spelling, its distinct labels. A probability may have none.
    spellings: tuple[Spelling, ...]
    model: str = ""  # the model's name, in a file of several
    logits: bool = False
    doubtful: bool = False  # whether its labels are as likely the true classes as predictions


@dataclass(frozen=True)
class Form:
    """A prediction file's id column, its sources, and the columns that are left out."""

    id_column: str | None
    sources: tuple[SourceForm, ...]
    left_out: tuple[tuple[str, str], ...] = ()  # each column's name, and the reason
    has_header: bool = True
    # In a file with a row for each answer, this column says who gave it. The ids are the items,
    # and the one entry of `sources` is the column of answers.
    source_column: str | None = None

    @property
    def columns(self) -> set[str]:
        """The columns that the sources are read from."""
        columns: set[str] = set()
        for source in self.sources:
            columns.update(source.columns)
        return columns

    def without(self, source: SourceForm, reason: str) -> "Form":
        """The form with this source's one column left out, for a reason that is shown."""
        kept = tuple(other for other in self.sources if other != source)
        return replace(self, sources=kept, left_out=(*self.left_out, (source.columns[0], reason)))
