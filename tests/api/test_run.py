"""`run`, called from a program that has threads and joblib workers of its own."""

import os
import threading

import joblib
import pytest
from helpers import means

from mcs_cli import run


@pytest.mark.workers
def test_run_finishes_after_joblib_and_from_two_threads():
    pids = joblib.Parallel(n_jobs=2)(joblib.delayed(os.getpid)() for _ in range(2))
    assert os.getpid() not in pids
    spec = {"dataset": "iris", "member": "sklearn.ensemble.BaggingClassifier"}
    results = []

    def run_spec():
        results.append(means(run(spec, repeats=1, jobs=1)))

    threads = [threading.Thread(target=run_spec) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(100)
    assert results[0] == results[1]
