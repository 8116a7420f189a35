"""Digests and seeds, which stored results depend on."""

import hashlib

from mcs_cli.core.hashing import derive_seed, digest


def test_a_digest_is_half_of_the_sha256_of_json_with_sorted_keys():
    expected = hashlib.sha256(b'["pool", {"a": 1, "b": 2}]').hexdigest()[:32]
    assert digest("pool", {"b": 2, "a": 1}) == expected


def test_a_seed_is_four_bytes_of_blake2s():
    expected = hashlib.blake2s(b"(7, 'folds')", digest_size=4).hexdigest()
    assert derive_seed(7, "folds") == int(expected, 16)
