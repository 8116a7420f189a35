"""A run's header and records are read back, or their damage is named."""

import json
from pathlib import Path

import yaml
from small_run import FOLDER, locked_file, record, refusal, small_header

from mcs_cli.results.cell import Absence
from mcs_cli.results.header import Scale
from mcs_cli.results.results import Results


def save(header=None, records=(), folder=FOLDER, ending=""):
    folder.mkdir(parents=True, exist_ok=True)
    text = header if isinstance(header, str) else yaml.safe_dump(header or small_header())
    (folder / "resolved-spec.yaml").write_bytes(text.encode())
    lines = "".join(f"{json.dumps(entry)}\n" for entry in records)
    (folder / "outcomes.jsonl").write_bytes((lines + ending).encode())


def test_records_are_sorted_into_cells_and_an_empty_cell_says_why():
    header = small_header(["net", "svm", "knn"], skipped={"knn": "too large"})
    header["datasets"].append({"name": "far", "unavailable": "offline"})
    records = [record("net", 0), record("svm", 0, error="it broke"), record("net", 1)]
    results = Results(header, records)
    assert results.cells["pets", "net"].records == [records[0], records[2]]
    assert results.cells["pets", "net"].complete
    assert results.cells["pets", "knn"].absence == Absence("skipped", "too large")
    assert results.cells["far", "net"].absence == Absence("not fetched", "offline")
    assert results.cells["far", "net"].expected_trials == 0
    assert results.any_failed
    assert not Results(header, records[:1]).any_failed


def test_the_presentation_comes_from_the_spec_and_a_scale_from_the_header_or_the_catalog():
    header = small_header(spec={"seed": 0, "alpha": 0.1, "metrics": ["other"]})
    header["metrics"] = [Scale("mine", "lower").as_saved()]
    results = Results(header, [])
    assert (results.presentation.alpha, results.presentation.metrics) == (0.1, ["mine"])
    assert results.scale("mine") == Scale("mine", "lower")
    assert results.scale("accuracy").percent
    assert results.was_trained
    assert not Results(small_header(), []).was_trained


def test_a_stopped_run_is_read_up_to_its_last_whole_line_unless_a_finished_one_is_there():
    assert refusal(Results.read, FOLDER).startswith("R has no resolved-spec.yaml; name a folder")
    save(records=[record()], folder=FOLDER / "unfinished", ending='{"dataset": "pe')
    stopped = Results.read(FOLDER)
    assert (stopped.records, stopped.folder) == ([record()], FOLDER / "unfinished")
    records = [record(error="it broke"), record(fold=1, scores={"accuracy": None})]
    save(records=records)
    assert Results.read(FOLDER).records == records


def test_format_1_gets_its_scales_from_the_catalog_and_a_newer_format_is_refused():
    old = {"format": 1, "datasets": [], "methods": []}
    for spec, metrics in [({}, ["accuracy"]), ({"metrics": ["brier", "f1"]}, ["brier", "f1"])]:
        save(old | {"spec": spec})
        results = Results.read(FOLDER)
        assert (list(results.scales), results.header["plugins"]) == (metrics, {})
    save(old | {"format": 4})
    assert refusal(Results.read, FOLDER) == "R was written by a newer mcs; upgrade to read it"


def test_a_damaged_header_is_named_with_the_reason():
    for text, reason in [
        ("format: 3\nspec: a: b\n", "line 2"),
        ("spec: {}", "KeyError"),
        ("format: 3", "KeyError: 'spec'"),
    ]:
        save(text)
        message = refusal(Results.read, FOLDER)
        assert f"resolved-spec.yaml is missing or damaged ({reason}); mend it" in message
    assert "(No such file or directory)" in refusal(Results.without_records, Path("other"))


def test_a_record_that_the_header_does_not_describe_is_named_by_its_line():
    header = small_header()
    header["datasets"].append({"name": "far", "unavailable": "offline"})
    for last, reason in [
        (record("svm", 0), "repeats line 1"),
        (record("svm", 2), "is no record of this run"),
        (record("knn"), "is no record of this run"),
        (record(dataset="far"), "is no record of this run"),
        (record(error=7), "is no record of this run"),
        (record(scores={"accuracy": "high"}), "is no record of this run"),
        (record(scores={}), "is no record of this run"),
        (record(rows=2.5), "is no record of this run"),
        (record(right=None), "is no record of this run"),
    ]:
        save(header, [record("svm", 0), record("svm", 1), last])
        assert f"(line 3 {reason})" in refusal(Results.read, FOLDER)


def test_missing_records_are_damage_and_a_locked_file_is_not(monkeypatch):
    save()
    (FOLDER / "outcomes.jsonl").unlink()
    assert "outcomes.jsonl is missing or damaged (No such file" in refusal(Results.read, FOLDER)
    read_bytes = Path.read_bytes
    for name in ("outcomes.jsonl", "resolved-spec.yaml"):

        def read_unless_locked(path, name=name):
            return locked_file() if path.name == name else read_bytes(path)

        monkeypatch.setattr(Path, "read_bytes", read_unless_locked)
        assert refusal(Results.read, FOLDER).startswith(f"cannot read {FOLDER / name}: in use")
