"""A tuned member: how its candidates are scored, and what it needs on their behalf."""

import numpy as np
import pytest
from small_samples import output_of, sample_of, spy_on

from mcs_cli.core.errors import InputError
from mcs_cli.members.member import Member
from mcs_cli.registry.components import component_of_kind


class Threshold(Member):
    """Answers 1 for the values above its cut."""

    cut: float = 0.0

    def fit(self, sample):
        return {}

    def predict_proba(self, state, features):
        return np.eye(2)[(features.values[:, 0] > self.cut).astype(int)]


def tuned(name, **grid):
    return component_of_kind("member", {"name": name, "tune": grid}).built


def ten_rows():
    return sample_of(range(10), [0] * 4 + [1] * 6)


def test_the_first_of_the_best_candidates_answers():
    member = tuned(Threshold, cut=[1, 3.2, 3.8, 7])
    assert member.fit(ten_rows())["chosen"] == 1
    assert output_of(member, ten_rows(), [3, 3.5]).tolist() == [[1, 0], [0, 1]]


def test_a_candidate_without_a_score_loses(monkeypatch):
    member = tuned(Threshold, cut=[1, 2, 3])
    scores = iter([np.nan, -2, -3])
    monkeypatch.setattr(type(member.metric), "score", lambda metric, answers: next(scores))
    assert member.fit(ten_rows())["chosen"] == 1


def test_without_folds_the_first_candidate_is_taken():
    one_group = sample_of([0, 1], [0, 1], groups=np.zeros(2, int))
    assert tuned(Threshold, cut=[5, 0.5]).fit(one_group)["chosen"] == 0


@pytest.mark.parametrize(("metric", "labels_only"), [("accuracy", True), ("log-loss", False)])
def test_five_folds_need_only_labels_unless_the_metric_reads_scores(
    monkeypatch, metric, labels_only
):
    fits = spy_on(monkeypatch, Threshold, "fit")
    tuned(Threshold, cut=[1], by=metric).fit(ten_rows())
    samples = [(len(sample.labels), sample.labels_only) for _, sample in fits]
    assert samples == [(8, labels_only)] * 5 + [(10, False)]


def test_a_tuned_member_needs_what_any_candidate_needs():
    assert tuned("svm", kernel=["linear", "rbf"]).keeps_rows
    assert not tuned("svm", kernel=["linear"]).keeps_rows
    assert tuned("evidential-net", decay=[1]).suited_pool == "subspaces"
    assert tuned("svm", C=[1]).is_quadratic(10**6, 5)
    with pytest.raises(InputError, match="weights in a net"):
        tuned("bp", hidden=[1, 10**6]).check(10, 2)


def test_a_saved_state_is_checked_by_the_chosen_candidate():
    member = tuned("tree", max_depth=[1])
    state = member.fit(ten_rows())
    state["model"]["state"]["roots"] += 99
    with pytest.raises(ValueError, match="out of range"):
        member.check_state(state, np.array([0]), 2)
