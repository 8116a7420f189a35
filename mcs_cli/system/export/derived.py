"""Derived columns, as `data.derived` makes them: arithmetic, and the shares of combinations."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.copies import MIXER
from mcs_cli.data.derived import MIXING_ROUNDS, Derived
from mcs_cli.system.export.graph import Graph, WideTable, distinct_tasks, split_like
from mcs_cli.system.export.models import ExportedModel

PAIR_OPERATORS = ["Add", "Sub", "Mul", "Div"]  # in the order of the derived columns

# A float64 is a sign, an exponent and a fraction of 52 bits.
FRACTION_BITS = 52
EXPONENTS = np.arange(-1022, 1024)  # the tiniest numbers, and 0, share the least one
SIGN_BIT = np.iinfo(np.int64).min
NAN_BITS = np.float64(np.nan).view(np.int64)


def add_derived(table: WideTable, models: Sequence[ExportedModel]) -> None:
    """Add each model's derived columns to the table, and to its inputs."""
    arithmetic = _add_arithmetic(table, models)
    shares = _add_shares(table, models)
    for model, own_arithmetic, own_shares in zip(models, arithmetic, shares, strict=True):
        model.replace_inputs(_derived(model)["replaced"], np.append(own_arithmetic, own_shares))


def _derived(model: ExportedModel) -> Derived:
    return model.model["derived"]


def _add_arithmetic(table: WideTable, models: Sequence[ExportedModel]) -> list[Array]:
    """Add the results for pairs and the sums of triples. Returns each model's positions."""
    graph = table.graph
    pairs, pair_places = distinct_tasks([m.inputs[_derived(m)["pairs"].T] for m in models])
    triples, triple_places = distinct_tasks([m.inputs[_derived(m)["triples"].T] for m in models])
    if not len(pairs):  # and so there is no triple either
        return pair_places

    first, second = map(table.take, pairs.T)
    blocks = [getattr(graph, operator)(first, second) for operator in PAIR_OPERATORS]
    if len(triples):
        first, second, third = map(table.take, triples.T)
        blocks.append(graph.Add(graph.Add(first, second), third))
    results = graph.Concat(*blocks, axis=1)
    results = graph.Where(graph.IsInf(results), np.nan, results)

    pair_count = len(PAIR_OPERATORS) * len(pairs)
    positions = table.add(results, pair_count + len(triples))
    of_pairs = positions[:pair_count].reshape(len(PAIR_OPERATORS), len(pairs))
    of_triples = positions[pair_count:]
    positions_of_models = []
    for own_pairs, own_triples in zip(pair_places, triple_places, strict=True):
        positions_of_models.append(np.append(of_pairs[:, own_pairs], of_triples[own_triples]))
    return positions_of_models


def _add_shares(table: WideTable, models: Sequence[ExportedModel]) -> list[Array]:
    """Add the statistics of each combination's value. Returns each model's positions.

    All models' statistics are in one flat array, in which one lookup finds each value's first.
    A model's position is added to its hashes, so that it finds none of another's.
    """
    flat_parts = []
    flat_length = 0
    keys = []
    starts_of_known = []
    starts_of_unknown = []  # for each combination
    statistic_counts = []  # for each combination
    for position, model in enumerate(models):
        derived = _derived(model)
        rows, width = derived["statistics"].shape
        starts = flat_length + width * np.arange(rows)
        keys.append(derived["keys"] + np.uint64(position))
        starts_of_known.append(starts[: len(derived["keys"])])
        starts_of_unknown.append(starts[len(derived["keys"]) :])
        statistic_counts.append(np.full(len(derived["starts"]), width))
        flat_parts.append(derived["statistics"].ravel())
        flat_length += rows * width
    if not flat_length:
        return [np.arange(0) for _ in models]

    graph = table.graph
    combination_counts = [len(counts) for counts in statistic_counts]
    model_of_combination = np.repeat(np.arange(len(models)), combination_counts)
    hashes = graph.Add(_combination_hashes(table, models), model_of_combination)
    found = graph.LabelEncoder(
        hashes,
        keys_int64s=[0, *np.concatenate(keys).view(np.int64).tolist()],  # it may not be empty
        values_int64s=[-1, *np.concatenate(starts_of_known).tolist()],
        default_int64=-1,
    )
    firsts = graph.Where(graph.Less(found, 0), np.concatenate(starts_of_unknown), found)

    counts = np.concatenate(statistic_counts)
    combination_of_column = np.repeat(np.arange(len(counts)), counts)
    statistic_of_column = np.concatenate([np.arange(count) for count in counts])
    index = graph.Add(graph.take(firsts, combination_of_column), statistic_of_column)
    positions = table.add(graph.Gather(np.concatenate(flat_parts), index), counts.sum())
    return split_like(positions, [np.arange(own.sum()) for own in statistic_counts])


def _combination_hashes(table: WideTable, models: Sequence[ExportedModel]) -> str:
    """The hashes (row, combination) of one model after another, as int64."""
    graph = table.graph
    tasks_of_models = []
    for model in models:
        columns = _derived(model)["combined"]
        tasks_of_models.append(np.column_stack([model.inputs[columns], columns]))
    tasks, places = distinct_tasks(tasks_of_models)
    sources, columns = tasks.T

    salts = ((columns + 1).astype(np.uint64) * MIXER).view(np.int64)
    hashes = graph.Add(_bits(graph, table.take(sources)), salts)
    for _ in range(MIXING_ROUNDS):
        shifted = graph.BitShift(graph.cast(hashes, np.uint64), np.uint64(32), direction="RIGHT")
        hashes = graph.BitwiseXor(hashes, graph.cast(shifted, np.int64))
        hashes = graph.Mul(hashes, MIXER.view(np.int64))

    # A combination has one column or two, and its hash is the sum of theirs.
    firsts = []
    lasts = []
    for model, own in zip(models, places, strict=True):
        starts = _derived(model)["starts"]
        ends = np.append(starts, len(own))[1:]
        firsts.append(own[starts])
        lasts.append(own[ends - 1])
    first = np.concatenate(firsts)
    last = np.concatenate(lasts)
    is_pair = (first != last).astype(np.int64)
    return graph.Add(graph.take(hashes, first), graph.Mul(graph.take(hashes, last), is_pair))


def _bits(graph: Graph, values: str) -> str:
    """The bits of finite or missing float64 values, as int64. ONNX has no such cast."""
    is_missing = graph.IsNaN(values)
    size = graph.Abs(graph.Where(is_missing, 0.0, values))

    # The rounded logarithm is the exponent or one more, and a comparison tells which.
    nearest = graph.Round(graph.Div(graph.Log(size), np.log(2)))
    nearest = graph.Clip(nearest, float(EXPONENTS[0]), float(EXPONENTS[-1]))
    guess = graph.Sub(graph.cast(nearest, np.int64), EXPONENTS[0])
    least_of_exponent = np.ldexp(1.0, EXPONENTS)
    least_of_exponent[0] = 0.0
    is_too_high = graph.Less(size, graph.Gather(least_of_exponent, guess))
    place = graph.Sub(guess, graph.cast(is_too_high, np.int64))

    # This count includes the leading 1 that is not stored, which carries into the exponent's bits.
    unit = graph.Gather(np.ldexp(1.0, EXPONENTS - FRACTION_BITS), place)
    units = graph.cast(graph.Div(size, unit), np.int64)
    bits = graph.Add(graph.Mul(place, 1 << FRACTION_BITS), units)
    sign = graph.Where(graph.Less(values, 0.0), SIGN_BIT, 0)
    return graph.Where(is_missing, NAN_BITS, graph.Add(bits, sign))
