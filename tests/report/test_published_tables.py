"""What a paper published stands beside what was measured."""

from reported import ACCURACY, LOSS, by_dataset, lines_of, results_of

from mcs_cli.report.published_tables import claim_table, published_table


def test_averages_are_over_the_datasets_on_which_a_method_has_both_scores():
    trials = by_dataset(A=[0.5, 0.7, "broke"], B=[0.1, 0.2, 0.3], unpublished=[1, 1, 1])
    published = {
        "d1": {"A": "52.5 ± 0.4", "B": "n/a"},
        "d2": {"A": "60"},
        "d3": {"A": "99", "B": "31"},
    }
    table = published_table(results_of(trials, [ACCURACY, LOSS], published=published))
    assert (table.title, table.label_columns) == ("Published beside measured: accuracy", 2)
    assert lines_of(table) == [
        "Dataset|Whose|A|B",
        "d1|published|52.5 ± 0.4|n/a",
        "|ours|50.00|10.00",
        "d2|published|60|",
        "|ours|70.00|20.00",
        "d3|published|99|31",
        "|ours|failed 1/1|30.00",
        "--",
        "Average|published|56.25|",
        "|ours|60.00|",
    ]


def test_it_takes_two_datasets_to_have_an_average():
    trials = by_dataset(A=[0.5, 0.7])
    assert published_table(results_of(trials, published={"d1": {"A": "1"}})).footer == []
    assert published_table(
        results_of(trials, published={name: {"A": "1"} for name in trials})
    ).footer


def test_a_claim_about_time_is_judged_only_on_request():
    def trial(seconds):
        return {"scores": {"accuracy": 0.5, "fit-time": seconds}}

    claims = [{"method": "A", "beats": "B", "metric": "fit-time"}, {"method": "A", "beats": "B"}]
    results = results_of({"d": {"A": [trial(1)] * 2, "B": [trial(3)] * 2}}, claims=claims)
    header, on_time, on_accuracy = lines_of(claim_table(results, timed=True))
    assert on_time == "A beats B in fit-time|no figure|3.0× [3.0, 3.0]|holds"
    assert on_accuracy == "A beats B|no figure|+0.00 [+0.00, +0.00]|does not hold"
    assert lines_of(claim_table(results, timed=False)) == [header, on_accuracy]
