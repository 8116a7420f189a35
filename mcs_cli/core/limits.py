"""Sizes past which mcs refuses to work. docs/spec.md lists them for users."""

from mcs_cli.core.errors import InputError

SPEC_BYTES = 200_000
SPEC_DEPTH = 20
SPEC_VALUES = 100_000  # with aliases expanded
METHODS = 1_000
POOL_SIZE = 10_000
TRIALS = 1_000_000
CLASSES = 1_000
FOCAL_SETS = 4_096  # every subset of 12 classes
UNION_CLASSES = 12  # where every union of classes may get a mass
CORRECTION_CLASSES = 50  # for the correction by self-organising maps
SVM_CLASSES = 100  # an SVM trains a machine for each pair of classes
ROTATED_COLUMNS = 2_000
BOLD_CLASSES = 11  # for the bold rule of combination
BOOSTING_CLASSES = 100  # boosting grows a tree for each class, every round
STACKED_WEIGHTS = 500_000
NET_WEIGHTS = 5_000_000
ARRAY_CELLS = 1_000_000_000  # a pool's outputs in one trial, or a search's population
TABLE_CELLS = 2_000_000_000  # a sparse file is read as a full table
ANSWER_CELLS = 25_000_000  # in any one array that is made of sources' answers
UNPACKED_BYTES = 1_000_000_000  # of a gzip file, a table in a zip archive, or a workbook
ONNX_NODES = 20_000_000  # in all trees; a file may not pass 2 GB
GRID_POINTS = 1_000
PATIENCE = 30  # seconds that a cluster may have no worker, unless the user says otherwise


def require(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a count that is over its limit. `what` is the plural noun for what was counted."""
    if count > limit:
        raise InputError(f"{count:,} {what} is over the limit of {limit:,}; {remedy}")
