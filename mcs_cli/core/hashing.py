"""Digests and seeds, hashed from names and settings and never from positions in a spec."""

import hashlib
import json


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def derive_seed(*parts: int | str) -> int:
    """A seed below 2^32, which is what scikit-learn accepts."""
    return int.from_bytes(hashlib.blake2s(repr(parts).encode(), digest_size=4).digest())
