"""What is checked of the labelled rows before a blend learns from them."""

import math

import numpy as np
import pytest
from scipy.stats import norm
from small_files import as_supports, known_rows, refusal

from mcs_cli.blending.learning import (
    Remedies,
    independent_units,
    labelled_rows,
    learn,
    require_suited,
)
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.errors import InputError

REMEDIES = Remedies(no_labels="give labels", wrong_class="check the classes")


def checked(supports, truth, groups=None, present=None):
    outputs = known_rows(supports, truth, present).outputs
    return labelled_rows(outputs, np.asarray(truth), groups, "fgh"[: outputs.members], REMEDIES)


def is_refused(*arguments, **options):
    try:
        checked(*arguments, **options)
    except InputError as error:
        return "worse than chance" in str(error)
    return False


def with_wins(wins, positives, negatives, classes=2):
    """Supports and true classes in which the last class outscores the rest in so many pairs."""
    beaten = np.full(positives, wins // positives)
    beaten[: wins % positives] += 1
    between = np.linspace(0.1, 0.9, positives)  # so that no two rows are copies
    chances = np.append(beaten + between, np.arange(1, negatives + 1)) / (negatives + 1)
    truth = np.append(np.full(positives, classes - 1), np.arange(negatives) % (classes - 1))
    others = np.tile((1 - chances[:, None]) / (classes - 1), classes - 1)
    return np.column_stack([others, chances])[None], truth


@pytest.mark.parametrize(("members", "classes"), [(1, 2), (3, 2), (3, 3)])
def test_few_rows_refuse_a_source_only_beyond_mann_and_whitneys_limit(members, classes):
    pairs = 25 * 40
    deviation = math.sqrt(pairs * (25 + 40 + 1) / 12)
    limit = norm.ppf(1e-4 / (members * (classes - 1)), pairs / 2, deviation)
    for wins in (math.floor(limit), math.ceil(limit)):
        supports, truth = with_wins(wins, 25, 40, classes)
        assert is_refused(supports.repeat(members, axis=0), truth) == (wins < limit)


def test_many_rows_refuse_an_auc_below_45_percent_or_among_more_classes_below_35():
    for classes, wins in [(2, 45 * 14 * 1600), (3, 35 * 14 * 1600)]:
        assert not is_refused(*with_wins(wins, 1400, 1600, classes))
        assert is_refused(*with_wins(wins - 1, 1400, 1600, classes))


def test_the_refusal_names_the_source_its_auc_and_the_last_reversed_class():
    supports, truth = with_wins(100, 25, 40)
    assert refusal(checked, np.vstack([1 - supports, supports]), truth) == (
        "g is clearly worse than chance on the labels (AUC 0.10 for '1'), as if it meant another "
        "class; check the classes"
    )


def test_a_group_counts_once_for_each_class_and_a_missing_row_not_at_all():
    supports, truth = with_wins(0, 20, 20)
    rows = np.arange(40)
    assert is_refused(supports, truth, groups=rows % 20)
    assert not is_refused(supports, truth, groups=rows % 5)
    assert is_refused(supports, truth, present=rows[None] > 0)
    assert not is_refused(supports, truth, present=rows[None] % 4 == 0)
    assert not is_refused(supports, truth, present=rows[None] < 0)


def test_a_class_without_labelled_rows_is_not_called_reversed():
    supports, truth = with_wins(800, 20, 40)
    assert not is_refused(np.pad(supports, [(0, 0), (0, 0), (0, 1)]), truth)


def test_rows_are_copies_if_all_predictions_and_labels_agree_and_some_source_is_unsure():
    chances = np.random.default_rng(0).uniform(0.1, 0.9, (4, 60))
    truth = np.zeros(60, int)
    chances[:, 1:3] = chances[:, :1]  # three copies
    chances[:, 3:5] = [[0.995], [0.995], [0.995], [0.989]]  # two more
    chances[:, 5:7] = 0.99  # sure rows
    chances[:, 8] = chances[:, 7]  # twins with different labels
    truth[[0, 1, 2, 8]] = 1
    known = checked(as_supports(*chances), truth)
    same_as = [known.copies.tolist().index(code) for code in known.copies]
    assert same_as == [0, 0, 0, 3, 3, *range(5, 60)]
    assert sorted(set(known.copies)) == list(range(57))
    assert checked(as_supports(*chances[:, 9:]), truth[9:]).copies is None
    assert checked(as_supports([1, 0, 1]), [1, 0, 1]).copies is None


def test_copies_agree_on_all_classes_but_the_last_or_on_the_first_four():
    for classes, changed, are_copies in [(3, 1, False), (6, 3, False), (6, 4, True)]:
        supports = np.random.default_rng(0).dirichlet(np.ones(classes), (3, 40))
        supports[:, 1] = supports[:, 0]
        supports[:, 1, [changed, -1]] = supports[:, 1, [-1, changed]]
        assert (checked(supports, np.zeros(40, int)).copies is not None) == are_copies


def test_groups_outrank_copies_as_the_independent_units():
    for about_rows, units in [
        ({}, [0, 1, 2]),
        ({"copies": np.array([0, 0, 1])}, [0, 0, 1]),
        ({"copies": np.array([0, 0, 1]), "groups": np.array([0, 1, 1])}, [0, 1, 1]),
    ]:
        known = known_rows(as_supports([0.5] * 3), [0, 1, 0], **about_rows)
        assert independent_units(known).tolist() == units


def test_the_prior_is_that_of_the_labelled_rows_and_some_steps_need_those():
    known = known_rows(as_supports([0.1, 0.2, 0.9]), [0, 0, 1])

    def prior(rule, known_or_none):
        combiner = Combiner.of({"fusion": rule})
        return learn(combiner, known.outputs, known_or_none, 0, REMEDIES).prior.tolist()

    assert prior("mean", known) == [2, 1]
    assert prior("mean", None) == [0, 0]
    assert refusal(prior, "stacking", None) == "stacking learns from labelled rows; give labels"
    assert refusal(prior, "oracle", known).startswith("the oracle needs every row's label")
    assert "weights" in refusal(prior, {"name": "mean", "weights": [1, 2]}, known)


def require_keeps_classes(steps, shares=(0.5, 0.25, 0.25), rows=8):
    """Check steps on rows of the classes 0 and 1, whose sources predict these shares."""
    known = known_rows(np.tile(shares, (2, rows, 1)), np.arange(rows) % 2)
    require_suited(Combiner.of(steps), known.outputs, known)


def test_steps_that_only_weigh_or_choose_sources_need_not_see_every_class():
    for rule in ("mean", "optimal", "ola", {"name": "dempster", "discount": True}):
        require_keeps_classes({"fusion": rule})
    require_keeps_classes({"calibrate": "temperature"})
    require_keeps_classes({"select": {"name": "top", "keep": 1}})
    require_keeps_classes({"decide": {"coverage": 0.9, "per_class": True}})


def test_other_steps_would_lose_a_class_without_labelled_rows():
    assert refusal(require_keeps_classes, {"fusion": "bayes"}) == (
        "no labelled row has the class '2', which the rule would then lose; label rows of every "
        "class, or choose one that only weighs, such as mean or optimal"
    )
    assert refusal(require_keeps_classes, {"calibrate": "platt"}).endswith(
        "which `platt` would then lose; label rows of every class, or do without it"
    )
    assert "`maximise`" in refusal(require_keeps_classes, {"decide": {"maximise": "macro-f1"}})


def test_sets_may_lose_classes_that_are_rare_enough_for_their_coverage_and_for_chance():
    shares = (0.5, 0.3125, 0.125, 0.0625)  # the absent classes have 0.1875 between them
    loose = {"decide": {"coverage": 0.8125}}
    require_keeps_classes(loose, shares, rows=80)  # of which 10 were to be expected in class 2
    assert "class '2' and '3'" in refusal(require_keeps_classes, loose, shares, rows=81)
    assert "`coverage`" in refusal(require_keeps_classes, {"decide": {"coverage": 0.82}}, shares)
