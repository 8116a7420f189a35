"""The recommended system: its quality, its estimate, its time and its size."""

import json
import re
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from benchmarks.commands import scratch, write_data
from benchmarks.harness import (
    PEERS,
    SMALL,
    compare,
    file_split,
    mcs,
    measured,
    once,
    python,
    show,
    timed,
)
from mcs_cli import Ensemble, load
from mcs_cli.core.arrays import Array
from mcs_cli.data.features import TEXT, Features
from mcs_cli.data.source import DataSource
from mcs_cli.data.texts import as_codes
from mcs_cli.data.tfidf import fit_vocabulary, vectorise
from mcs_cli.io import loading

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SPLITS = 2  # of each table, for the log-loss. CatBoost is too slow for more
MANY_TEXTS = 100_000


class Fitted(NamedTuple):
    """What came of one `mcs fit`."""

    log_loss: float
    seconds: float
    megabytes: float
    row_milliseconds: float
    standard_errors: float  # between the estimated accuracy and that on the test rows


def _fit(x: pd.DataFrame, test: pd.DataFrame, y: Array, truth: Array) -> Fitted:
    """Run `mcs fit` on one core, as a whole process with its estimate, and test the model."""
    options = ["--jobs", 1, "--nominal", "label"]
    for name in x.select_dtypes("category"):
        options += ["--nominal", name]
    with scratch() as folder:
        x.assign(label=y).to_csv(folder / "x.csv", index=False)
        fit = partial(mcs, "fit", "x.csv", "--out", "m.mcs", *options, folder=folder, **ONE_THREAD)
        seconds, printed = once(fit)
        model = load(folder / "m.mcs")
        megabytes = (folder / "m.mcs").stat().st_size / 1e6

    # Of two lines, the last is for rows that recur, as they do in a random split.
    last_line = printed.split("\n\n")[1].splitlines()[-1]
    estimate = float(re.findall(r"([\d.]+) ±", last_line)[0]) / 100
    accuracy = np.mean(model.predict(test) == truth)
    error = np.sqrt(accuracy * (1 - accuracy) * (1 / len(test) + 1 / len(x)))
    row_seconds, _ = timed(partial(model.predict_proba, test[:1]), 0.1)
    loss = _loss(model.predict_proba(test), truth)
    return Fitted(loss, seconds, megabytes, 1e3 * row_seconds, abs(estimate - accuracy) / error)


def against_boosters(files: list[Path]) -> None:
    """The peers have their default settings, and are timed on fitting alone."""
    rows = []
    for file in files or ["vehicle", "car", "magic"]:
        by_split = [_beside_boosters(file, seed) for seed in range(SPLITS)]
        rows.append([Path(file).stem, *np.mean(by_split, axis=0)])
    columns = np.array([row[1:] for row in rows]).T
    rows.append(["mean", *map(geometric_mean, columns[:3]), *columns[3:].mean(axis=1)])
    header = ["table", "log-loss over LightGBM's", "CatBoost's over it", "ours over the better"]
    header += ["CatBoost, s", "forest, s", "s", "MB", "one row, ms", "estimate off by, SE"]
    show("mcs fit on one core", header, rows)


def _beside_boosters(file: Path | str, seed: int) -> list[float]:
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    (x, test, y, truth), _ = file_split(file, seed)
    ours = _fit(x, test, y, truth)
    light = LGBMClassifier(n_jobs=1, verbose=-1).fit(x, y)
    light_loss = _loss(light.predict_proba(test), truth)

    nominal = list(x.select_dtypes("category"))
    coded = x.assign(**{name: x[name].cat.codes for name in nominal})
    coded_test = test.assign(**{name: test[name].cat.codes for name in nominal})
    cat = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
    cat_seconds, _ = once(partial(cat.fit, coded, y, nominal))
    cat_loss = _loss(cat.predict_proba(coded_test), truth)
    forest_seconds, _ = once(partial(RandomForestClassifier(300, random_state=0).fit, coded, y))

    over_better = ours.log_loss / min(light_loss, cat_loss)
    ratios = [ours.log_loss / light_loss, cat_loss / light_loss, over_better]
    return [*ratios, cat_seconds, forest_seconds, *ours[1:]]


def against_tfidf(files: list[Path]) -> None:
    """Tables with text. The peer is timed on fitting alone, and as a whole process."""
    rows = []
    vectorised = []
    for file in files:
        dataset = loading.load(DataSource.parse({"path": str(file), "nominal": "class"}))
        by_split = [_beside_tfidf(file, dataset.schema.text, seed) for seed in range(SPLITS)]
        rows.append([file.stem, *np.mean(by_split, axis=0)])
        texts = dataset.schema.as_dataframe(dataset.values)[dataset.schema.text[0]]
        vectorised.append((file.stem, *_vectorising_seconds(texts.to_numpy(object)), None, None))
    if not rows:
        print("\nSkipped text: give a folder of tables that have some.")
        return
    columns = np.array([row[1:] for row in rows]).T
    rows.append(["mean", geometric_mean(columns[0]), *columns[1:].mean(axis=1)])
    header = ["table", "log-loss over the peer's", "peer's fit, s", "its process, s"]
    header += ["s", "MB", "one row, ms", "estimate off by, SE"]
    show("mcs fit on one core against TF-IDF", header, rows)
    compare("Texts to TF-IDF vectors, against scikit-learn's vectorisers", vectorised)


def _beside_tfidf(file: Path, text_columns: list[str], seed: int) -> list[float]:
    (x, test, y, truth), _ = file_split(file, seed)
    ours = _fit(x, test, y, truth)
    with scratch() as folder:
        for name, table in {"x.csv": x.assign(label=y), "test.csv": test}.items():
            dates = table.select_dtypes("datetime")
            table.assign(**dates.astype("int64")).to_csv(folder / name, index=False)
        arguments = ("-Wignore", PEERS / "tfidf_stack.py", "x.csv", "test.csv", *text_columns)
        seconds, printed = once(partial(python, *arguments, folder=folder, **ONE_THREAD))
    peer = json.loads(printed)
    ratio = ours.log_loss / _loss(np.array(peer["probabilities"]), truth)
    return [ratio, peer["seconds"], seconds, *ours[1:]]


def _vectorising_seconds(texts: Array) -> tuple[float, float]:
    """Ours and scikit-learn's, for the same kinds of term."""

    def vectorise_ours() -> None:
        distinct, (codes,) = as_codes([texts])
        features = Features(codes[:, None], np.array([TEXT]), texts=distinct)
        vectorise(fit_vocabulary(features, np.arange(len(texts)), most_terms=10**6), features)

    peer = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=3, sublinear_tf=True),
    )
    return timed(vectorise_ours)[0], timed(partial(peer.fit_transform, texts))[0]


def against_a_forest() -> None:
    rows = []
    for file in SMALL:
        found = []
        for seed in range(3):
            (x, test, y, truth), coded = file_split(file, seed)
            seconds, model = once(partial(Ensemble.from_spec("recommended").fit, x, y))
            forest = RandomForestClassifier(300, random_state=0).fit(coded[0], y)
            found.append(
                [
                    100 - 100 * model.score(test, truth),
                    100 - 100 * forest.score(coded[1], truth),
                    seconds,
                ]
            )
        rows.append([Path(file).stem, *np.mean(found, axis=0)])
    ours, theirs, seconds = np.array([row[1:] for row in rows]).T
    rows.append(["mean", ours.mean(), theirs.mean(), seconds.mean()])
    title = (
        f"The recommended system makes {geometric_mean((ours + 0.1) / (theirs + 0.1)):.3f} of a "
        "300-tree forest's errors"
    )
    show(title, ["dataset", "mcs, % wrong", "forest, % wrong", "mcs, s"], rows)


def large_tables() -> None:
    rows = []
    with scratch() as folder:
        for size in (200, 1000, 200_000, 1_000_000):
            write_data(folder / "x.csv", size)
            rows.append([f"{size:,} rows by 20", *_cost_of_fit(folder), None])
        for size in (300, 600):
            write_data(folder / "x.csv", size, columns=5000)
            x = pd.read_csv(folder / "x.csv").to_numpy()
            forest_seconds, _ = once(partial(RandomForestClassifier(300).fit, x[:, :-1], x[:, -1]))
            rows.append([f"{size:,} rows by 5,000", *_cost_of_fit(folder), forest_seconds])
        _made_up_texts(MANY_TEXTS).to_csv(folder / "x.csv", index=False)
        rows.append([f"{MANY_TEXTS:,} texts", *_cost_of_fit(folder), None])
    header = ["table", "s", "MB", "model, MB", "300-tree forest, s"]
    show("mcs fit on 3 classes, one core", header, rows)


def _cost_of_fit(folder: Path) -> list[float]:
    arguments = ("fit", "x.csv", "--out", "m.mcs", "--jobs", 1)
    seconds, megabytes = measured(*arguments, folder=folder, **ONE_THREAD)
    return [seconds, megabytes, (folder / "m.mcs").stat().st_size / 1e6]


def _made_up_texts(count: int, length: int = 30, vocabulary: int = 50_000) -> pd.DataFrame:
    """Words by Zipf's law, of which one in ten is drawn in an order that is the class's own."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(
        ["".join(rng.choice(letters, size)) for size in rng.integers(3, 9, vocabulary)]
    )
    labels = rng.integers(3, size=count)
    ranks = (vocabulary ** rng.random((count, length))).astype(int)
    shifts = labels[:, None] * 1000 * (rng.random(ranks.shape) < 0.1)
    texts = [" ".join(row) for row in words[(ranks + shifts) % vocabulary]]
    return pd.DataFrame({"text": texts, "label": labels})


def _loss(chances: Array, truth: Array) -> float:
    return float(-np.log(chances[np.arange(len(truth)), truth].clip(1e-6)).mean())


def on_two_cores(files: list[Path]) -> None:
    """Whole processes, with the estimate."""
    rows = []
    with scratch() as folder:
        if not files:
            write_data(folder / "made.csv", 5000)
        for file in files or [folder / "made.csv"]:
            fit = partial(mcs, "fit", file, "--out", "m.mcs", folder=folder)
            two, _ = once(partial(fit, "--jobs", 2))
            one, _ = once(partial(fit, "--jobs", 1))
            rows.append([file.stem, one, two, one / two])
    rows.append(["mean", None, None, geometric_mean(row[3] for row in rows)])
    show("mcs fit on two cores, over one", ["table", "one, s", "two, s", "ratio"], rows)
