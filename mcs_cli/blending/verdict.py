"""What a comparison of rules found: as a sentence, as a table and as results."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from mcs_cli.blending.candidates import Candidate
from mcs_cli.core.shell import quoted
from mcs_cli.core.words import listing
from mcs_cli.data.folds import FOLDS
from mcs_cli.evaluation.gains import Gain
from mcs_cli.report.document import Document, render
from mcs_cli.report.table import Row, Table, TableCell, plain
from mcs_cli.results.header import AboutDataset, AboutMethod, Record, Scale, header_of
from mcs_cli.results.results import Results

BASELINE = "single-best"
DATASET = "labelled rows"
DIGITS = (3, 4, 5)  # after the point; the fewest that tell the scores apart are shown
PERCENT_DIGITS = (2, 3)


@dataclass(frozen=True)
class Verdict:
    scale: Scale
    rows: int
    files: dict[str, float]  # each source's score, as it was given
    baseline: str  # the best that one source can do, in words
    baseline_score: float
    scores: dict[str, float]  # of the rules
    gains: dict[str, Gain]  # of the rules, over the baseline
    candidates: dict[str, Candidate]
    is_one_source: bool  # whether all files are copies or recalibrations of one
    shortage: str | None  # why there are too few rows to judge, if there are
    skipped: dict[str, str]
    failed: dict[str, str]

    @property
    def best(self) -> Candidate | None:
        """The highest among the rules that are shown to help, or else among all."""
        if not self.gains:
            return None
        name = max(self.gains, key=lambda rule: (self.helps(rule), self.gains[rule].estimate))
        return self.candidates[name]

    def helps(self, rule: str) -> bool:
        return self.shortage is None and not self.is_one_source and self.gains[rule].low > 0

    def finding(self, rule: str) -> str:
        """Whether this rule is shown to help, as a sentence."""
        if len(self.files) == 1:
            return "Fusing does not help: there is only one source."
        if self.is_one_source:
            return "Fusing does not help: the files are one source, copied or recalibrated."
        if self.shortage is not None:
            return f"Too few rows to judge whether fusing helps: {self.shortage}."
        gain = self.gains[rule]
        if gain.estimate <= 0:
            return f"Fusing does not help: {rule} is no better than one file, {self.baseline}."
        unit = " points" if self.scale.percent else ""
        lead = (
            f"{rule} beats the best single file by {self._text(gain.estimate)}{unit} in "
            f"{self.scale.name} (95% interval {self._interval(gain)}, p = {gain.p:.2g})"
        )
        if self.helps(rule):
            return f"Fusing helps: {lead}."
        return f"Fusing is not shown to help: {lead}, which may be chance."

    def advice(self) -> str:
        """The finding on the best rule, and how to get that rule if it helps."""
        if self.best is None:
            return "No rule could be compared with the best single file."
        if self.helps(self.best.name):
            return f"{self.finding(self.best.name)} Use {quoted(*self.best.options)}."
        return self.finding(self.best.name)

    def advice_on(self, rule: str) -> str:
        """The finding on the one rule that was asked for, and on it with a calibration."""
        best = self.best
        if best is None or best.name == rule or not self.helps(best.name):
            return self.finding(rule)
        if not self.helps(rule):
            return f"Plain {rule} is not shown to help, but calibrated it is. {self.advice()}"
        gain = self.gains[best.name]
        return (
            f"{self.finding(rule)} Calibrated, it gains {self._text(gain.estimate)} "
            f"({self._interval(gain)}). Use {quoted(*best.options)}."
        )

    def render(self, form: str, width: int, order: Sequence[str]) -> str:
        """In one of the formats of a report. The files are numbered in this `order`."""
        scores = {BASELINE: self.baseline_score, **self.scores}
        for number, name in enumerate(order, start=1):
            scores[f"file {number}: {name}"] = self.files[name]
        if form == "csv":
            return Document(self._results(scores)).render(form)
        if form == "json":
            return self._json(scores)
        text = render([self._table(scores)], form, width)
        if form == "table":
            text += f"\n{textwrap.fill(self.advice(), width, break_on_hyphens=False)}\n"
        return text

    def _text(self, value: float) -> str:
        scores = [self.baseline_score, *self.scores.values(), *self.files.values()]
        distinct = {round(score * self.scale.unit, 9) for score in scores}
        for digits in PERCENT_DIGITS if self.scale.percent else DIGITS:
            if len({round(score, digits) for score in distinct}) == len(distinct):
                break
        return f"{value * self.scale.unit:z.{digits}f}"

    def _interval(self, gain: Gain) -> str:
        return f"{self._text(gain.low)} to {self._text(gain.high)}"

    def _table(self, scores: dict[str, float]) -> Table:
        ranked = sorted(scores, key=lambda name: -self.scale.direction * scores[name])
        rows = [self._row(name, scores[name], name == ranked[0]) for name in ranked]
        header = ["Method", self.scale.heading, "Gain"]
        notes = [
            f"On {self.rows:,} labelled rows; whatever learns is {FOLDS}-fold cross-validated. "
            f"Gains are over {BASELINE}, the best that one file does with the rules' calibration "
            f"and threshold: {self.baseline}."
        ]
        if self.shortage is None:
            header.append("95% interval")
            notes.append(
                "+ and - mark a gain or a loss. The intervals are paired over rows, and hold for "
                "all rules at once."
            )
        notes += _grouped("Skipped", self.skipped)
        notes += _grouped("Failed", self.failed)
        return Table("Fusing the files", header, [row[: len(header)] for row in rows], notes=notes)

    def _row(self, name: str, score: float, is_best: bool) -> Row:
        gain = self.gains.get(name)
        if gain is None:
            return [TableCell(name), TableCell(self._text(score), is_best), *plain("", "")]
        sign = 0
        if self.helps(name):
            sign = 1
        elif gain.high < 0 and self.shortage is None:
            sign = -1
        score_entry = TableCell(self._text(score), is_best, sign)
        return [
            TableCell(name),
            score_entry,
            *plain(self._text(gain.estimate), self._interval(gain)),
        ]

    def _json(self, scores: dict[str, float]) -> str:
        content = json.loads(Document(self._results(scores)).render("json"))
        content["gains"] = {}
        if self.shortage is None:
            content["gains"] = {rule: gain._asdict() for rule, gain in self.gains.items()}
        content["best_single"] = self.baseline
        content["verdict"] = self.advice()
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    def _results(self, scores: dict[str, float]) -> Results:
        records = []
        for method, score in scores.items():
            records.append(Record(dataset=DATASET, method=method, scores={self.scale.name: score}))
        for method, reason in self.failed.items():
            records.append(Record(dataset=DATASET, method=method, error=reason))
        methods = [AboutMethod(name=method) for method in [*scores, *self.failed, *self.skipped]]
        dataset = AboutDataset(name=DATASET, trials=1, skipped=self.skipped)
        presentation = {"baseline": BASELINE, "ranked": True}
        return Results(header_of(presentation, [self.scale], [dataset], methods), records)


def _grouped(word: str, reasons: dict[str, str]) -> list[str]:
    """A note for each reason, with the rules that it applies to."""
    rules: dict[str, list[str]] = {}
    for rule, reason in reasons.items():
        rules.setdefault(reason, []).append(rule)
    return [f"{word} ({listing(names)}): {reason}." for reason, names in rules.items()]
