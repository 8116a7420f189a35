"""The support vector machine and its least-squares variants."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, near_copies, write, write_rows
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mcs_cli
from mcs_cli import Ensemble


def test_an_svms_calibration_never_splits_a_group():
    rng = np.random.default_rng(0)
    x = near_copies(rng.normal(size=(80, 8)), 4)
    y = rng.integers(2, size=80).repeat(4)
    model = Ensemble([{"name": "svm", "C": 100}])
    assert model.fit(x, y, groups=np.arange(320) // 4).predict_proba(x).max() < 0.9
    assert model.fit(x, y).predict_proba(x).max() > 0.9


pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    ("kernel", "classes"), [("rbf", 2), ("rbf", 4), ("linear", 2), ("linear", 3)]
)
def test_the_svm_decides_as_scikit_learns_and_is_calibrated(kernel, classes):
    x, y = blobs([200] * classes, spread=4)
    ours = mcs_cli.SVMClassifier(kernel=kernel).fit(x[::2], y[::2])
    theirs = make_pipeline(StandardScaler(), SVC(kernel=kernel)).fit(x[::2], y[::2])
    assert np.mean(ours.predict(x) == theirs.predict(x)) > (0.999 if classes == 2 else 0.95)
    best = LogisticRegression().fit(x[::2], y[::2]).predict_proba(x[1::2])
    assert log_loss(y[1::2], ours.predict_proba(x[1::2])) < log_loss(y[1::2], best) + 0.1


def test_the_lssvm_solves_suykens_linear_system():
    x, y = blobs([30, 30], spread=4)
    x = StandardScaler().fit_transform(x)
    kernel = rbf_kernel(x, gamma=0.25)
    ones = np.ones((60, 1))
    system = np.block([[0, ones.T], [ones, kernel + np.eye(60) / 10]])
    bias, *alpha = np.linalg.solve(system, np.r_[0, 2 * y - 1])
    supports = mcs_cli.LSSVMClassifier().fit(x, y).predict_proba(x)
    logits = np.log(supports[:, 1] / supports[:, 0])
    assert np.corrcoef(logits, kernel @ alpha + bias)[0, 1] > 0.99999


def test_boosting_mends_what_one_weak_machine_gets_wrong():
    x = np.random.default_rng(0).normal(size=(300, 2))
    y = (np.hypot(*x.T) > 1.2) ^ (x[:, 0] > 0)
    one = mcs_cli.BoostedLSSVMClassifier(C=0.1, rounds=1).fit(x, y).score(x, y)
    many = mcs_cli.BoostedLSSVMClassifier(C=0.1, rounds=30).fit(x, y).score(x, y)
    assert many > one + 0.05


# Only a console can send Ctrl-C on Windows. It arrives as here, in a thread of its own.
CTRL_C_ON_CUE = """
import os, signal, threading, time
from mcs_cli.cli.main import main

def press():
    while not os.path.exists("ctrl-c"):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=press, daemon=True).start()
main()
"""


def test_ctrl_c_stops_a_large_svm():
    write_rows("t.csv", *blobs([60_000, 60_000], features=8, spread=20))
    write("s.yaml", "member: {name: svm, C: 1000}")
    program = ["-c", CTRL_C_ON_CUE] if sys.platform == "win32" else ["-m", "mcs_cli"]
    command = [sys.executable, *program, "fit", "t.csv", "--spec", "s.yaml", "--out", "m.mcs"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as fitting:
        next(line for line in fitting.stderr if line.startswith("Fitting"))
        with pytest.raises(subprocess.TimeoutExpired):
            fitting.wait(1.5)
        if sys.platform == "win32":
            Path("ctrl-c").touch()
        else:
            fitting.send_signal(signal.SIGINT)
        assert fitting.wait(30) == 130
    assert not Path("m.mcs").exists()
