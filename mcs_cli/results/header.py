"""The shape of a run's description and of its records, as they are saved.

The keys of these dicts are part of the format of a result folder.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, NotRequired, Required, TypedDict

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.version import __version__
from mcs_cli.evaluation.metric import Cost, Metric

FORMAT = 3
HEADER = "resolved-spec.yaml"
RECORDS = "outcomes.jsonl"
PREDICTIONS = "predictions.csv"
SCORES = "scores.parquet"
PLUGINS = "plugins"  # the subfolder of copies, which run only if the user names them
UNFINISHED = "unfinished"  # the subfolder in which a run collects its files


class SavedScale(TypedDict):
    """The fields of a `Scale`, as a header holds them."""

    name: str
    better: Literal["higher", "lower"]
    percent: bool
    classwise: bool
    digits: str


@dataclass(frozen=True)
class Scale:
    """How a metric is ranked and printed. It is saved, so that a report needs no plug-in."""

    name: str
    better: Literal["higher", "lower"] = "higher"
    percent: bool = False
    classwise: bool = False  # whether the metric needs rows of every class
    digits: str = ".3f"  # the format of a value that is not a percentage

    @classmethod
    def of(cls, name: str, metric: Metric) -> "Scale":
        """The scale of a metric that tables call `name`."""
        digits = ".4g" if isinstance(metric, Cost) else ".3f"
        return cls(name, metric.better, metric.percent, metric.classwise, digits)

    @property
    def direction(self) -> int:
        """What to multiply a value by, so that higher is better."""
        return -1 if self.better == "lower" else 1

    @property
    def unit(self) -> int:
        """What to multiply a value by, to get the number that tables print."""
        return 100 if self.percent else 1

    @property
    def heading(self) -> str:
        """The metric's name, with its unit."""
        if self.percent:
            return f"{self.name} (%)"
        return self.name

    def text(self, value: float | None, brief: bool = False) -> str:
        """A value as tables print it. With `brief`, a percentage has one decimal instead of two."""
        if value is None:
            return ""
        if not self.percent:
            return format(value, self.digits)
        if brief:
            return f"{100 * value:.1f}"
        return f"{100 * value:.2f}"

    def as_saved(self) -> SavedScale:
        return SavedScale(
            name=self.name,
            better=self.better,
            percent=self.percent,
            classwise=self.classwise,
            digits=self.digits,
        )


class ScatterPoints(TypedDict):
    """A sample of a dataset's rows, kept for the scatter figure."""

    columns: dict[str, list[float]]
    labels: list[int]  # positions in the list of classes


class LevelInfo(TypedDict):
    """How a dataset is split under one condition of a sweep."""

    condition: JsonDict  # the options that the sweep sets; empty for methods outside it
    splits: JsonDict  # the keys of `DatasetInfo` from `design` to `test_over_train`


class DatasetInfo(TypedDict, total=False):
    """What a header records of one dataset and its splits."""

    name: Required[str]
    unavailable: str  # why it was not run; then nothing else is known
    rows: int
    features: int
    nominal: int  # how many of the features are
    missing: int  # how many values are
    classes: dict[str, int]  # each class's number of rows
    target: str
    nominal_columns: list[str]
    date_columns: list[str]
    unused_columns: list[str]
    group: str | None
    positive: str | None
    cautions: list[str]
    digest: str
    protocol: JsonDict  # its name and options
    design: str  # the protocol in words
    trials: int  # the number of splits
    train_rows: int  # this and the next two are from means over the splits
    test_rows: int
    test_over_train: float
    levels: list[LevelInfo]  # if the protocol is swept; the keys above are then the first level's
    skipped: dict[str, str]  # the methods that cannot run on it, each with the reason
    points: ScatterPoints


class MethodInfo(TypedDict, total=False):
    """What a header records of one method."""

    name: Required[str]
    pool: str  # in words
    family: str  # of its fusion rule
    upper_bound: bool  # whether it sees the test labels, as an oracle does
    sweep: str  # the name of the sweep that it is a point of
    values: dict[str, object]  # each swept option's value at that point


class SearchHistory(TypedDict):
    """How one search converged, over several runs on a benchmark function."""

    median: list[float]  # the runs' median best value at each step
    steps: list[int]  # how many each run took to come within the tolerance


class Header(TypedDict):
    """The description of a run: all that a report needs, apart from the records."""

    format: int
    versions: dict[str, str]  # of mcs and the libraries
    plugins: dict[str, str]  # each file's digest
    spec: JsonDict
    metrics: list[SavedScale]
    datasets: list[DatasetInfo]
    methods: list[MethodInfo]
    convergence: NotRequired[dict[str, SearchHistory]]


class Record(TypedDict, total=False):
    """One trial, which is one method on one split: an error, or else its scores and counts."""

    dataset: Required[str]
    method: Required[str]
    repeat: int
    fold: int
    split: str  # a short digest of which rows train and which test
    error: str
    scores: dict[str, float | None]  # None where a metric is undefined
    # Where a score is of the repeat's pooled rows, the value that tests use for this fold.
    spread: dict[str, float | None]
    rows: int  # test rows, of which the next five are counts
    right: int
    abstained: int
    tied: int
    conflicts: int  # rows on which the members' evidence was in total conflict
    majority: int  # rows that always answering the majority class gets right
    pool: JsonDict  # the members' accuracies and diversity, from `diversity.describe_pool`
    views: list[JsonDict]  # from `view_scores.score_views`, if members are tied to views
    kappa_error: list[list[float]]  # (kappa or error, pair of members), on the first split only
    tuned: list[str]  # the settings that tuning chose, in words
    warnings: list[str]


class TrialKey(NamedTuple):
    """What tells one trial of a run from the others."""

    dataset: str
    method: str
    repeat: int
    fold: int

    @classmethod
    def of(cls, record: Record) -> "TrialKey":
        return cls(record["dataset"], record["method"], record["repeat"], record["fold"])


def new_header(
    spec: JsonDict,
    scales: list[Scale],
    datasets: list[DatasetInfo],
    methods: list[MethodInfo],
    versions: dict[str, str] | None = None,
    plugins: dict[str, str] | None = None,
) -> Header:
    """A header in the current format."""
    return Header(
        format=FORMAT,
        versions=versions or {"mcs-cli": __version__},
        plugins=plugins or {},
        spec=spec,
        metrics=[scale.as_saved() for scale in scales],
        datasets=datasets,
        methods=methods,
    )
