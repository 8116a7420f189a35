"""Prediction files of known make."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def save(name, columns, id_name="id", **options):
    pd.DataFrame(columns).to_csv(name, index_label=id_name, **options)
    return name


def two_classes(rows=400, skills=(2, 2), share=0.7, seed=0):
    """Labels with this share of 1, and each independent model's true chance of 1."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < share).astype(int)
    chances = []
    for skill in skills:
        evidence = skill * (truth - 0.5) + rng.normal(size=rows)
        chances.append(expit(skill * evidence + np.log(share / (1 - share))))
    return truth, chances


def three_classes(rows=400, skills=(1.5, 1.5), seed=0):
    """Codes of three equally common classes, and each independent model's true chances."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)
    chances = []
    for skill in skills:
        evidence = skill * np.eye(3)[truth] + rng.normal(size=(rows, 3))
        chances.append(softmax(skill * evidence, axis=1))
    return truth, chances


def by_class(chances, names=("ash", "elm", "oak")):
    return dict(zip(names, chances.T, strict=True))


def save_from_one(frame, name, **options):
    """Write a frame with ids that count from 1."""
    options.setdefault("index_label", "id")
    frame.rename(lambda row: row + 1).to_csv(name, **options)
    return name


def scored_files(prefix, seed, skills=(1.5, 1, 0), rows=1500):
    """Write labels.csv and a file in Kaggle's form for each skill. Returns the files and labels."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < 0.2).astype(int)
    save_from_one(pd.DataFrame({"label": truth}), "labels.csv")
    files = []
    for model, skill in zip("abc", skills, strict=False):
        logits = skill * (truth - 0.5) + rng.normal(size=rows) - 1
        frame = pd.DataFrame({"Survived": expit(logits)})
        files.append(save_from_one(frame, f"{prefix}_{model}.csv", index_label="PassengerId"))
    return files, truth
