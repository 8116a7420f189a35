"""The tables of `mcs data show`."""

import json

import numpy as np
from helpers import dataset, write
from reported import lines_of
from sided_tables import NOISE, sided_table

from mcs_cli.report.data_tables import describe_dataset

ROWS = """
    size,five,six,day,site,remark,label
    1.5,a,a,2024-03-01,s,x,yes
    ,b,b,2024-01-31,s,y,no
    -2,c,c,2024-02-01,t,x,yes
    7,d,d,2024-02-01,t,y,yes
    3,e,e,2024-02-02,u,x,no
    3,e,f,2024-02-02,u,y,yes
    """


def test_each_column_and_each_class_has_a_row():
    data = dataset(write("t.csv", ROWS), target="label", group="site", drop=["remark"])
    columns, classes = describe_dataset(data, credit=None)
    assert columns.title == "t: 6 rows, 6 features (2 nominal), 1 missing values"
    assert lines_of(columns) == [
        "Column|Kind|Role|Why|Values|Missing",
        "size|number|feature|numbers|-2 to 7|1",
        "five|nominal|feature|words or codes|a, b, c, d and e|0",
        "six|nominal|feature|words or codes|a, b, c, d, e and 1 more|0",
        "day|date|feature|dates|2024-01-31 to 2024-03-01|0",
        "site|nominal|group|you named it||",
        "remark|nominal|not used|you dropped it||",
        "label|nominal|target|you named it||",
    ]
    assert columns.label_columns == 5
    assert classes.title == "Target 'label': 2 classes"
    assert lines_of(classes) == ["Class|Rows|%", "no|2|33.3", "yes|4|66.7"]


def test_the_notes_give_the_credit_the_cautions_and_the_duplicates():
    data = dataset(write("t.csv", "x,leak,label\n" + "1,0,a\n2,1,b\n3,0,a\n4,1,b\n" * 10))
    _, classes = describe_dataset(data, credit="Fisher 1936")
    credit, *cautions, duplicates = classes.notes
    assert credit == "Credit: Fisher 1936."
    assert cautions
    assert cautions == [f"Caution: {caution}." for caution in data.cautions]
    assert duplicates == "36 row(s) are duplicates of others in every feature."


def test_json_gives_each_columns_kind_and_role_and_the_reason(mcs):
    row = np.arange(80)
    sided_table(
        n=row,
        shop_id=row % 7,
        who=[f"p{number % 20}" for number in row],
        seen=[f"{number % 28 + 1}/3/2024 10:00 EST" for number in row],
        dose=["<2,5"] + [f"{number},5" for number in row[1:]],
        stage=row % 3,
        visit=row + 5,
        mass=NOISE**2,
        old="2020-01-01",
        void=None,
    )
    options = "--nominal stage --keep visit --time seen --weight mass --drop old --format json"
    columns = json.loads(mcs("data", "show", "t.csv", *options.split()).out)["columns"]
    assert ["|".join(column.values()) for column in columns] == [
        "n|number|id|numbers the rows",
        "shop_id|nominal|feature|named like an id, but repeats",
        "who|nominal|group|each value has one label",
        "seen|date|time, feature|you named it; dates, day-first, zone -05:00",
        "dose|number|feature|numbers, decimal comma, bounds flagged",
        "stage|nominal|feature|declared nominal",
        "visit|number|feature|you kept it",
        "mass|number|weight|you named it",
        "old|date|not used|you dropped it",
        "void|number|not used|holds nothing",
        "noise|number|feature|numbers",
        "y|nominal|target|the last column",
    ]
