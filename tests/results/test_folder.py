"""A result folder's resolved spec and its records."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import FOUR_FOLDS, VARIED_METHODS, blobs, write, write_rows


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[1]], "line 5 repeats line 2"),
        (lambda lines: ["{\n", *lines], "line 1 is no record"),
    ],
)
def test_a_damaged_line_is_named(mcs, change, message):
    mcs("run", write("s.yaml", FOUR_FOLDS + "member: knn"))
    records = Path("results/s/outcomes.jsonl")
    records.write_text("".join(change(records.read_text("utf-8").splitlines(True))))
    assert message in mcs("report", "results/s", status=2).err


def test_the_resolved_spec_is_complete_portable_and_runs_again(mcs, tmp_path):
    write_rows("mine.csv", *blobs([20, 20], spread=4))
    spec = {"dataset": {"path": str(tmp_path / "mine.csv")}, "methods": VARIED_METHODS}
    first = mcs("run", write("spec.yaml", yaml.dump(spec)), "--seed", 7, "--repeats", 2).out
    assert not any(bytes(tmp_path) in file.read_bytes() for file in Path("results/spec").iterdir())
    header = yaml.safe_load(Path("results/spec/resolved-spec.yaml").read_text("utf-8"))
    assert (header["format"], header["versions"]["numpy"]) == (3, np.__version__)
    assert len(header["datasets"][0]["digest"]) == 64
    assert header["spec"]["methods"]["A"]["pool"]["partitions"] == 30
    assert mcs("run", "results/spec/resolved-spec.yaml", "--no-cache").out == first
