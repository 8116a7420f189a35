"""Prediction files joined by id and by class, as the outputs of one pool."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mcs_cli.blending.classes import Source
from mcs_cli.blending.files import PredictionFile
from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.core.arrays import Array, normalise, row_blocks, row_sums
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Masses, bitmask, full_frame, merge_repeated_sets
from mcs_cli.io.arrow import arrow_numbers
from mcs_cli.io.sheet import is_unnamed
from mcs_cli.pools.outputs import Outputs

log = logging.getLogger(__name__)
BLOCK_CELLS = 200_000  # supports are copied in blocks of this size, to save memory
MOST_GAP_NOTES = 10  # more would bury the other notes


class SourceInFile(NamedTuple):
    """Where a source's values are, before they are joined."""

    file: PredictionFile
    form: SourceForm
    positions: Array  # of the file's rows, among the joined rows


@dataclass(frozen=True, eq=False)
class Joined:
    """The sources of all files, on the same rows and classes."""

    ids: pa.Array  # in the first file's order
    outputs: Outputs
    output_rows: Array | None  # the row of each id in the outputs, if their orders differ
    members: list[str]  # the sources' names, in the order of the outputs
    sources: dict[str, Source]  # in the order given
    forms: dict[str, Form]  # by the files' names, in the order given

    def outputs_for(self, rows: slice) -> Outputs:
        """The outputs for a stretch of the ids."""
        if self.output_rows is None:
            return self.outputs.rows(rows)
        return self.outputs.rows(self.output_rows[rows])

    @property
    def member_sources(self) -> list[Source]:
        """The sources in the order of the outputs."""
        return [self.sources[name] for name in self.members]

    @property
    def first_source(self) -> Source:
        """The first source of the first file, whose form `--format input` writes."""
        return next(iter(self.sources.values()))

    @property
    def first_form(self) -> Form:
        """The form of the file that holds the first source."""
        return next(iter(self.forms.values()))

    @property
    def has_row_for_each_answer(self) -> bool:
        """Whether that is the form of the files."""
        return self.first_form.source_column is not None

    @property
    def has_only_labels(self) -> bool:
        return all(source.form.kind == "labels" for source in self.sources.values())


def locate_sources(
    files: Sequence[PredictionFile], positions_by_file: Sequence[Array]
) -> dict[str, SourceInFile]:
    """Every source of the files, under its file's name or, in a file of several, its model's."""
    name_counts: Counter[str] = Counter()
    for file in files:
        name_counts[file.origin.name] += 1
        for form in file.form.sources:
            name_counts[form.model] += 1

    located = {}
    for file, positions in zip(files, positions_by_file, strict=True):
        stands_for_one_model = len(file.form.sources) == 1 and len(files) > 1
        for form in file.form.sources:
            if stands_for_one_model or not form.model:
                name = file.origin.name
            elif name_counts[form.model] > 1:
                name = f"{file.origin.name}:{form.model}"
            else:
                name = form.model
            located[name] = SourceInFile(file, form, positions)
    if not located:
        raise InputError("the files hold only the true classes; name a model's column with --keep")
    return located


def join(
    files: Sequence[PredictionFile],
    ids: pa.Array,
    located: Mapping[str, SourceInFile],
    sources: dict[str, Source],
    members: list[str],
    class_list: ClassList,
    mapper: Mapper,
    labelled_rows: Array | None = None,
    allows_empty_rows: bool = False,
) -> Joined:
    """Log how the files were read, and move their values into one array, in `members`' order.

    The `labelled_rows` come first in that array, so that learning need not copy them out. A row
    that every source lacks is refused, unless the rule `allows_empty_rows`.
    """
    for file in files:
        in_file = []
        for name, location in located.items():
            if location.file is file:
                in_file.append(sources[name])
        log.info(f"{file.path}: {_describe_file(file.form, in_file, class_list)}.")
    log.info(
        f"Read {counted(len(members), 'source')}: {len(ids):,} rows, "
        f"{len(class_list)} classes ({listing(class_list.names, 8)})."
    )

    output_rows = None
    output_ids = ids
    locations = [located[name] for name in members]
    if labelled_rows is not None:
        other_rows = np.delete(np.arange(len(ids)), labelled_rows)
        order = np.append(labelled_rows, other_rows)
        output_rows = order.argsort()
        output_ids = ids.take(arrow_numbers(order))
        for member, location in enumerate(locations):
            locations[member] = location._replace(positions=output_rows[location.positions])

    member_sources = [sources[name] for name in members]
    outputs = _gather_outputs(member_sources, locations, output_ids, class_list, mapper)
    if outputs.present is not None:
        if not allows_empty_rows:
            _refuse_empty_rows(members, outputs.present, output_ids)
        _report_gaps(members, outputs.present)
    forms = {}
    for file in files:
        if file.form.sources:
            forms[file.origin.name] = file.form
    return Joined(ids, outputs, output_rows, members, sources, forms)


def _describe_file(form: Form, sources: Sequence[Source], class_list: ClassList) -> str:
    """Tell the user what each of a file's columns was taken for."""
    if form.id_column is None:
        phrases = ["no ids"]
    elif is_unnamed(form.id_column):
        phrases = ["ids in the first column"]
    else:
        phrases = [f"ids in {form.id_column!r}"]

    columns_by_content = defaultdict(list)
    for source in sources:
        content = _describe_values(source, class_list)
        for column in source.form.columns:
            columns_by_content[content].append(repr(column))
    for content, columns in columns_by_content.items():
        phrases.append(f"{content} in {listing(columns, 6)}")

    columns_by_reason = defaultdict(list)
    for column, reason in form.left_out:
        columns_by_reason[reason].append(repr(column))
    for reason, columns in columns_by_reason.items():
        phrases.append(f"left out {listing(columns, 6)} ({reason})")
    return "; ".join(phrases)


def _describe_values(source: Source, class_list: ClassList) -> str:
    form = source.form
    if form.kind == "labels":
        return "predicted labels"
    unit = "logit" if form.logits else "probability"
    if form.kind == "probability":
        return f"the {unit} of {class_list.names[source.lone_class]}"
    if source.has_masses:
        return "masses"
    return f"each class's {unit}"


def _gather_outputs(
    sources: Sequence[Source],
    locations: Sequence[SourceInFile],
    ids: pa.Array,
    class_list: ClassList,
    mapper: Mapper,
) -> Outputs:
    """Move the sources' values out of their files, into supports (member, row, class)."""
    classes = len(class_list)
    supports = np.empty((len(sources), len(ids), classes))
    present = np.zeros((len(sources), len(ids)), bool)  # whether a member predicts a row
    knows_class = np.empty((len(sources), classes), bool)
    masses: list[Masses | None] = []
    for member, source in enumerate(sources):
        knows_class[member] = _known_classes(source, class_list)
        file, form, positions = locations[member]
        # The file lets go of the values here, so that they are never held twice.
        file_masses = merge_repeated_sets(source.sets, file.values.pop(form), classes)
        present[member, positions] = ~np.isnan(row_sums(file_masses.values)[:, 0])
        # A row that the file lacks gets its first row for now, and is overwritten below.
        file_rows = np.zeros(len(ids), int)
        file_rows[positions] = np.arange(len(positions))
        _copy_supports(file_masses, file_rows, supports[member], mapper)
        if source.has_masses:
            masses.append(_vacuous_where_absent(file_masses.rows(file_rows), present[member]))
        else:
            masses.append(None)
        del file_masses

    if not present.all():
        _fill_gaps(supports, present)
    return Outputs(
        supports,
        class_list,
        masses=masses if any(masses) else None,
        present=None if present.all() else present,
        knows_class=None if knows_class.all() else knows_class,
    )


def _copy_supports(masses: Masses, rows: Array, target: Array, mapper: Mapper) -> None:
    """Write the pignistic probabilities of these rows into `target` (row, class)."""

    def copy(block: slice) -> None:
        target[block] = masses.rows(rows[block]).pignistic()

    list(mapper(copy, row_blocks(len(rows), masses.classes, BLOCK_CELLS)))


def _known_classes(source: Source, class_list: ClassList) -> Array:
    """Whether a source knows of each class. One that gives labels could have given any."""
    if source.form.kind == "labels":
        return np.ones(len(class_list), bool)
    union = 0
    for focal_set in source.sets:
        union |= focal_set
    is_known = np.ones(len(class_list), bool)
    unknown = []
    for code, name in enumerate(class_list.names):
        if not union & bitmask([code]):
            is_known[code] = False
            unknown.append(name)
    if unknown:
        log.info(f"{source.name} says nothing of {listing(unknown)}.")
    return is_known


def _vacuous_where_absent(masses: Masses, present: Array) -> Masses:
    """The masses, with everything on the set of all classes in the rows that are not `present`."""
    values = np.where(present[:, None], masses.values, 0)
    sets = [*masses.sets, full_frame(masses.classes)]
    return merge_repeated_sets(sets, np.column_stack([values, ~present]), masses.classes)


def _refuse_empty_rows(names: Sequence[str], present: Array, ids: pa.Array) -> None:
    """Refuse a row that all sources lack."""
    is_covered = present.any(axis=0)
    if not is_covered.all():
        lost = ids[is_covered.argmin()].as_py()
        raise InputError(
            f"no file has a prediction for the id {lost!r}; add one to {listing(names, 3)}, "
            "or remove that row"
        )


def _report_gaps(names: Sequence[str], present: Array) -> None:
    """Log how many rows each source lacks, or if many have gaps, how many they lack in all."""
    with_gaps = int((~present.all(axis=1)).sum())
    if with_gaps > MOST_GAP_NOTES:
        gaps = counted(int((~present).sum()), "row")
        log.info(f"{with_gaps:,} sources lack {gaps} in all, and say nothing there.")
        return
    for name, has_row in zip(names, present, strict=True):
        lacking = int((~has_row).sum())
        if lacking:
            log.info(f"{name} lacks {counted(lacking, 'row')}, and says nothing there.")


def _fill_gaps(supports: Array, present: Array) -> None:
    """Put the other sources' mean where a source lacks a row, for rules that need every source."""
    rows = np.flatnonzero(~present.all(axis=0))
    has_row = present[:, rows, None]
    zero_filled = np.where(has_row, supports[:, rows], 0)
    mean = normalise(zero_filled.sum(axis=0))
    supports[:, rows] = np.where(has_row, zero_filled, mean)
