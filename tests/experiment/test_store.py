"""The store spares what was trained before, and is never stale."""

import sys
import zipfile
from pathlib import Path

import pytest
from helpers import FOUR_FOLDS, PROBE, blobs, fits, means, write, write_rows

from mcs_cli import run
from mcs_cli.experiment import environment

SPEC = FOUR_FOLDS + "member: probe.Probe\npool: {name: bagging, size: 2}\n"
RUN_MINE = ("run", "spec.yaml", "--plugin", "mine.py", "--format", "csv")
RULE = """
    import helper
    from mcs_cli import rule

    @rule("mine")
    def mine(supports):
        return helper.pick(supports)
"""


@pytest.fixture
def trains(mcs):
    """Run a spec, check that it prints what a fresh run does, and return how many fits it took."""
    write("probe.py", PROBE)

    def count_fits(spec, *options):
        arguments = ("run", write("spec.yaml", spec), "--plugin", "probe.py", *options)
        before = len(fits())
        printed = mcs(*arguments).out
        count = len(fits()) - before
        assert printed == mcs(*arguments, "--no-cache").out
        return count

    return count_fits


def test_only_what_is_new_is_trained(trains):
    assert trains(SPEC) == 8
    assert trains(SPEC) == 0
    assert trains(SPEC + "fusion: [vote, dempster]\nmetrics: [mcc, log-loss]") == 0
    assert trains(SPEC, "--repeats", 2) == 8
    assert trains(SPEC.replace("size: 2", "size: 3")) == 4
    assert trains(SPEC + "fusion: stacking") == 8 * 5
    assert trains(SPEC + "fusion: greedy") == 0
    assert trains(SPEC + "methods: {A: {}, B: {pool: single}}") == 4


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("probe.Probe", "{name: probe.Probe, var_smoothing: 0.5}"),
        ("size: 2", "size: 2, rows: 0.5"),
        ("folds: 4}", "folds: 4}\nseed: 1"),
    ],
)
def test_an_edited_option_is_trained_again(trains, old, new):
    assert trains(SPEC) == 8
    assert trains(SPEC.replace(old, new)) == 8


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("fusion: max", "fusion: {name: max, abstain: 0.9}"),
        ("", "correct: som"),
        ("distil: bp", "distil: {name: bp, hidden: 1}"),
        ("", "select: margin"),
    ],
)
def test_an_edited_later_stage_is_never_stale(trains, first, second):
    assert trains(SPEC + "metrics: [accuracy, log-loss]\n" + first) >= 8
    assert trains(SPEC + "metrics: [accuracy, log-loss]\n" + second) in (0, 8, 40)


def test_an_edited_cell_plug_in_or_library_is_trained_again(trains, monkeypatch):
    x, y = blobs([20, 20], spread=4)
    spec = SPEC.replace("iris", "[iris, mine.csv]")
    write_rows("mine.csv", x, y)
    assert trains(spec) == 16
    x[0, 0] += 1
    write_rows("mine.csv", x, y)
    assert trains(spec) == 8
    write("probe.py", PROBE + "\n# edited\n")
    assert trains(spec) == 16
    monkeypatch.setitem(environment.versions(), "numpy", "0")
    assert trains(spec) == 16


@pytest.fixture
def run_afresh(mcs, monkeypatch):
    """Run spec.yaml with the plug-in mine.py, which imports helper.py as a new process would."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # which would hide a quick edit
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def run_spec():
        sys.modules.pop("helper", None)
        return mcs(*RUN_MINE)

    return run_spec


def test_an_edit_to_a_file_that_a_rule_imports_is_noticed(run_afresh):
    write("mine.py", RULE)
    write("spec.yaml", FOUR_FOLDS + "member: naive-bayes\nfusion: mine")
    write("helper.py", "def pick(supports):\n    return supports[0]\n")
    first = run_afresh()
    assert "4 from the store" in run_afresh().err
    write("helper.py", "def pick(supports):\n    return 1 - supports[0]\n")
    assert run_afresh().out != first.out


def test_damaged_entries_are_computed_again_and_none_is_a_pickle(trains):
    trains(SPEC)
    entries = sorted(Path("store").rglob("*.entry"))
    assert zipfile.ZipFile(entries[0]).namelist() == ["state.json", "arrays.bin"]
    for index, entry in enumerate(entries):
        flipped = bytearray(entry.read_bytes())
        flipped[len(flipped) // 2] ^= 1
        damages = [flipped, flipped[:100], b""]
        entry.write_bytes(damages[index % 3])
    assert trains(SPEC) == 8
    assert trains(SPEC) == 0


def test_a_failure_is_never_stored(mcs):
    write("probe.py", PROBE)
    write("spec.yaml", FOUR_FOLDS + "member: {name: probe.Probe, fault: raise}")
    for total in (4, 6):
        mcs("run", "spec.yaml", "--plugin", "probe.py", status=1)
        assert len(fits()) == total


def test_dry_run_no_cache_and_clearing(mcs):
    write("spec.yaml", FOUR_FOLDS + "member: knn")
    dry_run = ("run", "spec.yaml", "--dry-run")
    mcs("run", "spec.yaml", "--no-cache")
    assert mcs(*dry_run).out == "4 trials: 0 stored, 4 to run\n"
    assert not Path("store").exists()
    mcs("run", "spec.yaml")
    assert mcs(*dry_run, "--repeats", 3).out == "12 trials: 4 stored, 8 to run\n"
    assert "8 entries" in mcs("cache").out
    write("store/trials/notes.txt", "mine")
    assert "0 entries" in mcs("cache", "--clear").out
    assert Path("store/trials/notes.txt").exists()


def test_the_store_stays_within_its_limit(mcs, monkeypatch):
    monkeypatch.setenv("MCS_CACHE_MB", "1")
    mcs("run", write("spec.yaml", "{dataset: vowel, member: c45, fusion: vote}"))
    assert 0 < sum(file.stat().st_size for file in Path("store").rglob("*.entry")) <= 10**6


@pytest.mark.parametrize(
    ("helper", "body"),
    [
        ("helper.py", "import helper\n    return supports ** helper.POWER"),
        ("power.txt", "return supports ** float(open('power.txt').read()[8:])"),
    ],
)
def test_what_a_rule_reads_while_it_runs_is_never_stale(process, run_afresh, helper, body):
    """The first run is a real one, since it is a worker that must notice what is read."""
    plugin = "from mcs_cli import correction\n@correction('mine')\ndef mine(supports):\n"
    write("mine.py", f"{plugin}    {body}\n")
    write("spec.yaml", FOUR_FOLDS + "member: logistic\ncorrect: mine\nmetrics: log-loss")
    write(helper, "POWER = 1")
    first = process(*RUN_MINE, "--jobs", 1)
    stored = run_afresh()
    assert "4 from the store" in stored.err
    assert stored.out == first.out
    write(helper, "POWER = 3")
    assert run_afresh().out != first.out


def test_a_python_rule_that_reads_a_closure_is_never_stale_and_its_draws_are_seeded():
    power = -1
    spec = {"dataset": "iris", "member": ["logistic"]}
    spec["methods"] = {
        "one": {"fusion": lambda supports: supports[0] ** power},
        "random": {"fusion": lambda supports, rng: rng.random(supports.shape[1:])},
    }
    first = means(run(spec, repeats=1))
    power = 1
    second = means(run(spec, repeats=1))
    assert first["one"] < 0.4
    assert second["one"] > 0.9
    assert first["random"] == second["random"]


@pytest.mark.parametrize("package", ["members", "combine", "pools", "data", "evidence"])
def test_the_store_notices_an_edit_to_any_code_that_trains(monkeypatch, tmp_path, package):
    (tmp_path / package).mkdir()
    monkeypatch.setattr(environment, "PACKAGE", tmp_path)
    digests = set()
    for content in "12":
        write(f"{package}/a.py", content)
        digests.add(environment.versions.__wrapped__()["source"])
    assert len(digests) == 2
