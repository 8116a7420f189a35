"""Which tables a report has, and what its formats and files hold."""

import csv
import json

from reported import ACCURACY, LOSS, ORACLE, around, by_dataset, results_of, scored, swept

from mcs_cli.report.document import Document, render_tables
from mcs_cli.report.table import Table, text_row
from mcs_cli.results.header import Scale

POOL = dict.fromkeys(["worst", "mean", "best", "oracle", "disagreement", "double_fault"], 0.5)
POOL |= {"members": 2, "q": 0, "kappa": 0}
ABOUT_DATASET = dict.fromkeys(["rows", "features", "nominal", "missing", "train_rows"], 90)
ABOUT_DATASET |= {"test_rows": 30, "classes": {"a": 90}}
PAIRS = "Wilcoxon's test across datasets"


def full_document(**spec):
    """A report that has something for each of its tables."""
    costs = {"model-size": 10, "prediction-time": 0.5, "fit-time": 2}
    trial = {"scores": {"accuracy": 0.5, **costs}, "rows": 4, "right": 3, "tied": 1}
    trial |= {"pool": POOL, "tuned": ["k=1"], "warnings": ["très_slow"]}
    scores = {"A": [trial] * 3, "B": around(0.6)}
    about = {"d": ABOUT_DATASET, "A": {"pool": "trees"}}
    return Document(results_of({"d": scores, "e": scores}, about=about, title="Scores", **spec))


def titles(tables):
    return [table.title.partition(":")[0] for table in tables]


def test_details_and_times_add_their_tables():
    claims = [{"method": "A", "reaches": 1}]
    document = full_document(baseline="A", claims=claims, published={"d": {"A": "50"}})
    usual = ["Scores", "Chosen by tuning", "Published beside measured", "Claims"]
    assert titles(document.tables()) == usual
    assert titles(document.tables(timed=True)) == [*usual, "Costs"]
    assert titles(document.tables(details=True)) == [
        *usual[:2],
        "Ties, conflict and coverage",
        *usual[2:],
        "Bayesian comparison",
        PAIRS,
        "Members and their diversity",
        "Datasets",
    ]
    assert (
        titles(full_document(baseline="A", test="bayesian").tables())[-1] == "Bayesian comparison"
    )


def test_of_more_than_20_methods_the_tables_of_pairs_are_left_out():
    def detail_titles(methods, **options):
        failing = {f"m{number}": ["broke"] * 2 for number in range(methods - 2)}
        results = results_of(by_dataset(A=[1, 1], B=[0, 0], **failing), baseline="A")
        return titles(Document(results).tables(details=True, **options))[1:]

    assert detail_titles(20) == ["Bayesian comparison", PAIRS]
    assert detail_titles(21) == []
    assert detail_titles(21, timed=True) == [PAIRS]


def test_abstentions_are_listed_once_for_the_methods_of_the_tables_but_not_of_sweeps():
    trial = scored(0.5, rows=4, abstained=1)
    tables = [{"methods": ["B"]}, {"methods": ["B", "A"]}, {"at": [1]}]
    trials = by_dataset(A=[trial], B=[trial], C=[trial])
    results = results_of(trials, about={"C": swept("S", k=1)}, tables=tables)
    assert [row[0].text for row in Document(results).tables()[-1].rows] == ["B", "A"]


def test_tables_are_rendered_one_after_another():
    table = Table("T", ["a"], [text_row("b")])
    assert render_tables([table, table], "table") == "T\n\na\n-\nb\n\nT\n\na\n-\nb\n"
    assert render_tables([table], "markdown").startswith("### T\n")
    assert render_tables([table], "latex").startswith(r"\begin{table}")


def test_text_is_100_characters_wide_unless_told_otherwise():
    title = "x" * 101
    assert render_tables([Table(title, ["a"], [text_row("b")])], "table").index("\n") == 100
    assert Document(results_of(by_dataset(A=[1]), title=title)).render("table").index("\n") == 100


def test_only_the_markdown_file_has_the_details_and_the_warnings():
    document = full_document()
    files = document.files()
    assert files["table.md"].endswith("|\n\n### Warnings\n\n- très\\_slow\n")
    assert "Datasets" in files["table.md"]
    assert "Costs" not in files["table.md"]
    assert "Datasets" not in files["table.txt"] + files["table.tex"]
    assert "Warnings" not in document.render("markdown") + document.render("table", details=True)
    assert files["costs.csv"].splitlines()[:2] == [
        "dataset,method,accuracy,model_bytes,predict_microseconds_per_row,fit_seconds",
        "d,A,0.500000000000,10,500000.000000000000,2.000000000000",
    ]


def test_the_files_of_scores_leave_blank_what_a_failed_trial_spoils():
    files = Document(results_of({"d": {"A": around(0.5), "B": [0.25, 0.25, "broke"]}})).files()
    assert files["summary.csv"].splitlines() == [
        "dataset,method,metric,mean,std,trials",
        "d,A,accuracy,0.500000000000,0.010000000000,3",
        "d,B,accuracy,,,2",
    ]
    assert files["trials.csv"].splitlines()[-2:] == ["d,B,0,1,0.250000000000", "d,B,0,2,"]
    assert files["costs.csv"] == "\n"
    assert "Warnings" not in files["table.md"]


def test_a_metric_with_two_options_is_one_column_of_the_trials():
    metric = "gain (hit=2, miss=3)"
    files = Document(results_of(by_dataset(A=[0.6]), [Scale(metric)])).files()
    header, trial = csv.reader(files["trials.csv"].splitlines())
    assert header == ["dataset", "method", "repeat", "fold", metric]
    assert len(trial) == len(header)


def test_costs_of_a_single_cell_have_their_header():
    trial = {"scores": {"accuracy": 0.5, "model-size": 10, "prediction-time": 0.5}}
    assert Document(results_of(by_dataset(A=[trial]))).files()["costs.csv"].startswith("dataset,")


def test_json_leads_with_the_first_metric_and_leaves_out_claims_about_time():
    trial = {"scores": {"accuracy": 0.5, "loss": 2.0}}
    claims = [{"method": "É", "reaches": 1}, {"method": "É", "beats": "É", "metric": "fit-time"}]
    results = results_of({"d": {"É": [trial]}}, [ACCURACY, LOSS], {"É": ORACLE}, claims=claims)
    text = Document(results).render("json")
    assert text.startswith('{\n  "metric": "accuracy",\n')
    assert '"É": 0.5' in text
    report = json.loads(text)
    assert [other["averages"] for other in report["other_metrics"]] == [{"É": 2.0}]
    assert [claim["claim"] for claim in report["claims"]] == ["É reaches 1"]
    assert report["notes"] == ["É sees the test labels: an upper bound that takes no rank."]


def test_a_ranking_takes_the_place_of_the_scores_and_ends_with_its_conclusion():
    trials = by_dataset(A=[0.5, 0.5], **{"naive-bayes": [0.6, 0.6]})
    document = Document(results_of(trials, baseline="A"))
    text = document.render_ranking(details=False, every_row=False, width=100)
    assert text.splitlines()[2].startswith("Method ")
    assert "Dataset " not in text
    assert "\n\nConclusion: naive-bayes has the best mean rank" in text
    assert "\n\nConclusion:\nnaive-bayes has" in document.render_ranking(False, False, width=20)
    assert document.render_ranking(True, False, 100).startswith(document.render("table", True))
    assert "Conclusion" not in Document(results_of(trials)).render_ranking(False, False, 100)


def test_a_ranking_shows_the_members_diversity_in_up_to_seven_rows():
    def shows_diversity(datasets, **datasets_of_method):
        trials = {name: {"plain": [0.5]} for name in datasets}
        for method, pooled_datasets in datasets_of_method.items():
            for name in pooled_datasets:
                trials[name][method] = [scored(0.5, pool=POOL)]
        about = {method: {"pool": method} for method in datasets_of_method}
        text = Document(results_of(trials, about=about)).render_ranking(False, False, 100)
        return "Members and their diversity" in text

    assert not shows_diversity("d")
    assert shows_diversity("d", A="d")
    assert shows_diversity("defghij", A="defghij")
    assert not shows_diversity("defghij", A="defghij", B="d")
    assert not shows_diversity("defghijk", A="d")
