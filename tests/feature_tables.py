"""Feature tables for tests and benchmarks."""

import numpy as np

from shm_gui.model.layout import Channel, Kind, Layout, Phase
from shm_gui.storage.campaign import Shot


def cloud(count, shift=0.0, features=3, seed=0):
    """Normal rows in unlike units, moved by `shift` deviations along the first feature."""
    rows = np.random.default_rng(seed).normal(size=(count, features))
    rows[:, 0] += shift
    return (rows + 20) * 10.0 ** (np.arange(features) % 4 - 1)


def add_rows(campaign, state, rows, names=None, simulated=False):
    names = names or [f"f{number + 1}" for number in range(rows.shape[1])]
    phase = Phase(tuple(Channel(name, "") for name in names))
    layout = Layout(Kind.FEATURES, 1.0, len(rows), (phase,))
    return campaign.add_trial(state, layout, [Shot(0, rows.T, "table")], simulated=simulated)


def write_csv(path, states):
    width = next(iter(states.values())).shape[1]
    lines = [",".join(["state", *(f"f{number + 1}" for number in range(width))])]
    for state, rows in states.items():
        lines += [",".join([state, *map(repr, row)]).replace("nan", "") for row in rows.tolist()]
    path.write_text("\n".join(lines) + "\n")
    return path
