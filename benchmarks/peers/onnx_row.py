"""python onnx_row.py MODEL.onnx ROWS.npz: milliseconds for one row, with only onnxruntime."""

import statistics
import sys
import time

import numpy as np
import onnxruntime

CALLS = 2000

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
stored = np.load(sys.argv[2])
inputs = {tensor.name: stored[tensor.name] for tensor in session.get_inputs()}
_, probabilities = session.run(["label", "probabilities"], inputs)

seconds = []
for call in range(CALLS):
    row = call % len(probabilities)  # another row each time, so that its paths are not cached
    one_row = {name: cells[row : row + 1] for name, cells in inputs.items()}
    start = time.perf_counter()
    session.run(None, one_row)
    seconds.append(time.perf_counter() - start)
print(1e3 * statistics.median(seconds), np.abs(probabilities - stored["expected"]).max())
