"""Checking a method, fitting it, estimating it and distilling it, on a few rows."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import blobs, labelled, pool_fit
from numpy.testing import assert_allclose, assert_array_equal

from mcs_cli import InputError
from mcs_cli.core import limits
from mcs_cli.data.features import ClassList, Features, LabelledRows
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.members.member import Member
from mcs_cli.system import system as system_module
from mcs_cli.system.distillation import Distillation, DistilledNet, munge
from mcs_cli.system.method import Method
from mcs_cli.system.system import System, student_steps, students_out_of_fold
from mcs_cli.system.validation import held_out_answers, reuses_folds

ROWS = labelled(*blobs([12, 8], features=2, spread=4))
TIMED = replace(ROWS, labels=np.arange(20) % 2, times=np.arange(20))
ONE_GROUP = replace(ROWS, groups=np.zeros(20, int))
QUICK_NET = {"name": "bp", "max_iter": 1, "hidden": 1}
FITS = []


class Counting(Member):
    """Notes how many rows each fit has, and gives every row the shares of the classes."""

    def fit(self, sample):
        FITS.append(np.count_nonzero(sample.weights))
        return sample.targets().sum(axis=0) / sample.weights.sum()

    def predict_proba(self, state, features):
        return np.tile(state, (len(features), 1))


class Raw(Counting):
    wants_raw = True


def method_of(**stages):
    return Method.of({"member": Counting, "pool": "single", **stages})


def fit(rows=ROWS, indices=None, **stages):
    method = method_of(**stages)
    return System.fit(method, pool_fit(method, rows), indices)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"member": None}, "no `member` is given"),
        ({"member": []}, "no `member` is given"),
        ({"member": [("a", "knn", "c45")]}, "a member is a name"),
        ({"fusion": "oracle", "distil": "bp"}, "the oracle cannot be distilled"),
        (
            {"fusion": {"name": "dempster", "decision": "dominance"}, "distil": "bp"},
            "a net has no masses for `dominance`",
        ),
    ],
)
def test_choices_that_make_no_method_are_refused(stages, message):
    with pytest.raises(InputError, match=message):
        method_of(**stages)


def test_members_may_come_in_named_pairs_and_a_selector_calls_for_a_pool():
    method = Method.of({"member": [("near", "knn"), "c45"], "distil": "bp"})
    assert [part.name for part in method.parts] == ["knn", "c45", "single", "mean", "bp"]
    assert Method.of({"member": "knn", "select": "top"}).pool.name == "bagging"


def test_a_method_wants_the_raw_table_if_any_member_does():
    assert method_of(member=[Counting, Raw]).wants_raw
    assert not method_of().wants_raw


def test_a_description_names_unregistered_code_unless_it_is_for_python():
    method = method_of()
    assert method.describe()["member"] == [{"name": f"{__name__}.Counting"}]
    for_python = method.describe(for_python=True)
    assert (for_python["member"], for_python["pool"]) == ([{"name": Counting}], {"name": "single"})


def for_dataset(**stages):
    schema = Schema([Column(name) for name in "xyz"])
    return method_of(**stages).for_dataset(schema, ClassList.numbered(2), rows=10)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"pool": "bagging"}, "25 members is over the limit of 24"),
        ({"fusion": {"name": "mean", "weights": [1, 2]}}, "2 weights for 1 member"),
        ({"member": {"name": "bp", "hidden": 21}}, "105 weights in a net"),
        ({"distil": {"name": "bp", "hidden": 21}}, "105 weights in a net"),
    ],
)
def test_each_stage_is_checked_against_the_dataset(monkeypatch, stages, message):
    monkeypatch.setattr(limits, "POOL_SIZE", 24)
    monkeypatch.setattr(limits, "NET_WEIGHTS", 100)
    with pytest.raises(InputError, match=message):
        for_dataset(**stages)


def test_a_dataset_turns_names_of_columns_into_positions_and_leaves_one_member_at_least():
    blocks = for_dataset(pool={"name": "subspaces", "blocks": [["z", 0]]}).pool.options["blocks"]
    assert blocks == [[2, 0]]
    assert for_dataset(pool="subspaces").pool.options["blocks"] is None
    for_more_rows = [{"name": name, "when": {"rows": [11, None]}} for name in ("knn", "c45")]
    assert [member.name for member in for_dataset(member=for_more_rows).members] == ["knn"]


def test_a_system_holds_the_chosen_ones_of_the_members_that_it_was_given():
    members = [Counting, Raw, "knn"]
    whole = fit(member=members, pool={"name": "restarts", "size": 6}, fusion="ola")
    assert (len(whole.members), whole.wants_raw) == (6, True)
    assert whole.row_keepers() == ["knn", "ola"]
    narrowed = fit(member=members, indices=[2, 0], select=lambda known: [1])
    assert [member["kind"] for member in narrowed.members] == [0]
    assert (narrowed.wants_raw, narrowed.row_keepers()) == (False, [])


def block_sizes(system, rows):
    """The blocks in which a system predicts this many rows; none if it takes them all at once."""
    sizes = []

    def mapper(function, blocks):
        for block in blocks:
            decision = function(block)
            sizes.append(len(decision))
            yield decision

    assert len(system.predict(Features.of_numbers(np.zeros((rows, 2))), mapper)) == rows
    return sizes


def test_many_rows_are_predicted_in_blocks_unless_a_step_reads_them_together(monkeypatch):
    lone = fit()
    assert block_sizes(lone, 20_000) == []
    assert block_sizes(lone, 20_001) == [20_000, 1]
    monkeypatch.setattr(system_module, "BLOCK_CELLS", 1800)
    assert block_sizes(replace(lone, members=lone.members * 450), 4) == [2, 2]
    assert block_sizes(lone, 4) == [3, 1]
    assert block_sizes(fit(correct={"name": "som", "reference": "agreement"}), 4) == []


@pytest.mark.parametrize(
    ("stages", "rows", "reuses"),
    [
        ({}, ROWS, True),
        ({"fusion": "greedy"}, ROWS, True),
        ({}, TIMED, False),
        ({"fusion": "bks"}, ROWS, False),
        ({"select": "top"}, ROWS, False),
        ({"correct": "som"}, ROWS, False),
        ({"distil": "bp"}, ROWS, False),
        ({"pool": "subspaces"}, ROWS, False),
    ],
)
def test_out_of_fold_outputs_serve_an_estimate_only_if_no_step_could_exploit_them(
    stages, rows, reuses
):
    method = method_of(**stages)
    assert reuses_folds(method, pool_fit(method, rows)) == reuses


def estimate(rows, **stages):
    """The size of each fold of an estimate."""
    FITS.clear()
    method = method_of(**stages)
    return [len(fold.truth) for fold in held_out_answers(method, pool_fit(method, rows), [0])]


def test_an_estimate_has_five_folds_or_three_forward_in_time_or_none():
    assert (estimate(ROWS), FITS) == ([4] * 5, [16] * 5)
    assert (estimate(TIMED), FITS) == ([5] * 3, [5, 10, 15])
    assert estimate(TIMED, decide={"coverage": 0.5}) == [5] * 3
    assert estimate(ONE_GROUP) == []
    assert estimate(replace(TIMED, groups=np.zeros(20, int))) == []
    assert estimate(replace(ROWS.split([0, 19], [1])[0], times=np.arange(2))) == [1]


def test_an_estimate_of_a_students_sets_fits_one_teacher_for_each_fold():
    stages = {"distil": QUICK_NET, "decide": {"coverage": 0.5}}
    assert (estimate(ROWS, **stages), FITS) == ([4] * 5, [16] * 5)
    assert (len(estimate(TIMED, **stages)), len(FITS)) == (3, 5)


def test_students_are_fitted_once_for_a_pool_and_favour_no_class_if_no_row_can_be_held_out():
    method = method_of(distil=QUICK_NET)
    pool = pool_fit(method, ONE_GROUP)
    known = students_out_of_fold(method, pool, [0])
    assert_array_equal(known.outputs.supports, np.full((1, 20, 2), 0.5))
    assert students_out_of_fold(method, pool, [0]) is known
    lone_row = pool_fit(method, ROWS.split([0], [1])[0])
    assert students_out_of_fold(method, lone_row, [0]).outputs.supports.tolist() == [[[0.5, 0.5]]]


def test_a_student_is_one_soft_member_that_abstains_and_decides_as_its_method():
    stages = {"fusion": {"name": "max", "abstain": 0.7}, "decide": {"coverage": 0.5}}
    steps = student_steps(method_of(**stages))
    assert (steps.steps["fusion"].name, steps.rule.abstain, steps.decider.coverage) == (
        "mean",
        0.7,
        0.5,
    )
    (member,) = fit(distil=QUICK_NET).members
    assert member | {"models": []} == {"kind": 0, "weight": 1, "hard": False, "models": []}


# Rows of a number and a category, whose classes appear in the order 2, 0, 1.
MIXED = LabelledRows(
    Features(np.array([[0.0, 0], [1, 2], [5, 0]]), np.array([0, 3])),
    np.array([2, 0, 1]),
    ClassList(list("abc"), by_appearance=np.array([2, 0, 1])),
)


def distil(rows=MIXED, synthetic=None, targets=lambda scores: scores):
    """The model of a user's distillation, whose state is what its net would learn from."""

    class Scripted(Distillation):
        def synthetic_rows(self, rows, rng):
            return synthetic

        def targets(self, scores, rows):
            return targets(scores)

        def fit_net(self, features, targets, rng):
            return features, targets

    return Scripted().fit(rows, lambda features: np.tile([1, 3, 4], (len(features), 1)), rng=None)


def test_a_net_learns_normalised_targets_in_order_of_appearance_with_the_synthetic_rows_last():
    model = distil(synthetic=[[7, 2], [np.nan, np.nan]], targets=lambda scores: scores - 1)
    features, targets = model["state"]
    assert_array_equal(features.values[2:], [[5, 0], [7, 2], [np.nan, np.nan]])
    assert_allclose(targets, [[0.6, 0, 0.4]] * 5)
    assert (model["seen"].tolist(), model["statistics"]) == ([2, 0, 1], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"synthetic": [[1, 0, 0]]}, r"made the shape \(1, 3\); its rows must be \(rows, 2\)"),
        ({"synthetic": [[np.inf, 0]]}, "made rows with infinity"),
        ({"synthetic": [[1, 0], [1, 1]]}, "made up a category in column 1"),
        ({"targets": lambda scores: scores[:, :2]}, r"returned the shape \(3, 2\)"),
    ],
)
def test_what_a_users_distillation_makes_is_checked(options, message):
    with pytest.raises(InputError, match=f"Scripted {message}"):
        distil(**options)


@pytest.mark.parametrize(("levels", "levels_for_net"), [(32, [0, 32]), (33, [0, 0, 0, 0])])
def test_a_column_of_over_32_categories_reaches_the_net_as_statistics(levels, levels_for_net):
    rows = replace(MIXED, features=Features(MIXED.features.values, np.array([0, levels])))
    features, _ = distil(rows)["state"]
    assert features.levels.tolist() == levels_for_net


def test_the_built_in_distillation_adds_up_to_a_million_rows_if_asked():
    rng = np.random.default_rng(0)
    assert DistilledNet().synthetic_rows(ROWS, rng) is None
    assert DistilledNet(augment=3).synthetic_rows(ROWS, rng).shape == (3, 2)
    for augment in (0, 1_000_000):
        assert method_of(distil={"name": "bp", "augment": augment})
    for augment in (-1, 1_000_001):
        with pytest.raises(InputError, match="augment"):
            method_of(distil={"name": "bp", "augment": augment})


def test_munge_takes_features_from_the_nearest_row_and_moves_numbers_by_the_difference():
    features = Features(np.array([[1.0, 1], [4, 2], [90, 0], [95, 0]]), np.array([0, 3]))
    real = np.random.default_rng(0)
    chances = np.array([[0.49, 0.51], [0.51, 0.49], [0.1, 0.1]])
    rng = SimpleNamespace(
        integers=lambda high, size: np.array([0, 1, 3]),
        random=lambda shape, *dtype: chances if shape == (3, 2) else real.random(shape, *dtype),
        standard_normal=lambda shape, *dtype: np.full(shape, 0.5, *dtype),
    )
    assert munge(features, 3, rng).tolist() == [[4 + 1.5, 1], [4, 1], [90 + 2.5, 0]]
