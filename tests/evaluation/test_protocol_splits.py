"""Each protocol's splits of a few rows, its options and its refusals."""

import numpy as np
import pytest

from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList, Features, LabelledRows
from mcs_cli.evaluation.protocols import (
    FiveByTwo,
    FixedTest,
    Forward,
    Holdout,
    KFold,
    Protocol,
    ThreeOfFive,
)
from mcs_cli.evaluation.treatment import with_noise
from mcs_cli.registry.components import component_of_kind
from mcs_cli.registry.plugins import protocol


def rows_of(values, **options):
    """Rows with one feature, whose two classes take turns."""
    features = Features.of_numbers(np.array(values, float)[:, None])
    return LabelledRows(features, np.arange(len(values)) % 2, ClassList.numbered(2), **options)


def splits(protocol, rows):
    """The positions of the training rows and of the test rows, for each split."""
    positions = []
    for train, test in protocol.split(rows, 0):
        positions.append((np.flatnonzero(train).tolist(), np.flatnonzero(test).tolist()))
    return positions


def test_protocols_describe_themselves_with_their_defaults():
    class Mine(Protocol):
        def split(self, rows, seed):
            return []

    expected = {
        KFold(): "1 x 10-fold cross-validation",
        FiveByTwo(): "5x2 cross-validation",
        ThreeOfFive(): "5-fold-3-2 (three folds train, two test), 10 repeats",
        Holdout(): "10 holdout splits testing on 30%",
        Holdout(test=7, repeats=1): "1 holdout split testing on 7 rows",
        Forward(): "forward in time, 5 folds, 1 repeat",
        FixedTest(rows=3): "a fixed test file, 1 repeat",
        Mine(repeats=2): "Mine, 2 repeats",
    }
    assert [protocol.in_words() for protocol in expected] == list(expected.values())
    assert KFold().label_noise == 0


@pytest.mark.parametrize(
    ("name", "option", "accepted", "refused"),
    [
        ("kfold", "folds", [2, 100_000], [1, 100_001]),
        ("forward", "folds", [1, 100_000], [0, 100_001]),
        ("holdout", "test", [1, 0.5], [0, 1.5]),
        ("kfold", "label_noise", [0.99], [1.0]),
    ],
)
def test_options_have_bounds(name, option, accepted, refused):
    for value in accepted:
        component_of_kind("protocol", {"name": name, option: value})
    for value in refused:
        with pytest.raises(InputError, match=option):
            component_of_kind("protocol", {"name": name, option: value})


def test_each_fold_needs_a_row_or_a_group_or_a_distinct_row():
    values = [0, 0, 1, 1, 2, 2]
    plain = rows_of(values)
    cases = [
        (plain, "apart", 6, "rows"),
        (plain, "together", 3, "distinct rows"),
        (rows_of(values, groups=np.arange(6) // 3), "apart", 2, "groups"),
    ]
    for rows, copies, units, noun in cases:
        tests = sorted(test for _, test in splits(KFold(folds=units, copies=copies), rows))
        assert tests == np.arange(6).reshape(units, -1).tolist()
        with pytest.raises(InputError, match=f"^{units} {noun} cannot fill {units + 1} folds"):
            splits(KFold(folds=units + 1, copies=copies), rows)


def test_five_by_two_halves_the_rows_and_three_of_five_tests_on_two_fifths():
    rows = rows_of(range(10))
    first, second = splits(FiveByTwo(), rows)
    assert first == second[::-1]
    ((train, test),) = splits(ThreeOfFive(), rows)
    assert (len(test), sorted(train + test)) == (4, list(range(10)))


def test_a_holdout_tests_on_at_least_one_row_and_never_on_all():
    rows = rows_of(range(10))
    for size, count in {0.01: 1, 0.38: 4, 9: 9}.items():
        ((train, test),) = splits(Holdout(test=size), rows)
        assert (len(train), len(test)) == (10 - count, count)
    assert len(splits(Holdout(test=1), rows_of(range(2)))) == 1
    with pytest.raises(InputError, match="10 test rows of 10 leave none to train on"):
        splits(Holdout(test=10), rows)


def test_forward_follows_the_times_or_else_the_order_of_the_rows():
    assert splits(Forward(folds=2), rows_of(range(3))) == [([0], [1]), ([0, 1], [2])]
    timed = rows_of(range(3), times=np.array([9, 1, 5]), groups=np.arange(3))
    assert splits(Forward(folds=2), timed) == [([1], [2]), ([1, 2], [0])]


def test_forward_says_why_it_cannot_fill_its_folds():
    with pytest.raises(InputError, match="too few distinct times for 3 folds"):
        splits(Forward(folds=3), rows_of(range(3)))
    with pytest.raises(InputError, match=r"fill only 1 of 2 folds.*remove `group`"):
        splits(Forward(folds=2), rows_of(range(3), groups=np.array([0, 0, 1])))


def test_a_fixed_test_files_rows_come_last():
    assert splits(FixedTest(rows=2), rows_of(range(5))) == [([0, 1, 2], [3, 4])]


def test_a_function_may_give_test_rows_or_pairs_as_positions_or_masks():
    @protocol("mine")
    def mine(features):
        yield [1]
        yield features[:, 0] > 6
        yield [2], features[:, 0] < 6

    built = component_of_kind("protocol", "mine").built
    assert splits(built, rows_of([5, 6, 7])) == [([0, 2], [1]), ([0, 1], [2]), ([2], [0])]
    assert built.in_words() == "mine, 1 repeat"


def noisy_names(names, share):
    """Thirty rows' classes after noise, as places in `names`, which is in order of appearance."""
    class_list, labels = ClassList.from_names(names, np.arange(30) % 3)
    rows = LabelledRows(Features.of_numbers(np.zeros((30, 1))), labels, class_list)
    return class_list.appearance_ranks[with_noise(rows, share, 0).labels]


def test_more_noise_adds_to_the_same_changes_whatever_the_classes_are_called():
    clean = np.arange(30) % 3
    little = noisy_names(["a", "b", "c"], 0.1)
    much = noisy_names(["c", "a", "b"], 0.9)
    changed = little != clean
    assert (changed.sum(), (much != clean).sum()) == (3, 27)
    assert (much[changed] == little[changed]).all()
    assert set((much - clean) % 3) == {0, 1, 2}
