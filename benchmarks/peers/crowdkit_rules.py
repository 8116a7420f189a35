"""crowd-kit's Dawid-Skene on a file of answers: its seconds and labels, as JSON.

It has a venv of its own.
"""

import json
import sys
import time

import pandas as pd
from crowdkit.aggregation import DawidSkene

answers = pd.read_csv(sys.argv[1]).set_axis(["task", "worker", "label"], axis=1)
times = []
while len(times) < 3 and sum(times) < 5:
    start = time.perf_counter()
    labels = DawidSkene().fit_predict(answers)
    times.append(time.perf_counter() - start)
result = {"seconds": min(times), "items": labels.index.tolist(), "labels": labels.tolist()}
print(json.dumps(result))
