"""The steps between the features and each model's inputs, as in `members.preparation`."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.encoding import Encoding
from mcs_cli.data.encoding_kernels import FARTHEST
from mcs_cli.system.export.derived import add_derived
from mcs_cli.system.export.graph import WideTable, distinct_tasks
from mcs_cli.system.export.models import ExportedModel


def prepare(table: WideTable, models: Sequence[ExportedModel]) -> None:
    """Take each model through the steps that it has, adding the new columns to the table."""
    projected = [model for model in models if model.model["projection"]]
    if projected:
        _project(table, projected)
    with_derived = [model for model in models if "derived" in model.model]
    if with_derived:
        add_derived(table, with_derived)
    with_statistics = [model for model in models if model.model["statistics"]]
    if with_statistics:
        _add_statistics(table, with_statistics)


def encode(
    table: WideTable, models: Sequence[ExportedModel], encodings: Sequence[Encoding]
) -> None:
    """Replace each model's inputs as `data.encoding.encode` does: by numbers, and then flags."""
    number_tasks = []
    flag_tasks = []
    for model, encoding in zip(models, encodings, strict=True):
        numeric = model.inputs[encoding["numeric"]]
        number_tasks.append(np.column_stack([numeric, *encoding["scaling"]]))
        flagged = np.nan_to_num(encoding["categories"], nan=np.inf)  # no feature is infinite
        flag_tasks.append(np.column_stack([model.inputs[encoding["nominal"]], flagged]))

    numbers = _add_scaled_numbers(table, number_tasks)
    flags = _add_flags(table, flag_tasks)
    for model, own_numbers, own_flags in zip(models, numbers, flags, strict=True):
        model.replace_inputs(np.arange(len(model.inputs)), np.append(own_numbers, own_flags))


def _add_scaled_numbers(table: WideTable, tasks_of_models: list[Array]) -> list[Array]:
    """Add numbers that are fenced in, scaled and without gaps. Returns each model's positions."""
    graph = table.graph
    tasks, places = distinct_tasks(tasks_of_models)
    if not len(tasks):
        return places
    sources, origin, factor, filler, low_fence, high_fence = tasks.T
    numbers = table.take(sources)
    fenced = graph.Min(graph.Max(numbers, low_fence), high_fence)
    scaled = graph.Mul(graph.Sub(fenced, origin), factor)
    filled = graph.Where(graph.IsNaN(numbers), filler, graph.Clip(scaled, -FARTHEST, FARTHEST))
    rounded = graph.cast(graph.cast(filled, np.float32), np.float64)
    positions = table.add(rounded, len(tasks))
    return [positions[own] for own in places]


def _add_flags(table: WideTable, tasks_of_models: list[Array]) -> list[Array]:
    """Add flags that are 1 where a column has a category. Returns each model's positions."""
    graph = table.graph
    tasks, places = distinct_tasks(tasks_of_models)
    if not len(tasks):
        return places
    sources, categories = tasks.T
    codes = table.take(sources)
    codes = graph.Where(graph.IsNaN(codes), np.inf, codes)
    positions = table.add(graph.cast(graph.Equal(codes, categories), np.float64), len(tasks))
    return [positions[own] for own in places]


def _project(table: WideTable, models: Sequence[ExportedModel]) -> None:
    """Replace each model's inputs by a linear map of their encoding."""
    projections = [model.model["projection"] for model in models if model.model["projection"]]
    encode(table, models, [projection["encoding"] for projection in projections])
    encoded = [table.take(model.inputs) for model in models]
    for model, inputs, projection in zip(models, encoded, projections, strict=True):
        matrix = projection["matrix"].astype(float)
        positions = table.add(table.graph.MatMul(inputs, matrix), matrix.shape[1])
        model.replace_inputs(np.arange(len(model.inputs)), positions)


def _add_statistics(table: WideTable, models: Sequence[ExportedModel]) -> None:
    """Replace columns of many categories by their statistics, all read from one flat array."""
    flat_parts = []
    flat_length = 0
    start_of_table: dict[int, int] = {}  # by its id, as the members of one fold share their tables
    tasks_of_models = []
    for model in models:
        statistics = model.model["statistics"]
        assert statistics is not None
        own_tasks = []
        for column, numbers in zip(statistics["columns"], statistics["tables"], strict=True):
            if id(numbers) not in start_of_table:
                start_of_table[id(numbers)] = flat_length
                flat_parts.append(numbers.T.ravel())
                flat_length += numbers.size
            row_for_gaps = len(numbers) - 2  # the last row is for a new category
            for statistic in range(numbers.shape[1]):
                start = start_of_table[id(numbers)] + statistic * len(numbers)
                own_tasks.append([model.inputs[column], row_for_gaps, start])
        tasks_of_models.append(np.array(own_tasks))

    graph = table.graph
    tasks, places = distinct_tasks(tasks_of_models)
    sources, rows_for_gaps, starts = tasks.T
    codes = table.take(sources)
    rows = graph.Where(graph.IsNaN(codes), rows_for_gaps.astype(float), codes)
    index = graph.Add(graph.cast(rows, np.int64), starts)
    positions = table.add(graph.Gather(np.concatenate(flat_parts), index), len(tasks))
    for model, own in zip(models, places, strict=True):
        statistics = model.model["statistics"]
        assert statistics is not None
        model.replace_inputs(statistics["columns"], positions[own])
