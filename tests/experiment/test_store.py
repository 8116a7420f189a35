"""The store spares what was trained before, and is never stale."""

import zipfile
from pathlib import Path

import pytest
from helpers import (
    FOUR_FOLDS,
    PROBE,
    blobs,
    fits,
    means,
    write,
    write_rows,
)

from mcs_cli import run
from mcs_cli.experiment import environment

SPEC = FOUR_FOLDS + "member: probe.Probe\npool: {name: bagging, size: 2}\n"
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

    def run(spec, *options):
        before = len(fits())
        arguments = ("run", write("spec.yaml", spec), "--plugin", "probe.py", *options)
        stored, count = mcs(*arguments).out, len(fits()) - before
        assert stored == mcs(*arguments, "--no-cache").out
        return count

    return run


@pytest.mark.workers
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
    assert (trains(SPEC), trains(SPEC.replace(old, new))) == (8, 8)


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


def test_an_edit_to_a_file_that_a_rule_imports_is_noticed(process, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    write("mine.py", RULE)
    write("spec.yaml", FOUR_FOLDS + "member: naive-bayes\nfusion: mine")

    def printed(body):
        write("helper.py", f"def pick(supports):\n    return {body}\n")
        return process("run", "spec.yaml", "--plugin", "mine.py")

    first = printed("supports[0]")
    assert "4 from the store" in printed("supports[0]").err
    assert printed("1 - supports[0]").out != first.out


@pytest.mark.workers
def test_damaged_entries_are_computed_again_and_none_is_a_pickle(trains):
    trains(SPEC)
    entries = sorted(Path("store").rglob("*.entry"))
    assert zipfile.ZipFile(entries[0]).namelist() == ["state.json", "arrays.bin"]
    for index, entry in enumerate(entries):
        content = bytearray(entry.read_bytes())
        content[len(content) // 2] ^= 1
        entry.write_bytes([content, content[:100], b""][index % 3])
    assert (trains(SPEC), trains(SPEC)) == (8, 0)


def test_a_failure_is_never_stored(mcs):
    write("probe.py", PROBE)
    write("spec.yaml", FOUR_FOLDS + "member: {name: probe.Probe, fault: raise}")
    for total in (4, 6):
        mcs("run", "spec.yaml", "--plugin", "probe.py", status=1)
        assert len(fits()) == total


def test_dry_run_no_cache_and_clearing(mcs):
    write("spec.yaml", FOUR_FOLDS + "member: knn")
    mcs("run", "spec.yaml", "--no-cache")
    assert mcs("run", "spec.yaml", "--dry-run").out == "4 trials: 0 stored, 4 to run\n"
    assert not Path("store").exists()
    mcs("run", "spec.yaml")
    assert (
        mcs("run", "spec.yaml", "--dry-run", "--repeats", 3).out
        == "12 trials: 4 stored, 8 to run\n"
    )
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
def test_what_a_rule_reads_while_it_runs_is_never_stale(process, monkeypatch, helper, body):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    write(
        "mine.py",
        f"from mcs_cli import correction\n@correction('mine')\ndef mine(supports):\n    {body}\n",
    )
    write("s.yaml", FOUR_FOLDS + "member: logistic\ncorrect: mine\nmetrics: log-loss")
    printed = []
    for power in (1, 3):
        write(helper, f"POWER = {power}")
        printed.append(process("run", "s.yaml", "--plugin", "mine.py").out)
    assert printed[0] != printed[1]


def test_a_python_rule_that_reads_a_closure_is_never_stale_and_its_draws_are_seeded():
    chosen = [-1]
    spec = {"dataset": "iris", "member": ["logistic"]}
    spec["methods"] = {
        "one": {"fusion": lambda supports: supports[0] ** chosen[0]},
        "random": {"fusion": lambda supports, rng: rng.random(supports.shape[1:])},
    }
    first, chosen[0] = means(run(spec, repeats=1)), 1
    second = means(run(spec, repeats=1))
    assert first["one"] < 0.4 < 0.9 < second["one"]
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
