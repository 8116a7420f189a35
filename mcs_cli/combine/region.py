"""Where a row lies: among the features, or among the members' outputs if there are none."""

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.pools.outputs import Outputs


def fit_space(outputs: Outputs) -> State:
    return {"encoding": outputs.features and fit_encoding(outputs.features)}


def locate(space: State, outputs: Outputs) -> Array:
    if outputs.features is None:
        return outputs.side_by_side().astype(np.float32)
    return encode(space["encoding"], outputs.features)
