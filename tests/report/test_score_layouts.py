"""Scores are found in wide and in long tables, whatever their headings."""

import re
from pathlib import Path

import pytest
from helpers import write

from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.report.imported_scores import read_scores

EXPECTED = {("x", "A"): 1, ("x", "B"): 2, ("y", "A"): 5, ("y", "B"): 3}


def scores_in(rows):
    """The scores, by dataset and method, of a file with these rows. Spaces separate the rows."""
    path = Path(write("t.csv", rows.replace(" ", "\n") + "\n"))
    scores = {}
    for record in read_scores(path, Format(), False, {}).records:
        (scores[record["dataset"], record["method"]],) = record["scores"].values()
    return scores


def datasets_in(rows):
    return sorted({dataset for dataset, _ in scores_in(rows)})


def test_a_wide_table_has_datasets_down_unless_its_first_heading_says_methods():
    assert scores_in("where,A,B x,1,2 y,5,3") == EXPECTED
    assert scores_in("method,x,y A,1,5 B,2,3") == EXPECTED
    assert scores_in("where,A,B x,1%,2% y,5%,3%") == EXPECTED
    assert scores_in("method,x 7,1 9,2") == {("x", "7"): 1, ("x", "9"): 2}
    assert datasets_in("method,task1,task2,task3 A,1,2,3 B,4,5,6") == ["task1", "task2", "task3"]


def test_a_first_column_of_numbers_names_the_rows_only_by_its_heading_or_by_counting_them():
    assert datasets_in("dataset,A,B 7,1,2 9,5,3") == ["7", "9"]
    assert datasets_in("id,A,B 7,1,2 9,5,3") == ["7", "9"]
    assert datasets_in("Z,A,B 7,1,2 8,5,3 9,4,4") == ["7", "8", "9"]
    assert datasets_in("Z,A,B 7,1,2 8,5,3") == ["1", "2"]
    assert datasets_in("Z,A,B 7,1,2 8,5,3 10,4,4") == ["1", "2", "3"]
    assert scores_in("A,B 1%,2% 5%,3%")["2", "A"] == 5


def test_a_column_holds_names_if_fewer_than_half_of_its_values_are_numbers():
    assert datasets_in("Z,A,B x,1,2 y,5,3 7,4,4") == ["7", "x", "y"]
    with pytest.raises(InputError, match="'Z'"):
        scores_in("Z,A,B x,1,2 7,4,4")


def test_a_row_of_averages_is_left_out_but_a_method_may_be_called_mean(caplog):
    caplog.set_level("INFO", "mcs_cli")
    assert scores_in("method,x mean,1 B,2") == {("x", "mean"): 1, ("x", "B"): 2}
    assert "Left out" not in caplog.text
    assert scores_in("where,A,B x,1,2 Average,3,2.5 y,5,3") == EXPECTED
    assert "Left out the summary row 'Average'." in caplog.messages


def test_a_long_table_is_known_by_its_headings_or_by_its_two_columns_of_names():
    by_dataset_first = "x,A,1 x,B,2 y,A,5 y,B,3"
    by_method_first = "A,x,1 B,x,2 A,y,5 B,y,3"
    for header in ("dataset,method", "dataset,who", "where,method"):
        assert scores_in(f"{header},f1 {by_dataset_first}") == EXPECTED
    for header in ("method,dataset", "who,dataset", "method,where", "who,where"):
        assert scores_in(f"{header},f1 {by_method_first}") == EXPECTED
    assert scores_in("task,model,f1 7,A,1 7,B,2") == {("7", "A"): 1, ("7", "B"): 2}


def test_a_long_tables_scores_are_its_first_other_column_in_its_first_metric(caplog):
    caplog.set_level("INFO", "mcs_cli")
    rows = ",dataset,method,metric,std,value,seconds 0,x,A,f1,9,1,8 1,x,A,auc,9,7,8 2,x,B,f1,9,2,8"
    assert scores_in(rows) == {("x", "A"): 1, ("x", "B"): 2}
    assert "Ranked 'method' across 'dataset' by f1." in caplog.messages
    assert "Averaged" not in caplog.text
    assert scores_in("dataset,method,fold,f1 x,A,0,1 x,A,1,4 x,B,,2") == {
        ("x", "A"): 2.5,
        ("x", "B"): 2,
    }
    assert "Averaged over 'fold'." in caplog.messages


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("dataset,method,std x,A,1 x,B,2", "it has no column of scores; add one"),
        ("dataset,A,B x,1,2 ,5,3 z,4,4", "'dataset' is empty on line 3; give it a name"),
        ("dataset,A,B x,1,2 y,,3 z,4,4", "'A' has no score on line 3; ranks need a full table"),
        ("dataset,A,B x,1%,2 y,5,3", "'1%'"),
        ("dataset,A,B x,1,2 x,5,3", "'x' is there twice, on line 2 and line 3; give each row"),
        ("dataset,method,run,f1 x,A,a,1 x,A,a,2", "'A' on 'x', run a is there twice"),
        ("dataset,method,run,f1 x,A,,1 x,B,a,1 x,A,,2", "'A' on 'x' is there twice"),
    ],
)
def test_a_table_with_a_gap_a_repeat_or_mixed_units_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        scores_in(rows)


@pytest.mark.parametrize(
    "cell",
    [
        "{} ± 2.1",
        "{}(3.3)",
        "{} +/- 2",
        "${} \\pm 2.1$",
        "{} (2)",
        "{}% ± 1%",
        "{}±0.4 •",
        "{} [1.5]",
    ],
)
def test_a_mean_is_read_without_its_spread(cell):
    first, second = cell.format(87.4), cell.format(-9)
    write("t.csv", f"set,a,b\nu,{first},{second}\nv,{second},{first}\n")
    records = read_scores(Path("t.csv"), Format(), False, {}).records
    assert [record["scores"]["score"] for record in records] == [87.4, -9, -9, 87.4]


def long_table(header):
    """Six rows, in which `b` is ahead by the fourth column and `a` by the fifth."""
    rows = [f"{name},old,{task},{n},{9 - n}" for task in "uvw" for n, name in enumerate("ab")]
    return write("t.csv", "\n".join([header, *rows]))


def winner(mcs, *options):
    first_row = mcs("compare", "scores", "t.csv", *options).out.splitlines()[4]
    return first_row.split()[0]


def test_further_columns_of_a_long_table_are_passed_over_or_told_apart_by_the_user(mcs):
    long_table("model,archive,task,accuracy,size")
    assert winner(mcs) == "b"
    long_table("model,archive,task,train_time,gain")
    assert winner(mcs) == "a"

    long_table("model,archive,task,gain,size")
    error = mcs("compare", "scores", "t.csv", status=2).err
    choices = re.findall("`([^`]+)`", error.replace('"', ""))  # Windows' shells need quotes
    assert choices == ["--columns task,model,gain", "--columns task,model,size"]
    assert [winner(mcs, *choice.split()) for choice in choices] == ["b", "a"]


def test_columns_of_any_names_are_given_by_the_option(mcs):
    long_table("who,archive,where,gain,size")
    assert "--columns DATASET,METHOD,SCORE" in mcs("compare", "scores", "t.csv", status=2).err
    assert winner(mcs, "--columns", "where, who, GAIN") == "b"
    for text, message in {"a,b": "three different", "where,who,gian": "mean 'gain'"}.items():
        assert message in mcs("compare", "scores", "t.csv", "--columns", text, status=2).err
