"""The part of a spec that says how results are judged and shown. None of it affects training."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from mcs_cli.core.errors import InputError, unknown
from mcs_cli.core.strict import Strict, Text, Texts

COSTS = ("model-size", "prediction-time", "fit-time")
TIMED = COSTS[1:]
Test = Literal["5x2cv-f", "5x2cv-t", "corrected-t", "paired-t", "bayesian"]


class Selection(Strict):
    """Some of the results. What is left empty means all, or the first metric."""

    datasets: Texts = Field(default_factory=list)
    metric: str | None = None


class View(Selection):
    title: Text | None = None
    methods: Texts = Field(default_factory=list)
    at: list[Any] = Field(default_factory=list)  # values of a sweep, whose name is then a method


class Figure(View):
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
        "kappa-error",
        "simplex",
    ]


class Claim(Selection):
    says: Text | None = None
    method: Text
    beats: Texts = Field(default_factory=list)
    by: Annotated[float, Field(ge=0)] | None = None
    reaches: float | None = None
    each: bool = False  # on every dataset, not on their average
    ranks: bool = False  # by mean rank, not by score

    @model_validator(mode="after")
    def _says_one_thing(self) -> "Claim":
        if bool(self.beats) == (self.reaches is not None):
            raise ValueError("a claim needs either `beats` or `reaches`")
        if not self.beats and (self.ranks or self.by is not None or self.metric in COSTS):
            raise ValueError("this claim needs `beats`")
        return self


class Presentation(Strict):
    title: Text | None = None
    source: Text | None = None
    notes: Texts = Field(default_factory=list)
    metrics: Annotated[Texts, Field(min_length=1)] = Field(default_factory=lambda: ["accuracy"])
    baseline: Text | None = None
    test: Test | None = None
    alpha: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    rope: Annotated[float, Field(ge=0)] = 1.0  # in points: hundredths of a metric
    ranked: bool = False
    tables: list[View] = Field(default_factory=list)
    figures: list[Figure] = Field(default_factory=list)
    published: dict[str, dict[str, Text]] = Field(default_factory=dict)
    claims: list[Claim] = Field(default_factory=list)

    def check_names(
        self, datasets: list[str], methods: list[str], sweeps: list[str], searches: list[str]
    ) -> None:
        """Every name that it mentions must be one of the experiment's."""

        def require(what: str, names: list[Any], valid: list[str], *where: str | int) -> None:
            for name in names:
                if name is not None and name not in valid:
                    raise unknown(what, name, valid, *where)

        require("baseline", [self.baseline], methods, "baseline")
        for dataset, row in self.published.items():
            require("dataset", [dataset], datasets, "published", dataset)
            require("method", list(row), methods, "published", dataset)
        for key in ("tables", "figures", "claims"):
            for index, part in enumerate(getattr(self, key)):
                require("dataset", part.datasets, datasets, key, index, "datasets")
                metrics = [*self.metrics, *COSTS, "steps"] if key == "claims" else self.metrics
                what = "metric (list it under `metrics`):"
                require(what, [part.metric], metrics, key, index, "metric")
                if key == "claims":
                    valid = searches if part.metric == "steps" else methods
                    require("method", [part.method, *part.beats], valid, key, index)
                    continue
                kind = getattr(part, "kind", None)
                swept = bool(part.at) or kind == "sweep"
                require("method", part.methods, sweeps if swept else methods, key, index, "methods")
                if (swept and not sweeps) or (kind == "convergence" and not searches):
                    needed = "sweep" if swept else "convergence"
                    raise InputError(f"this needs a `{needed}` in the spec; add one", key, index)
