"""The loops that find the terms of texts, and weigh them by TF-IDF."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, kernel

SPACE = ord(" ")
SHORTEST_PIECE = 3  # in characters, among which are the spaces around a word
LONGEST_PIECE = 4
TERMS_PER_CHARACTER = 3  # at most: two pieces, and half a word and half a pair
# The two kinds of term. A hash's last bit says which it is.
WORD = 0
PIECE = 1
# Of the 64-bit FNV-1a hash, which is applied to whole characters.
FNV_START = np.uint64(0xCBF29CE484222325)
FNV_PRIME = np.uint64(0x100000001B3)
MIXER = np.uint64(0x9E3779B97F4A7C15)  # carries the last character into the high bits


@kernel
def hash_terms(characters: Array, line_starts: Array, most_in_pieces: int) -> tuple[Array, Array]:
    """The hash of every term of every line in turn, and where each line's hashes start.

    A line has one space before and after each word. Only its first characters give pieces.
    """
    hashes = np.empty(TERMS_PER_CHARACTER * len(characters), np.uint32)
    starts = np.zeros(len(line_starts), np.int64)
    count = 0
    for line in range(len(line_starts) - 1):
        first = line_starts[line]
        before_word = first  # the space before the current word
        before_pair = -1
        for after_word in range(first + 1, line_starts[line + 1]):
            if characters[after_word] != SPACE:
                continue
            hashes[count] = _hash(characters, before_word + 1, after_word, WORD)
            count += 1
            if before_pair >= 0:
                hashes[count] = _hash(characters, before_pair + 1, after_word, WORD)
                count += 1
            end = min(after_word + 1, first + most_in_pieces)
            count = _add_pieces(hashes, count, characters, before_word, end)
            before_pair = before_word
            before_word = after_word
        starts[line + 1] = count
    return hashes[:count], starts


@inlined
def _add_pieces(hashes: Array, count: int, characters: Array, start: int, end: int) -> int:
    """Add the pieces of these characters after `count` hashes, and return the new count."""
    for length in range(SHORTEST_PIECE, LONGEST_PIECE + 1):
        for first in range(start, end - length + 1):
            hashes[count] = _hash(characters, first, first + length, PIECE)
            count += 1
    return count


@inlined
def _hash(characters: Array, start: int, end: int, kind: int) -> np.uint32:
    value = FNV_START
    for place in range(start, end):
        value = (value ^ np.uint64(characters[place])) * FNV_PRIME
    high_bits = (value * MIXER) >> np.uint64(33)
    return np.uint32(np.uint64(2) * high_bits + np.uint64(kind))


@kernel
def count_terms(occurrences: Array, starts: Array, term_count: int) -> tuple[Array, Array, Array]:
    """Merge each text's repeated terms: the `starts`, `terms` and `strengths` of `TermCounts`."""
    new_starts = np.zeros(len(starts), np.int64)
    terms = np.empty(len(occurrences), np.int32)
    counts = np.empty(len(occurrences), np.float32)
    latest_entry = np.full(term_count, -1)
    entries = 0
    for text in range(len(starts) - 1):
        for term in occurrences[starts[text] : starts[text + 1]]:
            if latest_entry[term] >= new_starts[text]:
                counts[latest_entry[term]] += 1
            else:
                latest_entry[term] = entries
                terms[entries] = term
                counts[entries] = 1
                entries += 1
        new_starts[text + 1] = entries
    for entry in range(entries):
        if counts[entry] > 1:
            counts[entry] = 1 + np.log(counts[entry])
    return new_starts, terms[:entries], counts[:entries]


@kernel
def rows_with_terms(codes: Array, starts: Array, terms: Array, term_count: int) -> Array:
    """How many rows have each term, as (column, term). `codes` (row, column) has -1 for a gap."""
    totals = np.zeros((codes.shape[1], term_count), np.int32)
    for row in range(len(codes)):
        for column in range(codes.shape[1]):
            text = codes[row, column]
            if text >= 0:
                for term in terms[starts[text] : starts[text + 1]]:
                    totals[column, term] += 1
    return totals


@kernel
def weigh_terms(
    codes: Array, starts: Array, terms: Array, strengths: Array, slots: Array, rarities: Array,
    kinds: Array, room: int,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """The rows' TF-IDF vectors as sparse rows: their starts, and each entry's slot and value.

    `slots` (column, term) is each term's place in the vocabulary, or -1. `rarities` and `kinds`
    are by slot. A cell's words are scaled to a length of 1, and so are its pieces.
    """
    row_starts = np.zeros(len(codes) + 1, np.int64)
    row_slots = np.empty(room, np.uint32)
    values = np.empty(room, np.float32)
    squares = np.empty(2)
    count = 0
    for row in range(len(codes)):
        for column in range(codes.shape[1]):
            text = codes[row, column]
            if text < 0:
                continue
            first = count
            squares[:] = 0
            for entry in range(starts[text], starts[text + 1]):
                slot = slots[column, terms[entry]]
                if slot >= 0:
                    row_slots[count] = slot
                    values[count] = strengths[entry] * rarities[slot]
                    squares[kinds[slot]] += values[count] ** 2
                    count += 1
            scales = (1 / np.sqrt(squares[WORD]), 1 / np.sqrt(squares[PIECE]))
            for entry in range(first, count):
                values[entry] *= scales[kinds[row_slots[entry]]]
        row_starts[row + 1] = count
    return row_starts, row_slots[:count], values[:count]
