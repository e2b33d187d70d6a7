"""Prints the figures of docs/methods/modal.md: `python -m tests.benchmarks.validate_modal`."""

import tempfile
from pathlib import Path

import numpy as np

from shm_gui.analysis.modal.identify import ModalSettings, identify
from shm_gui.analysis.modal.records import Records
from shm_gui.simulation.rail_vehicle import Fault, Run, simulate_run
from shm_gui.workflows.bogie import classify_records
from shm_gui.workflows.opening import open_data
from tests.benchmarks.harness import SHARED_DATA
from tests.coach_records import coach_records, write_records
from tests.modal_structures import random_structure

VIBRATION = SHARED_DATA / "vibration"
METHODS = ("density-1d", "density-2d", "auto")


def modes_hz(records, rate_hz):
    modes = identify(Records.of(records, rate_hz), ModalSettings()).modes
    return np.array([mode.frequency_hz for mode in modes])


def print_tally(name, cases, tolerance):
    """`cases` are pairs of found and true frequencies."""
    true = hit = found = 0
    for found_hz, true_hz in cases:
        true, found = true + len(true_hz), found + len(found_hz)
        hit += (np.abs(found_hz[:, None] / true_hz - 1) < tolerance).any(axis=0).sum()
    print(f"{name}: {hit} of {true} modes within {tolerance:.1%}, and {found - hit} others")


def simulated_modes():
    buildings = map(random_structure, range(1000, 1100))
    cases = ((modes_hz([signals], rate_hz), true_hz) for signals, rate_hz, true_hz, _ in buildings)
    print_tally("100 random buildings", cases, 0.015)
    rng = np.random.default_rng(0)
    coaches = {
        "Coach, 30 runs of 20 s": [coach_records(Fault(), 30, seed, 200) for seed in range(10)],
        "Coach, 300 s at one speed": [
            [simulate_run(Fault(), Run(speed), 200, 60_000, rng)[:2]] for speed in range(26, 46, 2)
        ],
    }
    for name, sets in coaches.items():
        found = (modes_hz(records, 200) for records in sets)
        print_tally(name, ((each[each > 2], [7.4, 11.7]) for each in found), 0.06)


def measured_modes():
    from python_calamine import CalamineWorkbook

    for name in ("timber-building", "shear-frame"):
        data = np.load(VIBRATION / f"{name}.npz")
        print(name, modes_hz(data["accelerations"], float(data["sample_rate_hz"])).round(4))
    book = CalamineWorkbook.from_path(VIBRATION / "frame-case1.xlsx")
    sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    print("frame", modes_hz([np.array(sheet.to_python()[1:]).T], 200).round(2))


def accuracies(path, train=("healthy", "faulty"), methods=METHODS):
    """Per cent of test records right, by each method; with one state, faulty ones are novel."""
    shares = []
    with open_data(path) as campaign:
        for method in methods:
            predicted = classify_records(campaign, train, method).predicted()
            right = [
                np.mean([label == "healthy" for label in predicted[name]])
                for name in ("test-healthy", "test-faulty")
            ]
            shares.append([100 * right[0], 100 - 100 * right[1]])
    return np.array(shares)


def coach(path):
    nominal = coach_records(Fault(), 280, 1000, 200)
    for axle in (0, 1):
        for loss in (0.05, 0.1, 0.2, 0.3):
            weak = coach_records(Fault(axle, loss), 280, 2000 + axle, 200)
            states = {"healthy": nominal[:80], "faulty": weak[:80]}
            states |= {"test-healthy": nominal[80:], "test-faulty": weak[80:]}
            write_records(path, states, 200)
            print(f"axle {axle + 1}, {loss:.0%}:", accuracies(path).mean(axis=1).round(1))
            if axle == 0 and loss in (0.05, 0.3):
                print("  one state, healthy and faulty:", accuracies(path, ["healthy"]).tolist())


if __name__ == "__main__":
    simulated_modes()
    print("Per cent right by", *METHODS)
    with tempfile.TemporaryDirectory() as folder:
        coach(Path(folder) / "coach.npz")
    if VIBRATION.is_dir():
        print(
            "grandstand:",
            accuracies(VIBRATION / "grandstand.npz", methods=METHODS[::2]).mean(axis=1),
        )
        alone = accuracies(VIBRATION / "grandstand.npz", ["healthy"], METHODS[::2])
        print("  one state, healthy and faulty:", alone.tolist())
        measured_modes()
