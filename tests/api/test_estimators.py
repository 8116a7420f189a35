"""The members as scikit-learn estimators, under scikit-learn's own checks."""

import pytest
from helpers import TABLE_MEMBERS, blobs
from sklearn.utils.estimator_checks import check_estimator

import mcs_cli
from mcs_cli import BPClassifier, Ensemble, InputError

CLASSIFIERS = [getattr(mcs_cli, name) for name in mcs_cli.__all__ if name.endswith("Classifier")]


def quick(classifier):
    """The classifier with its defaults, but for the hundreds of rounds of `boosting`."""
    if classifier is mcs_cli.BoostingClassifier:
        return classifier(rounds=20)
    return classifier()


@pytest.mark.parametrize(
    "estimator",
    [
        *(quick(classifier) for classifier in CLASSIFIERS),
        Ensemble(),
        Ensemble("c45", {"name": "bagging", "size": 4}, fusion="vote"),
        Ensemble(["naive-bayes", "knn"], correct="som", fusion="stacking", distil="bp"),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    failures = []
    for result in results:
        # As in scikit-learn's own forests and SVMs, weights change the draws and the scaling.
        if result["status"] == "failed" and "sample_weight_equivalence" not in result["check_name"]:
            failures.append((result["check_name"], result["exception"]))
    assert failures == []
    assert len(results) > 40


def test_every_member_has_an_estimator():
    assert {classifier.catalog_name for classifier in CLASSIFIERS} == set(TABLE_MEMBERS)


def test_a_bad_option_is_named():
    with pytest.raises(InputError, match="decay of bp should be greater than or equal to 0"):
        BPClassifier(decay=-1).fit(*blobs([5, 5]))
