"""Trees, forests and boosters. One ONNX node holds the trees of all models."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.forest import ClassShareTrees
from mcs_cli.members.trees import Trees, left_categories
from mcs_cli.system.export.graph import Graph, WideTable
from mcs_cli.system.export.models import ExportedModel

# Categories are tested as 0.5, 1.5 and so on. With whole numbers, onnxruntime joins a test to the
# next if their branches look alike, and takes some leaves of different classes for the same.
FIRST_CODE = 0.5


def add_trees(
    table: WideTable, outputs: WideTable, models: Sequence[ExportedModel]
) -> dict[ExportedModel, Array]:
    """Add the supports of models that are trees, and return each one's positions."""
    if not models:
        return {}
    graph = table.graph
    sums, first_sums = _leaf_sums(table, models)

    alike = defaultdict(list)
    for model in models:
        alike[isinstance(model.built, ClassShareTrees), model.classes].append(model)

    positions_of: dict[ExportedModel, Array] = {}
    for (holds_shares, classes), group in alike.items():
        columns = [first_sums[model] + np.arange(classes) for model in group]
        group_sums = graph.take(sums, np.array(columns))  # (row, model, class)
        if holds_shares:
            supports = _with_left_over_shared(graph, group_sums, classes)
        else:
            supports = graph.Softmax(group_sums, axis=-1)
        width = len(group) * classes
        positions = outputs.add(graph.reshape_rows(supports, width), width)
        positions_of.update(zip(group, np.split(positions, len(group)), strict=True))
    return positions_of


def _with_left_over_shared(graph: Graph, sums: str, classes: int) -> str:
    left_over = graph.Max(graph.Sub(1.0, graph.ReduceSum(sums, [-1])), 0.0)
    return graph.normalise(graph.Add(sums, graph.Div(left_over, float(classes))))


def _leaf_sums(
    table: WideTable, models: Sequence[ExportedModel]
) -> tuple[str, dict[ExportedModel, int]]:
    """A tensor with a column for each class of each model, and where each model's columns start."""
    used = np.unique(np.concatenate([model.inputs for model in models]))
    shifts = np.zeros(len(used))
    ensemble = _Ensemble()
    first_sums = {}
    for model in models:
        columns = used.searchsorted(model.inputs)
        shifts[columns[model.levels > 0]] = FIRST_CODE
        first_sums[model] = ensemble.target_count
        categories = []
        for known, shift in zip(model.categories, shifts[columns], strict=True):
            categories.append(None if known is None else known + shift)
        ensemble.add(model.trees, columns.tolist(), categories)

    graph = table.graph
    inputs = graph.Add(table.take(used), shifts)
    sums = graph.TreeEnsembleRegressor(inputs, **ensemble.attributes())
    return graph.cast(sums, np.float64), first_sums


class _Ensemble:
    """A TreeEnsembleRegressor's attributes: lists with an entry for each node or leaf value."""

    def __init__(self) -> None:
        self.target_count = 0
        self._tree = -1
        self._ids = itertools.count()  # of the current tree's nodes
        self._lists: dict[str, list[object]] = defaultdict(list)
        self._thresholds: list[float] = []

    def attributes(self) -> dict[str, object]:
        return self._lists | {
            "nodes_values_as_tensor": np.array(self._thresholds),
            "n_targets": self.target_count,
        }

    def add(self, trees: Trees, columns: list[int], categories: Sequence[Array | None]) -> None:
        """Add one model's trees, whose classes become the next targets.

        For each of the model's columns, `columns` has its place in the operator's input, and
        `categories` what each code is there, or None for numbers.
        """
        for root in trees["roots"].tolist():
            self._tree += 1
            self._ids = itertools.count()
            waiting = [(root, next(self._ids))]  # each node with its id in the operator
            while waiting:
                node, node_id = waiting.pop()
                if trees["tests"][node] < 0:
                    self._add_leaf(trees, node, node_id)
                else:
                    waiting += self._add_split(trees, node, node_id, columns, categories)
        self.target_count += trees["classes"]

    def _add_split(
        self,
        trees: Trees,
        node: int,
        node_id: int,
        columns: list[int],
        categories: Sequence[Array | None],
    ) -> list[tuple[int, int]]:
        """Add an inner node, and return its children with their ids."""
        column, gap_goes_right = divmod(int(trees["tests"][node]), 2)
        left_id = next(self._ids)
        right_id = next(self._ids)
        known = categories[column]
        # Of categories, the side that gaps do not take is listed. All else goes with the gaps.
        if known is None:
            cut = float(trees["cuts"][node])
            self._add_node(node_id, "BRANCH_LEQ", columns[column], cut, left_id, right_id)
            self._lists["nodes_missing_value_tracks_true"][-1] = 1 - gap_goes_right
        elif gap_goes_right:
            listed = known[left_categories(trees, node, len(known))]
            self._add_chain(node_id, columns[column], listed, left_id, right_id)
        else:
            listed = known[~left_categories(trees, node, len(known))]
            self._add_chain(node_id, columns[column], listed, right_id, left_id)
        left = node + int(trees["links"][node])
        return [(left, left_id), (left + 1, right_id)]

    def _add_chain(
        self, node_id: int, column: int, listed: Array, if_listed: int, otherwise: int
    ) -> None:
        """Add a test for a set of values, as one test for equality after another."""
        values = listed.tolist() or [np.inf]  # which no input equals
        further_ids = [next(self._ids) for _ in values[1:]]
        for value, following in zip(values, [*further_ids, otherwise], strict=True):
            self._add_node(node_id, "BRANCH_EQ", column, value, if_listed, following)
            node_id = following

    def _add_leaf(self, trees: Trees, node: int, node_id: int) -> None:
        self._add_node(node_id, "LEAF", column=0, threshold=0.0, if_true=0, if_false=0)
        first = int(trees["cuts"][node])
        for value in range(first, first + trees["links"][node]):
            self._lists["target_treeids"].append(self._tree)
            self._lists["target_nodeids"].append(node_id)
            self._lists["target_ids"].append(self.target_count + int(trees["labels"][value]))
            self._lists["target_weights"].append(float(trees["values"][value]))

    def _add_node(
        self, node_id: int, mode: str, column: int, threshold: float, if_true: int, if_false: int
    ) -> None:
        self._lists["nodes_treeids"].append(self._tree)
        self._lists["nodes_nodeids"].append(node_id)
        self._lists["nodes_modes"].append(mode)
        self._lists["nodes_featureids"].append(column)
        self._lists["nodes_truenodeids"].append(if_true)
        self._lists["nodes_falsenodeids"].append(if_false)
        self._lists["nodes_missing_value_tracks_true"].append(0)
        self._thresholds.append(threshold)
