"""A cost matrix from a table: true classes down, and answers across."""

from pathlib import Path

import numpy as np

from mcs_cli.data.frame import as_words
from mcs_cli.data.kinds import Column, Overrides
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet


def read_costs(path: Path) -> dict[str, dict[str, float]]:
    sheet = open_sheet(path, Format(header=True))
    first, *answers = sheet.names
    frame = sheet.read([first])
    truth = as_words(frame.columns[first])
    costs = np.array([Column(name).read(frame, Overrides()) for name in answers]).T
    if not len(answers) == len(truth) == len(truth.spellings) or not np.isfinite(costs).all():
        raise sheet.error(
            "it needs each true class once down its first column, and a cost for each answer"
        )
    return {
        name: dict(zip(answers, own, strict=True))
        for name, own in zip(truth.spellings, costs.tolist(), strict=True)
    }
