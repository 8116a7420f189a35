"""A cost matrix from a table: true classes down, and answers across."""

from pathlib import Path

import numpy as np

from mcs_cli.data.frame import as_text_column
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet


def read_costs(path: Path) -> dict[str, dict[str, float]]:
    """The cost of each answer for each true class, as `costs[true class][answer]`."""
    sheet = open_sheet(path, Format(header=True))
    class_column, *answers = sheet.names
    frame = sheet.read(as_text=[class_column])
    true_classes = as_text_column(frame.columns[class_column]).spellings
    columns = [Column(answer).read(frame, SpellingOverrides()) for answer in answers]
    matrix = np.array(columns).T  # (true class, answer)

    is_square = len(answers) == len(frame) == len(true_classes)
    if not is_square or not np.isfinite(matrix).all():
        raise sheet.error(
            "it needs each true class once down its first column, and a cost for each answer"
        )
    costs = {}
    for true_class, row in zip(true_classes, matrix.tolist(), strict=True):
        costs[true_class] = dict(zip(answers, row, strict=True))
    return costs
