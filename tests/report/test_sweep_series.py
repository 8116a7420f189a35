"""The methods of a sweep are sorted into series along its first option."""

from reported import by_dataset, results_of, swept

from mcs_cli.report.sweeps import sweep_series, swept_option
from mcs_cli.results.presentation import TableSpec


def test_each_combination_of_the_other_options_is_a_series():
    about = {
        "a": swept("Bag", **{"pool.size": 1, "pool.rows": 0.5, "prune": True}),
        "b": swept("Bag", **{"pool.size": 4, "pool.rows": 0.5, "prune": True}),
        "c": swept("Bag", **{"pool.size": 1, "pool.rows": 0.9, "prune": True}),
        "d": swept("Net", hidden=3),
    }
    results = results_of(by_dataset(plain=[1], a=[1], b=[1], c=[1], d=[1]), about=about)
    assert sweep_series(results, TableSpec()) == {
        "Bag (rows=0.5, prune=true)": {"a": 1, "b": 4},
        "Bag (rows=0.9, prune=true)": {"c": 1},
        "Net": {"d": 3},
    }
    assert sweep_series(results, TableSpec(methods=["Net"])) == {"Net": {"d": 3}}
    assert swept_option(results, {"a": 1, "b": 4}) == "pool.size"
