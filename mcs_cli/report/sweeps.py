"""Sorting the methods that a sweep made into series, for a table's rows or a figure's lines."""

from mcs_cli.results.conditions import (
    PROTOCOL_PREFIX,
    condition_of,
    point_title,
    settings_in_words,
    without_condition,
)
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


def series_by_condition(results: Results, view: TableSpec) -> dict[str, dict[str, Series]]:
    """The series by the conditions that they hold still, in words, and then by their own names.

    With one swept option of the protocol, or none, all series are under "".
    """
    grouped: dict[str, dict[str, Series]] = {}
    for series in sweep_series(results, view).values():
        about = results.methods[next(iter(series))]
        held = dict(list(about["values"].items())[1:])
        name = point_title(about["sweep"], without_condition(held))
        grouped.setdefault(settings_in_words(condition_of(held)), {})[name] = series
    return grouped


def swept_option(results: Results, series: Series) -> str:
    """The name of the option that a series runs along."""
    first_method = next(iter(series))
    option = next(iter(results.methods[first_method]["values"]))
    return option.removeprefix(PROTOCOL_PREFIX)
