"""Synthetic datasets. Each is one fixed sample: RandomState's stream never changes."""

import numpy as np

from mcs_cli.core.arrays import Array


def columns_of(name: str) -> dict[str, Array]:
    if name == "waveform":
        return waveform()
    return discs(int(name.partition("-")[2] or 75) / 100)


def discs(step: float) -> dict[str, Array]:
    """Three classes of unit discs in three planes; each plane puts another pair farthest apart."""
    rng = np.random.RandomState(0)
    labels = np.repeat([0, 1, 2], 100)
    # Centres lie on the diagonal, step * √2 apart. Below 0.71 even the outer two overlap.
    places = [(0, 1, 2), (0, 2, 1), (1, 0, 2)]
    columns = {}
    for plane, place in enumerate(places, start=1):
        centre = step * np.array(place)[labels]
        radius, angle = rng.uniform(size=300), rng.uniform(0, 2 * np.pi, size=300)
        columns[f"x{plane}"] = centre + radius * np.cos(angle)
        columns[f"y{plane}"] = centre + radius * np.sin(angle)
    return {name: values.round(6) for name, values in columns.items()} | {"class": labels + 1.0}


def waveform() -> dict[str, Array]:
    """Breiman's waveforms: a mix of two of three triangles, and 19 features of pure noise."""
    rng = np.random.RandomState(0)
    positions = np.arange(1, 22)
    triangles = np.array([np.maximum(6 - abs(positions - peak), 0) for peak in (7, 15, 11)])
    labels = rng.randint(3, size=5000)
    first, second = triangles[np.array([(0, 1), (0, 2), (1, 2)])[labels].T]
    share = rng.uniform(size=(5000, 1))
    values = rng.normal(size=(5000, 40))
    values[:, :21] += share * first + (1 - share) * second
    columns = {f"x{i + 1}": column for i, column in enumerate(values.round(2).T.copy())}
    return columns | {"class": labels + 0.0}
