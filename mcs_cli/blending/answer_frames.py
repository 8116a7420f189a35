"""Fusing a DataFrame that has a row for each answer, as the command fuses such a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mcs_cli.blending.answer_columns import answer_columns
from mcs_cli.blending.answer_files import read_answers
from mcs_cli.blending.answer_joining import AnswerList, join_answers
from mcs_cli.blending.learning import Remedies, learn
from mcs_cli.blending.reliability import trust_in
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.blending.truth import Truth, item_truth
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Frame
from mcs_cli.io import ids as row_ids
from mcs_cli.io.arrow import arrow_texts
from mcs_cli.io.dataframes import AnyDataFrame, cells_of_series, is_dataframe
from mcs_cli.io.sheet import Sheet, Stored
from mcs_cli.pools.outputs import OutOfFold

if TYPE_CHECKING:
    import pandas as pd

REMEDIES = Remedies(no_labels="pass `truth`", wrong_class="leave it out")
COLUMNS_REMEDY = "pass columns=(ITEM, SOURCE, ANSWER)"


@dataclass(frozen=True, eq=False, kw_only=True)
class DecisionOnItems(Decision):
    """A decision whose rows are the items of a table of answers, in order of first appearance.

    Attributes
    ----------
    predictions : Series
        Each item's class, which is missing where there is no answer.
    reliability : Series, or None
        Each source's estimated accuracy, under dawid-skene.
    """

    predictions: "pd.Series"
    reliability: "pd.Series | None"


def fuse_answers(
    table: AnyDataFrame, columns: Sequence[str] | None, truth: Any, combiner: Combiner, seed: int
) -> DecisionOnItems:
    """Learn from the answers and from any `truth`, which maps items to classes, and fuse them."""
    import pandas as pd

    if not is_dataframe(table):
        raise InputError("`columns` are those of a DataFrame; pass one, or remove them")
    if columns is not None and (isinstance(columns, str) or len(set(columns)) != 3):
        raise InputError(f"`columns` must be three different names; {COLUMNS_REMEDY}")
    if not isinstance(table, pd.DataFrame):
        table = table.to_pandas()
    table = table.rename(columns=str)
    options = ReadingOptions(columns=tuple(map(str, columns or ())))
    sheet = _as_sheet(table)
    found = answer_columns(sheet, options)
    if found is None:
        raise InputError(f"the table's names do not say what its columns hold; {COLUMNS_REMEDY}")
    answers = AnswerList.of([read_answers(sheet, found, options)])
    labels = _read_truth(truth, answers, options)
    class_list = answers.class_list(labels, None)
    joined = join_answers(answers, class_list, answers.source_names, [combiner])

    known = None
    if labels is not None:
        known = OutOfFold(joined.outputs.rows(labels.rows), labels.codes_in(class_list))
    fitted = learn(combiner, joined.outputs, known, seed, REMEDIES)
    decision = fitted.decide(joined.outputs)

    items = _as_given(answers.ids, table[found.item])
    predictions = pd.Series(class_list.labels[decision.best], items, name=found.answer)
    trust = trust_in(fitted)
    reliability = None
    if trust is not None:
        sources = _as_given(arrow_texts(joined.members), table[found.source])
        reliability = pd.Series(trust["reliability"], sources, name="reliability")
    parts = {field.name: getattr(decision, field.name) for field in fields(decision) if field.init}
    return DecisionOnItems(
        **parts, predictions=predictions.mask(decision.abstains), reliability=reliability
    )


def _as_sheet(table: "pd.DataFrame") -> Sheet:
    if table.columns.has_duplicates:
        raise InputError("the table names a column twice; rename one")
    columns = [_as_stored(series) for _, series in table.items()]
    return Sheet(Path("the table"), list(table.columns), lambda as_text: columns)


def _as_stored(series: "pd.Series") -> Stored:
    """A column for a sheet. Integers go by way of Arrow, which spells them ten times as fast."""
    if series.dtype.kind in "iu":
        return pa.chunked_array([pa.array(series)])
    return cells_of_series(series)


def _read_truth(truth: Any, answers: AnswerList, options: ReadingOptions) -> Truth | None:
    """The labelled items, from a dict or a Series of classes by item."""
    import pandas as pd

    if truth is None:
        return None
    if not isinstance(truth, Mapping | pd.Series) or not len(truth):
        raise InputError("with a table, `truth` maps items to classes; pass a dict or a Series")
    classes = pd.Series(truth)
    ids = row_ids.as_ids(_as_stored(classes.index.to_series()))
    frame = Frame({"truth": cells_of_series(classes)}, "truth")
    table = PredictionTable(frame, ids, "item", options.layout)
    return item_truth(table, answers.by_item(options), options)


def _as_given(names: pa.Array, column: "pd.Series") -> "pd.Index":
    """The column's own values for these names, which were made of them as text."""
    import pandas as pd

    distinct = column.drop_duplicates()
    places = row_ids.locate(names, row_ids.as_ids(_as_stored(distinct)))
    return pd.Index(distinct.iloc[places])
