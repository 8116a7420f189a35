"""What the sources are worth: each one's reliability, and all of them as independent votes."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.combine.confusions import shrunk_accuracies
from mcs_cli.combine.rules.dawid_skene import DawidSkene, Trust
from mcs_cli.combine.votes import Votes
from mcs_cli.core.arrays import Array
from mcs_cli.core.words import csv_field
from mcs_cli.pools.outputs import OutOfFold

MOST_LISTED = 50  # of more sources, a sentence names only the best and the worst
EXTREMES = 10
SAMPLE_ROWS = 20_000  # which show how errors go together as well as all rows would
LEAST_ERRORS = 10  # fewer do not show it at all


def trust_in(fitted: FittedCombiner) -> Trust | None:
    """What dawid-skene has learned of the sources, if that is the rule."""
    if not isinstance(fitted.combiner.rule, DawidSkene):
        return None
    return fitted.states["fusion"]


def trust_in_words(trust: Trust, names: Sequence[str]) -> list[str]:
    """Sentences on the sources' reliability, and on a fit that flipped the classes."""
    sentences = []
    if trust["confusions"] is None:
        sentences.append(
            "dawid-skene flipped the classes, so the vote decides; labels of each class would "
            "anchor it."
        )
    entries = []
    for source in _best_first(trust):
        entries.append(f"{names[source]} ({trust['reliability'][source]:.1%})")
    remark = ""
    if len(entries) > MOST_LISTED:
        entries[EXTREMES:-EXTREMES] = [f"{len(entries) - 2 * EXTREMES:,} more"]
        remark = " --reliability FILE writes them all."
    sentences.append(f"Reliability, as estimated accuracy: {', '.join(entries)}.{remark}")
    return sentences


def reliability_lines(trust: Trust, names: Sequence[str], votes: Votes) -> Iterator[str]:
    """Yield CSV with each source's number of items and its reliability, the best first."""
    answered = np.bincount(votes.sources, votes.weights, len(names))
    yield "source,items,reliability\n"
    for source in _best_first(trust):
        reliability = trust["reliability"][source]
        yield f"{csv_field(names[source])},{answered[source]:.0f},{reliability:.6f}\n"


def _best_first(trust: Trust) -> Array:
    return np.argsort(-trust["reliability"], kind="stable")


def worth_in_words(known: OutOfFold) -> str | None:
    """A sentence on how many independent votes the sources are worth, if the labels show that."""
    sample = known.sample(SAMPLE_ROWS, np.random.default_rng(0))
    votes = Votes.of(sample.outputs)
    is_wrong = votes.labels != sample.truth[votes.items]
    if is_wrong.sum() < LEAST_ERRORS or votes.answers_by_item.max() < 2:
        return None
    cast, worth = independent_votes(votes, is_wrong)
    subject = f"The {cast:.1f} answers on a labelled item, on average,"
    if np.isclose(cast, votes.source_count):
        subject = f"The {votes.source_count:,} sources"
    return f"{subject} are worth {worth:.1f} independent votes."


def independent_votes(votes: Votes, is_wrong: Array) -> tuple[float, float]:
    """The mean number of votes on an item, and how many independent ones they are worth.

    For n sources whose errors have the mean correlation r, that is n / (1 + (n - 1) r), as in
    Kish's design effect. `is_wrong` (answer,) marks the errors.
    """
    answered = np.bincount(votes.sources, votes.weights, votes.source_count)
    right = np.bincount(votes.sources, votes.weights * ~is_wrong, votes.source_count)
    accuracies, _ = shrunk_accuracies(right, answered)
    surprises = is_wrong - (1 - accuracies[votes.sources])

    # Both are sums over the ordered pairs of answers on one item.
    own_squares = np.bincount(votes.items, votes.weights**2 * surprises**2)
    products = (np.bincount(votes.items, votes.weights * surprises) ** 2 - own_squares).sum()
    cast_by_item = np.bincount(votes.items, votes.weights)
    pairs = (cast_by_item**2 - np.bincount(votes.items, votes.weights**2)).sum()

    variance = np.average(surprises**2, weights=votes.weights)
    correlation = np.clip(products / pairs / variance, 0, 1)
    cast = cast_by_item[cast_by_item > 0].mean()
    return float(cast), float(cast / (1 + (cast - 1) * correlation))
