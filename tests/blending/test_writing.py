"""What a fused file holds, and that it can be read back."""

from pathlib import Path

import pytest
from helpers import table, write


def test_awkward_ids_and_classes_survive_predict_and_fuse(mcs):
    classes = ["a|b", "id", "=x"]
    rows = "".join(f"-k{i},{i % 3 + i / 99},{classes[i % 3]}\n" for i in range(30))
    write("t.csv", "id,x,y\n" + rows)
    mcs("fit", "t.csv", "--spec", write("s.yaml", "member: knn"), "--out", "m.mcs")
    mcs("predict", "m.mcs", "t.csv", "--out", "p.csv")
    assert mcs("fuse", "p.csv", "p.csv", "--rule", "mean").out == Path("p.csv").read_text()


def test_masses_over_sets_with_conflict_belief_and_plausibility(mcs):
    files = (
        write("m.csv", "id,cat,cat|dog\nx,0.6,0.4\n"),
        write("n.csv", "id,dog,dog|cat\nx,0.5,0.5\n"),
    )
    row = table(mcs("fuse", *files, "--rule", "dempster", "--evidence").out).iloc[0]
    expected = {
        "cat": 4 / 7,
        "dog": 3 / 7,
        "conflict": 0.3,
        "belief(cat)": 3 / 7,
        "plausibility(cat)": 5 / 7,
    }
    assert row[list(expected)].tolist() == pytest.approx(list(expected.values()))


def test_bare_labels_stay_as_typed_and_a_fused_file_can_be_fused_again(mcs):
    files = [
        write(f"{i}.csv", f"id,prediction\n1,{a}\n2,{b}\n")
        for i, (a, b) in enumerate([("01", "cat"), ("cat", "=x"), ("01", "=x")])
    ]
    mcs("fuse", *files, "--rule", "vote", "--out", "fused.csv")
    assert table(Path("fused.csv").read_text())["prediction"].tolist() == ["01", "'=x"]
    assert mcs("fuse", "fused.csv", "--rule", "mean").out == Path("fused.csv").read_text()
    done = mcs("fuse", *files[:2], "--rule", "majority")
    assert table(done.out)["prediction"].tolist() == ["", ""]
    assert "coverage is 0.00%" in done.err
