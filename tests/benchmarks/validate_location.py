"""Errors of location on the full-wave plate, which a finite-difference solver computed."""

import math
import re
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from shm_gui.analysis.location.settings import ESTIMATOR_NAMES, LocateSettings, Picker
from shm_gui.model.contents import SETUP
from shm_gui.model.geometry import Setup
from shm_gui.model.layout import Kind, Layout, pitch_catch
from shm_gui.model.progress import no_progress
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.locate import plan_location
from shm_gui.workflows.opening import open_data
from tests.benchmarks.harness import SHARED_DATA

FILE = dict(np.load(SHARED_DATA / "guided" / "plate-fullwave.npz"))
CLEAN = dict(zip(FILE["state"].tolist(), FILE["signals"], strict=True))
HOLES = [state for state in CLEAN if state.startswith("hole")]
DEFAULTS = LocateSettings()
RANDOM = np.random.default_rng(0)


def holes_mm(state):
    """The radius and centre of each hole, from the state's name."""
    found = re.findall(r"hole(\d+)-x(\d+)-y(\d+)", state)
    return [(int(size) / 2, (int(x), int(y))) for size, x, y in found]


def only(pairs):
    names = {f"PZT{a} to PZT{b}" for a, b in permutations(range(1, 9), 2)}
    return replace(DEFAULTS, paths_off=tuple(names - {f"PZT{a} to PZT{b}" for a, b in pairs}))


def noisy_campaign(states, snr_db, repeats):
    campaign = Campaign.temporary()
    phases = tuple(map(pitch_catch, FILE["actuator"].tolist(), FILE["receiver"].tolist()))
    layout = Layout(Kind.GUIDED, float(FILE["sample_rate_hz"]), FILE["signals"].shape[-1], phases)
    setup = Setup(
        plate_size_m=tuple(FILE["plate_size_m"].tolist()),
        transducer_xy_m=tuple(map(tuple, FILE["transducer_xy_m"].tolist())),
        burst_frequency_hz=float(FILE["burst_frequency_hz"]),
        burst_cycles=float(FILE["burst_cycles"]),
    )
    campaign.put(SETUP, setup)
    for state, clean in {"baseline": CLEAN["baseline"], **states}.items():
        noise = clean.std(axis=-1, keepdims=True) * 10 ** (-snr_db / 20)
        for trial in clean + noise * RANDOM.standard_normal((repeats, *clean.shape), np.float32):
            campaign.add_trial(state, layout, [Shot(*each, "") for each in enumerate(trial)])
    return campaign


def locate(campaign, state, settings=DEFAULTS, compare=False):
    contents = campaign.contents()
    baseline = named_baseline(contents, "baseline")
    analysis = plan_location(contents, state, baseline, settings, compare=compare)
    return analysis.compute(campaign, no_progress)


def error_mm(state, point_m):
    return min(math.dist(centre, np.multiply(point_m, 1e3)) for _, centre in holes_mm(state))


def findings_text(state, location):
    found = [
        f"{error_mm(state, (each.x_m, each.y_m)):.1f} ({each.radius95_m * 1e3:.0f})"
        if holes_mm(state)
        else "FALSE"
        for each in location.findings
    ]
    return ", ".join(found) or "none"


def rounded(value_mm):
    return f"{value_mm:.1f}" if value_mm < 10 else f"{value_mm:.0f}"


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def estimators():
    print("\nError in mm, 30 repeats:", " / ".join(HOLES))
    show("dB", "Paths", "Picker", *ESTIMATOR_NAMES.values(), "Delay-and-sum", "Distance to loci")
    for snr_db in (40, 30, 20, 10):
        with noisy_campaign({state: CLEAN[state] for state in HOLES}, snr_db, 30) as campaign:
            for paths, chosen in (
                ("all", DEFAULTS),
                ("four", only([(2, 6), (4, 8), (3, 7), (3, 5)])),
            ):
                for picker in Picker:
                    cells = {}
                    for state in HOLES:
                        location = locate(campaign, state, replace(chosen, picker=picker), True)
                        for image in location.comparisons:
                            text = rounded(error_mm(state, image.peak)) if image.peak else "–"
                            cells.setdefault(image.method, []).append(text)
                    show(snr_db, paths, picker, *(" / ".join(each) for each in cells.values()))


def conditions():
    states = {"healthy": CLEAN["baseline"], **{k: v for k, v in CLEAN.items() if k != "baseline"}}
    corners = only(list(permutations((1, 3, 5, 7), 2)))
    print("\nError (95 % radius) in mm, by default:", " | ".join(states))
    for name, snr_db, repeats, settings in (
        ("30 repeats, 20 dB", 20, 30, DEFAULTS),
        ("30 repeats, 10 dB", 10, 30, DEFAULTS),
        ("30 repeats, 0 dB", 0, 30, DEFAULTS),
        ("1 trial, 20 dB", 20, 1, DEFAULTS),
        ("1 trial, 10 dB", 10, 1, DEFAULTS),
        ("4 corner transducers, 20 dB", 20, 30, corners),
    ):
        with noisy_campaign(states, snr_db, repeats) as campaign:
            show(name, *(findings_text(s, locate(campaign, s, settings)) for s in states))


def two_holes():
    print("\nTwo holes, their changes added, 30 repeats at 20 dB")
    states = {
        f"{first} + {second}": CLEAN[first] + CLEAN[second] - CLEAN["baseline"]
        for first, second in combinations(HOLES[:3], 2)
    }
    with noisy_campaign(states, 20, 30) as campaign:
        for state in states:
            show(state, findings_text(state, locate(campaign, state)))


def healthy_plates(count=100):
    warm, false = CLEAN["healthy-10C-warmer"], 0
    for _ in range(count):
        gains = RANDOM.normal(1, 0.02, (*warm.shape[:2], 1)).astype(np.float32)
        with noisy_campaign({"warm": warm * gains}, RANDOM.uniform(5, 40), 3) as campaign:
            false += bool(locate(campaign, "warm").findings)
    print(f"\nWarm healthy plates with 2 % errors of gain, 5 to 40 dB: {false} of {count} found")


def measured_plate():
    with open_data(SHARED_DATA / "guided" / "aluminium-repeats.npz") as campaign:
        _, state, *_ = campaign.contents().states
        print(f"\nMeasured aluminium: {locate(campaign, state).calibration.speed_m_s:.0f} m/s")


if __name__ == "__main__":
    measured_plate()
    conditions()
    two_holes()
    healthy_plates()
    estimators()
