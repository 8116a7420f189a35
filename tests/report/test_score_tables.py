"""The tables of scores: methods across, methods down, by a swept value, and on a screen."""

from helpers import write
from reported import (
    ACCURACY,
    LOSS,
    ORACLE,
    around,
    by_dataset,
    comparison_of,
    lines_of,
    results_of,
    swept,
)

from mcs_cli.registry.catalog import USERS_FAMILY
from mcs_cli.report.score_tables import score_table, screen_ranking, table_views
from mcs_cli.results.presentation import TableSpec

TRIALS = {
    "d": {"O": [1.0] * 3, "A": [0.5] * 3, "B": around(0.7)},
    "e": {"O": [1.0] * 3, "A": [0.6] * 3, "B": around(0.61, 0.02)},
}


def table_of(trials, **options):
    results = results_of(trials, **options)
    return score_table(results, table_views(results)[0])


def test_there_is_a_table_for_each_metric_unless_the_spec_lists_its_own():
    assert table_views(results_of({}, [ACCURACY, LOSS], title="T")) == [
        TableSpec(title="T", metric="accuracy"),
        TableSpec(title="T", metric="loss"),
    ]
    assert table_views(results_of({}, tables=[{"title": "Mine"}])) == [TableSpec(title="Mine")]


def test_methods_go_across_with_their_summaries_below():
    table = table_of(TRIALS, about={"O": ORACLE}, baseline="A")
    assert table.title == "Accuracy (%), mean ± std"
    assert lines_of(table) == [
        "Dataset|O|A|B",
        "d|100.00 ± 0.00|50.00 ± 0.00|70.00 ± 1.00*+",
        "e|100.00 ± 0.00|60.00 ± 0.00|61.00 ± 2.00*",
        "--",
        "Average|100.00|55.00|65.50",
        "W/T/L, by mean|||2/0/0",
        "W/T/L, by test|||1/1/0",
        "Mean rank||2.00|1.00",
    ]
    assert table.notes[0].startswith("+ and - mark")


def test_a_summary_that_no_method_has_is_left_out():
    table = table_of(by_dataset(A=[0.5, 0.7]) | {"far": {}}, title="Mine")
    assert table.title == "Mine: accuracy (%)"
    assert lines_of(table)[1:] == ["d1|50.00", "d2|70.00", "far|not run", "--", "Average|60.00"]


def test_a_cell_says_how_far_it_got_or_why_it_has_no_score():
    table = table_of({"d": {"A": [0.5, 0.5], "B": [0.4], "C": [0.9, "broke"]}, "far": {}})
    assert table.title == "Accuracy (%), mean ± std"
    assert lines_of(table)[1:] == [
        "d|50.00 ± 0.00*|40.00 (1/2)|failed 1/2",
        "far|not run|not run|not run",
    ]


def test_a_ranked_table_goes_down_from_the_best_with_the_oracles_below():
    trials = {name: {"X": ["broke"], **scores} for name, scores in TRIALS.items()}
    assert lines_of(table_of(trials, about={"O": ORACLE}, baseline="A", ranked=True)) == [
        "Method|Rank|Mean|W/T/L|d|e",
        "B|1.00|65.50|2/0/0|70.00 ± 1.00*+|61.00 ± 2.00*",
        "A|2.00|55.00||50.00 ± 0.00|60.00 ± 0.00",
        "X||||failed 1/3|failed 1/3",
        "--",
        "O||100.00||100.00 ± 0.00|100.00 ± 0.00",
    ]
    assert lines_of(table_of(by_dataset(A=[0.5]), ranked=True)) == ["Method|d1", "A|50.00"]


def test_more_than_ten_methods_go_down_in_the_order_of_the_spec():
    scores = {f"m{number}": [number / 100] for number in range(11)}
    assert lines_of(table_of({"d": scores}))[:3] == ["Method|d", "m0|0.00", "m1|1.00"]
    del scores["m10"]
    assert table_of({"d": scores}).header[0] == "Dataset"


def test_more_than_three_datasets_across_keep_their_deviations_for_latex_alone():
    scores = {"A": around(0.5), "B": [0.25]}
    three = table_of(dict.fromkeys("def", scores), ranked=True)
    assert (three.title, three.rows[0][-1].text) == ("Accuracy (%), mean ± std", "50.00 ± 1.00")
    four = table_of(dict.fromkeys("defg", scores), ranked=True)
    assert (four.title, four.full_title) == ("Accuracy (%), mean", "Accuracy (%), mean ± std")
    assert [row[-1].text for row in four.rows] == ["50.0", "25.0 (1/3)"]
    assert [row[-1].full_text for row in four.rows] == ["50.00 ± 1.00", "25.00 (1/3)"]


def test_a_sweep_marks_the_best_of_each_column_though_one_was_never_swept():
    scores = {"A1": [0.1] * 3, "A2": around(0.9), "B1": around(0.7), "B2": around(0.8)}
    scores["B4"] = around(0.6)
    about = {name: swept(name[0], size=int(name[1])) for name in scores}
    about["d"] = {"design": "3 folds"}
    table = table_of({"d": scores}, about=about, baseline="A1", tables=[{"at": [1, 2, 3, 4]}])
    assert table.title == "Accuracy (%), mean ± std, by size"
    assert lines_of(table) == [
        "Dataset|Method|1|2|3|4",
        "d|A|10.00 ± 0.00|90.00 ± 1.00*||",
        "d|B|70.00 ± 1.00*|80.00 ± 1.00||60.00 ± 1.00",
    ]
    assert (table.label_columns, table.notes) == (2, ["Protocol: 3 folds."])


def ranking_of_families(families, every_row=False):
    """The screen's ranking of m0, m1 and so on, which are of these families and get worse."""
    scores = {}
    about = {}
    for number, family in enumerate(families):
        scores[f"m{number}"] = [1 - number / 100]
        about[f"m{number}"] = {"family": family}
    about["d"] = {"design": "holdout"}
    return screen_ranking(comparison_of({"d": scores}, about=about, ranked=True), every_row)


def test_of_more_than_32_rows_a_screen_keeps_four_of_each_family_and_all_of_the_users():
    families = ["votes"] * 26 + ["means"] * 2 + [USERS_FAMILY] * 5
    table = ranking_of_families(families)
    assert [row[0].text for row in table.rows] == [f"m{n}" for n in (0, 1, 2, 3, *range(26, 33))]
    assert table.notes[0].startswith("These are the best of each family, of 33 ranked.")
    assert len(ranking_of_families(families, every_row=True).rows) == 33
    assert len(ranking_of_families(families[1:]).rows) == 32
    assert ranking_of_families([USERS_FAMILY] * 33).notes[0] == "Protocol: holdout."


def test_of_more_than_13_columns_a_screen_keeps_the_summaries_and_explains_no_signs():
    def ranking_on(datasets):
        trials = dict.fromkeys(datasets, TRIALS["d"])
        about = {"O": ORACLE, "A": {"pool": "trees"}}
        comparison = comparison_of(trials, about=about, baseline="A", ranked=True)
        return screen_ranking(comparison, every_row=False)

    whole = ranking_on("abcdefghi")
    assert len(whole.header) == 13
    assert whole.notes[1].startswith("+ and - mark")
    brief = ranking_on("abcdefghij")
    assert lines_of(brief) == [
        "Method|Rank|Mean|W/T/L",
        "B|1.00|70.00|10/0/0",
        "A|2.00|50.00|",
        "--",
        "O||100.00|",
    ]
    assert brief.notes[0] == "Over a, b, c, d, e, f, g, h, i and j; --details shows each."
    assert brief.notes[1] == "Pool: trees for A."
    assert brief.notes[2].startswith("Friedman")


def test_the_title_names_what_is_predicted_in_a_users_files(mcs):
    write("a.csv", "x,left\n" + "1,a\n2,b\n3,a\n" * 4)
    write("b.csv", "x,fate\n" + "1,a\n2,b\n3,a\n" * 4)
    spec = write("s.yaml", "{dataset: [iris, a.csv, b.csv], member: c45, protocol: holdout}")
    title = mcs("run", spec, "--repeats", 1).out.splitlines()[0]
    assert title == "Accuracy (%), predicting 'left' and 'fate'"
