"""Files with a row for each answer, joined as the votes of one crowd."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mcs_cli.blending.answer_files import AnswerFile
from mcs_cli.blending.classes import Source, class_list_of, source_of
from mcs_cli.blending.joining import Joined
from mcs_cli.blending.rows import append_new_ids
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.blending.truth import Truth
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.rules.dawid_skene import DawidSkene
from mcs_cli.combine.rules.fixed import Majority, Mean, Vote
from mcs_cli.combine.votes import CountedRows, CrowdRows, Votes
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import Cells, Frame, TextColumn
from mcs_cli.data.spelling import natural_order
from mcs_cli.io.arrow import to_numpy
from mcs_cli.pools.outputs import Outputs

log = logging.getLogger(__name__)
SPARSE_RULES = (DawidSkene, Vote, Majority, Mean)  # and none of their subclasses
SPARSE_REMEDY = "use dawid-skene, majority, or vote without weights"


@dataclass(frozen=True, eq=False)
class AnswerList:
    """The answers of all files, one file after the other."""

    files: Sequence[AnswerFile]
    ids: pa.Array  # of the items, in order of first appearance
    items: Array  # (answer,): places among the ids
    source_names: list[str]  # sorted, so that the order of the rows decides nothing
    sources: Array  # (answer,): places among those names

    @classmethod
    def of(cls, files: Sequence[AnswerFile]) -> "AnswerList":
        ids = None
        items = []
        for file in files:
            codes, file_ids = _encoded(file.items)
            if ids is None:
                ids = file_ids
            ids, positions = append_new_ids(ids, file_ids)
            items.append(positions[codes])

        codes, distinct = _encoded(pa.concat_arrays([file.sources for file in files]))
        names = distinct.to_pylist()
        order = natural_order(names)
        sorted_names = [names[place] for place in order]
        return cls(files, ids, np.concatenate(items), sorted_names, np.argsort(order)[codes])

    def class_list(self, truth: Truth | None, positive: str | None) -> ClassList:
        """The classes of the answers and of the labels."""
        forms = {str(file.path): file.form.sources[0] for file in self.files}
        return class_list_of(forms, truth, positive)

    def by_item(self, options: ReadingOptions) -> PredictionTable:
        """The files' columns of true classes and of groups, with a row for each item."""
        names: set[str] = set()
        for file in self.files:
            names.update(file.about_items)
        columns: dict[str, Cells] = {name: self._column_by_item(name) for name in sorted(names)}
        first = self.files[0]
        frame = Frame(columns, str(first.path))
        return PredictionTable(frame, self.ids, first.form.id_column, options.layout)

    def _column_by_item(self, name: str) -> TextColumn:
        """Each item's value in a column. Its rows may leave it empty, but must not disagree."""
        spellings: list[str] = []
        codes = []
        for file in self.files:
            column = file.about_items.get(name, TextColumn(np.full(len(file.items), -1), []))
            codes.append(np.where(column.codes < 0, -1, column.codes + len(spellings)))
            spellings += column.spellings
        by_row = TextColumn(np.concatenate(codes), spellings).merged()

        items = self.items[by_row.codes >= 0]
        values = by_row.codes[by_row.codes >= 0]
        by_item = np.full(len(self.ids), -1)
        by_item[items] = values
        disagrees = by_item[items] != values
        if disagrees.any():
            item = self.ids[items[disagrees.argmax()]].as_py()
            raise InputError(f"the item {item!r} has two values of {name!r}; give each item one")
        return TextColumn(by_item, by_row.spellings)


def works_sparsely(combiner: Combiner) -> bool:
    """Whether these steps need only the votes, and no array for each source."""
    if type(combiner.rule) not in SPARSE_RULES:
        return False
    rules = combiner.steps["fusion"].candidates
    return not any(rule.options.get("weights") for rule in rules)


def join_answers(
    answers: AnswerList, class_list: ClassList, members: list[str], combiners: Sequence[Combiner]
) -> Joined:
    """The answers as outputs for these combiners. `members` has every source, in the order wanted.

    The sources get an array each only if a combiner needs that.
    """
    for combiner in combiners:
        _refuse_steps_before_rule(combiner)
    cells = len(answers.ids) * len(class_list)
    limits.require(cells, limits.ANSWER_CELLS, "cells (items x classes)", "fuse fewer at a time")
    labels = []
    templates = []
    for file in answers.files:
        template = source_of(str(file.path), file.form.sources[0], class_list, None)
        class_of_code = np.array([focal_set.bit_length() - 1 for focal_set in template.sets])
        labels.append(class_of_code[file.labels.codes])
        templates.append(template)
    log.info(
        f"Read {counted(len(answers.items), 'answer')} of "
        f"{counted(len(answers.source_names), 'source')}: {counted(len(answers.ids), 'item')}, "
        f"{len(class_list)} classes ({listing(class_list.names, 8)})."
    )
    votes = _as_votes(answers, np.concatenate(labels), members, len(class_list))

    outputs: Outputs = CountedRows.among(votes, Outputs(votes.shares[None], class_list))
    if not all(works_sparsely(combiner) for combiner in combiners):
        outputs = CrowdRows.among(votes, _spread_out(votes, class_list))
    sources: dict[str, Source] = {}
    for name in members:
        sources[name] = replace(templates[0], name=name)
    forms = {file.path.name: file.form for file in answers.files}
    return Joined(answers.ids, outputs, None, members, sources, forms)


def _refuse_steps_before_rule(combiner: Combiner) -> None:
    """Refuse selection and correction, which need each source's scores on the same rows."""
    first_stage = next(iter(combiner.steps))
    if first_stage != "fusion":
        raise InputError(
            f"`{first_stage}` needs sources with a row for each item, and not for each answer; "
            "remove it"
        )


def _encoded(names: pa.Array) -> tuple[Array, pa.Array]:
    """Each name's place among the distinct names, and those in order of first appearance."""
    encoded = names.dictionary_encode()
    return to_numpy(encoded.indices, np.int32).astype(np.int64), encoded.dictionary


def _as_votes(answers: AnswerList, labels: Array, members: list[str], classes: int) -> Votes:
    """Sort the answers, and give a source one vote on an item however often it answered."""
    member_of_name = {name: member for member, name in enumerate(members)}
    member_of_source = np.array([member_of_name[name] for name in answers.source_names])
    # A ballot is an item with a source.
    ballots = answers.items * len(members) + member_of_source[answers.sources]
    distinct, times_given = np.unique(ballots * classes + labels, return_counts=True)
    ballots, labels = np.divmod(distinct, classes)
    items, sources = np.divmod(ballots, len(members))

    is_first = np.diff(ballots, prepend=-1) > 0
    ballot_of_answer = is_first.cumsum() - 1
    weights = 1 / np.bincount(ballot_of_answer)[ballot_of_answer]
    repeats = int(times_given.sum()) - len(distinct)
    if repeats:
        log.info(f"Counted once: {counted(repeats, 'answer')} that a source had given already.")
    is_split = is_first & (weights < 1)
    if is_split.any():
        example = is_split.argmax()
        log.info(
            f"A source answered one item twice differently in {counted(is_split.sum(), 'case')}, "
            f"such as {members[sources[example]]!r} on {answers.ids[items[example]].as_py()!r}; "
            "those answers share its vote."
        )
    return Votes(items, sources, labels, weights, len(answers.ids), len(members), classes)


def _spread_out(votes: Votes, class_list: ClassList) -> Outputs:
    """An array for each source. As in a file with gaps, the others' mean stands in for a gap."""
    shape = (votes.source_count, votes.item_count, votes.classes)
    what = "cells (sources x items x classes)"
    limits.require(shape[0] * shape[1] * shape[2], limits.ANSWER_CELLS, what, SPARSE_REMEDY)
    present = np.zeros(shape[:2], bool)
    present[votes.sources, votes.items] = True
    supports = np.where(present[..., None], 0, votes.shares)
    supports[votes.sources, votes.items, votes.labels] = votes.weights
    if present.all():
        return Outputs(supports, class_list)
    return Outputs(supports, class_list, present=present)
