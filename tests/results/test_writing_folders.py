"""A result folder takes a whole run or none, and touches only the files that mcs wrote."""

from pathlib import Path

import filelock
import numpy as np
from small_run import FOLDER, add_fold, record, refusal, small_header, write_run

from mcs_cli.core.files import InUseError
from mcs_cli.core.spared_inputs import forget_inputs, note_input
from mcs_cli.results import folder as folder_module
from mcs_cli.results.folder import ResultFolder
from mcs_cli.results.results import Results
from mcs_cli.results.row_answers import read_answers

RUN = ["outcomes.jsonl", "predictions.csv", "resolved-spec.yaml", "scores.parquet"]


def text_of(name):
    return (FOLDER / name).read_bytes().decode()


def put(name, text="mine"):
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_bytes(text.encode())


def visible():
    return sorted(path.name for path in FOLDER.iterdir() if not path.name.startswith("."))


def test_a_run_leaves_its_predictions_records_and_tables_and_lists_them():
    write_run(tables={"table.txt": "é"})
    assert visible() == text_of(".mcs-files").split() == [*RUN, "table.txt"]
    assert text_of("table.txt") == "é"
    assert text_of("predictions.csv").split("\n") == [
        "dataset,repeat,fold,row,truth,net,svm",
        "pets,0,0,1,cat,cat,",
        "pets,0,0,3,'=dog,'=dog,",
        "pets,0,0,4,'=dog,cat,",
        "pets,0,1,2,cat,cat,",
        "pets,0,1,5,'=dog,'=dog,",
        "",
    ]
    assert Results.read(FOLDER).records[2:] == [
        record("net", 1),
        record("svm", 1, error="it broke"),
    ]


def test_a_split_on_which_the_only_method_fails_keeps_its_true_classes():
    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header(["net"]))
        folder.append([record(error="it broke")], {}, np.array([4]), np.array([1]), ["a", "b"])
    assert text_of("unfinished/predictions.csv").endswith("truth,net\npets,0,0,5,b,\n")


def test_the_header_is_plain_yaml_in_its_own_order_and_no_column_is_named_twice():
    sizes = [1, 2]
    spec = {"title": "é", "first": sizes, "again": sizes, "notes": ["word"] * 15}
    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header(["row", "row (method)", "a,b"], spec))
    lines = text_of("unfinished/resolved-spec.yaml").splitlines()
    assert lines[0] == "format: 3"
    assert lines[3:7] == ["spec:", "  title: é", "  first: [1, 2]", "  again: [1, 2]"]
    assert text_of("unfinished/predictions.csv") == (
        'dataset,repeat,fold,row,truth,row (method) (method),row (method),"a,b"\n'
    )


def test_a_stopped_run_keeps_its_splits_beside_the_last_run_until_another_begins():
    write_run()
    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header())
        add_fold(folder, 0)
        assert text_of("unfinished/outcomes.jsonl").count("\n") == 2
    assert len(Results.read(FOLDER).records) == 4
    assert len(read_answers(Results.read(FOLDER / "unfinished"))) == 1
    assert all(file.closed for file in folder._open_files.values())

    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header())
        folder.finish({})
    assert visible() == RUN[:3]


def test_a_run_deletes_the_last_ones_figures_and_nothing_of_the_users():
    write_run(tables={"table.md": ""})
    ResultFolder(FOLDER).write_files({"figures/a.svg": b"a", "report.html": b"page"})
    assert text_of("figures/a.svg") == "a"
    put("notes.txt")
    Path("outside.txt").touch()
    put(".mcs-files", text_of(".mcs-files") + "../outside.txt\n")
    write_run()
    assert visible() == ["notes.txt", *RUN]
    assert Path("outside.txt").exists()


def test_a_users_file_is_never_replaced_whenever_it_appears():
    def assert_refused(name, action, *arguments):
        put(name)
        assert refusal(action, *arguments).startswith(f"{FOLDER / name} was not written by mcs")
        assert text_of(name) == "mine"
        (FOLDER / name).unlink()

    with ResultFolder.locked(FOLDER) as folder:
        assert_refused("table.txt", folder.begin, small_header())
        assert_refused("unfinished/table.txt", folder.begin, small_header())
        assert_refused("report.html", folder.write_files, {"report.html": b""})
        folder.begin(small_header())
        assert_refused("table.txt", folder.finish, {"table.txt": ""})


def test_a_file_that_is_gone_drops_out_of_the_ledger():
    folder = ResultFolder(FOLDER)
    put("notes.txt")
    folder.write_files({"a.svg": b"", "b.svg": b""})
    (FOLDER / "a.svg").unlink()
    folder.write_files({"c.svg": b""})
    assert text_of(".mcs-files") == "b.svg\nc.svg\n"


def test_an_input_is_never_replaced_or_deleted():
    folder = ResultFolder(FOLDER)
    put(".mcs-files", "old.txt\n")
    for name in ("old.txt", "costs.csv", "unfinished/costs.csv", "report.html", "figures/a.pdf"):
        put(name)
        note_input(FOLDER / name)
        assert refusal(folder.check_run).startswith(f"{FOLDER / name} is one of the inputs")
        assert "one of the inputs" in refusal(folder.write_files, {name: b""})
        forget_inputs()
    put("figures/rows.csv")
    note_input(FOLDER / "figures/rows.csv")
    folder.check_run()


def test_a_result_that_is_open_elsewhere_stops_a_run_before_it_begins(monkeypatch):
    write_run()
    checked = []
    monkeypatch.setattr(folder_module, "require_closed", lambda path: checked.append(path.name))
    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header())
    assert checked == RUN


def test_a_run_that_cannot_be_moved_up_stays_whole_and_listed(monkeypatch):
    def in_use(drafts, stale):
        raise InUseError(Path("table.txt"))

    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(small_header())
        monkeypatch.setattr(folder_module, "replace_together", in_use)
        message = refusal(folder.finish, {"table.txt": "new"})
    assert f"The run is not lost: its files are whole in {FOLDER / 'unfinished'}" in message
    assert text_of("unfinished/table.txt") == "new"
    assert {"table.txt", "unfinished/table.txt"} < set(text_of(".mcs-files").split())


def test_the_lock_is_held_for_the_run_and_a_long_wait_for_it_is_explained(monkeypatch, caplog):
    events = []

    class BusyLock:
        def __init__(self, path):
            pass

        def acquire(self, timeout=None):
            if timeout is not None:
                raise filelock.Timeout("lock")
            events.append("acquired")

        def release(self):
            events.append("released")

    monkeypatch.setattr(filelock, "FileLock", BusyLock)
    with caplog.at_level("INFO", "mcs_cli"), ResultFolder.locked(FOLDER):
        events.append("ran")
    assert events == ["acquired", "ran", "released"]
    assert caplog.messages == ["Waiting for another run that writes to R."]
    assert FOLDER.is_dir()
