"""What `mcs fit`, `predict`, `export` and `combine` pass on, refuse and tell."""

import json
import math
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from helpers import table, write

from mcs_cli import Ensemble, rule
from mcs_cli.api import fit as fitting
from mcs_cli.cli import models, output

MASSES = "A,B\n0.6,0.4\n0.5,0.5\n"


@pytest.fixture
def rows():
    lines = [f"{row},{'ab'[row > 9]}\n" for row in range(15)]
    return write("t.csv", "size,label\n" + "".join(lines))


@pytest.fixture
def fit(mcs, rows, monkeypatch):
    """Runs `mcs fit` with a stand-in for training, which saves a model of 999,600 bytes."""
    fitted = Mock()
    fitted.model.save = lambda path: path.write_bytes(bytes(999_600))
    monkeypatch.setattr(fitting, "fit", Mock(return_value=fitted))
    monkeypatch.setattr("mcs_cli.cli.fit_tables.describe_fit", lambda name, *_: [f"about {name}"])
    monkeypatch.setattr(models, "threads", Mock(return_value=nullcontext(map)))
    monkeypatch.setattr(models, "time", SimpleNamespace(monotonic=lambda: 100))
    monkeypatch.setattr(output, "progress_bar", Mock(wraps=output.progress_bar))
    spec = write("s.yaml", "seed: 7\nmember: knn")
    return lambda *options, status=0: mcs("fit", rows, "--spec", spec, *options, status=status)


def save_model(members="naive-bayes", **stages):
    x = [[0], [1], [2], [7], [8], [9]]
    Ensemble(members, "single", **stages).fit(x, list("aaabbb")).save("m.mcs")
    return "m.mcs", write("new.csv", "1\n4\n8\n")


def test_by_default_a_fit_has_the_specs_seed_an_estimate_all_cores_and_no_deadline(fit):
    done = fit("--out", "m.mcs")
    assert done.out == "about knn"
    saved = "Saved m.mcs (1,000 kB). Use it with: mcs predict m.mcs FILE"
    assert done.err.splitlines()[-2:] == ["Fitting knn...", saved]
    _, _, _, seed, _, metrics, deadline, _ = fitting.fit.call_args.args
    assert (seed, metrics, deadline) == (7, [], math.inf)
    models.threads.assert_called_once_with(-1, interruptible=True)
    output.progress_bar.assert_called_once_with(0, " fits")


def test_options_replace_those_defaults(fit):
    options = ("--seed", 0, "--no-estimate", "--time-limit", 5, "--jobs", 2, "--distil", "bp")
    done = fit("--out", "m.mcs", *options)
    assert done.out == "about knn, distilled,"
    assert "Fitting knn, distilled..." in done.err
    _, _, _, seed, _, metrics, deadline, _ = fitting.fit.call_args.args
    assert (seed, metrics, deadline) == (0, None, 105)
    models.threads.assert_called_once_with(2, interruptible=True)


def test_an_output_that_is_an_input_is_refused_before_any_training(fit):
    assert "one of the inputs" in fit("--out", "t.csv", status=2).err
    fitting.fit.assert_not_called()


def test_predictions_are_printed_and_a_bad_output_is_refused_before_reading(mcs):
    model, data = save_model()
    assert table(mcs("predict", model, data).out)["prediction"].tolist() == ["a", "a", "b"]
    refusal = mcs("predict", model, data, "--out", data, status=2).err
    assert "one of the inputs" in refusal
    assert "Read" not in refusal


def test_an_export_is_written_and_announced(mcs, monkeypatch):
    monkeypatch.setattr("mcs_cli.system.export.as_onnx", lambda saved: b"graph")
    assert "Wrote m.onnx." in mcs("export", save_model()[0], "--out", "m.onnx").err
    assert Path("m.onnx").read_bytes() == b"graph"


def combined(mcs, *arguments):
    return json.loads(mcs("combine", *arguments, "--format", "json").out)


def test_a_models_members_are_combined_by_its_own_rule_on_each_requested_row(mcs):
    model, data = save_model(["naive-bayes", {"name": "naive-bayes", "smoothing": 1.0}])
    third, first = combined(mcs, model, data, "--row", 3, "--row", 1)
    assert (third["title"], list(third["sources"])) == (
        "row 3",
        ["1: naive-bayes", "2: naive-bayes"],
    )
    scores = table(mcs("predict", model, data).out)["b"]
    for example, score in [(third, scores[2]), (first, scores[0])]:
        (mean,) = example["combinations"]
        assert mean["masses"]["b"] == pytest.approx(score, abs=1e-8)
    assert "pignistic(a)" in mcs("combine", model, data, "--row", 1, "--format", "csv").out
    assert "no row '9'" in mcs("combine", model, data, "--row", 1, "--row", 9, status=2).err


def test_a_rule_that_learned_discounts_keeps_them_and_any_other_that_learns_gives_way(
    mcs, monkeypatch
):
    def rules_used(fusion, *options):
        example = combined(
            mcs, *save_model(["naive-bayes"] * 2, fusion=fusion), "--row", 1, *options
        )
        return [combination["rule"] for combination in example["combinations"]]

    monkeypatch.setattr(
        "mcs_cli.report.worked_example.names_needing_no_options", lambda _: ["yager"]
    )
    assert rules_used("weighted-vote") == ["yager"]
    assert rules_used("weighted-vote", "--rule", "murphy") == ["murphy"]
    (discounted,) = rules_used({"name": "dempster", "discount": True})
    assert discounted.startswith("dempster (discount=[")


def test_combine_refuses_options_without_their_partners(mcs):
    for options in (["new.csv"], ["--row", 1]):
        assert "need both DATA and --row" in mcs("combine", "m.mcs", *options, status=2).err
    assert (
        "--out takes the figure of --steps" in mcs("combine", "zadeh", "--out", "o", status=2).err
    )


def test_the_figure_of_the_steps_is_written_or_offered(mcs, monkeypatch):
    figure = SimpleNamespace(svg=b"svg", pdf=b"pdf")
    monkeypatch.setattr("mcs_cli.report.belief_tables.steps_figure", lambda example: figure)
    command = ("combine", write("m.csv", MASSES), "--rule", "dempster")
    done = mcs(*command)
    assert ("murphy" in done.out, done.err) == (False, "")
    assert mcs(*command, "--steps").err == "For the figure, add --out FOLDER."
    svg = Path("out/figures/steps.svg")
    assert mcs(*command, "--steps", "--out", "out").err == f"Wrote {svg}, and the same as PDF."
    assert (svg.read_bytes(), svg.with_suffix(".pdf").read_bytes()) == (b"svg", b"pdf")


def test_combine_fails_if_any_rule_does(mcs):
    rule("broken")(lambda sources: 1 / 0)
    mcs("combine", write("m.csv", MASSES), "--rule", "dempster", "--rule", "broken", status=1)
