"""The verdict on whether fusing helps: as a sentence, as a table and as results."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from mcs_cli.blending.candidates import Candidate
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.data.folds import FOLDS
from mcs_cli.evaluation.gains import Gain
from mcs_cli.report.document import Document, render_tables
from mcs_cli.report.table import Row, Table, TableCell, text_row
from mcs_cli.results.header import DatasetInfo, MethodInfo, Record, Scale, new_header
from mcs_cli.results.results import Results

BASELINE = "single-best"
VOTE = "vote"
DATASET = "labelled rows"  # what CSV and JSON call the data
DIGITS = (3, 4, 5)  # after the point; the fewest that tell the scores apart are shown
PERCENT_DIGITS = (2, 3)
TIE_DECIMALS = 9  # scores that agree so far differ only by rounding


@dataclass(frozen=True)
class Verdict:
    """How each rule did on the labelled rows, against the best that a single source can do."""

    scale: Scale
    rows: int
    source_scores: dict[str, float]  # of each source as it was given
    baseline: str  # the best that one source can do, in words
    baseline_score: float
    rule_scores: dict[str, float]
    gains: dict[str, Gain]  # of the rules, over the baseline
    candidates: dict[str, Candidate]
    is_one_source: bool  # whether all files are copies or recalibrations of one
    shortage: str | None  # why there are too few rows to judge, if there are
    skipped: dict[str, str]  # why each of these rules does not suit the sources
    failed: dict[str, str]  # the error of each of these rules

    @property
    def baseline_row(self) -> str:
        """The baseline's name in a table."""
        return BASELINE

    @property
    def best(self) -> Candidate | None:
        """The rule that gains most among those that are shown to help, or else among all."""
        if not self.gains:
            return None
        helpful = [rule for rule in self.gains if self.helps(rule)]
        name = max(helpful or self.gains, key=lambda rule: self.gains[rule].estimate)
        return self.candidates[name]

    def helps(self, rule: str) -> bool:
        """Whether a rule is shown to beat the baseline: its gain's whole interval is above 0."""
        return self.shortage is None and not self.is_one_source and self.gains[rule].low > 0

    def finding(self, rule: str) -> str:
        """Whether this rule is shown to help, as a sentence."""
        if len(self.source_scores) == 1:
            return "Fusing does not help: there is only one source."
        if self.is_one_source:
            return "Fusing does not help: the files are one source, copied or recalibrated."
        if self.shortage is not None:
            return f"Too few rows to judge whether fusing helps: {self.shortage}."
        gain = self.gains[rule]
        if gain.estimate <= 0:
            return f"Fusing does not help: {rule} is no better than one file, {self.baseline}."
        lead = f"{rule} beats the best single file by {self._gain_in_words(gain)}"
        if self.helps(rule):
            return f"Fusing helps: {lead}."
        return f"Fusing is not shown to help: {lead}, which may be chance."

    def advice(self) -> str:
        """The finding on the best rule, and how to get that rule if it helps."""
        best = self.best
        if best is None:
            return "No rule could be compared with the best single file."
        if self.helps(best.name):
            return f"{self.finding(best.name)} Use {quoted(*best.options)}."
        return self.finding(best.name)

    def advice_on(self, rule: str) -> str:
        """The finding on the one rule that was requested, and on it calibrated if that helps."""
        best = self.best
        if best is None or best.name == rule or not self.helps(best.name):
            return self.finding(rule)
        if not self.helps(rule):
            return f"Plain {rule} is not shown to help, but calibrated it is. {self.advice()}"
        gain = self.gains[best.name]
        return (
            f"{self.finding(rule)} Calibrated, it gains {self._format(gain.estimate)} "
            f"({self._interval(gain)}). Use {quoted(*best.options)}."
        )

    def render(self, form: str, width: int, order: Sequence[str]) -> str:
        """The verdict in one of the formats of a report. The sources are numbered in `order`."""
        scores = {self.baseline_row: self.baseline_score, **self.rule_scores}
        scores |= self._source_rows(order)
        if form == "csv":
            return Document(self._as_results(scores)).render(form)
        if form == "json":
            return self._as_json(scores)
        text = render_tables([self._as_table(scores)], form, width)
        if form == "table":
            text += f"\n{textwrap.fill(self.advice(), width, break_on_hyphens=False)}\n"
        return text

    def _source_rows(self, order: Sequence[str]) -> dict[str, float]:
        """The sources' scores, under the names that they have in a table."""
        scores = {}
        for number, name in enumerate(order, start=1):
            scores[f"file {number}: {name}"] = self.source_scores[name]
        return scores

    def _baseline_in_words(self) -> str:
        return (
            f"{BASELINE}, the best that one file does with the rules' calibration and threshold: "
            f"{self.baseline}"
        )

    def _gain_in_words(self, gain: Gain) -> str:
        unit = " points" if self.scale.percent else ""
        return (
            f"{self._format(gain.estimate)}{unit} in {self.scale.name} "
            f"(95% interval {self._interval(gain)}, p = {gain.p:.2g})"
        )

    def _format(self, value: float) -> str:
        """A score or a gain, in the metric's unit."""
        return f"{value * self.scale.unit:z.{self._digits()}f}"

    def _digits(self) -> int:
        """The fewest decimals that tell all different scores apart, within a limit."""
        scores = [self.baseline_score, *self.rule_scores.values(), *self.source_scores.values()]
        distinct = set()
        for score in scores:
            distinct.add(round(score * self.scale.unit, TIE_DECIMALS))
        choices = PERCENT_DIGITS if self.scale.percent else DIGITS
        for digits in choices:
            rounded = {round(score, digits) for score in distinct}
            if len(rounded) == len(distinct):
                return digits
        return choices[-1]

    def _interval(self, gain: Gain) -> str:
        return f"{self._format(gain.low)} to {self._format(gain.high)}"

    def _as_table(self, scores: dict[str, float]) -> Table:
        header = ["Method", self.scale.heading, "Gain"]
        notes = [
            f"On {self.rows:,} labelled rows; whatever learns is {FOLDS}-fold cross-validated. "
            f"Gains are over {self._baseline_in_words()}."
        ]
        if self.shortage is None:
            header.append("95% interval")
            notes.append(
                "+ and - mark a gain or a loss. The intervals are paired over rows, and hold for "
                "all rules at once."
            )
        notes += _notes_by_reason("Skipped", self.skipped)
        notes += _notes_by_reason("Failed", self.failed)

        ranked = sorted(scores, key=lambda name: -self.scale.direction * scores[name])
        rows = []
        for name in ranked:
            row = self._row(name, scores[name], is_best=name == ranked[0])
            rows.append(row[: len(header)])  # too few rows get no interval
        return Table("Fusing the files", header, rows, notes=notes)

    def _row(self, name: str, score: float, is_best: bool) -> Row:
        """A method's name, score, gain and interval. Only rules have the last two."""
        gain = self.gains.get(name)
        if gain is None:
            return [TableCell(name), TableCell(self._format(score), is_best), *text_row("", "")]
        sign = 0
        if self.helps(name):
            sign = 1
        elif gain.high < 0 and self.shortage is None:
            sign = -1
        return [
            TableCell(name),
            TableCell(self._format(score), is_best, sign),
            *text_row(self._format(gain.estimate), self._interval(gain)),
        ]

    def _as_json(self, scores: dict[str, float]) -> str:
        """A report's JSON, with the gains and the advice added."""
        report = Document(self._as_results(scores))
        content = json.loads(report.render("json"))
        content["gains"] = {}
        if self.shortage is None:
            content["gains"] = {rule: gain._asdict() for rule, gain in self.gains.items()}
        content["best_single"] = self.baseline
        content["verdict"] = self.advice()
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    def _as_results(self, scores: dict[str, float]) -> Results:
        """The scores as the results of a run with one dataset and one trial."""
        records = []
        for method, score in scores.items():
            records.append(Record(dataset=DATASET, method=method, scores={self.scale.name: score}))
        for method, reason in self.failed.items():
            records.append(Record(dataset=DATASET, method=method, error=reason))
        names = [*scores, *self.failed, *self.skipped]
        methods = [MethodInfo(name=name) for name in names]
        dataset = DatasetInfo(name=DATASET, trials=1, skipped=self.skipped)
        presentation = {"baseline": self.baseline_row, "ranked": True}
        return Results(new_header(presentation, [self.scale], [dataset], methods), records)


class VerdictAgainstVote(Verdict):
    """The verdict on sources that each answer only some items.

    Its baseline is their vote, calibrated if that does it good.
    """

    @property
    def baseline_row(self) -> str:
        return self.baseline

    @property
    def best(self) -> Candidate:
        """The best of the other rules, or the vote if none of them gains."""
        best = super().best
        if best is None or self.gains[best.name].estimate <= 0:
            return self.candidates[self.baseline]
        return best

    def helps(self, rule: str) -> bool:
        return rule in self.gains and super().helps(rule)

    def finding(self, rule: str) -> str:
        """Whether this rule is shown to beat the vote, as a sentence."""
        if self.shortage is not None:
            return f"Too few rows to judge whether a rule beats the vote: {self.shortage}."
        baseline_score = self._format(self.baseline_score)
        if rule not in self.gains:
            return f"No rule beats {self.baseline}: {baseline_score} in {self.scale.name}."
        gain = self.gains[rule]
        scores = f"{self._format(self.rule_scores[rule])} against {baseline_score}"
        if gain.estimate <= 0:
            return f"{rule} is no better than {self.baseline} in {self.scale.name}: {scores}."
        lead = f"{rule} beats {self.baseline}, {scores}, by {self._gain_in_words(gain)}"
        if self.helps(rule):
            return f"{lead}."
        return f"{lead}, which may be chance."

    def advice(self) -> str:
        """The finding on the best rule, and how to get its rows, as one of the rules is needed."""
        best = self.best
        return f"{self.finding(best.name)} For the fused rows, use {quoted(*best.options)}."

    def _source_rows(self, order: Sequence[str]) -> dict[str, float]:
        return {}  # each source has answered other items, so their scores would not compare

    def _baseline_in_words(self) -> str:
        return f"{self.baseline}, with the rules' calibration and threshold"


def _notes_by_reason(word: str, reasons: dict[str, str]) -> list[str]:
    """A note for each reason, with the rules that it applies to."""
    rules: dict[str, list[str]] = {}
    for rule, reason in reasons.items():
        rules.setdefault(reason, []).append(rule)
    notes = []
    for reason, names in rules.items():
        notes.append(f"{word} ({listing(names)}): {reason}.")
    return notes
