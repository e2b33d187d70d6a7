"""Exchange files of a simulated coach, with two sensors on its leading bogie."""

import numpy as np

from shm_gui.simulation.rail_vehicle import random_run, simulate_run


def coach_records(fault, count, seed, rate_hz=100, seconds=20):
    rng = np.random.default_rng(seed)
    runs = [random_run(rng) for _ in range(count)]
    return np.array([simulate_run(fault, run, rate_hz, rate_hz * seconds, rng)[:2] for run in runs])


def write_records(path, states, rate_hz=100):
    """`states` maps names to (record, channel, sample) arrays."""
    np.savez(
        path,
        accelerations=np.concatenate(list(states.values())),
        state=[name for name, records in states.items() for _ in records],
        sample_rate_hz=rate_hz,
    )
    return path
