"""A dataset's description, its digest, and the categories that a model may keep."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_array_equal
from small_frames import refusal

from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema

nan = np.nan


def dataset_of(columns, values, labels=None, **options):
    values = [np.array(column, float) for column in values]
    if labels is None:
        labels = np.arange(len(values[0])) % 2
    return Dataset("t", Schema(columns), values, np.array(labels), ClassList.numbered(2), **options)


def category(name, names):
    return Column(name, "category", list(names))


SMALL = dataset_of(
    [Column("n"), Column("d", "date"), category("c", "ab")],
    [[0, nan, np.inf], [1, 2, 3], [0, 1, nan]],
    labels=[0, 0, 1],
    unused=["id"],
)


def test_the_summary_counts_columns_gaps_and_classes():
    assert SMALL.summary() == {
        "name": "t",
        "rows": 3,
        "features": 4,
        "nominal": 1,
        "missing": 3,
        "target": "y",
        "classes": {"0": 2, "1": 1},
        "nominal_columns": ["c"],
        "date_columns": ["d"],
        "text_columns": [],
        "unused_columns": ["id"],
        "group": None,
        "positive": "1",
        "cautions": [],
    }


def test_gaps_are_counted_for_each_column():
    assert SMALL.gap_counts == [2, 0, 1]


def test_a_caution_names_up_to_four_columns_that_decide_the_label():
    columns = [Column(name) for name in "xabcde"]
    dataset = dataset_of(columns, [range(20), *[[0, 1] * 10] * 5])
    (caution,) = dataset.cautions
    assert caution.startswith("'a', 'b', 'c', 'd' and 1 more alone decides the label;")


def test_taking_rows_takes_their_groups_weights_and_times():
    numbers = np.array([1.0, 2, 3])
    whole = replace(SMALL, groups=numbers, weights=10 * numbers, times=-numbers)
    rows = whole.take(np.array([2, 0])).rows
    assert_array_equal(rows.features.values, [[nan, 3, nan], [0, 1, 0]])
    assert_array_equal(
        [rows.labels, rows.groups, rows.weights, rows.times], [[1, 0], [3, 1], [1.5, 0.5], [-3, -1]]
    )


def test_raw_columns_come_only_on_request():
    assert SMALL.rows_for(wants_raw=False).features.raw is None
    assert list(SMALL.rows_for(wants_raw=True).features.raw) == ["n", "d", "c"]


def test_the_digest_ignores_names_spellings_and_the_bits_of_zeros_and_gaps():
    values = [np.array([-0.0, -nan, nan]), *SMALL.values[1:]]
    assert replace(SMALL, name="u", values=values, labels=1 - SMALL.labels).digest == SMALL.digest


def test_the_digest_changes_with_whatever_changes_a_result():
    changes = [
        {},
        {"test_rows": 1},
        {"labels": np.array([0, 1, 1])},
        {"values": SMALL.values[::-1]},
    ]
    for role in ("groups", "weights", "times"):
        changes += [{role: np.array([1, 1, 2])}, {role: np.array([1, 2, 2])}]
    assert len({replace(SMALL, **change).digest for change in changes}) == len(changes)


def test_the_digest_stays_what_stored_runs_know():
    """It is pinned, as another digest would make every store stale."""
    assert SMALL.digest.startswith("5b9f357420d1")


def test_repeated_rows_are_counted_and_copies_are_notable():
    rows = np.random.default_rng(0).normal(size=(6, 20))
    columns = [Column(name) for name in "abcdef"]
    distinct = dataset_of(columns, rows)
    copied = dataset_of(columns, np.hstack([rows, rows[:, :4]]))
    assert (distinct.repeated_rows, distinct.has_notable_copies) == (0, False)
    assert (copied.repeated_rows, copied.has_notable_copies) == (4, True)


def test_a_category_of_fewer_than_three_rows_becomes_a_gap(caplog):
    caplog.set_level("INFO", "mcs_cli")
    columns = [Column("n"), category("c", "abc"), category("name", "pqrstuvwx"), category("k", "z")]
    kept = dataset_of(
        columns, [range(9), [0, 0, 1, 1, 1, nan, 2, 2, 2], range(9), [0] * 9]
    ).without_rare_categories()
    assert kept.schema.columns == [Column("n"), category("c", "bc"), category("k", "z")]
    assert_array_equal(kept.values, [range(9), [nan, nan, 0, 0, 0, nan, 1, 1, 1], [0] * 9])
    assert caplog.messages[0].endswith("does not name them: 1 of 'c' and 9 of 'name'.")
    assert kept.without_rare_categories() is kept


def test_copies_of_a_row_do_not_make_its_category_common():
    numbers = np.random.default_rng(0).normal(size=(5, 20))
    values = np.vstack([numbers, [1] + [0] * 19])[:, [0, 0, *range(20)]]
    columns = [*map(Column, "abcde"), category("name", "pq")]
    kept = dataset_of(columns, values).without_rare_categories()
    assert kept.schema.columns[-1].categories == ["p"]


def test_a_table_of_rare_categories_alone_is_refused():
    dataset = dataset_of([category("c", "ab")], [[0, 0, 1]])
    assert refusal(dataset.without_rare_categories).startswith("t: no category is seen in 3 rows")
