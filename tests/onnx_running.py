"""Running an exported model as its users would: from its metadata, in onnxruntime."""

import json

import onnxruntime
import pandas as pd


def onnx_answers(file, frame):
    """The graph's outputs by name, for a frame's rows."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    metadata = session.get_modelmeta().custom_metadata_map
    frame = frame.copy()
    for name in frame.select_dtypes("datetime"):
        frame[name] = (frame[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    inputs = {
        "numbers": frame[json.loads(metadata["numbers"])].to_numpy(float),
        "categories": frame[json.loads(metadata["categories"])].to_numpy(object).astype(str),
    }
    outputs = session.run(None, {name: cells for name, cells in inputs.items() if cells.size})
    return dict(zip([output.name for output in session.get_outputs()], outputs, strict=True))
