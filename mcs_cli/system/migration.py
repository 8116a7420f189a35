"""Model files of older formats as the current one. They give the answers that they always gave.

The contents of such a file are plain dicts, since no type of the package describes them.
"""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.data.frame import LARGEST_EXACT_INTEGER
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.data.spelling import rounded_code
from mcs_cli.members.trees import LEAF, Trees, block_starts, join_trees

WORD_BITS = 32  # a tree keeps sets of categories as bits, in words of this size


def upgrade(content: JsonDict) -> JsonDict:
    """The contents of a file of format 1 or 2, in the layout of the current format."""
    if content["format"] == 1:
        content = _from_format_1(content)
    return _from_format_2(content)


def _from_format_2(old: JsonDict) -> JsonDict:
    """In format 2, a decider's state is one bare array, and stacking takes no logarithms."""
    steps = old["steps"]
    states = dict(old["states"])
    if states.get("decide") is not None:
        key = "offsets" if steps["decide"]["name"] == "maximise" else "least"
        states["decide"] = {key: states["decide"]}
    if steps["fusion"]["name"] == "stacking":
        states["fusion"] = {"net": states["fusion"], "on_logs": False}
    new = old | {"states": states}
    if "schema" in old:  # a blend has none
        columns = [_with_rounding(column) for column in old["schema"]["columns"]]
        new["schema"] = old["schema"] | {"columns": columns}
    return new


def _with_rounding(column: JsonDict) -> JsonDict:
    """A column that goes on rounding its codes, if they came as integers too long for a float."""
    codes = [text for text in column["categories"] or () if text.isdecimal()]
    has_long_codes = any(float(code) > LARGEST_EXACT_INTEGER for code in codes)
    were_rounded = has_long_codes and all(rounded_code(code) == code for code in codes)
    return column | {"rounds_codes": were_rounded}


class _Format1System(NamedTuple):
    """The parts of a fitted system in format 1."""

    kinds: list[JsonDict]  # the members' names and options
    members: list[JsonDict]
    steps: JsonDict  # the names and options of the correction and the rule
    learned: JsonDict  # what those have learned, with the prior and the seed


def _from_format_1(old: JsonDict) -> JsonDict:
    """The contents of a file of format 1, in the layout of format 2."""
    schema = _schema(old)
    classes = len(old["classes"])
    system = _system(old["method"], _with_fences(old["state"]), classes)

    kinds: list[JsonDict | None] = []
    for kind in system.kinds:  # an estimator of scikit-learn's knows its own options
        kinds.append(None if _is_sklearns(kind["name"]) else kind)
    members = []
    for member in system.members:
        name = system.kinds[member["kind"]]["name"]
        members.append(_member(member, name, schema.levels))

    prior = system.learned["prior"]
    positive = None
    if classes == 2:  # the rarer class is the positive one
        positive = 1 if prior[1] <= prior[0] else 0
    return {
        "kind": old["kind"],
        "versions": old["versions"],
        "method": old["method"],
        "schema": asdict(schema),
        "classes": old["classes"],
        "first": np.arange(classes),
        "positive": positive,
        "labels": None,
        "kinds": kinds,
        "members": members,
        "steps": system.steps,
        "states": {
            "correct": system.learned.get("correction"),
            "fusion": _rule_state(system.learned["rule"], len(members)),
        },
        "prior": prior,
        "seed": system.learned["seed"],
    }


def _schema(old: JsonDict) -> Schema:
    """The schema of a model of format 1, whose columns are all numbers or categories."""
    columns = []
    for name, categories in zip(old["features"], old["categories"], strict=True):
        if categories is None:
            columns.append(Column(name, "number"))
        else:
            columns.append(Column(name, "category", categories))
    return Schema(columns, old["columns"], identifier=old["identifier"])


def _system(method: JsonDict, state: JsonDict, classes: int) -> _Format1System:
    """The system in a file of format 1. A distilled net becomes a pool of one, fused by `mean`."""
    if "net" not in state:
        steps: JsonDict = {
            stage: method[stage] for stage in ("correct", "fusion") if stage in method
        }
        return _Format1System(method["member"], state["members"], steps, state["stages"])
    return _Format1System(
        kinds=[{"name": "bp"}],
        members=[{"kind": 0, "columns": None, "seen": np.arange(classes), "model": state["net"]}],
        steps={"fusion": {"name": "mean", "abstain": method["fusion"]["abstain"]}},
        learned={"prior": state["prior"], "seed": 0, "rule": {}},
    )


def _is_sklearns(name: str) -> bool:
    """Whether a member of this name is an estimator of scikit-learn's in format 1."""
    return name == "tree" or name.startswith("sklearn.")


def _with_fences(value: Any) -> Any:
    """A copy of a state in which each encoding, however deep, has a `scaling` array."""
    if isinstance(value, list):
        return [_with_fences(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "filler" not in value:
        return {key: _with_fences(item) for key, item in value.items()}
    return {
        "numeric": value["numeric"],
        "nominal": value["nominal"],
        "categories": value["categories"],
        "scaling": _scaling(value["origin"], value["factor"], value["filler"]),
    }


def _scaling(origin: Array, factor: Array, filler: Array) -> Array:
    """An encoding's `scaling`, with its fences at infinity since format 1 clips no value."""
    infinity = np.full(len(origin), np.inf)
    return np.array([origin, factor, filler, -infinity, infinity])


def _member(old: JsonDict, name: str, levels: Array) -> JsonDict:
    """A member of format 1, which has a single model and the same weight as every other."""
    columns = old["columns"]
    state = old["model"]
    if state is not None:
        member_levels = levels if columns is None else levels[columns]
        state = _member_state(state, name, member_levels)
    model = {
        "columns": columns,
        "projection": None,
        "statistics": None,
        "seen": old["seen"],
        "state": state,
    }
    return {"kind": old["kind"], "weight": 1.0, "hard": False, "models": [model]}


def _member_state(old: JsonDict, name: str, levels: Array) -> JsonDict | Trees:
    """What a member has learned. Keys that format 1 lacks get values that have no effect."""
    if _is_sklearns(name):
        return old | {"labels": [str(code) for code in range(old["classes"])]}
    if name in ("knn", "c45"):
        return old | {"smoothing": 0.0, "flagged": np.zeros(0, int)}
    if name.endswith("naive-bayes"):
        numbers = len(old["mean"])
        classes = len(old["prior"])
        unscaled = _scaling(np.zeros(numbers), np.ones(numbers), np.zeros(numbers))
        return old | {"scaling": unscaled, "gaps": np.zeros((numbers, 2, classes))}
    if name == "prototype-net":
        parameters = {key: old[key] for key in ("prototypes", "eta", "beta", "xi")}
        return {"encoding": old["encoding"], "parameters": parameters}
    if name == "forest":
        trees = [_tree(tree, old["encoding"], levels) for tree in old["trees"]]
        forest = join_trees(trees, levels)
        forest["values"] /= len(trees)  # the trees' leaves are summed, and must give their mean
        return forest
    return old


def _tree(old: JsonDict, encoding: JsonDict, levels: Array) -> Trees:
    """A tree that tests scaled, one-hot inputs in float32, as one that tests the columns."""
    inputs, left_children, _ = old["nodes"].T  # for each node; a leaf's input is -1
    nodes = len(inputs)
    numbers = len(encoding["numeric"])  # the scaled numbers come first, and then the flags
    is_leaf = inputs < 0
    tests_flag = inputs >= numbers
    tests_number = ~is_leaf & ~tests_flag

    # `Trees` explains what `cuts` and `links` hold for each of these three kinds of node.
    cuts = np.zeros(nodes)
    links = left_children - np.arange(nodes)
    gap_goes_right = np.zeros(nodes, bool)

    scaling = encoding["scaling"][:, inputs[tests_number]]
    thresholds, filler_is_above = _unscaled_thresholds(old["cuts"][tests_number], scaling)
    cuts[tests_number] = thresholds
    gap_goes_right[tests_number] = filler_is_above

    flagged = encoding["categories"][inputs[tests_flag] - numbers].astype(int)
    sets = _sets_without(flagged, int(levels.max()))
    cuts[tests_flag] = np.arange(len(sets)) * sets.shape[1]

    leaf_counts = old["counts"][is_leaf]  # (leaf, class)
    leaf_shares = leaf_counts / leaf_counts.sum(axis=1, keepdims=True)
    leaves, labels = leaf_counts.nonzero()
    values_per_leaf = np.bincount(leaves)
    links[is_leaf] = values_per_leaf
    cuts[is_leaf] = block_starts(values_per_leaf)

    column_of_input = np.concatenate([encoding["numeric"], encoding["nominal"]])
    columns = column_of_input[inputs]
    return Trees(
        roots=np.zeros(1, int),
        tests=np.where(is_leaf, LEAF, 2 * columns + gap_goes_right).astype(np.int32),
        links=links.astype(np.int32),
        cuts=cuts,
        sets=sets.ravel(),
        labels=labels.astype(np.int16),
        values=leaf_shares[leaves, labels],
        classes=leaf_counts.shape[1],
    )


def _unscaled_thresholds(thresholds: Array, scaling: Array) -> tuple[Array, Array]:
    """Thresholds on scaled inputs in their columns' units, and whether a filled gap is above each.

    Inputs were rounded to float32, so the true border lies halfway between the last float32 that
    goes left and the first that goes right.
    """
    origin, factor, filler = scaling[:3]
    rounded = thresholds.astype(np.float32)
    last_left = np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)
    first_right = np.nextafter(last_left, np.inf)
    border = (last_left.astype(float) + first_right) / 2
    return border / factor + origin, filler.astype(np.float32) > last_left


def _sets_without(categories: Array, most_levels: int) -> Array:
    """For each category, the set of all others: a row with a count of words, and then the bits."""
    words = most_levels // WORD_BITS + 1
    sets = np.full((len(categories), 1 + words), 2**WORD_BITS - 1, np.uint32)
    sets[:, 0] = words
    word, bit = np.divmod(categories, WORD_BITS)
    sets[np.arange(len(categories)), 1 + word] ^= (1 << bit).astype(np.uint32)
    return sets


def _rule_state(old: JsonDict, members: int) -> JsonDict:
    """What a rule has learned. Only `single-best` and the dynamic rules differ in format 1."""
    if set(old) == {"index"}:  # of the best member, which gets all the weight
        return {"weights": np.eye(members)[old["index"]].tolist()}
    if "right" not in old:
        return old
    # The dynamic rules of format 1 ask only whether a vote was right. So every row may be of
    # class 0, with 1 for a wrong vote.
    references = {
        "space": old["space"],
        "points": old["points"],
        "supports": np.zeros((0, 0, 0)),
        "truth": np.zeros(len(old["right"]), int),
        "votes": (~old["right"]).astype(np.int16),
    }
    return {"references": references}
