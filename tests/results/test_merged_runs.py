"""`mcs report A B`, and the copies of plug-ins that a result folder keeps."""

import json
from pathlib import Path

import pytest
import yaml
from helpers import GEOMETRIC, blobs, flat, table, write, write_rows

from mcs_cli.registry import plugins
from mcs_cli.registry.catalog import CATALOG

METHODS = {"A": {"member": "knn"}, "B": {"member": "naive-bayes"}, "C": {"member": "c45"}}
THREE_FOLDS = {"name": "kfold", "folds": 3}


@pytest.fixture
def run(mcs):
    """Run some of METHODS, named by their letters, into a folder."""

    def run_into(folder, letters, *options, **keys):
        methods = {letter: METHODS[letter] for letter in letters}
        spec = {"dataset": ["iris", "glass"], "protocol": THREE_FOLDS, "methods": methods} | keys
        mcs("run", write("s.yaml", yaml.dump(spec)), "--out", folder, *options)
        return folder

    return run_into


def report(mcs, *arguments):
    return json.loads(mcs("report", *arguments, "--baseline", "A", "--format", "json").out)


@pytest.mark.parametrize("sweep", [None, {"protocol.train": [0.5, 1]}, {"protocol.folds": [2, 3]}])
def test_runs_of_other_methods_merge_into_what_one_run_gives(mcs, run, sweep):
    whole = report(mcs, run("whole", "ABC", sweep=sweep))
    assert report(mcs, run("a", "AB", sweep=sweep), run("b", "BC", sweep=sweep)) == whole


def test_runs_on_other_datasets_merge_too(mcs, run):
    whole = report(mcs, run("whole", "AB"))
    assert report(mcs, run("a", "AB", dataset="iris"), run("b", "AB", dataset="glass")) == whole


def test_a_method_outside_the_sweep_joins_the_level_that_it_ran_under(mcs, run):
    merged = report(mcs, run("a", "A", sweep={"label_noise": [0, 0.2]}), run("b", "B"))
    assert [list(level["averages"]) for level in merged["levels"]] == [["A", "B"], ["A"]]


def test_a_metric_that_one_run_lacks_is_computed_and_a_gap_is_shown(mcs, run):
    folders = [run("a", "A", metrics="brier"), run("b", "B", dataset="iris")]
    expected = table(mcs("report", "b", "--metric", "brier", "--format", "csv").out)
    merged = table(mcs("report", *folders, "--format", "csv").out)
    assert merged["mean"].tolist()[1::2] == [str(expected["mean"][0]), ""]
    assert "no folder has it on this dataset" in flat(mcs("report", *folders).out)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": 1}, "the seed is 0 in a and 1 in b"),
        ({"protocol": "5x2cv"}, "the protocol of iris is kfold in a and 5x2cv in b"),
        ({"protocol": THREE_FOLDS | {"train": 0.5}}, "`train` of glass's protocol is 1.0 in a and"),
        ({"dataset": {"name": "iris", "path": "t.csv"}}, "the data of iris is 150 rows by 4"),
        ({"dataset": {"name": "iris", "positive": "Iris-setosa"}}, "the positive class of iris"),
        ({"methods": {"A": {"member": "c45"}}}, "A is another method in a than in b"),
        ({"dataset": "seeds"}, "a has no dataset and no method in common"),
    ],
)
def test_what_differs_is_said(mcs, run, keys, message):
    write_rows("t.csv", *blobs([9, 9]))
    assert message in mcs("report", run("a", "A"), run("b", "B", **keys), status=2).err


def test_one_dataset_under_two_names_is_not_counted_twice(mcs, run):
    write_rows("t.csv", *blobs([9, 9]))
    folders = [run(name, "A", dataset={"name": name, "path": "t.csv"}) for name in "ab"]
    assert "the name of one dataset is a in a and b in b" in mcs("report", *folders, status=2).err


def test_a_protocol_that_was_edited_between_the_runs_is_noticed(mcs, run):
    for folder, letter, step in [("a", "A", 2), ("b", "B", 3)]:
        code = f"import mcs_cli\n@mcs_cli.protocol('p')\ndef p(labels): yield range(0, 150, {step})"
        run(folder, letter, "--plugin", write("p.py", code), protocol="p", dataset="iris")
        del CATALOG["protocol"]["p"]
    assert "A and B were tested on other rows of iris" in mcs("report", "a", "b", status=2).err


def test_merged_figures_go_to_a_folder_of_their_own(mcs, run):
    folders = [run("a", "A", dataset="iris"), run("b", "B", dataset="iris")]
    assert "add --out FOLDER" in mcs("report", *folders, "--figures", status=2).err
    assert "b holds a run" in mcs("report", *folders, "--out", "b", status=2).err
    mcs("report", *folders, "--out", "both")
    assert "2 methods" in Path("both/report.html").read_text("utf-8")


def forget_plugins():
    plugins.files.clear()
    plugins.sources.clear()
    CATALOG["rule"].pop("geometric", None)


def test_a_folder_keeps_its_plugins_which_run_only_when_named(mcs, run):
    Path("code/my_parts").mkdir(parents=True)
    write("code/my_parts/loud.py", "open('ran.log', 'a').close()")
    write("code/mine.py", "import my_parts.loud" + GEOMETRIC)
    run("a", "A", "--plugin", "code/mine.py", fusion="geometric")
    for name in ("mine.py", "my_parts/loud.py"):
        assert Path("a/plugins", name).read_bytes() == Path("code", name).read_bytes()

    forget_plugins()
    Path("ran.log").unlink()
    mcs("report", "a")
    refusal = mcs("run", "a/resolved-spec.yaml", status=2).err
    assert str(Path("a/plugins/mine.py")) in refusal
    assert not Path("ran.log").exists()
    again = mcs("run", "a/resolved-spec.yaml", "--plugin", "a/plugins/mine.py")
    assert again.out == mcs("report", "a").out


def test_a_run_may_use_its_own_folders_copy_and_a_later_run_removes_it(mcs, run):
    run("a", "A", "--plugin", write("mine.py", GEOMETRIC))
    forget_plugins()
    run("a", "A", "--plugin", "a/plugins/mine.py")
    assert Path("a/plugins/mine.py").is_file()
    forget_plugins()
    run("a", "A")
    assert not Path("a/plugins").exists()


def test_a_users_own_file_among_the_copies_is_never_replaced_or_deleted(mcs, run):
    Path("a/plugins").mkdir(parents=True)
    run("a", "A", "--plugin", write("a/plugins/mine.py", GEOMETRIC))
    forget_plugins()
    run("a", "A")
    refusal = mcs("run", "s.yaml", "--out", "a", "--plugin", write("mine.py", "x = 1"), status=2)
    assert "was not written by mcs" in refusal.err
    assert "geometric" in Path("a/plugins/mine.py").read_text()
