"""Made-up reviews whose words tell their class."""

import itertools

import numpy as np
import pandas as pd

FILLERS = ["".join(letters) for letters in itertools.product("bcdfghklmp", "aeiou", "nrst")]
TELLING = {
    "good": ["great", "lovely", "superb", "smooth"],
    "bad": ["awful", "broken", "crashes", "useless"],
    "mixed": ["average", "passable", "middling", "okay"],
}


def reviews(rows=300, classes=("good", "bad"), seed=0, truthful=0.9):
    """Seven fillers and one telling word a row, which is of the row's class by this chance."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(classes, rows)
    texts = []
    for label in labels:
        told = label if rng.random() < truthful else rng.choice(classes)
        words = [*rng.choice(FILLERS, 7), rng.choice(TELLING[told])]
        texts.append(" ".join(rng.permutation(words)))
    return pd.DataFrame({"review": texts, "label": labels})
