"""The store notices a change to users' code, however a method reaches that code."""

import pytest
from helpers import write

TWO_TRIALS = "dataset: iris\nprotocol: {name: holdout, repeats: 2}\nmetrics: log-loss\n"


@pytest.mark.workers
def test_a_file_read_by_a_plug_in_that_took_a_built_in_name(mcs):
    plugin = """
        from mcs_cli import correction

        @correction("som")
        def powered(supports):
            with open("power.txt") as file:
                return supports ** float(file.read())
        """
    write("mine.py", plugin)
    write("s.yaml", TWO_TRIALS + "member: naive-bayes\ncorrect: som")
    printed = []
    for power in ("1", "0.1"):
        write("power.txt", power)
        printed.append(mcs("run", "s.yaml", "--plugin", "mine.py", "--jobs", 1).out)
    assert printed[0] != printed[1]


def test_a_metric_that_tunes_another_librarys_member(mcs):
    member = "{name: sklearn.linear_model.LogisticRegression, tune: {C: [0.001, 10], by: mine}}"
    write("s.yaml", f"{TWO_TRIALS}member: {member}")
    printed = []
    for better in ("higher", "lower"):
        plugin = f"""
            from mcs_cli import metric

            @metric("mine", better="{better}")
            def confidence(scores):
                return scores.max(axis=1).mean()
            """
        write("mine.py", plugin)
        printed.append(mcs("run", "s.yaml", "--plugin", "mine.py").out)
    assert printed[0] != printed[1]
