"""Decisions as CSV: `id,prediction`, then each class's score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import Array, row_blocks
from mcs_cli.report.formats import csv_field

DIGITS = 9
_THREE_DIGITS = np.array([f"{n:03d}" for n in range(1000)], "S3")


def prediction_lines(
    ids: pd.Index, classes: list[str], decision: Decision, evidence: bool = False
) -> Iterator[str]:
    """The file in pieces. A row on which the rule abstains has an empty prediction."""
    header, columns = ["id", "prediction", *classes], [decision.scores]
    if evidence and (combined := decision.evidence):
        header += [
            "conflict",
            *(f"{kind}({name})" for kind in ("belief", "plausibility") for name in classes),
        ]
        columns += [
            combined.conflict[:, None],
            combined.masses.belief(),
            combined.masses.plausibility(),
        ]
    yield ",".join(map(csv_field, header)) + "\n"
    labels = np.array([*map(csv_field, classes), ""], object)[decision.labels]
    for rows in row_blocks(len(ids), len(header)):
        names = [*map(str, ids[rows].tolist())]
        if not "".join(names).isalnum():
            names = [*map(csv_field, names)]
        numbers = _fixed_point(np.hstack([column[rows] for column in columns]))
        yield "".join(
            [f"{a},{b}{c}\n" for a, b, c in zip(names, labels[rows].tolist(), numbers, strict=True)]
        )


def _fixed_point(shares: Array) -> list[str]:
    """Rows of numbers in [0, 1] as ",0.123456789,...": far faster than formatting each."""
    rest = np.rint(shares.clip(0, 1) * 10**DIGITS).astype(np.uint32)
    cells = np.empty((*shares.shape, 1 + DIGITS // 3), "S3")
    for place in range(DIGITS // 3, 0, -1):
        rest, digits = np.divmod(rest, 1000)
        cells[..., place] = _THREE_DIGITS[digits]
    cells[..., 0] = np.array([b",0.", b",1."])[rest]
    return [
        line.decode()
        for line in cells.reshape(len(shares), -1).view(f"S{cells[0].nbytes}")[:, 0].tolist()
    ]
