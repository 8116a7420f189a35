"""Several runs as one, for methods or datasets that were run at different times."""

import itertools
import json
from collections.abc import Iterator, Sequence

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.results.cell import Cell
from mcs_cli.results.header import DatasetInfo, LevelInfo, MethodInfo, Record
from mcs_cli.results.levels import conditions_of_methods
from mcs_cli.results.metric_values import with_metrics
from mcs_cli.results.results import Results

# These parts of a spec name one run's methods and datasets, and would hide the others'.
OF_ONE_RUN = ("title", "source", "notes", "tables", "claims", "published", "figures")
SPLIT_KEYS = ("design", "trials", "train_rows", "test_rows", "test_over_train")
MOST_DIFFERENCES = 10
NOT_RUN = "no folder has it on this dataset"


def merge(runs: Sequence[Results]) -> Results:
    """All the runs' methods on all their datasets, in the first run's metrics.

    Runs are refused, with all that differs, unless their trials can be paired.
    """
    differences = []
    for first, second in itertools.combinations(runs, 2):
        differences += _differences(first, second) or _changed_scores(first, second)
    if differences:
        raise _cannot_merge(differences)
    _require_overlap(runs)

    first, *others = runs
    runs = [first, *(_in_metrics_of(first, run) for run in others)]
    header = first.header.copy()
    header["spec"] = _merged_spec(runs)
    header["methods"] = _merged_methods(runs)
    header["datasets"] = _merged_datasets(runs, header["methods"])
    merged = Results(header, _merged_records(runs), first.folder)
    merged.sources = list(runs)
    _require_same_splits(merged)
    return merged


def _cannot_merge(differences: list[str]) -> InputError:
    lines = list(dict.fromkeys(differences))
    if len(lines) > MOST_DIFFERENCES:
        lines[MOST_DIFFERENCES:] = [f"and {len(lines) - MOST_DIFFERENCES:,} more"]
    opening = "these folders cannot be merged; run one of them again, so that they agree:"
    return InputError("\n  ".join([opening, *lines]))


def _differences(first: Results, second: Results) -> list[str]:
    """A phrase for each thing that keeps two runs' trials from being paired."""

    def contrast(subject: str, in_first: object, in_second: object) -> str:
        return f"{subject} is {in_first} in {first.folder} and {in_second} in {second.folder}"

    seeds = [run.header["spec"].get("seed") for run in (first, second)]
    phrases = []
    if seeds[0] != seeds[1]:
        phrases.append(contrast("the seed", *seeds))
    for one, other in itertools.product(_available(first), _available(second)):
        if one["name"] == other["name"]:
            phrases += itertools.starmap(contrast, _dataset_differences(one, other))
        elif one["digest"] == other["digest"] and one["name"] not in second.datasets:
            phrases.append(contrast("the name of one dataset", one["name"], other["name"]))
    for name in first.methods:
        if name in second.methods and _definition(name, first) != _definition(name, second):
            phrases.append(
                f"{name} is another method in {first.folder} than in {second.folder}, so one needs "
                "a new name"
            )

    # An old folder does not record its splits, which only the same code is sure to repeat.
    versions = [run.header["versions"]["mcs-cli"] for run in (first, second)]
    if versions[0] != versions[1] and not (_records_splits(first) and _records_splits(second)):
        phrases.append(contrast("the version of mcs", *versions))
    return phrases


def _available(run: Results) -> list[DatasetInfo]:
    return [about for about in run.datasets.values() if "unavailable" not in about]


def _records_splits(run: Results) -> bool:
    return all("split" in record for record in run.records)


def _dataset_differences(
    one: DatasetInfo, other: DatasetInfo
) -> Iterator[tuple[str, object, object]]:
    """What differs between two runs on a dataset, with its value in each."""
    name = one["name"]
    if one["digest"] != other["digest"]:
        yield f"the data of {name}", _data_in_words(one), _data_in_words(other)
    elif list(one["classes"].items()) != list(other["classes"].items()):
        yield f"the list of classes of {name}", list(one["classes"]), list(other["classes"])
    elif one.get("positive") != other.get("positive"):
        yield f"the positive class of {name}", one.get("positive"), other.get("positive")

    protocol = one["protocol"]
    other_protocol = other["protocol"]
    if protocol["name"] != other_protocol["name"]:
        yield f"the protocol of {name}", protocol["name"], other_protocol["name"]
        return
    for option, value in protocol.items():
        if other_protocol.get(option, value) != value:
            yield f"`{option}` of {name}'s protocol", value, other_protocol[option]


def _data_in_words(about: DatasetInfo) -> str:
    return f"{about['rows']:,} rows by {about['features']:,} with the digest {about['digest'][:8]}"


def _definition(name: str, run: Results) -> tuple[object, JsonDict]:
    return run.header["spec"].get("methods", {}).get(name), run.condition(name)


def _changed_scores(first: Results, second: Results) -> list[str]:
    """A phrase for each method that both runs have, and whose code must have changed between."""
    phrases = []
    for (dataset, method), cell in first.cells.items():
        other = second.cells.get((dataset, method))
        if other is None or not cell.complete or not other.complete:
            continue
        if cell.total("right") != other.total("right"):
            phrases.append(
                f"{method} scores otherwise in {first.folder} than in {second.folder}, so one "
                "needs a new name"
            )
    return phrases


def _require_overlap(runs: Sequence[Results]) -> None:
    for run in runs:
        others = [other for other in runs if other is not run]
        shares_data = any(run.datasets.keys() & other.datasets.keys() for other in others)
        shares_method = any(run.methods.keys() & other.methods.keys() for other in others)
        if not shares_data and not shares_method:
            raise InputError(
                f"{run.folder} has no dataset and no method in common with the other folders; "
                "report it alone"
            )


def _in_metrics_of(first: Results, run: Results) -> Results:
    """A run with the first's metrics. Those that it lacks are computed from its saved answers."""
    listed = first.header["spec"].get("metrics", [])
    choices: list[object] = []
    for place, name in enumerate(first.scales):
        has_options = len(listed) == len(first.scales) and isinstance(listed[place], dict)
        if has_options and name not in run.scales:
            choices.append(listed[place])
        else:
            choices.append(name)
    return with_metrics(run, choices)


def _merged_spec(runs: Sequence[Results]) -> JsonDict:
    """The first run's settings for tests, and the first baseline that any run names."""
    spec = {key: value for key, value in runs[0].header["spec"].items() if key not in OF_ONE_RUN}
    for run in runs:
        if run.presentation.baseline:
            spec.setdefault("baseline", run.presentation.baseline)
    return spec


def _merged_methods(runs: Sequence[Results]) -> list[MethodInfo]:
    methods: dict[str, MethodInfo] = {}
    for run in runs:
        for name, about in run.methods.items():
            methods.setdefault(name, about)
    return list(methods.values())


def _merged_datasets(runs: Sequence[Results], methods: list[MethodInfo]) -> list[DatasetInfo]:
    """Each dataset's description, with the levels of all runs and the methods that none tried."""
    datasets: dict[str, DatasetInfo] = {}
    for run in runs:
        for name, about in run.datasets.items():
            if name not in datasets or "unavailable" in datasets[name]:
                datasets[name] = about.copy()

    for name, about in datasets.items():
        runs_on_it = [run for run in runs if "digest" in run.datasets.get(name, {})]
        if any("levels" in run.datasets[name] for run in runs_on_it):
            about["levels"] = _merged_levels([run.datasets[name] for run in runs_on_it])
        about["skipped"] = {}
        for method in methods:
            reason = _why_absent(name, method["name"], runs_on_it)
            if reason:
                about["skipped"][method["name"]] = reason
    return list(datasets.values())


def _merged_levels(descriptions: list[DatasetInfo]) -> list[LevelInfo]:
    """The levels of one dataset in several runs. A run without a sweep is a level of its own."""
    levels: dict[str, LevelInfo] = {}
    for about in descriptions:
        splits = {key: value for key, value in about.items() if key in SPLIT_KEYS}
        for level in about.get("levels", [LevelInfo(condition={}, splits=splits)]):
            levels.setdefault(json.dumps(level["condition"], sort_keys=True), level)
    return list(levels.values())


def _why_absent(dataset: str, method: str, runs: list[Results]) -> str | None:
    """Why none of the runs tried a method on a dataset, or None if one did."""
    reason = NOT_RUN
    for run in runs:
        if method in run.methods:
            absence = run.cells[dataset, method].absence
            if absence is None:
                return None
            reason = absence.reason
    return reason


def _merged_records(runs: Sequence[Results]) -> list[Record]:
    """Each cell's records from the first run that completed it, or else the first that has any."""
    cells: dict[tuple[str, str], Cell] = {}
    for run in runs:
        for key, cell in run.cells.items():
            if cell.complete:
                cells.setdefault(key, cell)
    for run in runs:
        for key, cell in run.cells.items():
            if cell.records:
                cells.setdefault(key, cell)
    records = []
    for cell in cells.values():
        records += cell.records
    return records


def _require_same_splits(merged: Results) -> None:
    """Refuse trials of one level that tested other rows, as when a user's protocol was edited."""
    conditions = conditions_of_methods(merged)
    first_of_split: dict[tuple[object, ...], Record] = {}
    for record in merged.records:
        level = str(conditions[record["method"]])
        key = (record["dataset"], level, record["repeat"], record["fold"])
        first = first_of_split.setdefault(key, record)
        if first.get("split") != record.get("split"):
            raise _cannot_merge(
                [
                    f"{first['method']} and {record['method']} were tested on other rows of "
                    f"{record['dataset']}, though their protocols have one name"
                ]
            )
