"""Digests and seeds, hashed from names and settings and never from positions in a spec."""

import hashlib
import json

DIGEST_DIGITS = 32  # 128 bits, so that two keys never meet by chance
SEED_BYTES = 4  # scikit-learn accepts seeds below 2^32


def digest(*parts: object) -> str:
    """A hexadecimal hash of the parts. The order of a dict's keys does not affect it."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_DIGITS]


def derive_seed(*parts: int | str) -> int:
    """A seed that depends on the parts alone, and is the same in every process."""
    hashed = hashlib.blake2s(repr(parts).encode(), digest_size=SEED_BYTES)
    return int.from_bytes(hashed.digest())
