"""From the features to each member's supports, as `System.outputs` gives them."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import ClassList
from mcs_cli.members.boosting import Boosting
from mcs_cli.members.bp import BP
from mcs_cli.members.dirichlet_net import DirichletNet
from mcs_cli.members.forest import Forest, Tree
from mcs_cli.members.kept_booster import KeptBooster
from mcs_cli.members.logistic import Logistic
from mcs_cli.system.export.graph import Graph, WideTable
from mcs_cli.system.export.models import ExportedModel, exported_models
from mcs_cli.system.export.nets import add_nets
from mcs_cli.system.export.preparation import encode, prepare
from mcs_cli.system.export.trees import add_trees
from mcs_cli.system.system import System

# These very classes: a user's subclass may predict in its own way.
NETS = (BP, DirichletNet, Logistic)
TREES = (Boosting, Forest, KeptBooster, Tree)


def member_supports(table: WideTable, system: System, features: Array, levels: Array) -> str:
    """The members' supports (row, member, class). `features` are positions in the table."""
    graph = table.graph
    models = exported_models(system, features, levels)
    trained = [model for model in models if model.state is not None]
    prepare(table, trained)

    nets = [model for model in trained if type(model.built) in NETS]
    trees = [model for model in trained if type(model.built) in TREES]
    encoded = [model for model in trained if model.state.get("encoding")]
    if encoded:
        encode(table, encoded, [model.state["encoding"] for model in encoded])
    outputs = WideTable(graph)
    positions_of = add_nets(table, outputs, nets) | add_trees(table, outputs, trees)

    shape = graph.Shape(table.take(np.zeros(2)))
    zero, one = outputs.add(graph.Expand([0.0, 1.0], shape), 2)
    by_model = _over_all_classes(outputs, models, positions_of, len(system.class_list), zero, one)
    supports = _mean_of_each_member(graph, by_model, models)

    is_hard = np.array([member["hard"] for member in system.members])
    if is_hard.any():
        supports = graph.Where(
            is_hard[:, None], votes(graph, supports, system.class_list), supports
        )
    return supports


def votes(graph: Graph, supports: str, class_list: ClassList) -> str:
    """The supports with 1 for each member's top class, and 0 for the others."""
    order = class_list.by_appearance  # by which ties are broken
    top = graph.ArgMax(graph.Gather(supports, order, axis=-1), axis=-1, keepdims=0)
    return graph.Gather(np.eye(len(class_list))[order], top)


def _over_all_classes(
    outputs: WideTable,
    models: Sequence[ExportedModel],
    positions_of: dict[ExportedModel, Array],
    classes: int,
    zero: int,
    one: int,
) -> str:
    """Each model's supports (row, model, class), from its outputs for the classes that it saw.

    `zero` and `one` are the positions of constant columns among the outputs.
    """
    own = np.full((len(models), classes), zero)
    shared = np.full((len(models), 1), zero)  # what all classes share evenly
    for place, model in enumerate(models):
        seen = model.model["seen"]
        if len(seen) == 0:
            shared[place] = one
        elif len(seen) == 1:
            own[place, seen] = one
        else:
            own[place, seen] = positions_of[model][: len(seen)]
            if isinstance(model.built, DirichletNet):
                shared[place] = positions_of[model][-1]

    graph = outputs.graph
    supports = outputs.take(own)
    if (shared == zero).all():
        return supports
    return graph.Add(supports, graph.Div(outputs.take(shared), float(classes)))


def _mean_of_each_member(graph: Graph, by_model: str, models: Sequence[ExportedModel]) -> str:
    """From supports (row, model, class) to (row, member, class)."""
    member_of_model = np.array([model.member for model in models])
    members = member_of_model.max() + 1
    if members == len(models):
        return by_model
    belongs = member_of_model == np.arange(members)[:, None]
    return graph.MatMul(belongs / belongs.sum(axis=1, keepdims=True), by_model)
