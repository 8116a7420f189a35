"""Headers with notes above them, further rows below them, or a name twice."""

import openpyxl
import pytest
from helpers import dataset, table, write
from sided_tables import fit_logistic
from small_sheets import opened, read, refusal

HEADER = "age,weight,gate,back\n"
ROWS = "".join(f"{20 + n % 7},{60 + n / 4},{'NSE'[n % 3]},{'yn'[n % 2]}\n" for n in range(30))
QUESTIONS = "How old are you?,Your weight,Which gate?,Would you return?\n"
IMPORT_IDS = ",".join(['"{""ImportId"":""QID1""}"'] * 4) + "\n"


def cells(found):
    return found.schema.names, [values.tolist() for values in found.values], found.labels.tolist()


@pytest.mark.parametrize(
    "header",
    [
        HEADER + QUESTIONS + IMPORT_IDS,
        HEADER + QUESTIONS,
        HEADER + ",Open-Ended Response,Response,Response\n",
        HEADER + "years,kg,,\n",
        "Ward,census,,draft\nnot,,for,release\n" + HEADER,
    ],
)
def test_the_rows_around_a_header_are_passed_over_in_training_and_in_predicting(header, mcs):
    clean = dataset(write("clean.csv", HEADER + ROWS))
    assert cells(dataset(write("t.csv", header + ROWS))) == cells(clean)
    fit_logistic(mcs, "t.csv", "--no-estimate")
    answers = mcs("predict", "m.mcs", "clean.csv").out
    assert mcs("predict", "m.mcs", "t.csv").out == answers
    one_row = write("one.csv", header + ROWS.splitlines()[0])
    assert table(mcs("predict", "m.mcs", one_row).out).equals(table(answers)[:1])


def test_questions_above_nothing_but_words_are_no_row():
    words = "".join(f"{'NSE'[n % 3]},{'yn'[n % 2]}\n" for n in range(30))
    found = dataset(write("t.csv", "gate,back\nWhich gate?,Would you return?\n" + words))
    assert (len(found), found.notes) == (30, ["passed over 1 further row(s) of the header"])


def test_an_odd_first_row_is_data_if_any_of_it_is_like_the_rest():
    found = dataset(write("t.csv", HEADER + "unknown,unknown,W,y\n" + ROWS))
    assert len(found) == 31


def test_a_row_of_new_words_to_predict_on_gets_its_answer(mcs):
    words = "".join(f"{'NSE'[n % 3]},{'ab'[n % 2]},{'yn'[n % 2]}\n" for n in range(30))
    fit_logistic(mcs, write("t.csv", "gate,side,back\n" + words), "--no-estimate")
    new = write("new.csv", "gate,side,back\nW,c,maybe\n" + words)
    assert len(table(mcs("predict", "m.mcs", new).out)) == 31


def test_surveymonkeys_options_name_the_columns_below_a_question():
    header = "Who,Which pets?,,,,,Back?\n,Response,Cat,Dog,Rat,Bat,Response\n"
    rows = "".join(f"{n},No,Cat,,Rat,Bat,{'yn'[n % 2]}\n" for n in range(8))
    found = dataset(write("t.csv", header + rows))
    assert found.schema.header == ["Who", "Which pets?", "Cat", "Dog", "Rat", "Bat", "Back?"]
    assert len(found) == 8


def test_a_dataset_numbers_a_repeated_name_and_other_tables_refuse_it():
    found = dataset(write("t.csv", "age,age,gate,back\n" + ROWS))
    assert found.schema.names == ["age", "age.1", "gate"]
    assert found.notes == ["numbered the names that come again: 'age.1'"]
    assert "line 1 names the column 'y' twice" in refusal(opened, "x,y,y\n1,2,3")


def test_merged_cells_are_filled_but_a_merged_title_or_note_stays_one():
    book = openpyxl.Workbook()
    rows = [["Census"], ["site", "size", None, "state"], [None, "width", "height"]]
    rows += [["north", 1.5, 2, "a"], [None, 3, None, "b"], ["south", 5, 6, "a"], []]
    rows += [["north", 7, 8, "b"], [], ["Source: the ward"]]
    for row in rows:
        book.active.append(row)
    for cell_range in "A1:D1 A2:A3 B2:C2 D2:D3 A4:A5 B5:C5 A6:A7 D6:D7 A10:D10".split():  # noqa: SIM905
        book.active.merge_cells(cell_range)
    book.save("t.xlsx")
    found = dataset("t.xlsx")
    assert found.schema.header == ["site", "width", "height", "state"]
    assert cells(found)[1:] == ([[0, 0, 1, 0], [1.5, 3, 5, 7], [2, 3, 6, 8]], [0, 1, 0, 1])


@pytest.mark.parametrize("index", [range(1, 31), range(0, 90, 3)])
def test_a_header_above_an_index_and_nothing_but_words_is_found(index):
    rows = "".join(f"{number},{'NSEW'[number % 4]},{'yn'[number % 2]}\n" for number in index)
    assert opened(",gate,back\n" + rows).names == ["unnamed 1", "gate", "back"]


@pytest.mark.parametrize("units", [",-,-", "-,(kg),[m2]", "---,---,---"])
def test_a_row_that_is_marked_as_units_is_passed_over_in_any_table(units):
    assert read(f"id,a,b\n{units}\n1,2,3\n") == {"id": [1], "a": [2], "b": [3]}


@pytest.mark.parametrize("row", ["-,-,-", ",(5),(6)"])
def test_gaps_and_negative_amounts_are_no_units(row):
    assert len(read(f"id,a,b\n{row}\n1,2,3\n")["id"]) == 2


def test_scattered_notes_above_and_below_a_short_table_are_passed_over():
    above = "Ward,,,,,\nkept,by,the,,night,nurse\nsee,also,,,,overleaf\n"
    rows = "".join(f"p{n},{'abc'[n % 3]},{n + 50},{n % 2},{n / 2},2020-01-1{n}\n" for n in range(9))
    sheet = opened(above + "who,job,age,kids,dose,seen\n" + rows + ",,checked by,Ann,,\n,,,,,end\n")
    assert (sheet.names[0], len(sheet.read())) == ("who", 9)


def test_answers_in_brackets_are_no_units():
    assert read("a,b\n(x),(y)\n(y),(y)\n") == {"a": ["(x)", "(y)"], "b": ["(y)", "(y)"]}
