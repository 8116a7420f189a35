"""`mcs compare scores`: tables of scores from elsewhere."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import TESTS, flat, reference, write
from reported import NET_AND_BAYES

from mcs_cli import run
from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.report.imported_scores import read_scores
from mcs_cli.results.header import Scale, new_header


def test_scores_in_long_form_and_without_dataset_names_rank_every_method(mcs):
    long_form = TESTS / "saved/run-format-2/summary.csv"
    assert set(compared(mcs, long_form)["mean_ranks"]) == {"Tree", "Bagging"}
    nameless = write("wide.csv", "ours,svm,knn\n0.9,0.8,0.7\n0.8,0.7,0.75\n")
    assert set(compared(mcs, nameless)["mean_ranks"]) == {"ours", "svm", "knn"}


def scores_file(scores, methods="ABCD"):
    frame = pd.DataFrame(scores, columns=list(methods)).rename(index="set {}".format)
    frame.to_csv("scores.csv", index_label="dataset")
    return "scores.csv"


def test_compare_scores_gives_demsars_values_and_draws_the_diagram(mcs):
    known = reference("statistics")["demsar_table6"]["as_printed"]
    found = compared(mcs, scores_file(known["scores"]), "--out", "out")
    assert list(found["mean_ranks"].values()) == pytest.approx(known["average_ranks"])
    assert found["friedman_chi2"] == pytest.approx(known["chi2"])
    assert found["nemenyi_cd"] == pytest.approx(known["nemenyi_cd"]["0.05"])
    assert Path("out/figures/critical-difference.pdf").read_bytes().startswith(b"%PDF")
    errors = scores_file(1 - np.array(known["scores"]))
    assert compared(mcs, errors, "--lower-is-better")["mean_ranks"] == found["mean_ranks"]


def test_too_few_datasets_or_trials_are_said_to_be_so(mcs):
    printed = mcs("compare", "scores", scores_file([[0.9, 0.8]] * 5, "AB")).out
    assert "no p below 0.0625 is possible" in flat(printed)
    assert "too few splits" in run(NET_AND_BAYES | {"protocol": "holdout"}, repeats=1).table()
    with_a_gap = scores_file([[1, 2], [1, np.nan]], "AB")
    assert "no score on line 3" in mcs("compare", "scores", with_a_gap, status=2).err


SPEC = """
dataset: [iris, seeds]
member: naive-bayes
pool: {name: bagging, size: 3}
protocol: {name: holdout, repeats: 2}
methods:
  Ceiling: {fusion: oracle}
  Bag: {fusion: [mean, oracle]}
  Oracle: {fusion: vote}
"""


def compared(mcs, file, *options):
    return json.loads(mcs("compare", "scores", file, "--format", "json", *options).out)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("dataset,A,B,A x,1,2,3 y,3,1,2", "'A' twice"),
        ("dataset,A,B x,1,2 y,3,1 x,2,2", "'x' is there twice, on line 2 and line 4"),
        ("method,x,y A,1,2 B,3,1 A,2,2", "'A' is there twice, on line 2 and line 4"),
        ("dataset,method,f1 x,A,1 x,B,2 x,A,3", "'A' on 'x' is there twice, on line 2 and line 4"),
        ("who,where,f1 A,x,1 B,x,2 A,x,1", "'A' on 'x' is there twice"),
        (",dataset,method,f1,std 0,x,A,1,0.1 1,x,B,2,0.2 2,x,A,3,0.3", "'A' on 'x' is there twice"),
        ("dataset,method,fold,f1 x,A,0,1 x,A,1,2 x,B,0,2 x,A,1,3", "'x', fold 1 is there twice"),
    ],
)
def test_a_name_twice_is_refused(mcs, rows, message):
    error = mcs("compare", "scores", write("t.csv", rows.replace(" ", "\n")), status=2).err
    assert message in error
    assert "t.csv" in error


@pytest.mark.parametrize("column", ["fold", "Seed", "split", "run_id"])
def test_rows_that_a_column_tells_apart_are_averaged(mcs, column):
    write("t.csv", f"dataset,method,{column},f1\nx,A,0,60\nx,A,1,70\nx,B,0,80\nx,B,1,84\n")
    assert compared(mcs, "t.csv")["averages"] == {"A": 65, "B": 82}


def test_the_oracles_of_a_run_take_no_rank_whatever_their_names(mcs):
    ranks = json.loads(mcs("run", write("s.yaml", SPEC), "--format", "json").out)["mean_ranks"]
    assert set(ranks) == {"Bag mean", "Oracle"}
    assert compared(mcs, "results/s/summary.csv")["mean_ranks"] == ranks
    assert compared(mcs, "results/s/trials.csv")["mean_ranks"] == ranks
    shutil.copy("results/s/summary.csv", "copy.csv")
    assert "Bag oracle" not in compared(mcs, "copy.csv")["mean_ranks"]


def test_in_any_table_the_oracle_is_known_by_its_name(mcs):
    write("t.csv", "dataset,Oracle,random linear oracle,vote\nx,99,80,70\ny,98,85,75\n")
    assert compared(mcs, "t.csv")["mean_ranks"] == {"random linear oracle": 1, "vote": 2}
    done = mcs("compare", "scores", "t.csv")
    assert "Oracle sees the test labels, and takes no rank." in flat(done.out)
    assert "rename it to rank it" in done.err


def read(rows, lower_is_better=False, form=None, **presentation):
    """The results in a file with these rows, which spaces separate."""
    path = Path(write("t.csv", rows.replace(" ", "\n") + "\n"))
    return read_scores(path, form or Format(), lower_is_better, presentation)


def test_a_table_is_a_ranked_run_of_single_trials():
    results = read("dataset,B,A, 007,1,2, ,,, 08,3,4,", baseline="A")
    assert results.datasets == {name: {"name": name, "trials": 1} for name in ("007", "08")}
    assert list(results.methods) == ["B", "A"]
    assert results.cells["08", "B"].mean("score") == 3
    presentation = results.presentation
    assert (presentation.title, presentation.ranked, presentation.baseline) == ("t", True, "A")
    assert not results.was_trained


def test_the_first_row_is_a_header_unless_the_user_says_otherwise():
    assert list(read("1,2 0.5,0.7").methods) == ["1", "2"]
    assert len(read("1,2 0.5,0.7", form=Format(header=False)).datasets) == 2
    assert list(read("method,x 01,1 02,2").methods) == ["01", "02"]


def test_names_that_look_like_numbers_keep_their_spelling():
    assert list(read("dataset,A,B 1.10,1,2 1.1,3,4").datasets) == ["1.10", "1.1"]


def test_what_was_assumed_in_reading_the_file_is_logged(caplog):
    caplog.set_level("INFO", "mcs_cli")
    path = Path(write("t.csv", "dataset,A,B\nZürich,1,2\n", encoding="cp1252"))
    assert list(read_scores(path, Format(), False, {}).datasets) == ["Zürich"]
    (message,) = caplog.messages
    assert message.startswith("t.csv: ")
    assert "1252" in message


def test_only_a_column_with_neither_a_name_nor_a_score_is_passed_over():
    for rows in ("dataset,A,B,C x,1,2, y,3,4,", "dataset,A,B, x,1,2,5 y,3,4,"):
        with pytest.raises(InputError, match="has no score on line"):
            read(rows)


def test_scores_that_cannot_be_ranked_are_refused():
    with pytest.raises(InputError, match="it needs scores of two or more methods"):
        read("dataset,A x,1 y,2")
    with pytest.raises(InputError, match="'B' has no score on 'y'; ranks need a full table"):
        read("dataset,method,f1 x,A,1 x,B,2 y,A,3")
    with pytest.raises(InputError, match="baseline 'C'"):
        read("dataset,A,B x,1,2", baseline="C")


def test_a_point_of_the_rope_is_1_where_scores_pass_one_and_a_half():
    assert read("dataset,A,B x,0.1,1.5").presentation.rope == 1
    assert read("dataset,A,B x,0.1,-1.6").presentation.rope == 100
    assert read("dataset,A,B x,80,90", rope=2).presentation.rope == 200


def test_a_known_loss_is_ranked_from_the_lowest():
    def direction(metric, **options):
        (scale,) = read(f"dataset,method,{metric} x,A,1 x,B,2", **options).scales.values()
        return scale.name, scale.better

    assert direction("log-loss") == direction("mine", lower_is_better=True) == ("loss", "lower")
    assert direction("accuracy") == direction("mine") == ("score", "higher")


def test_a_runs_table_has_its_oracles_from_the_header_beside_it_or_else_by_name():
    def oracles(rows):
        return [name for name, about in read(rows).methods.items() if about["upper_bound"]]

    trials = "dataset,method,repeat,fold,f1 x,Top,0,0,1 x,a(fusion=oracle),0,0,2"
    summary = "dataset,method,metric,mean,std,trials x,Top,f1,1,0,2 x,a(fusion=oracle),f1,2,0,2"
    foreign = "dataset,method,f1 x,Top,1 x,a(fusion=oracle),2"
    assert oracles(trials) == oracles(summary) == ["a(fusion=oracle)"]
    assert oracles(foreign) == []

    methods = [{"name": "Top", "upper_bound": True}, {"name": "a(fusion=oracle)"}]
    write("resolved-spec.yaml", yaml.dump(new_header({}, [Scale("f1")], [], methods)))
    assert oracles(trials) == oracles(summary) == ["Top"]
    assert oracles(foreign) == []
    assert oracles(trials + " x,New,0,0,3") == ["a(fusion=oracle)"]  # the header is another run's
