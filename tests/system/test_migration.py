"""The contents of older model files, written out by hand, in the layout of the current format."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from mcs_cli.data.features import Features
from mcs_cli.data.frame import Frame, cells_from_values
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.members.trees import check_trees, leaf_sums
from mcs_cli.system.migration import upgrade

# The columns are a category of 40, and two numbers.
LEVELS = np.array([40, 0, 0])
ENCODING = {
    "numeric": np.array([1, 2]),
    "origin": np.array([10.0, 0.0]),
    "factor": np.array([0.5, 1.0]),
    "filler": np.array([2.0, 0.25]),
    "nominal": np.array([0, 0]),
    "categories": np.array([3.0, 35.0]),
}


def format_1(name="bp", model=None, members=1, columns=None, rule=None, prior=(3, 5)):
    member = {"kind": 0, "columns": columns, "seen": np.arange(len(prior)), "model": model}
    return {
        "format": 1,
        "kind": "mcs model",
        "versions": {},
        "method": {"member": [{"name": name}], "fusion": {"name": "mean", "abstain": 0.6}},
        "features": ["shop", "x", "z"],
        "categories": [[f"s{code}" for code in range(40)], None, None],
        "columns": ["id", "shop", "x", "z", "label"],
        "identifier": "id",
        "classes": list("abc"[: len(prior)]),
        "state": {
            "members": [member] * members,
            "stages": {"prior": np.array(prior), "seed": 7, "rule": rule or {}},
        },
    }


def member_state(name, model, **options):
    return upgrade(format_1(name, model, **options))["members"][0]["models"][0]["state"]


@pytest.mark.parametrize(
    ("prior", "positive"), [((5, 3), 1), ((3, 5), 0), ((4, 4), 1), ((5, 3, 1), None)]
)
def test_the_rarer_of_two_classes_is_the_positive_one(prior, positive):
    assert upgrade(format_1(prior=prior))["positive"] == positive


def test_a_member_gets_one_model_the_weight_1_and_soft_outputs():
    content = upgrade(format_1(columns=[2]))
    model = {"columns": [2], "projection": None, "statistics": None, "seen": [0, 1], "state": None}
    assert_equal(content["members"], [{"kind": 0, "weight": 1, "hard": False, "models": [model]}])
    assert (content["kinds"], content["seed"]) == ([{"name": "bp"}], 7)
    columns = content["schema"]["columns"]
    assert [column["kind"] for column in columns] == ["category", "number", "number"]


def test_a_distilled_net_becomes_a_lone_member_that_abstains_as_its_teacher_did():
    content = upgrade(format_1("knn") | {"state": {"net": {"weights": 1}, "prior": [3, 5]}})
    assert (content["kinds"], content["seed"]) == ([{"name": "bp"}], 0)
    assert content["steps"] == {"fusion": {"name": "mean", "abstain": 0.6}}
    assert content["members"][0]["models"][0]["state"] == {"weights": 1}


@pytest.mark.parametrize("name", ["tree", "sklearn.svm.SVC"])
def test_an_estimator_is_not_described_and_saw_its_classes_as_numbers(name):
    content = upgrade(format_1(name, {"classes": 2}))
    assert content["kinds"] == [None]
    assert content["members"][0]["models"][0]["state"] == {"classes": 2, "labels": ["0", "1"]}


def test_what_a_member_lacks_is_filled_in_so_as_to_have_no_effect():
    assert_equal(member_state("knn", {"k": 1}), {"k": 1, "smoothing": 0, "flagged": []})
    bayes = member_state("pso-naive-bayes", {"mean": [0], "prior": [1, 1, 1]})
    assert_array_equal(bayes["scaling"], [[0], [1], [0], [-np.inf], [np.inf]])
    assert_array_equal(bayes["gaps"], np.zeros((1, 2, 3)), strict=True)
    scaling = member_state("bp", {"encoding": ENCODING})["encoding"]["scaling"]
    assert_array_equal(scaling, [[10, 0], [0.5, 1], [2, 0.25], [-np.inf] * 2, [np.inf] * 2])
    parameters = {"prototypes": 1, "eta": 2, "beta": 3, "xi": 4}
    net = member_state("prototype-net", parameters | {"encoding": None})
    assert net == {"encoding": None, "parameters": parameters}


def old_tree(*nodes):
    """Each node is (input, left child, cut), or for a leaf its counts of the two classes."""
    tree = {"nodes": [], "cuts": [], "counts": []}
    for node in nodes:
        is_leaf = len(node) == 2
        tree["nodes"].append([-1, 0, 0] if is_leaf else [node[0], node[1], 0])
        tree["cuts"].append(0.0 if is_leaf else node[2])
        tree["counts"].append(node if is_leaf else (1, 1))
    return {key: np.array(values) for key, values in tree.items()}


def walk(tree, row):
    """The shares at a row's leaf, as format 1 found them: on scaled inputs, in float32."""
    scaled = (row[1:] - ENCODING["origin"]) * ENCODING["factor"]
    numbers = np.where(np.isnan(scaled), ENCODING["filler"], scaled)
    inputs = np.concatenate([numbers, row[0] == ENCODING["categories"]]).astype(np.float32)
    node = 0
    while tree["nodes"][node, 0] >= 0:
        tested, left, _ = tree["nodes"][node]
        node = left + (float(inputs[tested]) > tree["cuts"][node])
    return tree["counts"][node] / tree["counts"][node].sum()


def test_a_forest_sends_each_row_to_the_leaves_that_it_always_reached():
    trees = [
        old_tree((0, 1, 1.5), (2, 3, 0.5), (3, 5, 0.5), (3, 1), (0, 2), (1, 4), (7, 0)),
        old_tree((1, 1, 0.1), (1, 2), (5, 1)),  # 0.1 rounds up in float32
        old_tree((1, 1, 0.25), (1, 6), (9, 1)),  # the very value that fills a gap
        old_tree((1, 1, 0.7), (2, 7), (8, 3)),  # 0.7 rounds down
    ]
    forest = member_state("forest", {"encoding": ENCODING, "trees": trees})
    check_trees(forest, LEVELS)
    near = 1 + np.linspace(-2e-7, 2e-7, 21)
    rows = np.array(
        [
            *product([0, 3, 4, 34, 35, 39, np.nan], [12, 14, np.nan], [0]),
            *product([3], 13 * near, [np.nan]),
            *product([3], [12], np.outer([0.1, 0.25, 0.7], near).flat),
        ]
    )
    expected = np.zeros((len(rows), 2))
    for tree in trees:
        expected += np.array([walk(tree, row) for row in rows]) / len(trees)
    assert_allclose(leaf_sums(forest, Features(rows, LEVELS)), expected, atol=1e-6)


def test_a_test_of_one_category_becomes_the_set_of_all_others_in_words_of_32_bits():
    trees = [old_tree((3, 1, 0.5), (1, 0), (0, 1))]  # its input 3 flags the category 35
    forest = member_state("forest", {"encoding": ENCODING, "trees": trees}, columns=[0, 1, 2])
    assert forest["sets"].tolist() == [2, 0xFFFFFFFF, 0xFFFFFFF7]


def test_the_best_member_gets_all_the_weight():
    states = upgrade(format_1(members=3, rule={"index": 1}))["states"]
    assert states == {"correct": None, "fusion": {"weights": [0, 1, 0]}}
    assert upgrade(format_1(rule={"weights": [1]}))["states"]["fusion"] == {"weights": [1]}


def test_a_dynamic_rules_votes_are_right_where_they_were():
    right = np.array([[True, False], [False, False], [True, True]])
    rule = {"right": right, "space": None, "points": None}
    references = upgrade(format_1(rule=rule))["states"]["fusion"]["references"]
    assert_array_equal(references["votes"] == references["truth"][:, None], right)
    assert references["supports"].shape == (0, 0, 0)


@pytest.mark.parametrize(
    ("rule", "decider", "expected"),
    [
        ("mean", "maximise", {"fusion": "F", "decide": {"offsets": "D"}}),
        (
            "stacking",
            "coverage",
            {"fusion": {"net": "F", "on_logs": False}, "decide": {"least": "D"}},
        ),
    ],
)
def test_the_bare_states_of_format_2_get_their_keys(rule, decider, expected):
    steps = {"fusion": {"name": rule}, "decide": {"name": decider}}
    old = {"format": 2, "steps": steps, "states": {"fusion": "F", "decide": "D"}}
    assert upgrade(old) == old | {"states": expected}


@pytest.mark.parametrize(("last", "codes"), [(2**61, [0, 1]), (2**61 + 1, [np.nan, 1])])
def test_long_codes_that_had_been_floats_are_still_matched_as_floats(last, codes):
    old = {"name": "shop", "kind": "category", "categories": [str(2**60), str(last)]}
    steps = {"fusion": {"name": "mean"}}
    content = upgrade({"format": 2, "steps": steps, "states": {}, "schema": {"columns": [old]}})
    column = Column(**content["schema"]["columns"][0])
    frame = Frame({"shop": cells_from_values([2**60 + 1, 2**61 + 1])}, "X")
    assert_array_equal(column.read(frame, SpellingOverrides()), codes)
