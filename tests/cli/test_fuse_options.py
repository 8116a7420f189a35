"""`mcs fuse`: which options go together, what it asks to be learned, and where the result goes."""

from contextlib import nullcontext
from pathlib import Path
from unittest.mock import MagicMock, Mock

import pytest
from helpers import TWO_PREDICTIONS, write

from mcs_cli.blending import fusing
from mcs_cli.blending.saved import SavedBlend
from mcs_cli.cli import fuse as command

ROWS = "fused rows\n"
SAVED = "Saved mean. Use it with: mcs fuse FILES --using blend.mcs"


@pytest.fixture
def learn(monkeypatch):
    """Stands in for reading the files and learning from them."""
    learned = MagicMock(summary=["Weights."])
    learned.chosen.name = "mean"
    learned.blend.lines.return_value = [ROWS]
    learned.verdict = Mock(gains={"mean": 0}, failed=False, advice=lambda: "Advice.")
    learned.verdict.advice_on = lambda name: f"Advice on {name}."
    learned.verdict.render = lambda output_format, width, sources: f"verdict as {output_format}"
    monkeypatch.setattr(fusing, "learn_from_files", Mock(return_value=learned))
    return fusing.learn_from_files


@pytest.fixture
def fuse(mcs, learn, monkeypatch):
    """Runs `mcs fuse` on one file with these options, which is always on all cores."""
    monkeypatch.setattr(command, "threads", {-1: nullcontext(map)}.get)
    write("first.csv", TWO_PREDICTIONS)
    return lambda options, status=0: mcs("fuse", "first.csv", *options.split(), status=status)


def test_a_saved_blend_takes_no_option_about_learning(fuse):
    options = ["--rule mean", "--family fixed", "--labels y", "--save s", "--seed 0", "--per-class"]
    for option in [*options, "--repeats 2", "--group g", "--costs c", "--coverage 0.9"]:
        refusal = fuse(f"--using blend.mcs {option}", status=2).err
        assert f"{option.split()[0]} has no effect on a saved blend" in refusal


def test_options_that_would_have_no_effect_are_refused(fuse):
    cases = {
        "--rule mean --rule vote": "give one rule with --rule, or true labels with --labels",
        "--rule mean --metric f1": "--metric needs true labels",
        "--rule mean --group g": "--group needs true labels",
        "--labels y --coverage 0.9": "--coverage is for fused rows; give one --rule, or --save",
        "--labels y --save s --evidence": "--evidence is for fused rows; give one --rule\n",
        "--target y --format input": "--format input is for fused rows; give one --rule\n",
        "--rule dempster --format input --evidence": "--evidence has no column in the form",
        "--rule mean --format json": "--format of fused rows is csv or input",
        "--rule mean --reliability r.csv": "--reliability needs --rule dawid-skene",
        "--labels y --reliability r.csv": "--reliability needs --rule dawid-skene",
        "--reliability r.csv --out r.csv": "--out and --reliability name the same file",
        "--rule mean --evidence": "--evidence needs an evidential rule",
    }
    for options, message in cases.items():
        assert message in fuse(options, status=2).err, options


def test_outputs_replace_no_input_and_not_each_other(fuse, learn):
    write("truth.csv", "")
    write("blend.mcs", "")
    for options in (
        "--rule mean --save first.csv",
        "--labels truth.csv --out truth.csv",
        "--using blend.mcs --out blend.mcs",
    ):
        assert "is one of the inputs" in fuse(options, status=2).err
    assert "name the same file" in fuse("--rule mean --out a --save ./a", status=2).err
    learn.assert_not_called()


def test_labels_name_a_file_or_else_a_column(fuse, learn):
    write("present", "")
    cases = {
        "--labels y": (None, "y"),
        "--target y": (None, "y"),
        "--labels present": (Path("present"), None),
        "--labels absent.csv": (Path("absent.csv"), None),
        "--labels absent --target y": (Path("absent"), "y"),
    }
    for options, expected in cases.items():
        fuse(options)
        _, reading, request, _ = learn.call_args.args
        assert (request.labels, reading.target) == expected


def test_the_request_has_the_options_or_their_defaults(fuse, learn):
    def requested(options):
        fuse(options)
        request = learn.call_args.args[2]
        return request.seed, request.repeats, request.will_be_saved, request.as_input

    assert requested("--rule mean --format csv") == (0, 1, False, False)
    options = "--rule mean --labels y --seed 5 --repeats 3 --save s --format input"
    assert requested(options) == (5, 3, True, True)
    assert requested("--labels y --save s --coverage 0.9")[2]


def test_fused_rows_are_the_result_and_the_advice_and_the_summary_are_notes(fuse, learn):
    done = fuse("--rule mean --labels y --coverage 0.9")
    assert (done.out, done.err) == (ROWS, "Advice on mean.\nWeights.")
    learn.return_value.blend.save.assert_not_called()
    learn.return_value.verdict.gains = {}
    assert fuse("--rule mean").err == "Weights."
    learn.return_value.verdict = None
    assert fuse("--rule mean").err == "Weights."


def test_beside_save_rows_are_written_only_if_an_option_is_about_them(fuse, learn):
    saving = "--rule dempster --save blend.mcs --positive a"
    done = fuse(saving)
    assert (done.out, done.err) == ("Weights.\n", f"Advice on mean.\n{SAVED}")
    learn.return_value.blend.save.assert_called_once_with(Path("blend.mcs"), "a")
    assert fuse(f"{saving} --format csv").out == fuse(f"{saving} --evidence").out == ROWS
    assert fuse(f"{saving} --out rows.csv").out == ""
    assert Path("rows.csv").read_text() == ROWS


def test_a_comparison_is_printed_in_the_format_of_its_file_unless_one_is_given(fuse):
    done = fuse("--labels y")
    assert (done.out, done.err) == ("verdict as table", "Weights.")
    done = fuse("--labels y --format json")
    assert (done.out, done.err) == ("verdict as json", "Advice.\nWeights.")
    for options, output_format in [
        ("v.md", "markdown"),
        ("v.txt", "table"),
        ("v.md --format csv", "csv"),
    ]:
        assert fuse(f"--labels y --out {options}").err == "Advice.\nWeights."
        assert Path(options.split()[0]).read_text() == f"verdict as {output_format}"


def test_a_comparison_saves_its_best_rule_and_fails_if_a_rule_did(fuse, learn):
    learn.return_value.verdict.failed = True
    assert fuse("--labels y --save blend.mcs", status=1).err == f"Weights.\n{SAVED}"


def test_a_saved_blend_writes_rows_and_has_evidence_only_if_its_rule_does(fuse, learn, monkeypatch):
    saved = Mock()
    saved.fitted.combiner.rule.reads_masses = False
    monkeypatch.setattr(SavedBlend, "load", lambda path: saved)
    monkeypatch.setattr(fusing, "apply_saved_blend", lambda *_: learn.return_value.blend)
    assert fuse("--using blend.mcs").out == ROWS
    assert "needs an evidential rule" in fuse("--using blend.mcs --evidence", status=2).err
