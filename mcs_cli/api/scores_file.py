"""Anyone's table of scores, datasets down and methods across, as results to report on."""

import logging
from pathlib import Path

from mcs_cli.core.errors import unknown
from mcs_cli.core.version import __version__
from mcs_cli.data.source import Format
from mcs_cli.io.sheet import Sheet
from mcs_cli.results.results import FORMAT, Results

SUMMARY_ROWS = ("average", "avg", "mean", "median", "total", "rank", "mean rank", "average rank")


def read_scores(path: Path, form: Format, lower_is_better: bool, wishes: dict) -> Results:
    sheet = Sheet.open(path, form.model_copy(update={"header": form.header is not False}))
    first, *methods = sheet.filled_names()
    frame = sheet.read([first])
    summaries = frame[first].str.lower().isin(SUMMARY_ROWS)
    if summaries.any():
        logging.getLogger(__name__).info(
            f"Left out the summary row {frame[first][summaries].iloc[0]!r}."
        )
    frame = frame[~summaries]
    if len(methods) < 2 or frame.empty:
        raise sheet.error("it needs a column of dataset names, and then two or more of scores")
    if (wrong := frame[first].isna() | frame[first].duplicated()).any():
        raise sheet.error(
            f"the dataset on line {sheet.line(wrong.idxmax())} needs a name of its own"
        )
    if wishes.get("baseline", methods[0]) not in methods:
        raise unknown("baseline", wishes["baseline"], methods)
    metric, records = "loss" if lower_is_better else "score", []
    for method in methods:
        scores = sheet.numbers(frame[method], "give plain numbers")
        if scores.isna().any():
            line = sheet.line(scores.isna().idxmax())
            raise sheet.error(f"{method!r} has no score on line {line}; ranks need a full table")
        records += [
            {"dataset": dataset, "method": method, "scores": {metric: score}}
            for dataset, score in zip(frame[first], scores, strict=True)
        ]
    header = {
        "format": FORMAT,
        "versions": {"mcs-cli": __version__},
        "spec": {"title": path.stem, "metrics": [metric], "ranked": True, **wishes},
        "datasets": [{"name": name, "trials": 1} for name in frame[first]],
        "methods": [{"name": name} for name in methods],
    }
    return Results(header, records)
