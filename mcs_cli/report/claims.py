"""Judging published claims against what was measured, all by one rule."""

import math
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.words import listing
from mcs_cli.evaluation import paired
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.header import Scale
from mcs_cli.results.presentation import COSTS, Claim, TableSpec
from mcs_cli.results.results import Results

HOLDS = "holds"
LEAD_SHOWN = "lead shown, size unconfirmed"
INCONCLUSIVE = "inconclusive"
FAILS = "does not hold"
UNMEASURED = "not measured"
VERDICTS_WORST_FIRST = [FAILS, INCONCLUSIVE, LEAD_SHOWN, HOLDS]
RULE = (
    "A claim holds if our whole 95% interval is at the published figure or beyond it or, without "
    "a figure, above no difference. It does not hold if the whole interval falls short. If the "
    "interval shows a lead and spans the published one, the lead is shown and its size "
    "unconfirmed. Anything else is inconclusive. A claim about several rivals or datasets gets "
    "its worst verdict, and shows its worst comparison. Intervals use the corrected variance of "
    "the paired differences."
)
ROUNDING = 1e-9  # an end of an interval that is this near to a figure is at that figure
STEPS = Scale("steps", "lower")  # that a search takes to converge
RANKS = Scale("ranks")


@dataclass(frozen=True)
class Finding:
    """One comparison that a claim implies: an estimate, and its 95% interval.

    Values are in the units of the tables, and signed so that higher favours the claim. For a cost
    they are logarithms of ratios.
    """

    subject: str  # such as "against Bagging on wine"
    estimate: float
    low: float
    high: float
    published: float | None
    is_level: bool = False  # whether the values are scores, and not leads over a rival

    @property
    def verdict(self) -> str:
        """The verdict under `RULE`."""
        goal = self.published or 0
        if self.high < goal - ROUNDING:
            return FAILS
        reaches_goal = self.low > goal - ROUNDING
        if self.is_level:
            return HOLDS if reaches_goal else INCONCLUSIVE
        if self.high < ROUNDING:  # there is no lead at all
            return FAILS
        if self.low <= ROUNDING:
            return INCONCLUSIVE
        return HOLDS if reaches_goal else LEAD_SHOWN


@dataclass(frozen=True)
class Judgement:
    """A claim and its verdict, in words: one row of the table of claims."""

    claim: str
    published: str
    measured: str
    verdict: str


def judge(results: Results, claim: Claim) -> Judgement:
    """Measure a claim, and give it the worst verdict among the comparisons that it implies."""
    metric = claim.metric or results.presentation.metrics[0]
    if metric == "steps":
        scale = STEPS
        findings = _findings_on_steps(results, claim)
        unavailable = []
    else:
        scale = results.scale(metric)
        datasets = claim.datasets or list(results.datasets)
        unavailable = [name for name in datasets if "unavailable" in results.datasets[name]]
        available = [name for name in datasets if name not in unavailable]
        findings = _findings_on_datasets(results, claim, scale, available)

    wording = claim.says or _claim_in_words(claim)
    published = _published_figure(claim, metric)
    if not findings:
        return Judgement(wording, published, "", UNMEASURED)

    measured = _findings_in_words(findings, scale, claim.ranks)
    if unavailable:
        measured += f" (without {listing(unavailable)})"
    verdicts = [finding.verdict for finding in findings]
    worst_verdict = min(verdicts, key=VERDICTS_WORST_FIRST.index)
    return Judgement(wording, published, measured, worst_verdict)


def _findings_on_steps(results: Results, claim: Claim) -> list[Finding]:
    """The findings on how many steps a search takes to converge, run by run."""
    searches = results.header["convergence"]
    steps = np.array(searches[claim.method]["steps"])
    if not claim.beats:
        return [_finding(claim, STEPS, "", [paired.SplitValues(-steps, 0)], exact=True)]
    findings = []
    for rival in claim.beats:
        steps_saved = paired.SplitValues(np.array(searches[rival]["steps"]) - steps, 0)
        findings.append(_finding(claim, STEPS, f"against {rival}", [steps_saved], exact=True))
    return findings


def _findings_on_datasets(
    results: Results, claim: Claim, scale: Scale, datasets: list[str]
) -> list[Finding]:
    """The findings on scores or ranks. There are none unless every trial involved has a score."""
    if not datasets:
        return []
    view = TableSpec(datasets=datasets, methods=[claim.method, *claim.beats], metric=scale.name)
    comparison = Comparison(results, view)
    for dataset in datasets:
        for method in view.methods:
            if not comparison.cell(dataset, method).complete:
                return []
    if claim.ranks:
        return _findings_on_ranks(comparison, claim)
    if not claim.beats:
        return _findings_on_scores(comparison, claim, rival=None)
    findings = []
    for rival in claim.beats:
        findings += _findings_on_scores(comparison, claim, rival)
    return findings


def _findings_on_ranks(comparison: Comparison, claim: Claim) -> list[Finding]:
    """A finding for each rival, on how many ranks it is behind the claim's method."""
    ranking = comparison.ranking
    if ranking is None or claim.method not in ranking.methods:  # an oracle takes no rank
        return []
    _, *rivals = ranking.methods  # the claim's method is the first
    method_ranks, *ranks_of_rivals = ranking.ranks.T
    findings = []
    for rival, rival_ranks in zip(rivals, ranks_of_rivals, strict=True):
        leads = paired.SplitValues(rival_ranks - method_ranks, 0)
        findings.append(_finding(claim, RANKS, f"against {rival}", [leads], exact=False))
    return findings


def _findings_on_scores(comparison: Comparison, claim: Claim, rival: str | None) -> list[Finding]:
    """The finding on the average of the datasets or, if the claim says `each`, one for each."""
    scale = comparison.scale
    is_cost = scale.name in COSTS
    samples = []
    for dataset in comparison.datasets:
        if is_cost:
            assert rival is not None  # a claim about a cost is refused without one
            samples.append(_log_cost_ratios(comparison, dataset, claim.method, rival))
        else:
            samples.append(comparison.split_values(dataset, claim.method, rival))

    against = "" if rival is None else f"against {rival}"
    if not claim.each:
        return [_finding(claim, scale, against, samples, exact=is_cost)]
    findings = []
    for dataset, sample in zip(comparison.datasets, samples, strict=True):
        subject = f"{against} on {dataset}".lstrip()
        findings.append(_finding(claim, scale, subject, [sample], exact=is_cost))
    return findings


def _log_cost_ratios(
    comparison: Comparison, dataset: str, method: str, rival: str
) -> paired.SplitValues:
    """The logarithm of the rival's cost over the method's, on each split."""
    costs = comparison.cell(dataset, method).values(comparison.metric)
    rival_costs = comparison.cell(dataset, rival).values(comparison.metric)
    test_over_train = comparison.about(dataset)["test_over_train"]
    return paired.SplitValues(np.log(rival_costs / costs), test_over_train)


def _finding(
    claim: Claim, scale: Scale, subject: str, samples: list[paired.SplitValues], exact: bool
) -> Finding:
    """The interval of the samples' mean, beside the claim's figure.

    `exact` says that values which never vary are certain, as a model's size is.
    """
    interval = paired.mean_interval(samples, exact)
    estimate = scale.unit * interval.mean
    low = scale.unit * interval.low
    high = scale.unit * interval.high
    if claim.reaches is not None:
        return Finding(subject, estimate, low, high, scale.direction * claim.reaches, is_level=True)
    figure = claim.by
    if figure and scale.name in COSTS:
        figure = math.log(figure)
    return Finding(subject, estimate, low, high, figure)


def _published_figure(claim: Claim, metric: str) -> str:
    if claim.reaches is not None:
        return f"{claim.reaches:g}"
    if claim.by is None:
        return "no figure"
    if metric in COSTS:
        return f"{claim.by:g}×"
    return f"+{claim.by:g}"


def _findings_in_words(findings: list[Finding], scale: Scale, is_of_ranks: bool) -> str:
    """The worst finding's interval and, of several findings, how many hold and how many fail."""
    doubtful = [finding for finding in findings if finding.verdict != HOLDS]
    worst = min(doubtful or findings, key=lambda finding: finding.estimate)
    text = _interval_in_words(worst, scale, is_of_ranks)
    if len(findings) > 1:
        verdicts = [finding.verdict for finding in findings]
        text += f" {worst.subject}; {verdicts.count(HOLDS)} of {len(verdicts)} hold"
        if FAILS in verdicts:
            text += f", {verdicts.count(FAILS)} fail"
    return text


def _interval_in_words(finding: Finding, scale: Scale, is_of_ranks: bool) -> str:
    """A finding's estimate and interval: as a factor for a cost, as a score, or as a lead."""
    values = np.array([finding.estimate, finding.low, finding.high])
    if scale.name in COSTS:
        factor, low, high = np.exp(values)
        return f"{factor:.1f}× [{low:.1f}, {high:.1f}]"

    digits = 2 if scale.percent or is_of_ranks else 3
    if finding.is_level:
        scores = scale.direction * values
        ends = scores[1:]
        if scale.percent:
            ends = np.clip(ends, 0, 100)
        low, high = sorted(ends)
        return f"{scores[0]:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"

    lead, low, high = [f"{value:+z.{digits}f}" for value in values.round(digits)]
    if is_of_ranks:
        lead += " ranks"
    return f"{lead} [{low}, {high}]"


def _claim_in_words(claim: Claim) -> str:
    """A wording for a claim that the spec gives none."""
    if claim.beats:
        text = f"{claim.method} beats {listing(claim.beats)}"
    else:
        text = f"{claim.method} reaches {claim.reaches:g}"

    if claim.ranks:
        text += " in mean rank"
    elif claim.metric:
        text += f" in {claim.metric}"

    if claim.datasets:
        text += f" on {listing(claim.datasets)}"
    elif claim.each:
        text += " on each dataset"
    return text
