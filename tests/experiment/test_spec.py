"""Reading a spec: its values, its methods, and errors that name their line."""

import sys
from pathlib import Path

import pytest
import yaml
from helpers import IRIS_BP, write
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli import InputError
from mcs_cli.experiment.spec import Experiment, Spec
from mcs_cli.experiment.spec_file import SpecFile, parse
from mcs_cli.registry.catalog import CATALOG

BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefg", "bcdefgh", strict=True)
)


def experiment(text):
    return Experiment.of(SpecFile.read(write("spec.yaml", text)))


def test_plain_values_are_read_as_people_mean_them():
    found = parse("[1e-3, no, on, 010, 7:3, 2024-01-01, '5', true, ~]", "spec")[0]
    assert found == [0.001, "no", "on", 10, "7:3", "2024-01-01", "5", True, None]
    assert parse("{a: &x {p: 1, q: 2}, b: {<<: *x, q: 3}}", "spec")[0]["b"] == {"p": 1, "q": 3}


def test_columns_are_named_inherit_and_sweep():
    short = experiment(IRIS_BP + "fusion: [vote, {name: yager, pairwise: true}]")
    assert list(short.variants) == ["vote", "yager (pairwise=true)"]
    columns = experiment("""
        member: {name: bp, decay: 1e-3}
        pool: restarts
        methods:
          no:
          Alone: {pool: null}
          Grown: {sweep: {pool.size: [2, 3], member.hidden: [4]}}
    """).variants
    assert list(columns) == ["no", "Alone", "Grown (size=2, hidden=4)", "Grown (size=3, hidden=4)"]
    assert [c.method.size(4) for c in columns.values()] == [10, 1, 2, 3]
    assert {c.method.members[0].options["decay"] for c in columns.values()} == {0.001}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (IRIS_BP + "fusoin: vote", "line 3: unknown key 'fusoin'; did you mean 'fusion'"),
        (IRIS_BP + "member: knn", "line 3: 'member' is already given on line 2"),
        (
            IRIS_BP + "fusion:\n  - vote\n  - dempstr",
            "line 5: unknown rule 'dempstr'; did you mean 'dempster'",
        ),
        (
            IRIS_BP + "methods:\n  A:\n    pool:\n      name: bagging\n      sise: 3",
            "line 7: .*did you mean 'size'",
        ),
        (IRIS_BP + "methods:\n  A: {}\n  B: {membr: knn}", "line 5: .*did you mean 'member'"),
        (
            "member: bp\ndataset:\n  - iris\n  - seds",
            "line 4: unknown dataset 'seds'; did you mean 'seeds'",
        ),
        (IRIS_BP + "metrics: [acuracy]", "line 3: .*did you mean 'accuracy'"),
        (IRIS_BP + "protocol: {name: kfold, folds: 1}", "line 3: folds of kfold should be greater"),
        (
            IRIS_BP + "pool: {name: bagging, size: 1000000000}",
            "line 3: size of bagging should be less",
        ),
        (
            IRIS_BP + "pool: {name: bagging, size: true}",
            "line 3: size of bagging should be a valid integer",
        ),
        (IRIS_BP + "seed: abc", "line 3: seed should be a whole number"),
        (IRIS_BP + "baseline: BP2", "line 3: unknown baseline"),
        (IRIS_BP + "sweep: {pool.sise: [1]}", "line 3: unknown option of single"),
        (IRIS_BP + "claims: [{method: bp, beats: knn}]", "line 3: unknown method 'knn'"),
        (
            IRIS_BP + "fusion: {name: dempster, weights: [1, 0]}",
            "line 3: unknown option of dempster",
        ),
        (IRIS_BP + "test: 5x2cv-f\nprotocol: kfold", "needs the protocol 5x2cv"),
        ("dataset: iris\nmember: {name: bp, init: mayfly}", "line 2: .*unknown search 'mayfly'"),
        ("dataset: iris", "no `member`"),
        ("dataset: [iris, iris]\nmember: bp", "two datasets are called 'iris'"),
        ("dataset: [iris\nmember: bp", "line 2"),
        ("- iris", "not a spec"),
        ("member: !!python/object/apply:os.getcwd []", "line 1: the tag .* is not allowed"),
        (BOMB, "over the limit"),
        ("a: &a [*a]", "nesting"),
        ("a: " + "[" * 5000, "nesting"),
        ("#" * 300_000, "bytes"),
        (
            IRIS_BP
            + f"sweep: {{member.hidden: {[*range(1, 99)]}, member.max_iter: {[*range(1, 99)]}}}",
            "methods is over",
        ),
    ],
    ids=lambda text: text[-30:],
)
def test_an_error_gives_the_file_the_line_and_the_nearest_name(text, message):
    with pytest.raises(InputError, match=message) as raised:
        experiment(text)
    assert "spec.yaml" in str(raised.value)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("os.getcwd", "not a scikit-learn-style classifier"),
        ("this.s", "not a scikit-learn-style classifier"),
        ("sklearn.datasets.load_iris", "not a scikit-learn-style classifier"),
        ("sklearn.linear_model.Ridge", "not a scikit-learn-style classifier"),
        ("sklearn.svm.SVCC", "did you mean 'SVC'"),
        ("{name: sklearn.svm.SVC, kernal: rbf}", "did you mean 'kernel'"),
        ("{name: sklearn.svm.SVC, kernel: round}", "'kernel' parameter"),
        ("absent.Classifier", "cannot import"),
    ],
)
def test_a_dotted_name_must_be_an_installed_classifier(name, message):
    with pytest.raises(InputError, match=message):
        experiment(f"member: {name}")
    assert "this" not in sys.modules


def test_a_file_beside_a_spec_is_never_imported(process):
    write("beside.py", "open('ran', 'w')")
    process("run", write("spec.yaml", "{dataset: iris, member: beside.Thing}"), status=2)
    assert not Path("ran").exists()


WORDS = [
    *Spec.model_fields,
    *(name for kind in CATALOG.values() for name in kind),
    "name",
    "size",
    "hidden",
    "iris",
    "pool.size",
    "path",
    "method",
    "beats",
    "a.b",
]
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, True, 0, -1, 2, 0.5, 1e308, "", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(WORDS[-9:]), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("key", Spec.model_fields)
@given(value=VALUES)
def test_any_value_gives_an_experiment_or_a_clean_error(key, value):
    checks_or_refuses(yaml.dump({"dataset": "iris", "member": "bp", key: value}))


@given(st.text(" \n\t:-[]{},&*!?|>'\"#%\\a1é\0", max_size=40))
def test_any_text_gives_an_experiment_or_a_clean_error(text):
    checks_or_refuses(IRIS_BP + "title: " + text)


def checks_or_refuses(text):
    try:
        assert experiment(text).variants
    except InputError as error:
        assert "spec.yaml" in str(error)
