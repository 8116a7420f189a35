"""A table's columns of text as sparse TF-IDF vectors, over a vocabulary from the training rows."""

from typing import NamedTuple, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, places_among
from mcs_cli.data.features import Features
from mcs_cli.data.kinds import FEWEST_NAMED_ROWS

HASH_BITS = 32


class Vocabulary(TypedDict):
    """The terms that a model knows. A term's place here is its slot."""

    keys: Array  # int64, sorted: the text column's number, followed by the bits of the term's hash
    rarities: Array  # float32: the inverse document frequency


class SparseRows(NamedTuple):
    """A sparse matrix (row, slot)."""

    starts: Array  # (row + 1,): where each row's entries start
    slots: Array  # uint32 (entry,)
    values: Array  # float32 (entry,)


def fit_vocabulary(features: Features, rows: Array, most_terms: int) -> Vocabulary:
    """The commonest terms of these rows. None that very few rows have is kept."""
    from mcs_cli.data.text_kernels import rows_with_terms

    assert features.texts is not None
    counts = features.texts.counts
    codes = _text_codes(features)[rows]
    totals = rows_with_terms(codes, counts.starts, counts.terms, len(counts.hashes))
    columns, terms = np.nonzero(totals >= FEWEST_NAMED_ROWS)
    keys = _keys(columns, counts.hashes[terms])
    frequencies = totals[columns, terms]

    commonest = np.lexsort((keys, -frequencies))[:most_terms]
    kept = commonest[keys[commonest].argsort()]
    rarities = 1 + np.log((1 + len(rows)) / (1 + frequencies[kept]))
    return Vocabulary(keys=keys[kept], rarities=rarities.astype(np.float32))


def vectorise(vocabulary: Vocabulary, features: Features) -> SparseRows:
    """Each row's vector. Terms that the vocabulary lacks are passed over."""
    from mcs_cli.data.text_kernels import weigh_terms

    assert features.texts is not None
    counts = features.texts.counts
    codes = _text_codes(features)
    columns = np.arange(codes.shape[1])[:, None]
    slots = places_among(_keys(columns, counts.hashes), vocabulary["keys"])
    kinds = (vocabulary["keys"] & 1).astype(np.uint8)
    room = int(np.diff(counts.starts)[codes[codes >= 0]].sum())
    rarities = vocabulary["rarities"]
    return SparseRows(
        *weigh_terms(
            codes, counts.starts, counts.terms, counts.strengths, slots, rarities, kinds, room
        )
    )


def _text_codes(features: Features) -> Array:
    """The code of each text (row, text column), or -1 for a gap."""
    values = features.values.take(features.text_columns, axis=1)
    return np.fmax(values, -1).astype(np.int64)


def _keys(columns: Array, hashes: Array) -> Array:
    return (columns.astype(np.int64) << HASH_BITS) | hashes
