"""A fit's scores on its own held-out rows, as a prediction file that `mcs fuse` reads."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from mcs_cli.blending.writing import decision_blocks, prediction_lines
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.threads import serial_map
from mcs_cli.data.dataset import Dataset
from mcs_cli.io import decision_csv
from mcs_cli.io.arrow import arrow_numbers
from mcs_cli.io.training_ids import TrainingIds
from mcs_cli.system.validation import HeldOut

TRUTH_COLUMN = "y_true"  # which `mcs fuse` never takes for a model


def out_of_fold_lines(
    folds: Sequence[HeldOut], dataset: Dataset, ids: TrainingIds
) -> Iterator[bytes]:
    """Yield CSV as `mcs predict` prints it and with the true classes, in the table's order."""
    rows_of_folds = [fold.rows for fold in folds]
    rows = np.concatenate(rows_of_folds)
    if len(folds) > 1:  # joining puts their rows in order
        rows.sort()
    decision = Decision.joined([fold.decision for fold in folds], rows_of_folds)
    names = dataset.class_list.names

    def true_classes(block: slice) -> dict[str, pa.Array]:
        return {TRUTH_COLUMN: decision_csv.word_cells(dataset.labels[rows[block]], names)}

    blocks = decision_blocks(len(rows), len(names), all_at_once=False)
    return prediction_lines(
        ids.as_text().take(arrow_numbers(rows)),
        decision.on_rows,
        blocks,
        serial_map,
        further=true_classes,
        id_heading=ids.heading,
    )
