"""A cost matrix in a file."""

from small_sheets import refusal, saved_as

from mcs_cli.io.cost_file import read_costs


def test_true_classes_go_down_and_answers_across():
    costs = read_costs(saved_as("costs.csv", "9,01,1\n1,5,0\n01,0,2.5\n"))
    assert costs == {"1": {"01": 5, "1": 0}, "01": {"01": 0, "1": 2.5}}


def test_a_matrix_must_be_square_and_full():
    for rows in ("a,0,1\n", "a,0,1\na,1,0\n", "a,0,1\nb,,0\n", "a,0,1\nb,1,0\nb,1,0\n"):
        assert refusal(read_costs, saved_as("costs.csv", "true,a,b\n" + rows)) == (
            "costs.csv: it needs each true class once down its first column, "
            "and a cost for each answer"
        )
