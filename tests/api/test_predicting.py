"""Reading new rows for a saved model, and predicting them in blocks."""

from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
from helpers import table, write

from mcs_cli import Ensemble, InputError
from mcs_cli.api import predict
from mcs_cli.core.threads import serial_map
from mcs_cli.data.source import Format
from mcs_cli.system.model_file import SavedModel

TRAINING = pd.DataFrame({"size": [0.5, 1, 2, 7, 8, 9], "ward": ["01", "01", "01", "x", "x", "x"]})


def model_of(frame=TRAINING, member="naive-bayes", **stages):
    fitted = Ensemble(member, "single", **stages).fit(frame, list("aaabbb"))
    return SavedModel(fitted.system_, fitted._schema, {})


def read(model, text, id_column=None):
    rows = predict.read_rows(model, Path(write("new.csv", text)), Format(), id_column)
    return [str(row_id) for row_id in rows.ids.to_pylist()], rows.features


def test_ids_come_from_the_requested_column_or_from_id_or_are_row_numbers():
    model = model_of()
    text = "code,id,size,ward\n1.50,08,1,01\n"
    assert read(model, text)[0] == ["08"]
    assert read(model, text, "code")[0] == ["1.50"]
    assert read(model, text, "")[0] == ["1"]
    assert read(model, "size,ward\n5,01\n")[0] == ["1"]
    with pytest.raises(InputError, match="absent"):
        read(model, text, "absent")


def test_ids_are_read_as_text_whatever_they_look_like():
    assert read(model_of(), "id,size,ward\ntrue,1,x\nNA,2,x\n1e3,3,x\n")[0] == ["true", "NA", "1e3"]


def test_a_feature_called_id_does_not_name_the_rows():
    model = model_of(TRAINING.rename(columns={"size": "id"}), keep=["id"])
    assert read(model, "id,ward\n5,x\n")[0] == ["1"]


def test_only_rows_without_any_value_are_warned_of(caplog):
    model = model_of()
    with caplog.at_level("INFO", "mcs_cli"):
        _, features = read(model, "id,size,ward\na,1,\nb,,x\n")
        read(model, "id,size,ward\na,1,x\nb,,\nc,2,x\nd,,\n")
    assert features.raw is None
    assert caplog.messages[-3:] == [
        "Read new.csv: 2 rows",
        "Read new.csv: 4 rows",
        "in new.csv, 2 rows without any value, the first on line 3, got an answer all the same",
    ]


def test_unanswered_rows_are_counted(caplog):
    model = model_of(TRAINING[["size"]], fusion={"name": "mean", "abstain": 0.9})
    new = Path(write("new.csv", "id,size\np,1\nq,\n"))
    rows = predict.read_rows(model, new, Format(), None)
    with caplog.at_level("INFO", "mcs_cli"):
        printed = b"".join(predict.predict_as_csv(model, rows, None)).decode()
    assert table(printed)["prediction"].tolist() == ["a", ""]
    assert caplog.messages[-1] == "No answer for 1 row(s): coverage is 50.00%."


def test_blocks_leave_room_for_working_memory_and_only_several_get_threads(monkeypatch):
    model = model_of(member=["naive-bayes"] * 3)
    new = Path(write("new.csv", "size,ward\n1,01\n8,x\n"))
    rows = predict.read_rows(model, new, Format(), None)
    cuts = [[slice(0, 2)], [slice(0, 1), slice(1, 2)]]
    jobs_used = []

    def decision_blocks(rows, cells_per_row, all_at_once):
        assert (rows, cells_per_row, all_at_once) == (2, 500, False)
        return cuts.pop()

    def threads(jobs):
        jobs_used.append(jobs)
        return nullcontext(serial_map)

    monkeypatch.setattr(predict, "decision_blocks", decision_blocks)
    monkeypatch.setattr(predict, "threads", threads)
    in_two = b"".join(predict.predict_as_csv(model, rows, None))
    assert b"".join(predict.predict_as_csv(model, rows, None)) == in_two
    assert jobs_used == [-1, None]
