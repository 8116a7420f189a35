"""`run`, called from a program that has threads and joblib workers of its own."""

import threading

import pytest
from helpers import blobs, means
from sklearn.ensemble import BaggingClassifier

from mcs_cli import run


@pytest.mark.workers
def test_run_finishes_after_joblib_and_from_two_threads():
    BaggingClassifier(n_estimators=2, n_jobs=2).fit(*blobs([9, 9]))
    spec, found = {"dataset": "iris", "member": "sklearn.ensemble.BaggingClassifier"}, []
    threads = [
        threading.Thread(target=lambda: found.append(means(run(spec, repeats=1)))) for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(100)
    assert found[0] == found[1]
