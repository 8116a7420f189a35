"""Logistic regression on the terms of free text: as a member, and as scores for other members."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, normalise, one_hot, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.copies import first_of_each
from mcs_cli.data.features import Features
from mcs_cli.data.folds import cut
from mcs_cli.data.tfidf import SparseRows, Vocabulary, fit_vocabulary, vectorise
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.sharing import once_for_arrays, once_for_sample

DECAY = 0.1
MOST_TERMS = 100_000
MOST_WEIGHTS = 1_500_000  # with many classes, fewer terms are kept
MOST_EPOCHS = 50
LEAST_GAP = 0.01  # training ends once a row's loss is this near to the optimum's, on average
WEIGHT_STEP = 1 / 32  # weights are rounded to multiples of this, so that a file packs them well
SCORE_FOLDS = 3


class TextModel(Vocabulary):
    """A vocabulary, and a weight for each of its terms."""

    weights: Array  # float32 (slot, class), or (slot, 1) for the second of two classes
    biases: Array  # float32 (class,)


class Text(Member[TextModel]):
    """Logistic regression on the words, word pairs and letter pieces of the columns of text."""

    reads_text = True
    needs_text = True
    most_levels = None

    decay: Annotated[Positive, "weight decay, against the summed cross-entropy"] = DECAY

    def fit(self, sample: Sample) -> TextModel:
        return _fit_model(sample, self.decay)

    def predict_proba(self, state: TextModel, features: Features) -> Array:
        return softmax(_logits(state, features))

    def check_state(self, state: TextModel, levels: Array, classes: int) -> None:
        check_text_model(state, classes)


def fit_text_scores(sample: Sample) -> tuple[TextModel, Array]:
    """The model that scores new texts, and the scores (row, score) of the sample's rows.

    A training row's come from a model that did not learn from it, so that a member cannot read the
    row's label from them. Rows of weight 0 are scored as new ones.
    """
    from mcs_cli.members.text_kernels import logits_of

    model = _fit_model(sample, DECAY)
    vectors = vectorise(model, sample.features)  # which are too large to keep for every fold
    logits = np.tile(_log_shares(sample, np.flatnonzero(sample.weights)), (len(sample.labels), 1))
    new_rows = np.flatnonzero(sample.weights == 0)
    logits[new_rows] = logits_of(vectors, new_rows, model["weights"], model["biases"])
    for fold in cut(sample, SCORE_FOLDS, seed=0):
        weights, biases = _fit_weights(vectors, len(model["keys"]), sample, fold.train, DECAY)
        logits[fold.test] = logits_of(vectors, fold.test, weights, biases)
    return model, _as_scores(logits)


def text_scores(model: TextModel, features: Features) -> Array:
    """The scores (row, score) of new rows' texts."""
    return _as_scores(_logits(model, features))


def check_text_model(model: TextModel, classes: int) -> None:
    """Raise ValueError if a model from a file would send a kernel out of bounds."""
    terms = len(model["keys"])
    is_sound = (
        model["keys"].shape == model["rarities"].shape == (terms,)
        and model["weights"].shape == (terms, _outputs(classes))
        and model["biases"].shape == (classes,)
    )
    if not is_sound:
        raise ValueError("a text model's weights do not fit its terms")


def _as_scores(logits: Array) -> Array:
    """Each class's log-probability or, of two classes, the second's log-odds."""
    logits = logits.astype(float)
    if logits.shape[1] == 2:
        return logits[:, 1:] - logits[:, :1]
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _logits(model: TextModel, features: Features) -> Array:
    from mcs_cli.members.text_kernels import logits_of

    def compute() -> Array:
        vectors = vectorise(model, features)
        rows = np.arange(len(features))
        return logits_of(vectors, rows, model["weights"], model["biases"]).astype(float)

    return once_for_arrays(features, ("text logits", *model), model.values(), compute).copy()


def _fit_model(sample: Sample, decay: float) -> TextModel:
    def train() -> TextModel:
        rows = np.flatnonzero(sample.weights)
        originals = rows if sample.copies is None else rows[first_of_each(sample.copies[rows])]
        most_terms = min(MOST_TERMS, MOST_WEIGHTS // sample.classes)
        vocabulary = fit_vocabulary(sample.features, originals, most_terms)
        vectors = vectorise(vocabulary, sample.features)
        weights, biases = _fit_weights(vectors, len(vocabulary["keys"]), sample, rows, decay)
        rounded = np.round(weights / WEIGHT_STEP) * WEIGHT_STEP + 0.0  # and -0.0 becomes 0.0
        return TextModel(**vocabulary, weights=rounded, biases=biases)

    return once_for_sample(sample, ("text model", decay), train)


def _fit_weights(
    vectors: SparseRows, terms: int, sample: Sample, rows: Array, decay: float
) -> tuple[Array, Array]:
    """The weights and the biases that are learned from these rows of the sample."""
    from mcs_cli.members.text_kernels import ascend

    weights = np.zeros((terms, _outputs(sample.classes)), np.float32)
    biases = _log_shares(sample, rows)
    guesses = one_hot(sample.labels, sample.classes).astype(np.float32)
    reaches = sample.weights / decay
    scratch = np.empty(sample.classes, np.float32)
    rng = np.random.default_rng(0)  # the optimum does not depend on the order
    for _ in range(MOST_EPOCHS):
        gap = ascend(vectors, rng.permutation(rows), reaches, guesses, weights, biases, scratch)
        if gap < LEAST_GAP:
            break
    return weights, biases


def _log_shares(sample: Sample, rows: Array) -> Array:
    """The logarithm of each class's share of these rows, with one more row of each."""
    totals = np.bincount(sample.labels[rows], sample.weights[rows], sample.classes)
    return np.log(normalise(totals + 1)).astype(np.float32)


def _outputs(classes: int) -> int:
    return 1 if classes == 2 else classes
