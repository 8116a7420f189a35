"""The tables that set what a paper published beside what was measured."""

import re
from collections import defaultdict
from dataclasses import astuple

import numpy as np

from mcs_cli.report.claims import RULE, judge
from mcs_cli.report.table import Row, Table, text_row
from mcs_cli.results.presentation import TIMED
from mcs_cli.results.results import Results

LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?")  # of a published score such as "93.1 ± 0.4"


def claim_table(results: Results, timed: bool) -> Table:
    """Each claim with its verdict. Those about times vary from run to run, and need `timed`."""
    rows = []
    for claim in results.presentation.claims:
        if timed or claim.metric not in TIMED:
            judgement = judge(results, claim)
            rows.append(text_row(*astuple(judgement)))
    header = ["Claim", "Published", "Ours [95% interval]", "Verdict"]
    return Table("Claims", header, rows, notes=[RULE], label_columns=len(header))


def published_table(results: Results) -> Table:
    """For each dataset, a row of the published scores above a row of ours, in the first metric."""
    published = results.presentation.published
    metric = results.presentation.metrics[0]
    scale = results.scale(metric)
    methods = []
    for method in results.methods:
        if any(method in scores for scores in published.values()):
            methods.append(method)

    rows = []
    for dataset, scores in published.items():
        published_texts = []
        our_texts = []
        for method in methods:
            cell = results.cells[dataset, method].for_metric(metric)
            published_texts.append(scores.get(method))
            our_texts.append(cell.status or scale.text(cell.mean(metric)))
        rows.append(text_row(dataset, "published", *published_texts))
        rows.append(text_row("", "ours", *our_texts))

    footer = []
    if len(published) > 1:
        footer = _average_rows(results, methods, metric)
    header = ["Dataset", "Whose", *methods]
    return Table(f"Published beside measured: {metric}", header, rows, footer, label_columns=2)


def _average_rows(results: Results, methods: list[str], metric: str) -> list[Row]:
    """The published averages and ours, each over the datasets where a method has both scores."""
    scale = results.scale(metric)
    score_pairs = defaultdict(list)  # of each method: (published, ours) on each such dataset
    for dataset, scores in results.presentation.published.items():
        for method, text in scores.items():
            cell = results.cells[dataset, method].for_metric(metric)
            number = LEADING_NUMBER.match(text)
            if cell.complete and number:
                score_pairs[method].append((float(number[0]) / scale.unit, cell.mean(metric)))

    published_row = text_row("Average", "published")
    our_row = text_row("", "ours")
    for method in methods:
        published_average = our_average = None
        if len(score_pairs[method]) > 1:
            published_average, our_average = np.mean(score_pairs[method], axis=0)
        published_row += text_row(scale.text(published_average))
        our_row += text_row(scale.text(our_average))
    return [published_row, our_row]
