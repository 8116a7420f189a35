"""A sample submission: the columns, the order of rows and the kind of answer that are wanted."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending import column_names
from mcs_cli.blending.classes import USUAL_PAIRS, usual_positive
from mcs_cli.blending.table import ReadingOptions, sheet_at, table_of
from mcs_cli.blending.writing import Layout, OutputColumn
from mcs_cli.core.advice import NO_SETTINGS, advising_for
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import as_text_column
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.spelling import MISSING_NUMBER, match_spellings
from mcs_cli.io import ids as row_ids
from mcs_cli.io.sheet import is_unnamed

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Submission:
    """A sample submission as it was read. Its answers are placeholders, which show their kind."""

    path: Path
    header: list[str]
    has_header: bool
    id_column: str | None
    ids: pa.Array | None
    rows: int
    placeholders: dict[str, list[str]]  # the distinct cells of each column but the ids

    @classmethod
    def read(cls, path: Path, likely_id: str | None) -> "Submission":
        """Read a sample. `likely_id` is the name that the user gave for the id column."""
        options = ReadingOptions()
        with advising_for(NO_SETTINGS):  # the options for layout are the data's, not this file's
            sheet = sheet_at(path, options)
            table = table_of(sheet, path, options, [likely_id] if likely_id else [])
            as_written = sheet.read(as_text=sheet.names)
        if table.ids is not None:
            row_ids.require_distinct(table.ids, None, path)

        placeholders = {}
        for name in table.names:
            cells = as_text_column(as_written.columns[name])
            placeholders[name] = cells.without(MISSING_NUMBER - {"None"}).spellings
        header = [name for name in sheet.names if name == table.id_column or name in placeholders]
        return cls(
            path, header, sheet.has_header, table.id_column, table.ids, len(table), placeholders
        )

    def order_of(self, ids: pa.Array, are_row_numbers: bool, origin: Path) -> Array:
        """For each of the sample's rows, its position among the rows of `origin` with these ids."""
        if self.ids is not None:
            if not are_row_numbers:
                row_ids.require_distinct(ids, None, origin)
            positions = row_ids.locate(self.ids, ids)
            if len(ids) == self.rows and (positions >= 0).all():
                return positions
            if not are_row_numbers:
                raise self._other_ids(ids, positions, origin)

        without_ids = self.path if self.ids is None else origin
        if len(ids) != self.rows:
            raise InputError(
                f"{self.path} has {self.rows:,} rows and {origin} {len(ids):,}, and {without_ids} "
                "has no ids to join them by; give the sample that goes with these rows"
            )
        log.info(f"Joined the rows to the sample's by position, as {without_ids} has no ids.")
        return np.arange(self.rows)

    def layout(self, class_list: ClassList, declared_positive: str | None) -> Layout:
        """What to write in each of the sample's columns, which is also logged."""
        class_of = self._classes_in_header(class_list)
        others = [name for name in self.placeholders if name not in class_of]
        has_probability = bool(others) and self._holds_probabilities(others[0], class_list)
        if len(others) > 1 or (class_of and has_probability):
            raise unknown_name(f"class in the header of {self.path}:", others[0], class_list.names)

        labels = class_list.names
        if has_probability:
            class_of[others[0]] = self._class_of_lone(others[0], class_list, declared_positive)
        elif others:
            labels = self._labels_as_spelt(others[0], class_list)

        columns = []
        for name in self.header:
            heading = "" if is_unnamed(name) else name
            if name == self.id_column:
                columns.append(OutputColumn(heading, "id"))
            elif name in class_of:
                columns.append(OutputColumn(heading, "score", class_of[name]))
            else:
                columns.append(OutputColumn(heading, "label"))
        layout = Layout(columns, labels, self.has_header)
        log.info(f"Like {self.path}: {self._in_words(layout, class_list)}.")
        return layout

    def _other_ids(self, ids: pa.Array, positions: Array, origin: Path) -> InputError:
        assert self.ids is not None
        remedy = "give the sample that goes with these rows, or name their ids with --id"
        unlisted = np.setdiff1d(np.arange(len(ids)), positions)
        if len(unlisted):
            lacking = f"{self.path} lacks {counted(len(unlisted), 'id')} of {origin}"
            example = ids[unlisted[0]].as_py()
        else:
            unanswered = np.flatnonzero(positions < 0)
            lacking = f"{origin} lacks {counted(len(unanswered), 'id')} of {self.path}"
            example = self.ids[unanswered[0]].as_py()
        return InputError(f"{lacking}, such as {example!r:.40}; {remedy}")

    def _classes_in_header(self, class_list: ClassList) -> dict[str, int]:
        """The code of the class that each column is for, if there is a column for each class."""
        names = list(self.placeholders)
        if len(names) == 1:
            return {}
        if not self.has_header and len(names) == len(class_list):
            return {name: code for code, name in enumerate(names)}
        scored = [name for name in names if not column_names.ANSWER.fullmatch(name)]
        codes = _named_classes(scored, class_list)
        class_of = {name: code for name, code in zip(scored, codes, strict=True) if code >= 0}
        lacking = set(range(len(class_list))) - set(class_of.values())
        if len(class_of) > 1 and lacking:
            name = class_list.names[min(lacking)]
            raise InputError(f"{self.path} has no column for the class {name!r}; add one")
        return class_of

    def _holds_probabilities(self, name: str, class_list: ClassList) -> bool:
        """Whether a column's cells have a decimal point, as 0.5 and 0.0 do, and are no classes."""
        cells = self.placeholders[name]
        if set(cells) <= set(class_list.names):
            return False
        if len(class_list) > 2 and (match_spellings(class_list.names, cells) >= 0).all():
            return False
        return all(map(parse_number, cells)) and not all(
            cell.lstrip("-").isdigit() for cell in cells
        )

    def _class_of_lone(self, name: str, class_list: ClassList, declared: str | None) -> int:
        """The class of a lone probability: the named one, the declared one, or 1, yes or true."""
        if len(class_list) != 2:
            raise InputError(
                f"{self.path} has one probability, but there are {len(class_list)} classes; "
                "give a sample with labels, or with a column for each class"
            )
        (named,) = _named_classes([name], class_list)
        if named >= 0:
            return named
        if declared is not None:
            return class_list.code(declared)
        usual = usual_positive(class_list)
        if usual is None:
            first, second = class_list.names
            raise InputError(
                f"{self.path} has one probability, of {first!r} or of {second!r}; name it with "
                f"--positive when you fit or fuse, or head that column prob_{second}"
            )
        return usual

    def _labels_as_spelt(self, name: str, class_list: ClassList) -> list[str]:
        """Each class as the sample's column spells it: TRUE for true, and False or no for 0."""
        cells = self.placeholders[name]
        vocabularies = [class_list.names]
        if usual_positive(class_list) is not None:
            vocabularies += [list(pair) for pair in USUAL_PAIRS]
        for vocabulary in vocabularies:
            codes = match_spellings(vocabulary, cells)
            if (codes < 0).any():
                continue
            labels = vocabulary.copy()
            if cells and cells[0] != vocabulary[codes[0]]:  # so it may not show every class
                labels = [_in_case_of(cells[0], label) for label in labels]
            for cell, code in zip(cells, codes, strict=True):
                labels[code] = cell
            return labels
        unknown = cells[match_spellings(class_list.names, cells).argmin()]
        raise unknown_name(f"class in {self.path}:", unknown, class_list.names)

    def _in_words(self, layout: Layout, class_list: ClassList) -> str:
        scores = [column for column in layout.columns if column.holds == "score"]
        phrases = []
        if layout.has_labels:
            phrases.append(f"labels ({listing(layout.labels, 5)})")
        if len(scores) == 1:
            phrases.append(f"the probability of {class_list.names[scores[0].class_code]!r}")
        elif scores:
            phrases.append("each class's probability")
        words = " and ".join(phrases)
        if len(class_list) == 2 and list(self.placeholders.values()) in ([["0"]], [["1"]], [[]]):
            words += "; for a probability, write 0.5 in one of its rows"
        return words


def _named_classes(names: list[str], class_list: ClassList) -> list[int]:
    """The code of the class that each column names, or -1, by the reading that names the most."""
    if not names:
        return []
    readings = [
        names,
        column_names.without_sure_affix(names),
        column_names.without_loose_affix(names),
    ]
    matches = [match_spellings(class_list.names, reading) for reading in readings if reading]
    return max(matches, key=lambda codes: (codes >= 0).sum()).tolist()


def _in_case_of(example: str, word: str) -> str:
    """The word in capitals, in lower case or with a capital initial, as the example is."""
    if example.isupper():
        return word.upper()
    if example.islower():
        return word.lower()
    if example.istitle():
        return word.title()
    return word
