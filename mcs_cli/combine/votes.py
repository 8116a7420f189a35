"""Sources' answers as a sparse list, for sources that each answer only some of the items."""

import functools
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.pools.outputs import Outputs


@dataclass(frozen=True, eq=False)
class Votes:
    """One entry for each answer that a source gave, in the order of the items.

    A source has one vote on an item. If it gave several answers there, they share that vote.
    """

    items: Array  # (answer,)
    sources: Array  # (answer,)
    labels: Array  # (answer,): the class that was answered
    weights: Array  # (answer,): its share of the source's vote
    item_count: int
    source_count: int
    classes: int

    @staticmethod
    def of(outputs: Outputs) -> "Votes":
        """Each member's predicted class, on the rows for which it has an output."""
        if isinstance(outputs, CrowdRows):
            return outputs.crowd.of_items(outputs.items)
        present = outputs.present
        if present is None:
            present = np.ones((outputs.members, len(outputs)), bool)
        items, sources = np.nonzero(present.T)
        labels = outputs.votes[sources, items]
        weights = np.ones(len(items))
        return Votes(
            items, sources, labels, weights, len(outputs), outputs.members, outputs.classes
        )

    @functools.cached_property
    def starts(self) -> Array:
        """Where each item's answers start, and last where all of them end."""
        return np.append(0, self.answers_by_item.cumsum())

    @functools.cached_property
    def answers_by_item(self) -> Array:
        return np.bincount(self.items, minlength=self.item_count)

    @functools.cached_property
    def shares(self) -> Array:
        """Each class's share of the votes (item, class). An item without any has even shares."""
        cells = self.items * self.classes + self.labels
        totals = np.bincount(cells, self.weights, minlength=self.item_count * self.classes)
        return normalise(totals.reshape(self.item_count, self.classes))

    def of_items(self, chosen: Array) -> "Votes":
        """The votes on these items, which are numbered anew in the order given."""
        counts = self.answers_by_item[chosen]
        items = np.repeat(np.arange(len(chosen)), counts)
        new_starts = counts.cumsum() - counts
        shifts = self.starts[chosen] - new_starts
        entries = np.arange(len(items)) + shifts[items]
        return Votes(
            items,
            self.sources[entries],
            self.labels[entries],
            self.weights[entries],
            len(chosen),
            self.source_count,
            self.classes,
        )

    def followed_by(self, other: "Votes") -> "Votes":
        """These votes, and then those of the same sources on further items."""
        return Votes(
            np.append(self.items, other.items + self.item_count),
            np.append(self.sources, other.sources),
            np.append(self.labels, other.labels),
            np.append(self.weights, other.weights),
            self.item_count + other.item_count,
            self.source_count,
            self.classes,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class CrowdRows(Outputs):
    """Outputs on some items, which also carry the votes on all items that are being fused.

    A rule that is fitted to the labelled rows can so learn from the unlabelled ones too. Only
    `mcs fuse` and `mcs_cli.fuse` make these: in an experiment, no step sees the test rows early.
    """

    crowd: Votes
    items: Array  # (row,): each row's item in the crowd

    @classmethod
    def among(cls, crowd: Votes, outputs: Outputs, items: Array | None = None) -> Self:
        """The outputs, as those on these items of a crowd, or else on its first items."""
        if items is None:
            items = np.arange(len(outputs))
        parts = {}
        for field in fields(Outputs):
            if field.init:
                parts[field.name] = getattr(outputs, field.name)
        return cls(**parts, crowd=crowd, items=items)

    def rows(self, index: Array | slice) -> Self:
        return self.among(self.crowd, super().rows(index), self.items[index])


class CountedRows(CrowdRows):
    """Rows of a crowd that has no array for each source. Its one member is the vote's shares."""
