"""The tables of `mcs data show`."""

from helpers import dataset, write
from reported import lines_of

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
        "Column|Kind|Values|Missing",
        "size|number|-2 to 7|1",
        "five|nominal|a, b, c, d and e|0",
        "six|nominal|a, b, c, d, e and 1 more|0",
        "day|date|2024-01-31 to 2024-03-01|0",
        "site|group||",
        "remark|not used||",
    ]
    assert columns.label_columns == 3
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
