"""A whole fitted system, from a table's columns to its answers, as an ONNX graph."""

import json

from mcs_cli.system.export.answers import add_answers
from mcs_cli.system.export.features import add_features, number_columns
from mcs_cli.system.export.graph import Graph, WideTable
from mcs_cli.system.export.members import member_supports
from mcs_cli.system.export.refusals import require_exportable
from mcs_cli.system.model_file import SavedModel


def as_onnx(saved: SavedModel) -> bytes:
    """The contents of an ONNX file that answers as the saved model does.

    Its inputs are `numbers`, with dates as days since 1970, and `categories` if there are any.
    Its outputs are `label`, `probabilities` and, if the model gives sets of classes, `set`.
    """
    require_exportable(saved)
    schema = saved.schema
    system = saved.system

    graph = Graph()
    table = WideTable(graph)
    features = add_features(table, schema)
    supports = member_supports(table, system, features, schema.levels)
    add_answers(graph, supports, system)

    metadata = {
        "numbers": json.dumps([column.name for column in number_columns(schema)]),
        "categories": json.dumps(schema.nominal),
        "classes": json.dumps(system.class_list.names),
    }
    return graph.serialised(metadata)
