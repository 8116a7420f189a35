"""The part of a spec that says how results are judged and shown. None of it affects training."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, model_validator

from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.strict import Strict, Text, Texts

TIMED = ("prediction-time", "fit-time")  # the metrics that differ from run to run
COSTS = ("model-size", *TIMED)
Test = Literal["5x2cv-f", "5x2cv-t", "corrected-t", "paired-t", "bayesian"]


class Selection(Strict):
    """Some of the results. No datasets means all of them, and no metric means the first."""

    datasets: Texts = Field(default_factory=list)
    metric: str | None = None


class TableSpec(Selection):
    """An entry of `tables`. No methods means all of them."""

    title: Text | None = None
    methods: Texts = Field(default_factory=list)
    # Values of a swept option, to be the table's columns. `methods` then names sweeps.
    at: list[object] = Field(default_factory=list)


class FigureSpec(TableSpec):
    """An entry of `figures`."""

    kind: Literal[
        "bars",
        "critical-difference",
        "ranks",
        "sweep",
        "confusion",
        "scatter",
        "convergence",
        "roc",
        "precision-recall",
        "reliability",
        "reject",
        "kappa-error",
        "simplex",
    ]


class Claim(Selection):
    """An entry of `claims`: that a method beats some others, or that it reaches a score."""

    says: Text | None = None  # the claim in the paper's words
    method: Text
    beats: Texts = Field(default_factory=list)
    by: Annotated[float, Field(ge=0)] | None = None  # the published lead; for a cost, a factor
    reaches: float | None = None
    each: bool = False  # on every dataset, not on their average
    ranks: bool = False  # by mean rank, not by score

    @model_validator(mode="after")
    def _says_one_thing(self) -> "Claim":
        is_lead = bool(self.beats)
        is_level = self.reaches is not None
        if is_lead == is_level:
            raise ValueError("a claim needs either `beats` or `reaches`")
        if is_level and (self.ranks or self.by is not None or self.metric in COSTS):
            raise ValueError("this claim needs `beats`")
        return self


class Presentation(Strict):
    """The keys of a spec that reports read."""

    title: Text | None = None
    source: Text | None = None
    notes: Texts = Field(default_factory=list)
    metrics: Annotated[Texts, Field(min_length=1)] = Field(default_factory=lambda: ["accuracy"])
    baseline: Text | None = None
    test: Test | None = None
    alpha: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    # The region of practical equivalence, in points: hundredths of a metric.
    rope: Annotated[float, Field(ge=0)] = 1.0
    ranked: bool = False  # whether tables list the methods in order of rank
    tables: list[TableSpec] = Field(default_factory=list)
    figures: list[FigureSpec] = Field(default_factory=list)
    published: dict[str, dict[str, Text]] = Field(default_factory=dict)  # by dataset and method
    claims: list[Claim] = Field(default_factory=list)

    def check_names(
        self,
        datasets: list[str],
        methods: list[str],
        sweeps: list[str],
        searches: list[str],
        across_levels: Sequence[str] = (),
    ) -> None:
        """Refuse any mention of a name that is not one of the experiment's.

        `across_levels` are the methods' names without their conditions. They serve wherever each
        level gets its own table, figure or tests.
        """
        in_any_level = list(dict.fromkeys([*across_levels, *methods]))
        _require_known("baseline", [self.baseline], in_any_level, "baseline")
        for dataset, scores in self.published.items():
            _require_known("dataset", [dataset], datasets, "published", dataset)
            _require_known("method", list(scores), methods, "published", dataset)

        for index, table in enumerate(self.tables):
            _check_selection(table, datasets, self.metrics, "tables", index)
            _check_view(table, in_any_level, sweeps, "tables", index)

        for index, figure in enumerate(self.figures):
            _check_selection(figure, datasets, self.metrics, "figures", index)
            _check_view(figure, in_any_level, sweeps, "figures", index)
            if figure.kind == "convergence" and not searches:
                raise InputError(
                    "this needs a `convergence` in the spec; add one", "figures", index
                )

        for index, claim in enumerate(self.claims):
            _check_selection(claim, datasets, [*self.metrics, *COSTS, "steps"], "claims", index)
            contestants = searches if claim.metric == "steps" else methods
            _require_known("method", [claim.method, *claim.beats], contestants, "claims", index)
            # A claim that names no metric is about the first, which the claim itself cannot see.
            if claim.metric is None and self.metrics[0] in COSTS and not claim.beats:
                raise InputError("this claim needs `beats`", "claims", index)


def _check_selection(
    selection: Selection, datasets: list[str], metrics: list[str], *where: str | int
) -> None:
    """Check the datasets and the metric that a table, a figure or a claim names."""
    _require_known("dataset", selection.datasets, datasets, *where, "datasets")
    noun = "metric (list it under `metrics`):"
    _require_known(noun, [selection.metric], metrics, *where, "metric")


def _check_view(view: TableSpec, methods: list[str], sweeps: list[str], *where: str | int) -> None:
    """Check the methods, or the sweeps, that a table or a figure names."""
    is_sweep_figure = isinstance(view, FigureSpec) and view.kind == "sweep"
    if not view.at and not is_sweep_figure:
        _require_known("method", view.methods, methods, *where, "methods")
        return
    _require_known("method", view.methods, sweeps, *where, "methods")
    if not sweeps:
        raise InputError("this needs a `sweep` in the spec; add one", *where)


def _require_known(
    noun: str, names: Sequence[str | None], known: list[str], *where: str | int
) -> None:
    """Refuse a name that is not known. `where` is the path of keys to it in the spec."""
    for name in names:
        if name is not None and name not in known:
            raise unknown_name(noun, name, known, *where)
