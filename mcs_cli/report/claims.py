"""Published claims beside what was measured, each with a verdict by one rule."""

import math
import re
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.words import listing
from mcs_cli.evaluation import paired
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.table import Table, plain
from mcs_cli.results.header import Scale
from mcs_cli.results.presentation import COSTS, TIMED, Claim, View
from mcs_cli.results.results import Results

HOLDS, FAILS, OPEN, UNMEASURED = "holds", "does not hold", "inconclusive", "not measured"
SHOWN = "lead shown, size unconfirmed"
VERDICTS = [FAILS, OPEN, SHOWN, HOLDS]  # from the worst
RULE = (
    "A claim holds if our whole 95% interval is at the published figure or beyond it or, without "
    "a figure, above no difference. It does not hold if the whole interval falls short. If the "
    "interval shows a lead and spans the published one, the lead is shown and its size "
    "unconfirmed. Anything else is inconclusive. A claim about several rivals or datasets gets "
    "its worst verdict, and shows its worst comparison. Intervals use the corrected variance of "
    "the paired differences."
)
STEPS = Scale("steps", "lower")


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
        if self.is_level or self.low <= slack:
            return HOLDS if self.is_level and self.low > goal - slack else OPEN
        return HOLDS if self.low > goal - slack else SHOWN


@dataclass(frozen=True)
class Judgement:
    claim: str
    published: str
    measured: str
    verdict: str


def judge(results: Results, claim: Claim) -> Judgement:
    metric = claim.metric or results.presentation.metrics[0]
    scale = STEPS if metric == "steps" else results.scale(metric)
    findings = _findings(results, claim, scale)
    text, figure = claim.says or _in_words(claim), claim.by if claim.beats else claim.reaches
    published = "no figure" if figure is None else f"{figure:g}"
    if figure is not None and claim.beats:
        published = f"{published}×" if metric in COSTS else f"+{published}"
    if not findings:
        return Judgement(text, published, "", UNMEASURED)
    verdict = min((finding.verdict for finding in findings), key=VERDICTS.index)
    worst = min(
        (f for f in findings if verdict == HOLDS or f.verdict != HOLDS), key=lambda f: f.estimate
    )
    measured = _shown(worst, scale, claim.ranks)
    if len(findings) > 1:
        verdicts = [finding.verdict for finding in findings]
        measured += f" {worst.subject}; {verdicts.count(HOLDS)} of {len(verdicts)} hold"
        measured += f", {verdicts.count(FAILS)} fail" * (FAILS in verdicts)
    if absent := [
        d for d in claim.datasets or results.datasets if "unavailable" in results.datasets[d]
    ]:
        measured += f" (without {listing(absent)})" * (metric != "steps")
    return Judgement(text, published, measured, verdict)


def claim_table(results: Results, timed: bool) -> Table:
    """Claims about times vary from run to run, so they can be left out."""
    claims = [c for c in results.presentation.claims if timed or c.metric not in TIMED]
    rows = [plain(*vars(judge(results, claim)).values()) for claim in claims]
    return Table(
        "Claims", ["Claim", "Published", "Ours [95% interval]", "Verdict"], rows, [], [RULE], 4
    )


def published_table(results: Results) -> Table:
    published, metric = results.presentation.published, results.presentation.metrics[0]
    scale = results.scale(metric)
    methods = [m for m in results.methods if any(m in row for row in published.values())]
    pairs: dict[str, list[tuple[float, float]]] = {method: [] for method in methods}
    rows = []
    for dataset, printed in published.items():
        cells = {method: results.cells[dataset, method].under(metric) for method in methods}
        ours = {m: cell.status or scale.text(cell.mean(metric)) for m, cell in cells.items()}
        rows += [
            plain(dataset, "published", *map(printed.get, methods)),
            plain("", "ours", *ours.values()),
        ]
        for method, text in printed.items():
            if cells[method].complete and (value := re.match(r"-?\d+(\.\d+)?", text)):
                pairs[method].append((float(value[0]) / scale.unit, cells[method].mean(metric)))

    def averages(side: int) -> list[str]:
        means = (np.mean(p, axis=0)[side] if len(p) > 1 else None for p in pairs.values())
        return [scale.text(mean) for mean in means]

    footer = [plain("Average", "published", *averages(0)), plain("", "ours", *averages(1))]
    title, header = f"Published beside measured: {metric}", ["Dataset", "Whose", *methods]
    return Table(title, header, rows, footer if len(published) > 1 else [], labels=2)


def _findings(results: Results, claim: Claim, scale: Scale) -> list[Finding]:
    rivals: list[str | None] = [*claim.beats] or [None]
    if scale is STEPS:
        steps = {
            name: -np.array(runs["steps"]) for name, runs in results.header["convergence"].items()
        }
        return [
            _finding(
                claim,
                scale,
                f"against {rival}",
                [paired.SplitValues(steps[claim.method] - steps.get(str(rival), 0), 0)],
            )
            for rival in rivals
        ]
    datasets = [
        d for d in claim.datasets or results.datasets if "unavailable" not in results.datasets[d]
    ]
    comparison = Comparison(
        results, View(datasets=datasets, methods=[claim.method, *claim.beats], metric=scale.name)
    )
    if not datasets or not all(
        comparison.cell(d, m).complete for d in datasets for m in comparison.methods
    ):
        return []
    if claim.ranks:
        ranking = comparison.ranking
        places = [] if ranking is None else list(zip(ranking.methods, ranking.ranks.T, strict=True))
        return [
            _finding(
                claim,
                Scale("ranks"),
                f"against {m}",
                [paired.SplitValues(own - places[0][1], 0)],
                exact=False,
            )
            for m, own in places[1:]
        ]

    def sample(dataset: str, rival: str | None) -> paired.SplitValues:
        if scale.name not in COSTS:
            return comparison.sample(dataset, claim.method, rival)
        own, other = (
            comparison.cell(dataset, m).values(scale.name) for m in (claim.method, str(rival))
        )
        return paired.SplitValues(np.log(other / own), results.datasets[dataset]["test_over_train"])

    findings = []
    for rival in rivals:
        for group in [[dataset] for dataset in datasets] if claim.each else [datasets]:
            subject = [f"against {rival}"] * (rival is not None) + [f"on {group[0]}"] * claim.each
            samples = [sample(dataset, rival) for dataset in group]
            findings.append(_finding(claim, scale, " ".join(subject), samples, scale.name in COSTS))
    return findings


def _finding(
    claim: Claim, scale: Scale, subject: str, samples: list[paired.SplitValues], exact: bool = True
) -> Finding:
    """In the table's units. Costs compare as ratios."""
    estimate, low, high = (scale.unit * value for value in paired.interval(samples, exact))
    if claim.reaches is not None:
        return Finding(subject, estimate, low, high, scale.direction * claim.reaches, True)
    figure = math.log(claim.by) if claim.by and scale.name in COSTS else claim.by
    return Finding(subject, estimate, low, high, figure)


def _shown(finding: Finding, scale: Scale, ranks: bool) -> str:
    values = np.array([finding.estimate, finding.low, finding.high])
    if scale.name in COSTS:
        return "{:.1f}× [{:.1f}, {:.1f}]".format(*np.exp(values))
    digits = 2 if scale.percent or ranks else 3
    if finding.is_level:
        level, *ends = scale.direction * values
        low, high = sorted(np.clip(ends, 0, 100) if scale.percent else ends)
        return f"{level:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"
    estimate, low, high = (f"{round(value, digits) + 0:+.{digits}f}" for value in values)
    return f"{estimate}{' ranks' * ranks} [{low}, {high}]"


def _in_words(claim: Claim) -> str:
    what = f"beats {listing(claim.beats)}" if claim.beats else f"reaches {claim.reaches:g}"
    where = f" on {listing(claim.datasets)}" if claim.datasets else " on each dataset" * claim.each
    how = " in mean rank" if claim.ranks else f" in {claim.metric}" if claim.metric else ""
    return f"{claim.method} {what}{how}{where}"
