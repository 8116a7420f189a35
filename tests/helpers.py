"""Small tables, plug-ins and shorthands that many test files share."""

import contextlib
import io
import json
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mcs_cli.data.features import ClassList, Features, LabelledRows
from mcs_cli.data.source import DataSource
from mcs_cli.io import loading
from mcs_cli.members.member import Sample
from mcs_cli.pools.outputs import Outputs
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.catalog import BUILT_IN, CATALOG

TESTS = Path(__file__).parent
ROOT = TESTS.parent
LABOR = ROOT / "datasets/labor.csv"
# The member `text` reads nothing else, and has tests of its own.
TABLE_MEMBERS = [name for name in BUILT_IN["member"] if name != "text"]


def reference(name):
    """Values that other programs and published tables give."""
    return json.loads((TESTS / "reference" / f"{name}.json").read_text())


def write(name, text, encoding="utf-8"):
    """Write a file without the text's indentation, and return its name."""
    Path(name).write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
    return name


def link(name, target):
    """Make a symbolic link, or skip the test where there are none."""
    with contextlib.suppress(OSError):
        Path(name).symlink_to(target, target_is_directory=Path(target).is_dir())
    if not Path(name).is_symlink():
        pytest.skip("Windows makes symbolic links only in developer mode, and Wine makes none")


def dataset(name, **options):
    """A file, or a bundled dataset, as mcs reads it."""
    key = "path" if "." in name else "name"
    return loading.load(DataSource.parse({key: name, **options}))


def whole(rows, seed=0):
    """The sample that holds each of the rows once."""
    return Sample(rows.features, rows.labels, np.ones(len(rows.labels)), rows.class_list, seed)


def labelled(x, y):
    return LabelledRows(Features.of_numbers(x), np.asarray(y), ClassList.numbered(max(y) + 1))


def blobs(counts, features=4, spread=1.0, seed=0):
    """Features and classes: a Gaussian cloud for each class, with these numbers of rows."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(counts)), counts)
    centres = 3 * rng.normal(size=(len(counts), features))
    return centres[y] + spread * rng.normal(size=(len(y), features)), y


def write_rows(name, x, labels):
    """Write a CSV file with the columns x0, x1, ... and label, and return its frame."""
    frame = pd.DataFrame(np.round(x, 4)).add_prefix("x").assign(label=labels)
    frame.to_csv(name, index=False)
    return frame


def table(text):
    """CSV output with its words as text."""
    words = dict.fromkeys(["id", "prediction", "dataset", "method"], str)
    return pd.read_csv(io.StringIO(text), dtype=words, keep_default_na=False)


def means(run):
    """Each method's mean score in a run on one dataset."""
    return dict(zip(run.summary["method"], run.summary["mean"], strict=True))


GEOMETRIC = """
from mcs_cli import rule

@rule("geometric")
def geometric(supports):
    return supports.prod(axis=0) ** (1 / len(supports))
"""
# A classifier for --plugin that logs each fit, and misbehaves on request.
PROBE = """
import os, time, warnings
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Probe(GaussianNB):
    def __init__(self, fault=None, pause=0, var_smoothing=1e-9):
        super().__init__(var_smoothing=var_smoothing)
        self.fault, self.pause = fault, pause

    def fit(self, x, y):
        with open("fits.log", "a") as log:
            log.write(f"{os.getpid()}\\n")
        time.sleep(self.pause)
        self.unlucky_ = len(y) % 2 == 0
        if self.fault == "warn":
            warnings.warn("the probe is uneasy")
            print("chatter")
        if self.fault == "raise" and self.unlucky_:
            raise RuntimeError("the probe broke")
        if self.fault == "die" and self.unlucky_:
            os._exit(3)
        return super().fit(x, y)

    def predict_proba(self, x):
        return super().predict_proba(x) * (np.nan if self.fault == "nan" and self.unlucky_ else 1)
"""
# The same as a function. A new process starts a second sooner without scikit-learn.
LIGHT_PROBE = """
import os, sys, time, warnings
import numpy as np
from mcs_cli import member

@member("probe")
def probe(features, truth, fault="", pause=0.0):
    with open("fits.log", "a") as log:
        log.write(f"{os.getpid()}\\n")
    if "pytest" not in sys.modules:  # only a process that a test will stop need be slow
        time.sleep(pause)
    is_unlucky = len(truth) % 2 == 0
    if fault == "warn":
        warnings.warn("the probe is uneasy")
        print("chatter")
    if fault == "raise" and is_unlucky:
        raise RuntimeError("the probe broke")
    if fault == "die" and is_unlucky:
        os._exit(3)
    return np.exp(features[:, :3]) * (np.nan if fault == "nan" and is_unlucky else 1)
"""
# iris in four folds trains on 112 rows twice and on 113 twice, so a fault strikes half the trials.
FOUR_FOLDS = "dataset: iris\nprotocol: {name: kfold, folds: 4}\n"


def fits():
    """The process of each fit so far, as logged by the probe."""
    log = Path("fits.log")
    return [int(line) for line in log.read_text().split()] if log.exists() else []


def states(model):
    """What each member of a fitted estimator has learned."""
    return [member["models"][0] for member in model.system_.members]


def pool_fit(method, rows):
    return PoolFit(method.members, method.pool, rows, 0)


def outputs_of(supports):
    return Outputs(supports, ClassList.numbered(supports.shape[2]))


def flat(text):
    """The text on one line, however it was wrapped."""
    return " ".join(text.split())


def local_experts(rows=400, members=11, classes=3):
    """Features, supports and true classes. Each member is good in its own part of the plane."""
    rng = np.random.RandomState(0)  # whose stream never changes
    x = rng.normal(size=(2 * rows, 2))
    truth = rng.randint(classes, size=2 * rows)
    x += 0.5 * truth[:, None]
    x = (x - x[:rows].mean(axis=0)) / x[:rows].std(axis=0)
    centres = rng.normal(size=(members, 1, 2))
    skill = 2.5 * np.exp(-((x - centres) ** 2).sum(axis=2) / 2)
    noise = rng.normal(size=(members, 2 * rows, classes))
    powers = np.exp(noise + skill[..., None] * np.eye(classes)[truth])
    return x, powers / powers.sum(axis=2, keepdims=True), truth


def near_copies(x, times):
    """Each row several times, with noise: exact copies would be kept together without a group."""
    repeated = x.repeat(times, axis=0)
    return repeated + np.random.default_rng(0).normal(0, 1e-3, repeated.shape)


UNSIZED_POOLS = ("single", "folds", "subspaces", "views")
SIZED_POOLS = [name for name in CATALOG["pool"] if name not in UNSIZED_POOLS]


def calibrated(rows, seed=0, prior=(3, 1, 0.3)):
    """Supports (1, row, class) that are the true chances, and classes drawn by them."""
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(prior, rows)
    return chances[None], (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)


TWO_PREDICTIONS = "id,a,b\n01,0.8,0.2\n1,0.4,0.6\n"


def fit_method(mcs, method, data=LABOR, status=0):
    """Run `mcs fit` on a method, into model.mcs."""
    spec = write("spec.yaml", yaml.dump(method))
    return mcs("fit", data, "--spec", spec, "--out", "model.mcs", "--no-estimate", status=status)


def central_differences(function, point, step):
    """The function's gradient at the point, found numerically."""
    moves = step * np.eye(len(point))
    changes = [function(point + move) - function(point - move) for move in moves]
    return np.array(changes) / (2 * step)


def random_rows(rows=300):
    """Features, and two classes that have nothing to do with them."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, 5)), rng.integers(2, size=rows)


VARIED_METHODS = {
    "A": {"member": "evidential-net", "fusion": "murphy"},
    "B": {"member": "bp", "pool": "subspaces", "fusion": "knora-u"},
    "C": {"member": ["c45", "knn"], "pool": {"name": "bagging", "size": 4}, "fusion": "stacking"},
    "D": {"member": ["c45", "knn"], "pool": {"name": "bagging", "size": 6}, "distil": "bp"},
}


def messy(rows=400):
    """Write t.csv, with numbers, categories, dates and gaps. Returns its features and labels."""
    rng = np.random.default_rng(0)
    x, y = blobs([rows // 2, rows // 4, rows // 4], spread=3)
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    frame["colour"] = np.array(list("rgbk"))[y + rng.integers(2, size=rows)]
    frame["shop"] = [f"s{code}" for code in rng.integers(50, size=rows)]
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(9000, size=rows), "h")
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    labels = np.array(list("cab"))[y]
    frame.assign(label=labels).to_csv("t.csv", index=False)
    return frame, labels


IRIS_BP = "dataset: iris\nmember: bp\n"
