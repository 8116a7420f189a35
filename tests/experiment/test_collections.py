"""A folder or a glob as many datasets, and what a run of many holds in memory."""

import gc
import weakref
from pathlib import Path

import pytest
from helpers import blobs, write, write_rows
from small_plans import experiment_of

import mcs_cli
from mcs_cli import InputError
from mcs_cli.experiment import plan, tasks
from mcs_cli.io import loading


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def write_tables(*names):
    for seed, name in enumerate(names):
        touch(name)
        write_rows(name, *blobs([10, 10], spread=4, seed=seed))


def paths_by_title(dataset):
    return {entry.title: entry.path for entry in experiment_of(dataset=dataset).spec.dataset}


@pytest.mark.parametrize("dataset", ["data", "data/", "data/*", "d*a", {"path": "data"}])
def test_a_folder_gives_its_tables_in_order_and_says_what_it_passed_over(dataset, caplog):
    touch("data/b.arff", "data/a [1].csv.gz", "data/README.md", "data/.DS_Store", "data/~$b.xlsx")
    with caplog.at_level("INFO"):
        assert paths_by_title(dataset) == {"a [1]": "data/a [1].csv.gz", "b": "data/b.arff"}
    assert caplog.messages[0].endswith("passed over README.md.")


def test_a_deep_glob_tells_namesakes_apart():
    touch("data/x/a.csv", "data/y/a.csv", "data/y/b.csv")
    assert list(paths_by_title("data/**/*.csv")) == ["x/a.csv", "y/a.csv", "b"]


@pytest.mark.parametrize("dataset", ["keel", "keel/*", "keel/**/*tra.dat"])
def test_each_keel_dataset_counts_once_in_a_subfolder_or_among_others(dataset):
    for stem in ("keel/iris-5-fold/iris-5", "keel/yeast-1_vs_7-5", "keel/yeast-10dobscv"):
        touch(*(f"{stem}-{fold}{part}.dat" for fold in (1, 2) for part in ("tra", "tst")))
    assert paths_by_title(dataset) == {
        "iris": "keel/iris-5-fold/iris-5-*.dat",
        "yeast": "keel/yeast-10dobscv-*.dat",
        "yeast-1_vs_7": "keel/yeast-1_vs_7-5-*.dat",
    }


def test_keels_folds_that_are_listed_one_by_one_get_a_warning(caplog):
    paths_by_title([{"path": f"g-5-{n}tra.dat", "test": f"g-5-{n}tst.dat"} for n in (1, 2)])
    assert "2 datasets are folds of g" in caplog.text


def test_a_collections_settings_hold_for_each_of_its_datasets():
    touch("data/a.csv", "data/b.csv")
    entry = {"path": "data", "target": "y", "protocol": "kfold"}
    experiment = experiment_of(dataset=[entry, "iris"])
    assert [entry.target for entry in experiment.spec.dataset] == ["y", "y", None]
    assert [protocol.name for protocol in experiment.protocols] == ["kfold", "kfold", "5x2cv"]


@pytest.mark.parametrize(
    ("files", "dataset", "message"),
    [
        ([], "data/*.csv", r"data/\*.csv matches no file"),
        (["data/notes.md"], "data", "data holds no dataset"),
        (["d/a.csv", "d/b.csv"], {"path": "d", "name": "x"}, "`name` is for one dataset"),
        (["d/a.csv", "d/b.csv"], {"path": "d", "test": "t.csv"}, "`test` is for one dataset"),
        (["d/Train.csv", "d/Test.csv"], "d", "Train.csv and Test.csv look like parts of one"),
        (["d/adult.data", "d/adult.test"], "d", "{path: d/adult.data, test: d/adult.test}"),
    ],
)
def test_a_doubtful_collection_is_refused(files, dataset, message):
    touch(*files)
    with pytest.raises(InputError, match=message):
        paths_by_title(dataset)


def test_all_unreadable_files_are_reported_at_once_before_any_training(mcs):
    write_tables("data/a.csv", "data/d.csv")
    write("data/b.csv", "x,label\n1,a\n2,b,3\n")
    write("data/c.rds", "?")
    done = mcs("run", write("s.yaml", "dataset: data\nmember: knn"), status=2)
    assert "2 of the 4 datasets cannot be used" in done.err
    assert "b.csv: line 3" in done.err
    assert "c.rds is an R file" in done.err
    assert not Path("results").exists()


def test_a_repeat_of_a_run_has_the_datasets_that_the_folder_had_then(mcs):
    write_tables("data/a.csv", "data/b.csv")
    first = mcs("compare", "rules", "--dataset", "data", "--member", "knn", "--rule", "vote").out
    write_tables("data/c.csv")
    again = mcs("run", "results/compare-rules/resolved-spec.yaml", "--format", "csv").out
    assert first
    assert [line[:2] for line in again.splitlines()[1:]] == ["a,", "b,"]


def test_only_the_datasets_in_use_are_in_memory(monkeypatch):
    write_tables(*(f"data/{number}.csv" for number in range(8)))
    spec = {"dataset": "data", "member": "knn", "protocol": {"name": "holdout", "repeats": 1}}
    all_kept = mcs_cli.run(spec, cache=False).trials

    read = weakref.WeakSet()
    alive = []
    load, run_methods = loading.load_quietly, tasks._run_methods

    def load_and_note(*arguments):
        dataset = load(*arguments)
        read.add(dataset)
        return dataset

    def count_and_run(*arguments):
        gc.collect(1)
        alive.append(len(read))
        return run_methods(*arguments)

    monkeypatch.setattr(plan, "KEPT_CELLS", 0)
    monkeypatch.setattr(loading, "load_quietly", load_and_note)
    monkeypatch.setattr(tasks, "_run_methods", count_and_run)
    assert mcs_cli.run(spec, cache=False).trials.equals(all_kept)
    assert len(alive) == 8
    assert max(alive) <= 3  # the first, the one in use and the one before it
