"""Verdict and location on random plates. Run `python -m tests.benchmarks.validate_plates`.

Solving the plates takes a quarter of an hour, so the solutions are kept in `build/plates`.
"""

import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from shm_gui.model.progress import no_progress
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.locate import plan_location
from shm_gui.workflows.opening import open_data
from tests.benchmarks.random_plates import random_plate, solve
from tests.wave_packets import diagnose, repeats, write_exchange

FOLDER = Path(__file__).parents[2] / "build" / "plates"
PLATES, REPEATS, SNR_DB = 20, 30, 20
OUTCOMES = ("Holes", "Within radius + 2 mm", "Region touches it", "Missed", "False findings")


def write_trials(seed, plate):
    solution = FOLDER / f"{seed}.npy"
    if not solution.exists():
        np.save(solution, [solve(plate, state) for state in plate.states])
    waves, random = np.load(solution), np.random.default_rng(seed)
    states = {"baseline": waves[0], **{str(at): each for at, each in enumerate(waves)}}
    transducers = np.arange(len(plate.transducers_m))
    return write_exchange(
        FOLDER / "trials.npz",
        {name: repeats(clean, REPEATS, random, SNR_DB) for name, clean in states.items()},
        0.5 / plate.step_s,
        actuator=transducers,
        receiver=[np.delete(transducers, each) for each in transducers],
        transducer_xy_m=plate.transducers_m,
        plate_size_m=plate.size_m,
        burst_frequency_hz=plate.frequency_hz,
        burst_cycles=plate.cycles,
    )


def outcomes(holes_m, findings):
    """Each finding is paired with one hole at most, nearest first."""
    gaps = sorted(
        (math.dist(hole[:2], (found.x_m, found.y_m)) - hole[2], hole, at)
        for hole in holes_m
        for at, found in enumerate(findings)
    )
    paired, close = {}, 0
    for gap_m, hole, at in gaps:
        if hole not in paired and at not in paired.values() and gap_m <= findings[at].radius95_m:
            paired[hole] = at
            close += gap_m <= 0.002
    counts = (len(holes_m), close, len(paired), len(holes_m) - len(paired))
    return dict(zip(OUTCOMES, (*counts, len(findings) - len(paired)), strict=True))


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    verdicts, tallies, radii_m = Counter(), defaultdict(Counter), defaultdict(list)
    for seed in range(PLATES):
        plate = random_plate(seed)
        path = write_trials(seed, plate)
        for state, found in zip(plate.states, diagnose(path).states, strict=True):
            verdicts["holed" if state.holes_m else "intact", str(found.verdict.verdict)] += 1
        with open_data(path) as campaign:
            contents = campaign.contents()
            baseline = named_baseline(contents, "baseline")
            for at, state in enumerate(plate.states):
                location = plan_location(contents, str(at), baseline).compute(campaign, no_progress)
                place = "outside" if state.kind in ("outside", "near an edge") else "inside"
                row = (
                    "4 or 5" if len(plate.transducers_m) < 6 else "6 to 12",
                    ("None", f"One, {place} the array", "Two")[len(state.holes_m)],
                )
                tallies[row].update(outcomes(state.holes_m, location.findings))
                radii_m[row] += [each.radius95_m for each in location.findings]
    print("Verdicts:", dict(verdicts))
    print("| Transducers | Damage |", " | ".join(OUTCOMES), "| Median 95 % radius (mm) |")
    for row, tally in sorted(tallies.items()):
        radius = f"{1e3 * np.median(radii_m[row]):.0f}" if radii_m[row] else "–"
        print("|", " | ".join([*row, *(str(tally[each]) for each in OUTCOMES), radius]), "|")


if __name__ == "__main__":
    main()
