"""Synthetic datasets. Each is one fixed sample: RandomState's stream never changes."""

import numpy as np

from mcs_cli.core.arrays import Array

DISC_ROWS = 100  # of each class
DISC_STEP = 0.75  # between centres, unless the name gives another in hundredths
WAVEFORM_ROWS = 5000
WAVE_POINTS = 21
NOISE_FEATURES = 19

SENSOR_ROWS = 1200
SENSOR_STATES = 4
# For each sensor: its channels, and the two states that it can hardly tell apart.
SENSORS = {"vibration": (6, 0, 1), "sound": (5, 1, 2), "heat": (3, 2, 3), "current": (4, 0, 3)}
SENSOR_VIEWS = {sensor: [f"{sensor}_*"] for sensor in SENSORS}
STATE_DISTANCE = 3.5  # between two states' mean readings, in standard deviations of the noise
CONFUSED_DISTANCE = 1.0


def generate(name: str) -> dict[str, Array]:
    """The columns of "waveform", "sensors", "discs" or the like of "discs-50"; "class" is last."""
    if name == "sensors":
        return sensors()
    if name == "waveform":
        return waveform()
    if name == "discs":
        return discs(DISC_STEP)
    return discs(int(name.removeprefix("discs-")) / 100)


def discs(step: float) -> dict[str, Array]:
    """Three classes of unit discs in three planes; each plane puts another pair farthest apart."""
    rng = np.random.RandomState(0)
    labels = np.repeat([0, 1, 2], DISC_ROWS)
    # Centres lie on the diagonal, step * √2 apart. Below 0.71 even the outer two overlap.
    class_positions = [(0, 1, 2), (0, 2, 1), (1, 0, 2)]
    columns = {}
    for plane, position_of_class in enumerate(class_positions, start=1):
        centre = step * np.array(position_of_class)[labels]
        radius = rng.uniform(size=len(labels))
        angle = rng.uniform(0, 2 * np.pi, size=len(labels))
        columns[f"x{plane}"] = (centre + radius * np.cos(angle)).round(6)
        columns[f"y{plane}"] = (centre + radius * np.sin(angle)).round(6)
    columns["class"] = labels + 1.0
    return columns


def sensors() -> dict[str, Array]:
    """A machine in four states, read by four noisy sensors that each confuse another two."""
    rng = np.random.RandomState(0)
    labels = np.arange(SENSOR_ROWS) % SENSOR_STATES
    columns: dict[str, Array] = {}
    for sensor, (channels, state, lookalike) in SENSORS.items():
        # Three states lie on axes of their own, and the fourth lies near its lookalike.
        centres = np.zeros((SENSOR_STATES, channels))
        distinct = [other for other in range(SENSOR_STATES) if other != lookalike]
        centres[distinct, [0, 1, 2]] = STATE_DISTANCE / 2**0.5
        centres[lookalike] = centres[state]
        centres[lookalike, :3] += CONFUSED_DISTANCE / 3**0.5
        readings = centres[labels] + rng.normal(size=(SENSOR_ROWS, channels))
        for channel in range(channels):
            columns[f"{sensor}_{channel + 1}"] = readings[:, channel].round(3)
    columns["class"] = labels + 1.0
    return columns


def waveform() -> dict[str, Array]:
    """Breiman's waveforms: a mix of two of three triangles, and 19 features of pure noise."""
    rng = np.random.RandomState(0)
    positions = np.arange(1, WAVE_POINTS + 1)
    peaks = np.array([[7], [15], [11]])
    triangles = np.maximum(6 - abs(positions - peaks), 0)  # (triangle, position)
    triangles_of_class = np.array([(0, 1), (0, 2), (1, 2)])

    labels = rng.randint(3, size=WAVEFORM_ROWS)
    first = triangles[triangles_of_class[labels, 0]]
    second = triangles[triangles_of_class[labels, 1]]
    share = rng.uniform(size=(WAVEFORM_ROWS, 1))
    values = rng.normal(size=(WAVEFORM_ROWS, WAVE_POINTS + NOISE_FEATURES))
    values[:, :WAVE_POINTS] += share * first + (1 - share) * second

    by_column = np.ascontiguousarray(values.round(2).T)
    columns = {f"x{number}": column for number, column in enumerate(by_column, start=1)}
    columns["class"] = labels.astype(float)
    return columns
