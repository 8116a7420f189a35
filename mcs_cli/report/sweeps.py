"""Sorting the methods that a sweep made into series, for a table's rows or a figure's lines."""

from mcs_cli.results.conditions import PROTOCOL_PREFIX, point_title
from mcs_cli.results.presentation import TableSpec
from mcs_cli.results.results import Results

Series = dict[str, object]  # methods that differ in one option, each with its value of that option


def sweep_series(results: Results, view: TableSpec) -> dict[str, Series]:
    """The series of the sweeps that a view names, or of all sweeps, by the series' names.

    A series runs along a sweep's first option. A sweep over several options has a series for each
    combination of the others' values.
    """
    series: dict[str, Series] = {}
    for method, about in results.methods.items():
        if "sweep" not in about:
            continue
        if view.methods and about["sweep"] not in view.methods:
            continue
        other_values = dict(about["values"])
        first_value = other_values.pop(next(iter(other_values)))
        name = point_title(about["sweep"], other_values)
        series.setdefault(name, {})[method] = first_value
    return series


def swept_option(results: Results, series: Series) -> str:
    """The name of the option that a series runs along."""
    first_method = next(iter(series))
    option = next(iter(results.methods[first_method]["values"]))
    return option.removeprefix(PROTOCOL_PREFIX)
