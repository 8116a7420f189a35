"""Published claims beside what was measured, each with a verdict by one rule."""

import math
import re
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation import metrics, paired
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.score_tables import number
from mcs_cli.report.table import Table, listing, plain
from mcs_cli.results.presentation import COSTS, Claim, View
from mcs_cli.results.results import Results

HOLDS, FAILS, OPEN, UNMEASURED = "holds", "does not hold", "inconclusive", "not measured"
RULE = (
    "A claim holds if our whole 95% interval is on the claimed side (above no difference, or at "
    "the claimed level or beyond) and reaches the published figure. It does not hold if the whole "
    "interval falls short of that figure or, without one, shows no advantage. Otherwise it is "
    "inconclusive. A claim about several rivals or datasets gets its worst verdict, and shows that "
    "comparison. Intervals use the corrected variance of the paired differences."
)


@dataclass(frozen=True)
class Finding:
    """One comparison. Values are turned so that higher favours the claim."""

    subject: str
    estimate: float
    low: float
    high: float
    figure: float | None  # what was published
    is_level: bool = False

    @property
    def verdict(self) -> str:
        goal, slack = self.figure or 0, 1e-9
        if self.high < goal - slack or (self.high < slack and not self.is_level):
            return FAILS
        return HOLDS if self.low > (goal - slack if self.is_level else slack) else OPEN


@dataclass(frozen=True)
class Judgement:
    claim: str
    published: str
    measured: str
    verdict: str


def judge(results: Results, claim: Claim) -> Judgement:
    metric = claim.metric or results.presentation.metrics[0]
    findings = _findings(results, claim, metric)
    text, figure = claim.says or _in_words(claim), claim.by if claim.beats else claim.reaches
    published = "no figure" if figure is None else f"{figure:g}"
    if figure is not None and claim.beats:
        published = f"{published}×" if metric in COSTS else f"+{published}"
    if not findings:
        return Judgement(text, published, "", UNMEASURED)
    worst = min(findings, key=lambda one: ([FAILS, OPEN, HOLDS].index(one.verdict), one.estimate))
    measured = _shown(worst, metric, claim.ranks)
    if len(findings) > 1:
        verdicts = [finding.verdict for finding in findings]
        measured += f" {worst.subject}; {verdicts.count(HOLDS)} of {len(verdicts)} hold"
        measured += f", {verdicts.count(FAILS)} fail" * (FAILS in verdicts)
    if absent := [
        d for d in claim.datasets or results.datasets if "unavailable" in results.datasets[d]
    ]:
        measured += f" (without {listing(absent)})" * (metric != "steps")
    return Judgement(text, published, measured, worst.verdict)


def claim_table(results: Results, timed: bool) -> Table:
    """Claims about prediction time vary from run to run, so they can be left out."""
    claims = [c for c in results.presentation.claims if timed or c.metric != "prediction-time"]
    rows = [plain(*vars(judge(results, claim)).values()) for claim in claims]
    return Table(
        "Claims", ["Claim", "Published", "Ours [95% interval]", "Verdict"], rows, [], [RULE], 4
    )


def published_table(results: Results) -> Table:
    published, metric = results.presentation.published, results.presentation.metrics[0]
    methods = [m for m in results.methods if any(m in row for row in published.values())]
    pairs: dict[str, list[tuple[float, float]]] = {method: [] for method in methods}
    rows = []
    for dataset, printed in published.items():
        cells = {method: results.cells[dataset, method] for method in methods}
        ours = {m: cell.status or number(cell.mean(metric), metric) for m, cell in cells.items()}
        rows += [
            plain(dataset, "published", *map(printed.get, methods)),
            plain("", "ours", *ours.values()),
        ]
        for method, text in printed.items():
            if cells[method].complete and (value := re.match(r"-?\d+(\.\d+)?", text)):
                pairs[method].append(
                    (float(value[0]) / metrics.unit(metric), cells[method].mean(metric))
                )

    def averages(side: int) -> list[str]:
        means = (np.mean(p, axis=0)[side] if len(p) > 1 else None for p in pairs.values())
        return [number(mean, metric) for mean in means]

    footer = [plain("Average", "published", *averages(0)), plain("", "ours", *averages(1))]
    title, header = f"Published beside measured: {metric}", ["Dataset", "Whose", *methods]
    return Table(title, header, rows, footer if len(published) > 1 else [], labels=2)


def _findings(results: Results, claim: Claim, metric: str) -> list[Finding]:
    rivals: list[str | None] = [*claim.beats] or [None]
    if metric == "steps":
        steps = {
            name: -np.array(runs["steps"]) for name, runs in results.header["convergence"].items()
        }
        return [
            _finding(
                claim, metric, f"against {rival}", [(steps[claim.method] - steps.get(rival, 0), 0)]
            )
            for rival in rivals
        ]
    datasets = [
        d for d in claim.datasets or results.datasets if "unavailable" not in results.datasets[d]
    ]
    cells = [results.cells[d, method] for d in datasets for method in [claim.method, *claim.beats]]
    if not cells or not all(cell.complete for cell in cells):
        return []
    if claim.ranks:
        view = View(datasets=datasets, methods=[claim.method, *claim.beats], metric=metric)
        ranking = Comparison(results, view).ranking
        places = [] if ranking is None else list(zip(ranking.methods, ranking.ranks.T, strict=True))
        return [
            _finding(claim, metric, f"against {m}", [(own - places[0][1], 0)])
            for m, own in places[1:]
        ]

    def sample(dataset: str, rival: str | None) -> tuple[Array, float]:
        values = _merits(results, dataset, claim.method, metric)
        values = values if rival is None else values - _merits(results, dataset, rival, metric)
        return values, results.datasets[dataset]["test_over_train"]

    findings = []
    for rival in rivals:
        for group in [[dataset] for dataset in datasets] if claim.each else [datasets]:
            subject = [f"against {rival}"] * (rival is not None) + [f"on {group[0]}"] * claim.each
            findings.append(
                _finding(claim, metric, " ".join(subject), [sample(d, rival) for d in group])
            )
    return findings


def _merits(results: Results, dataset: str, method: str, metric: str) -> Array:
    """Per trial, in the table's units and with higher being better. Costs compare as ratios."""
    values = results.cells[dataset, method].values(metric)
    return -np.log(values) if metric in COSTS else _sign(metric) * metrics.unit(metric) * values


def _finding(
    claim: Claim, metric: str, subject: str, samples: list[tuple[Array, float]]
) -> Finding:
    if claim.reaches is not None:
        return Finding(subject, *paired.interval(samples), _sign(metric) * claim.reaches, True)
    figure = math.log(claim.by) if claim.by and metric in COSTS else claim.by
    return Finding(subject, *paired.interval(samples), figure)


def _sign(metric: str) -> int:
    return -1 if metric == "steps" else metrics.direction(metric)


def _shown(finding: Finding, metric: str, ranks: bool) -> str:
    values = np.array([finding.estimate, finding.low, finding.high])
    if metric in COSTS:
        return "{:.1f}× [{:.1f}, {:.1f}]".format(*np.exp(values))
    percent = metrics.unit(metric) == 100
    digits = 2 if percent or ranks else 3
    if finding.is_level:
        level, *ends = _sign(metric) * values
        low, high = sorted(np.clip(ends, 0, 100) if percent else ends)
        return f"{level:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"
    estimate, low, high = (f"{round(value, digits) + 0:+.{digits}f}" for value in values)
    return f"{estimate}{' ranks' * ranks} [{low}, {high}]"


def _in_words(claim: Claim) -> str:
    what = f"beats {listing(claim.beats)}" if claim.beats else f"reaches {claim.reaches:g}"
    where = f" on {listing(claim.datasets)}" if claim.datasets else " on each dataset" * claim.each
    how = " in mean rank" if claim.ranks else f" in {claim.metric}" if claim.metric else ""
    return f"{claim.method} {what}{how}{where}"
