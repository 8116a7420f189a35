"""The Dirichlet net, against the formulas of Sensoy et al. (2018) in SciPy's functions."""

import numpy as np
import onnxruntime
import pytest
from helpers import blobs, central_differences, write, write_rows
from numpy.testing import assert_allclose
from scipy.special import digamma, gammaln
from small_samples import features_of, sample_of, spy_on

from mcs_cli import load
from mcs_cli.data.encoding import encode
from mcs_cli.members import net_kernels
from mcs_cli.members.dirichlet_net import DirichletNet
from mcs_cli.members.model import fit_model, predict_model
from mcs_cli.members.net_kernels import NetTraining
from mcs_cli.registry.components import component_of_kind


def plain_evidence(weights, x, hidden):
    first, second = np.split(weights, [hidden * (x.shape[1] + 1)])
    first = first.reshape(hidden, -1)
    second = second.reshape(-1, hidden + 1)
    units = np.tanh(x @ first[:, :-1].T + first[:, -1])
    return np.exp(units @ second[:, :-1].T + second[:, -1])


def plain_losses(evidence, is_true, kl_share):
    alpha = evidence + 1
    fit = digamma(alpha.sum(axis=1)) - digamma(alpha[is_true])
    wrong = np.where(is_true, 1, alpha)
    strength = wrong.sum(axis=1)
    divergence = gammaln(strength) - gammaln(alpha.shape[1]) - gammaln(wrong).sum(axis=1)
    divergence += ((wrong - 1) * (digamma(wrong) - digamma(strength)[:, None])).sum(axis=1)
    return fit + kl_share * divergence


@pytest.mark.parametrize(
    ("rows", "classes", "kl_share", "bias"),
    [(1, 2, 1.0, 0), (131, 3, 0.0, 0), (70, 15, 0.3, -2), (40, 4, 1.0, 6)],
)
def test_the_loss_and_its_gradient_match_scipy(rows, classes, kl_share, bias):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 3))
    is_true = np.eye(classes, dtype=bool)[rng.integers(classes, size=rows)]
    row_weights = rng.uniform(0.1, 3, rows)
    training = NetTraining(x, is_true * row_weights[:, None], hidden=4, decay=0)
    weights = rng.normal(0, 0.7, training.size)
    weights[16:].reshape(classes, 5)[:, -1] += bias  # for little evidence, or for much

    def plain_loss(weights):
        return row_weights @ plain_losses(plain_evidence(weights, x, 4), is_true, kl_share)

    loss, gradient = training.loss_and_gradient(weights, kl_share)
    assert loss == pytest.approx(plain_loss(weights), rel=1e-4)
    numeric = central_differences(plain_loss, weights, 1e-5)
    assert_allclose(gradient, numeric, atol=1e-3 * abs(numeric).max())


def test_a_class_has_the_mass_e_over_s_and_the_frame_k_over_s():
    sample = sample_of(*blobs([20, 20, 20], spread=2))
    state = DirichletNet(hidden=5).fit(sample)
    inputs = encode(state["encoding"], sample.features)
    evidence = plain_evidence(state["weights"], inputs, hidden=5)[:, :3]
    strength = evidence.sum(axis=1, keepdims=True) + 3
    masses = DirichletNet().predict_proba(state, sample.features)
    assert masses.sets == (0b001, 0b010, 0b100, 0b111)
    assert_allclose(masses.values, np.hstack([evidence / strength, 3 / strength]), atol=1e-3)


@pytest.mark.parametrize("max_iter", [1, 10])
def test_the_divergences_share_rises_to_kl_within_max_iter_steps(monkeypatch, max_iter):
    descents = spy_on(monkeypatch, net_kernels, "descend")
    state = DirichletNet(kl=0.8, max_iter=max_iter).fit(sample_of(*blobs([20, 20], spread=3)))
    assert [arguments[2] for arguments in descents] == pytest.approx([0.2, 0.4, 0.6, 0.8])
    assert state["steps"] == max_iter


def test_the_frame_has_more_mass_on_wrong_answers_and_with_a_larger_kl():
    x, y = blobs([300, 300, 300], spread=2)
    sample = sample_of(x[::2], y[::2])
    ignorance = []
    for member in (DirichletNet(), DirichletNet(kl=1)):
        values = member.predict_proba(member.fit(sample), features_of(x[1::2])).values
        is_right = values[:, :3].argmax(axis=1) == y[1::2]
        assert values[~is_right, 3].mean() > values[is_right, 3].mean()
        ignorance.append(values[:, 3].mean())
    assert ignorance[1] > 2 * ignorance[0]


def test_a_class_that_the_sample_lacks_stays_plausible():
    choice = component_of_kind("member", "dirichlet-net")
    model = fit_model(choice, sample_of([0, 1, 2, 3], [0, 0, 2, 2]))
    assert predict_model(choice, model, features_of([0]), 3).sets == (0b001, 0b100, 0b111)


def test_a_state_that_does_not_fit_its_weights_or_its_classes_is_refused():
    member = DirichletNet(max_iter=1)
    state = member.fit(sample_of([0, 1], [0, 1]))
    levels = np.zeros(1, int)
    member.check_state(state, levels, 2)
    with pytest.raises(ValueError, match="outputs do not fit its classes"):
        member.check_state(state, levels, 3)
    with pytest.raises(ValueError, match="weights do not fit"):
        member.check_state(state | {"weights": state["weights"][1:]}, levels, 2)


def test_a_saved_net_and_its_export_give_the_same_probabilities(mcs):
    x, y = blobs([15, 15, 15], spread=2)
    rows = write_rows("rows.csv", x, np.array(list("cab"))[y]).drop(columns="label")
    spec = write("net.yaml", "member: {name: dirichlet-net, kl: 1}\npool: single")
    mcs("fit", "rows.csv", "--spec", spec, "--no-estimate", "--out", "net.mcs")
    mcs("export", "net.mcs", "--out", "net.onnx")
    _, shares = onnxruntime.InferenceSession("net.onnx").run(None, {"numbers": rows.to_numpy()})
    assert_allclose(shares, load("net.mcs").predict_proba(rows), atol=1e-5)
