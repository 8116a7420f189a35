"""What must hold wherever features meet. Each test changes the input in one way.

Methods, rules, metrics and options are drawn from the catalog and from the commands themselves.
"""

import functools
import itertools
import json
import re
from pathlib import Path

import drawing
import numpy as np
import pandas as pd
import pytest
from helpers import dataset, table, write
from numpy.testing import assert_allclose, assert_array_equal
from onnx_running import onnx_answers

from mcs_cli import Ensemble, InputError, fuse, load, run
from mcs_cli.cli.main import mcs as command_line
from mcs_cli.evaluation.metric import Cost
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import DatasetEntry, Experiment
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.system.method import STAGES, Method

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def for_methods(purpose, every=1):
    """Every component meets the purpose; `every` thins the methods for a slow way in."""
    return pytest.mark.parametrize("method", drawing.methods(purpose)[::every], ids=drawing.title)


def patients(rows=90, classes="abc", seed=0):
    """Numbers with gaps, a few categories and many, and classes of unequal size."""
    rng = np.random.default_rng([drawing.SEED, seed])
    shares = np.arange(1, len(classes) + 1)
    codes = rng.permutation(np.resize(np.repeat(np.arange(len(classes)), shares), rows))
    frame = pd.DataFrame(rng.normal(size=(rows, 3)) + codes[:, None] * [1, -0.7, 0.4])
    frame = frame.round(3).add_prefix("x")
    frame.loc[rng.random(rows) < 0.1, "x2"] = np.nan
    frame["ward"] = np.array(list("pqrs"))[(codes + rng.integers(3, size=rows)) % 4]
    return frame.assign(label=np.array([*classes])[codes])


def with_measures(frame):
    """The table with times in a zone, durations and bounds, each of which bears on the label."""
    hours = (frame["x0"] * 3).round()
    doses = (frame["x1"] * 5).round().astype(int)
    return frame.assign(
        seen=pd.Timestamp("2024-03-01 12:00+09:00") + pd.to_timedelta(hours, "h"),
        wait=pd.to_timedelta(hours.abs() * 7, "h"),
        dose=doses.astype(str).mask(doses > 3, ">3"),
    )


def refused_as_a_pair(method):
    """Options that do not compose must be refused before any data is read."""
    try:
        Method.of(method)
    except InputError as error:
        assert re.search("remove one|use `", str(error))
        return True
    return False


VIEWS = {"first": ["x0", "x1"], "second": ["x2"]}  # of which the second is absent on some rows


def with_notes(frame):
    """The table with free text, whose words tell the first columns roughly."""
    words = np.array(["".join(letters) for letters in itertools.product("bdfgklm", "aeiou", "nrt")])
    notes = []
    for values in frame.filter(regex=r"^x\d").fillna(0).to_numpy():
        places = (3 * values + 35 * np.arange(len(values))).astype(int) % len(words)
        notes.append(" ".join(["seen", "with", *words[places]]))
    return frame.assign(note=notes)[["note", *frame.columns]]


def table_and_views(method, frame):
    """The member `text` gets a table with text, and so does every fourth other drawn method."""
    is_drawn = isinstance(method.get("fusion"), dict)
    is_chosen = is_drawn and len(method["fusion"]["name"]) % 4 == drawing.SEED % 4
    if not is_chosen and '"text"' not in json.dumps(method):
        return frame, VIEWS
    return with_notes(frame), {view: [*names, "note"] for view, names in VIEWS.items()}


def fitted(method, frame, **options):
    frame, views = table_and_views(method, frame)
    model = Ensemble(**method, views=views)
    return model.fit(frame.drop(columns="label"), frame["label"], **options)


def as_trained(model, frame):
    """New rows with notes, if the model has learned from some."""
    if "note" in model.feature_names_in_ and "note" not in frame:
        return with_notes(frame)
    return frame


def answers(model, frame):
    """All that a model says of each row."""
    rows = as_trained(model, frame).drop(columns="label", errors="ignore")
    scores = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    sets = pd.DataFrame(model.predict_set(rows), columns=model.classes_).add_prefix("in ")
    return scores.join(sets).assign(answer=model.predict(rows), silent=model.abstains(rows))


def assert_same(found, expected, tolerance=1e-6):
    pd.testing.assert_frame_equal(found, expected, check_like=True, atol=tolerance)


def through_fit(mcs, method, frame, *options):
    """The estimate's figures and the predictions, or None if it is refused before training."""
    frame, views = table_and_views(method, frame)
    frame.to_csv("train.csv", index=False)
    spec = write("spec.yaml", json.dumps(method | {"dataset": {"path": "t.csv", "views": views}}))
    done = mcs("fit", "train.csv", "--spec", spec, "--out", "m.mcs", *options, status=None)
    if done.status:
        assert re.search("remove one|use `|cannot be saved", done.err)
        return None
    return [float(mean) for mean in re.findall(r"([\d.]+) ± \d", done.out)]


def through_run(method, frame, protocol=None, **settings):
    """The mean accuracy and Brier score of a run."""
    frame, views = table_and_views(method, frame)
    frame.to_csv("train.csv", index=False)
    spec = {
        "dataset": {"path": "train.csv", "target": "label", "views": views} | settings,
        "methods": {"m": method},
        "metrics": ["accuracy", "brier"],
    }
    if protocol:
        spec["protocol"] = protocol
    done = run(spec, jobs=1, repeats=1, cache=False)
    assert not done.errors
    return done.summary["mean"].to_numpy()


# Rename the classes, or make the other class the rare one: the same answers, renamed.

RENAMED = {"a": "z", "b": "m", "c": "k"}


def renamed(method, frame):
    text = json.dumps(method).replace('{"a":', '{"z":')  # a class in `costs`
    return json.loads(text), frame.assign(label=frame["label"].map(RENAMED))


@for_methods("renaming")
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_renaming_the_classes_renames_the_answers(method, classes):
    if refused_as_a_pair(method):
        return
    frame = patients(classes=classes)
    new = patients(40, seed=1)
    expected = answers(fitted(method, frame), new)
    expected.columns = [re.sub(r"\b[abc]$", lambda m: RENAMED[m[0]], name) for name in expected]
    expected["answer"] = expected["answer"].map(RENAMED)
    found = answers(fitted(*renamed(method, frame)), new)
    if "distil" in method:  # training a net magnifies the rounding in its teacher's scores
        assert np.mean(found.pop("answer") == expected.pop("answer")) > 0.9
        assert_same(found.select_dtypes(float), expected.select_dtypes(float), 0.05)
    else:
        assert_same(found, expected, 1e-3)


@for_methods("renaming in commands", every=11)
def test_renaming_the_classes_changes_no_figure(mcs, method):
    if refused_as_a_pair(method):
        return
    frame = patients()
    estimate = through_fit(mcs, method, frame)
    assert through_fit(mcs, *renamed(method, frame)) == pytest.approx(estimate, abs=0.01)
    assert_allclose(through_run(*renamed(method, frame)), through_run(method, frame), atol=1e-3)


def sources(rows=240, seed=0, skills=(2, 1.5, 1)):
    """Each source's probability of the class 1, which is the commoner, and the true classes."""
    rng = np.random.default_rng([drawing.SEED, seed])
    truth = (rng.random(rows) < 0.75).astype(int)
    logits = np.array(skills)[:, None] * (truth - 0.5) + rng.normal(size=(len(skills), rows)) + 1
    return (1 / (1 + np.exp(-logits))).round(6), truth


def csv(name, **columns):
    pd.DataFrame(columns).to_csv(name, index_label="id")
    return name


def rule_option(name):
    return ["--rule", json.dumps(drawing.plain("rule", name))]


@pytest.mark.parametrize("rule", drawing.rules())
@pytest.mark.usefixtures("without_verdict")
def test_a_blend_is_the_same_whichever_class_is_the_rare_one(mcs, rule):
    def blended(chances, truth):
        learned = [csv(f"oof_{i}.csv", **{"0": 1 - p, "1": p}) for i, p in enumerate(chances)]
        options = ["--labels", csv("y.csv", label=truth), *rule_option(rule)]
        mcs("fuse", *learned, *options, "--save", "blend.mcs")
        later = [csv(f"test_{i}.csv", Survived=p) for i, p in enumerate(chances)]
        return table(mcs("fuse", *later, "--using", "blend.mcs").out)

    chances, truth = sources()
    original = blended(chances, truth)
    mirrored = blended(1 - chances, 1 - truth)
    assert_allclose(original["1"], mirrored["0"], atol=1e-3)
    assert (original["prediction"] != mirrored["prediction"]).all()
    assert np.mean(original["prediction"] == truth.astype(str)) > 0.5


def test_every_rule_can_be_judged(mcs):
    chances, truth = sources()
    arguments = [csv(f"{i}.csv", p=p) for i, p in enumerate(chances)]
    for rule in drawing.rules():
        arguments += rule_option(rule)
    done = mcs("fuse", *arguments, "--labels", csv("y.csv", label=truth), "--format", "json")
    judged = {name.split()[0] for name in json.loads(done.out)["gains"]}
    assert judged == set(drawing.rules()) - {"single-best"}  # which is the baseline


# Write the same predictions in another form, or the files in another order: the same fused rows.

FORMS = [
    lambda name, p: csv(name, no=1 - p, yes=p),
    lambda name, p: csv(name, proba_yes=p, proba_no=1 - p),
    lambda name, p: csv(name, prob_no=1 - p),
    lambda name, p: csv(name, pred=p),
    lambda name, p: csv(name, no=100 * (1 - p), yes=100 * p),
    lambda name, p: csv(name, fold=np.arange(len(p)) % 5, yes=p),
]


@pytest.mark.parametrize("rule", [name for name in drawing.rules() if name != "member"])
@pytest.mark.usefixtures("without_verdict")
def test_neither_the_form_nor_the_order_of_files_changes_the_fused_rows(mcs, rule):
    chances, truth = sources()
    options = ["--labels", csv("y.csv", label=np.where(truth, "yes", "no")), *rule_option(rule)]
    files = [FORMS[0](f"{i}.csv", p) for i, p in enumerate(chances)]
    expected = table(mcs("fuse", *files, *options).out)

    rng = np.random.default_rng([drawing.SEED, *rule.encode()])
    for name, p, form in zip(files, chances, rng.choice(FORMS, 3, replace=False), strict=True):
        pd.read_csv(form(name, p)).sample(frac=1, random_state=rng).to_csv(name, index=False)
    found = table(mcs("fuse", *files[::-1], *options).out)
    assert_same(found.set_index("id"), expected.set_index("id"), 1e-3)

    supports = np.stack([1 - chances, chances], axis=2)
    in_python = fuse(supports, drawing.plain("rule", rule), known=supports, truth=truth)
    if not drawing.built("rule", rule).learns:
        assert_allclose(in_python.scores, expected[["no", "yes"]], atol=1e-6)


# Give copies of one source, or one source recalibrated: fusing does not help.

METRICS = [
    name
    for name in drawing.names("metric")
    if not isinstance(drawing.built("metric", name), Cost)
    and not drawing.built("metric", name).needs_sets
]


def verdict(mcs, *arguments):
    return json.loads(mcs("fuse", *arguments, "--format", "json").out)["verdict"]


@pytest.mark.parametrize("metric", METRICS)
def test_fusing_one_source_with_itself_does_not_help(mcs, metric):
    (chances,), truth = sources(500, skills=[2])
    logits = 2 * np.log(chances / (1 - chances)) + 1  # too sure, and shifted
    slopes_and_shifts = [(1, 0), (0.4, -1), (2.5, 1)]
    slope, shift = slopes_and_shifts[(METRICS.index(metric) + drawing.SEED) % 3]
    files = [
        csv("0.csv", p=1 / (1 + np.exp(-logits))),
        csv("1.csv", p=1 / (1 + np.exp(-slope * logits - shift))),
    ]
    options = ["--labels", csv("y.csv", label=truth), "--metric", metric]
    assert not verdict(mcs, *files, *options).startswith("Fusing helps")


# Make the labels noise, within groups or over time, or copy rows: every estimate is at chance.

UNITS = 100
AT_CHANCE = 0.5 + 3.3 * 0.5 / UNITS**0.5  # in accuracy


def memorable_noise(link):
    """Sets of four like rows with a random label each. Any of them gives the others' away.

    Returns the table, and the dataset's settings that declare the link between those rows.
    """
    rng = np.random.default_rng(0)  # one table for all draws: some hold a pattern by chance
    unit = np.arange(4 * UNITS) // 4
    frame = pd.DataFrame(rng.normal(size=(UNITS, 6))[unit]).add_prefix("x")
    settings = {}
    if link != "copies":
        frame += rng.normal(0, 0.01, frame.shape)
        frame["unit"] = unit
        settings[link] = "unit"
    frame["label"] = rng.permutation(np.resize(["a", "b"], UNITS))[unit]
    return frame, settings


def with_a_good_memory(method):
    kinds = method["member"] if isinstance(method["member"], list) else [method["member"]]
    return method | {"member": [kinds[0], "tree", {"name": "knn", "neighbours": 1}]}


def noise_methods():
    """Each drawn method, with one of the links between rows."""
    links = itertools.cycle(["group", "time", "copies"])
    cases = []
    for drawn, link in zip(drawing.methods("noise"), links, strict=False):
        method = with_a_good_memory(drawn)
        cases.append(pytest.param(method, link, id=f"{link}-{drawing.title(method)}"))
    return cases


@pytest.mark.parametrize(("method", "link"), noise_methods())
def test_an_estimate_on_noise_is_at_chance(mcs, method, link):
    frame, settings = memorable_noise(link)
    options = [f"--{role}={column}" for role, column in settings.items()]
    figures = through_fit(mcs, method, frame, *options)
    assert figures is None or figures[0] / 100 < AT_CHANCE


@pytest.mark.parametrize("link", ["group", "time", "copies"])
@pytest.mark.parametrize("protocol", [None, *drawing.names("protocol")])
def test_a_run_on_noise_is_at_chance(link, protocol):
    frame, settings = memorable_noise(link)
    if protocol and "copies" in drawing.declared("protocol", protocol):  # it shuffles the rows
        protocol = {"name": protocol, "copies": "together"}
        if link == "time":  # it is cautioned, and a group must do the work
            settings = {"group": "unit"}
    method = {"member": ["tree", "logistic"], "fusion": "greedy", "calibrate": "temperature"}
    accuracy, brier = through_run(method, frame, protocol, **settings)
    assert accuracy < AT_CHANCE + 0.1  # some protocols test on a third of the rows
    assert brier < 0.3  # or an inner fold has taught it to be sure


CONDITIONS = {"validation": 0.25, "train": 0.5, "label_noise": 0.1}
CONDITIONS |= dict.fromkeys(["test_noise", "test_dropout", "test_conflict"], 0.3)


@pytest.mark.parametrize("link", ["group", "time", "copies"])
def test_a_run_on_noise_is_at_chance_under_every_condition_at_once(link):
    frame, settings = memorable_noise(link)
    protocol = {"name": "forward"} if link == "time" else {"name": "kfold", "copies": "together"}
    method = {"member": ["tree", "logistic"], "pool": "views", "fusion": "ola"}
    accuracy, _ = through_run(method, frame, protocol | {"folds": 2} | CONDITIONS, **settings)
    assert accuracy < AT_CHANCE


def test_no_condition_cancels_another():
    assert CONDITIONS.keys() == set(Treatment._fields)
    method = {"member": "logistic", "pool": "views", "fusion": "stacking"}

    def outcome(*names):
        protocol = {"name": "holdout"} | {name: CONDITIONS[name] for name in names}
        return through_run(method, patients(), protocol).tolist()

    assert_options_compose(outcome, {name: [name] for name in CONDITIONS})


@pytest.mark.parametrize("link", ["group", "copies"])
@pytest.mark.parametrize("member", drawing.names("member"))
def test_no_estimator_learns_to_be_sure_of_noise(link, member):
    frame, _ = memorable_noise(link)
    groups = frame.pop("unit") if link == "group" else None
    method = {"member": [drawing.plain("member", member), "tree"], "decide": {"coverage": 0.9}}
    model = fitted(method | {"pool": "folds", "fusion": "greedy"}, frame, groups=groups)
    new = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 6))).add_prefix("x")
    assert (
        model.predict_set(as_trained(model, new)).mean() > 0.75
    )  # the coverage, as either class is as likely


@pytest.mark.parametrize("link", ["group", "copies"])
@pytest.mark.parametrize("family", ["trained", "dynamic"])
def test_fusing_noise_does_not_help(mcs, link, family):
    frame, _ = memorable_noise(link)
    chances = 1 / (1 + np.exp(-frame.filter(like="x")))
    files = [csv(f"{name}.csv", prob_b=chances[name]) for name in chances]
    labels = csv("y.csv", **frame.filter(regex="unit|label"))
    options = ["--labels", labels, "--metric", "accuracy", "--family", family]
    if link == "group":
        options += ["--group", "unit"]
    assert not verdict(mcs, *files, *options).startswith("Fusing helps")


# Predict a row alone, in a batch, as a record, from a saved file or in ONNX: the same answer.


@for_methods("serving")
def test_a_row_gets_one_answer_however_it_is_asked(mcs, method):
    if refused_as_a_pair(method):
        return
    model = fitted(method, with_measures(patients()))
    new = as_trained(model, with_measures(patients(20, seed=1))).drop(columns="label")
    if model.system_.fitted.by_batch:
        with pytest.raises(InputError, match="cannot be saved"):
            model.save("m.mcs")
        return
    expected = answers(model, new)
    alone = [answers(model, new[row : row + 1]) for row in range(4)]
    assert_same(pd.concat(alone, ignore_index=True), expected[:4], 1e-5)

    model.save("m.mcs")
    loaded = load("m.mcs")
    assert_same(answers(loaded, new[new.columns[::-1]]), expected)
    records = new[new.columns[::-1]].to_dict("records")
    assert_allclose(loaded.predict_proba(records), expected[list("abc")], atol=1e-6)

    new.assign(seen=new["seen"].dt.tz_convert("UTC")).to_csv("new.csv", index=False)
    printed = table(mcs("predict", "m.mcs", "new.csv").out)
    assert_array_equal(printed["prediction"], expected["answer"].mask(expected["silent"], ""))


@for_methods("evaluating", every=3)
def test_evaluating_and_explaining_are_about_the_same_answers(mcs, method):
    if refused_as_a_pair(method):
        return
    model = fitted(method, patients())
    if model.system_.fitted.by_batch:
        return
    model.save("m.mcs")
    new = as_trained(model, patients(20, seed=1))
    new.to_csv("new.csv", index=False)
    expected = answers(model, new)
    expected = expected["answer"].mask(expected["silent"], "")

    explained = table(mcs("predict", "m.mcs", "new.csv", "--explain").out)
    assert_array_equal(explained["prediction"], expected)
    options = ["--target", "label", "--importance", "--format", "csv"]
    scores = table(mcs("evaluate", "m.mcs", "new.csv", *options).out).set_index("metric")["mean"]
    assert scores["accuracy"] == pytest.approx(np.mean(expected == new["label"]))
    assert np.isfinite(scores["importance(x0)"])


@for_methods("export", every=2)
def test_members_and_pools_answer_alike_in_onnx_or_are_refused(mcs, method):
    method = {"member": method["member"], "pool": method["pool"]}
    if refused_as_a_pair(method):
        return
    model = fitted(method, patients())
    model.save("m.mcs")
    exported = mcs("export", "m.mcs", "--out", "m.onnx", status=None)
    if exported.status:
        assert re.search("again with `|use `mcs predict`", exported.err)
        return
    new = patients(20, seed=1)
    scores = onnx_answers("m.onnx", new)["probabilities"]
    assert_allclose(scores, answers(model, new)[list("abc")], atol=1e-5)


@pytest.mark.parametrize("rule", drawing.rules())
@pytest.mark.usefixtures("without_verdict")
def test_a_saved_blend_answers_each_row_alone(mcs, rule):
    chances, truth = sources()
    files = [csv(f"{i}.csv", p=p) for i, p in enumerate(chances)]
    options = ["--labels", csv("y.csv", label=truth), *rule_option(rule), "--save", "blend.mcs"]
    mcs("fuse", *files, *options, "--out", "all.csv")
    files = [csv(f"{i}.csv", p=p[:2]) for i, p in enumerate(chances)]
    alone = table(mcs("fuse", *files, "--using", "blend.mcs").out)
    assert_same(alone, table(Path("all.csv").read_text())[:2], 1e-5)


def deciders():
    """No decider, and each one alone and with sets."""
    alone = [drawing.plain("decide", name) for name in drawing.names("decide")]
    with_sets = [decide | {"coverage": 0.8, "per_class": True} for decide in alone]
    return [None, *alone, *with_sets]


@pytest.mark.parametrize("decide", deciders(), ids=str)
def test_onnx_answers_as_the_model_does(mcs, decide):
    frame = patients(300)
    rng = np.random.default_rng(0)
    frame["town"] = [f"t{code}" for code in rng.integers(40, size=300)]
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(900, size=300), "D")
    frame.loc[::7, "x0"] = -999
    members = [drawing.plain("member", name) for name in ("logistic", "forest", "boosting")]
    members[-1]["derived"] = True
    method = {"member": members, "pool": "folds", "calibrate": "temperature", "decide": decide}
    through_fit(mcs, method, frame, "--target", "label", "--missing", "-999", "--no-estimate")
    mcs("export", "m.mcs", "--out", "m.onnx")

    frame.loc[::5, "town"] = "elsewhere"
    outputs = onnx_answers("m.onnx", frame)
    model = load("m.mcs")
    assert_allclose(outputs["probabilities"], model.predict_proba(frame), atol=1e-5)
    assert_array_equal(outputs["label"], model.predict(frame))
    if decide and "coverage" in decide:
        assert_array_equal(outputs["set"], model.predict_set(frame))
    else:
        assert "set" not in outputs


# Multiply the weights, or add rows of weight 0: the same model.


def weighted():
    """A table with weights, and the same in another unit among wild rows of weight 0."""
    frame = patients()
    frame.insert(0, "w", np.random.default_rng(0).integers(1, 5, len(frame)))
    wild = patients(30, seed=2).assign(w=0, x0=1000.0, ward="never", label="c")
    wild.index = wild.index * 2 - 0.5
    return frame, pd.concat([frame.assign(w=frame["w"] * 20.1), wild]).sort_index()


@for_methods("weights")
def test_neither_the_unit_of_weights_nor_weightless_rows_change_a_model(method):
    if refused_as_a_pair(method):
        return
    new = patients(40, seed=1)
    models = [fitted(method, one.drop(columns="w"), sample_weight=one["w"]) for one in weighted()]
    assert_same(answers(models[1], new), answers(models[0], new))


@for_methods("weights in commands", every=8)
def test_neither_the_unit_of_weights_nor_weightless_rows_change_a_figure(mcs, method):
    if refused_as_a_pair(method):
        return
    frame, padded = weighted()
    estimate = through_fit(mcs, method, frame, "--weight", "w")
    assert through_fit(mcs, method, padded, "--weight", "w") == estimate
    assert_allclose(through_run(method, padded, weight="w"), through_run(method, frame, weight="w"))


# Add any second option: the first still has its effect, or there is a refusal.

SHARED_OPTIONS = {
    "metric": ["--metric", "recall"],
    "costs": ["--costs", "{a: 6}"],
    "coverage": ["--coverage", "0.9"],
    "per_class": ["--coverage", "0.9", "--per-class"],
    "positive": ["--metric", "recall", "--positive", "b"],
}
FIT_OPTIONS = SHARED_OPTIONS | {
    "distil": ["--distil", "bp"],
    "group": ["--group", "who"],
    "weight": ["--weight", "w"],
    "time": ["--time", "when"],
    "drop": ["--drop", "x0"],
    "keep": ["--keep", "row_id"],
    "nominal": ["--nominal", "grade"],
    "text": ["--text", "ward"],
    "missing": ["--missing", "p"],
    "seed": ["--seed", "7"],
}
FUSE_OPTIONS = SHARED_OPTIONS | {
    "correct": ["--correct", "som"],
    "calibrate": ["--calibrate", "isotonic"],
    "evidence": ["--evidence"],
    "output_format": ["--format", "input"],
    "group": ["--group", "who"],
    "keep": ["--keep", "y_pred"],
}
# These say where things are, how they are spelt or what is printed, and meet no other option.
APART = {
    *["data", "files", "labels", "target", "id_column", "logits", "out", "save", "using", "plugin"],
    *["encoding", "separator", "decimal", "header", "skip", "sheet", "dates"],
    *["spec", "method", "rules", "families", "jobs", "time_limit", "no_estimate", "repeats"],
    *["oof", "like"],  # which have tests of their own below
    *["columns", "reliability"],  # which meet the others in blending/test_answer_files.py
}


def test_every_option_of_fit_and_fuse_is_drawn():
    def options_of(command):
        return {option.name for option in command_line.commands[command].params}

    assert options_of("fit") - APART == set(FIT_OPTIONS)
    # Here `missing` only says how a gap is spelt, and the seed need not change a fused row.
    assert options_of("fuse") - APART - {"missing", "seed"} == set(FUSE_OPTIONS)


def pairs_of(options):
    """Every pair of the options' names, unless the words of one include those of the other."""
    for first, second in itertools.combinations(options, 2):
        first_words = set(options[first])
        second_words = set(options[second])
        if not (first_words <= second_words or second_words <= first_words):
            yield first, second


def assert_options_compose(outcome, options):
    """`outcome` gives what some options lead to, or None if they are refused."""
    alone = {name: outcome(*words) for name, words in options.items()}
    for first, second in pairs_of(options):
        both = outcome(*options[first], *options[second])
        if both is not None:
            assert both != alone[first], f"{first} cancels {second}"
            assert both != alone[second], f"{second} cancels {first}"


QUICK_METHOD = {
    "member": ["logistic", drawing.plain("member", "forest")],
    "calibrate": "temperature",
}


def table_for_every_option():
    rng = np.random.default_rng(0)
    further = {
        "w": rng.integers(1, 4, 200),
        "grade": rng.integers(4, size=200),
        "who": rng.integers(150, size=200),
        "when": rng.integers(50, size=200),
        "row_id": rng.permutation(200),
    }
    return pd.DataFrame(further).join(patients(200, "ab"))


def test_no_option_of_fit_cancels_another(mcs):
    frame = table_for_every_option()

    def outcome(*options):
        if through_fit(mcs, QUICK_METHOD, frame, "--no-estimate", *options) is None:
            return None
        return mcs("predict", "m.mcs", "train.csv").out

    assert_options_compose(outcome, FIT_OPTIONS)


@pytest.fixture
def fuse_with(mcs):
    """Run `mcs fuse` with further options, on files for which each of them matters."""
    (first, second), truth = sources(600, skills=(1, 0.5))
    labels = np.where(truth, "b", "a")
    guesses = np.where(np.arange(600) % 2, labels, "a")
    files = [
        csv("0.csv", a=1 - first, b=first),
        csv("1.csv", prob_b=second, y_pred=guesses),  # labels beside a probability are left out
    ]
    csv("y.csv", who=np.arange(600) % 20, label=labels)
    rule = "{name: dempster, discount: true}"  # so that kept labels do not overrule all else

    def fuse_files(*options):
        done = mcs("fuse", *files, "--labels", "y.csv", "--rule", rule, *options, status=None)
        assert done.status == 0 or "remove" in done.err
        return None if done.status else done

    return fuse_files


@pytest.mark.usefixtures("without_verdict")
def test_no_option_of_fuse_cancels_another(fuse_with):
    def fused_rows(*options):
        done = fuse_with(*options)
        return None if done is None else done.out

    # A group changes only the folds, so it need not show in the rows. It has the next test.
    options = {name: words for name, words in FUSE_OPTIONS.items() if name != "group"}
    assert_options_compose(fused_rows, options)


def test_a_group_neither_cancels_an_option_of_fuse_nor_is_cancelled(fuse_with):
    """The groups are too few to judge on, so the verdict shows whether they were heeded."""
    group = FUSE_OPTIONS["group"]
    alone = fuse_with(*group)
    for name, words in FUSE_OPTIONS.items():
        if name != "group":
            both = fuse_with(*words, *group)
            assert both.out != alone.out, f"group cancels {name}"
            assert "groups, not 20" in both.err, f"{name} cancels group"


def test_no_option_of_fit_changes_what_out_of_fold_scores_mean(mcs):
    """They are what the estimate is made of, for the rows that they name."""
    for options in FIT_OPTIONS.values():
        frame = table_for_every_option()
        accuracy, *_ = through_fit(mcs, QUICK_METHOD, frame, "--oof", "oof.csv", *options)
        scored = pd.read_csv("oof.csv")
        if "row_id" in scored:
            rows = frame.set_index("row_id").loc[scored["row_id"]]
        else:
            rows = frame.iloc[scored["id"] - 1]
        assert_array_equal(scored["y_true"], rows["label"])
        right = scored["prediction"] == scored["y_true"]
        assert 100 * right.mean() == pytest.approx(accuracy, abs=0.5), options


@pytest.mark.usefixtures("without_verdict")
def test_a_sample_changes_only_the_form_of_the_fused_rows(mcs, fuse_with):
    pd.DataFrame({"id": range(600)[::-1], "y": "A"}).to_csv("sample.csv", index=False)
    for name, words in FUSE_OPTIONS.items():
        like = fuse_with(*words, "--like", "sample.csv")
        assert (like is None) == (name in ("coverage", "per_class", "evidence", "output_format"))
        if like is not None:
            answers = table(fuse_with(*words).out)["prediction"]
            assert_array_equal(table(like.out)["y"], answers[::-1].str.upper())


def with_stage(stage):
    """A plain method, with one of the components of this stage."""
    kind = STAGES[stage]
    names = drawing.names(kind)
    name = names[drawing.SEED % len(names)]
    return {"member": "logistic", stage: drawing.plain(kind, name)}


@functools.cache
def undecided_answers(stage):
    return answers(fitted(with_stage(stage), patients(300)), patients(600, seed=1))


@pytest.mark.parametrize("decide", deciders()[1:], ids=str)
@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage not in ("member", "decide")])
def test_no_stage_cancels_a_decision(stage, decide):
    new = patients(600, seed=1)
    model = fitted(with_stage(stage) | {"decide": decide}, patients(300))
    decided = answers(model, new)
    undecided = undecided_answers(stage)
    assert_same(decided[list("abc")], undecided[list("abc")])
    if "coverage" in decide:
        covered = sum(decided.loc[new["label"] == label, f"in {label}"].sum() for label in "abc")
        assert covered / len(new) > decide["coverage"] - 0.09
    if "costs" in decide:
        assert (decided["answer"] == "a").sum() > (undecided["answer"] == "a").sum()
    if "maximise" in decide:
        assert model.system_.fitted.states["decide"]["offsets"].shape == (3,)


# Change any setting: the store's key changes.


def store_keys(method=None, settings=None, **spec):
    method = {"member": ["logistic", "knn", "tree"]} | (method or {})
    entry = {"path": "train.csv", "target": "label", "views": {"v": "x1"}} | (settings or {})
    spec = {"dataset": entry, "methods": {"m": method}} | spec
    (case,) = Plan.of(Experiment.of(SpecFile(Path("spec"), spec))).cases
    return tuple(case.keys(split, "m").method for split in case.splits())


@pytest.mark.parametrize("stage", [*STAGES, "protocol"])
def test_every_component_and_option_has_a_key_of_its_own(stage):
    with_notes(patients(60)).to_csv("train.csv", index=False)
    kind = STAGES.get(stage, stage)
    choices = []
    for name in drawing.names(kind):
        choice = drawing.plain(kind, name)
        if kind == "decide":
            choice["coverage"] = 0.9
        choices.append(choice)
        if kind == "member" and name != "text":
            choices.append(choice | {"derived": True})
        for key in drawing.declared(kind, name):
            values = drawing.other_values(kind, choice, key)
            assert values, f"add a value for {key} of {name} to drawing.VALUES"
            value = 4 if key == "size" else values[0]  # a pool must hold three kinds of member
            if key == "validation":
                value = 0.1  # of all rows, and some must be left to train on
            choices.append(choice | {key: value})

    choice_of_key = {}
    for choice in choices:
        key = store_keys(protocol=choice) if stage == "protocol" else store_keys({stage: choice})
        assert choice_of_key.setdefault(key, choice) == choice


SETTINGS = {
    "target": "ward",
    "drop": "x0",
    "keep": "row_id",
    "nominal": "t",
    "text": "ward",
    "group": "t",
    "time": "t",
    "weight": "t",
    "positive": "b",
    "missing": "p",
    "test": "test.csv",
    "folds": "t",
    "views": {"v": "x2"},
}
ROLES = ["group", "time", "weight"]
# These change the key through the values that are read.
READING = {"name", "path", "encoding", "separator", "decimal", "header", "skip", "sheet", "dates"}


def test_every_setting_of_a_dataset_has_a_key_of_its_own():
    assert set(DatasetEntry.model_fields) == {*SETTINGS, *READING, "protocol", "pool"}
    for name, seed in {"train.csv": 0, "test.csv": 1}.items():
        frame = patients(classes="ab", seed=seed)
        frame["t"] = np.resize([0.5, 1, 1.5, 2, 2.5], 90)
        frame["row_id"] = range(90)
        frame.to_csv(name, index=False)
    keys = [store_keys(), store_keys(seed=1)]
    keys += [store_keys(None, {key: value}, protocol="5x2cv") for key, value in SETTINGS.items()]
    assert len(set(keys)) == len(keys)
    # With the column dropped, its role is all that tells these apart.
    roles = [dataset("train.csv", target="label", drop="t", **{role: "t"}) for role in ROLES]
    assert len({found.digest for found in roles}) == len(ROLES)


# Change the number of jobs: the same scores.


@pytest.mark.parametrize("fusion", ["greedy", "optimal"])
def test_the_number_of_jobs_changes_no_held_out_score(mcs, fusion):
    method = {"member": ["logistic", "c45"], "fusion": fusion, "calibrate": "temperature"}
    for jobs in (1, 2):
        assert through_fit(mcs, method, patients(), "--jobs", jobs, "--oof", f"{jobs}.csv")
    assert Path("1.csv").read_text() == Path("2.csv").read_text()
