"""The verdict beside the published method. Run `python -m tests.benchmarks.validate_verdict`."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import SHARED_DATA
from tests.wave_packets import (
    Packets,
    diagnose,
    fit,
    fullwave_states,
    judge,
    repeats,
    write_exchange,
)

PLATES, SAMPLES_A_PLATE = 40, 25


def tally(verdicts):
    return ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())


def print_row(data, states):
    """The published tests give no verdict, so count the states in which any of them rejects."""
    least_p = np.array([state.tests.p.min() for state in states])
    bonferroni = np.sum(least_p < 0.05 / len(states[0].tests.p))
    changes = [state.verdict.change for state in states if state.verdict.change is not None]
    sizes = f"{min(changes):.2f} to {max(changes):.2f}" if changes else "–"
    verdicts = tally(state.verdict.verdict for state in states)
    print(f"| {data} | {verdicts} | {sizes} | {np.sum(least_p < 0.3)} | {bonferroni} |")


def print_groups(name, diagnosis, prefixes):
    for prefix in prefixes:
        if states := [state for state in diagnosis.states if state.name.startswith(prefix)]:
            print_row(f"{name}, {len(states)} {prefix}", states)


def healthy_campaign(seed, drifting):
    """50 baseline trials, then samples of ten. Plates differ in echoes, sensors and noise."""
    random = np.random.default_rng(seed)
    plate = Packets(seed, sensors=random.integers(1, 4), echoes=random.integers(2, 16), samples=600)
    count = 50 + 10 * SAMPLES_A_PLATE
    clean = plate.clean()
    if drifting:
        # Each baseline's length adds about 1 °C, 1 % of gain and 0.02 of a cycle of delay.
        walks = np.cumsum(random.normal(size=(3, count)), axis=1) / np.sqrt(50)
        drift = np.arange(count) / 50 * random.choice([-1, 1], (3, 1)) + walks
        clean = np.stack([plate.clean(2e-4 * a, 2e-7 * b) * (1 + c / 100) for a, b, c in drift.T])
    trials = repeats(clean, count, random, snr_db=random.uniform(10, 50))
    return plate, trials[:50], np.split(trials[50:], SAMPLES_A_PLATE)


def main(scratch):
    print("| Data | Verdict | Change (× limit) | Any test rejects | Bonferroni, 5 % |")
    print("|---|---|---|---|---|")
    for name in ("pipe", "aluminium-repeats", "composite"):
        print_groups(name, diagnose(SHARED_DATA / f"guided/{name}.npz"), ("healthy", "damaged"))
    for snr_db in (30, 60, 10):
        states, rate_hz, wiring = fullwave_states(SHARED_DATA, snr_db, np.random.default_rng(0))
        diagnosis = diagnose(write_exchange(scratch, states, rate_hz, **wiring))
        print_groups(f"plate-fullwave at {snr_db} dB", diagnosis, ("healthy", "hole", "zeroed"))
    campaigns = {}
    for drifting, name in ((False, "steady"), (True, "drifting")):
        campaigns[name] = [healthy_campaign(seed, drifting) for seed in range(PLATES)]
        found = []
        for plate, baseline, samples in campaigns[name]:
            states = {"baseline": baseline} | {str(at): each for at, each in enumerate(samples)}
            found += diagnose(write_exchange(scratch, states, plate.rate_hz)).states
        print_row(f"simulated, {len(found)} healthy, {name}", found)

    print("\n| Stated rate | Smallest change 0.5 % | Smallest change 0 |\n|---|---|---|")
    for rate in (0.01, 0.2, 0.4):
        cells = []
        for smallest in (0.005, 0.0):
            alarms = []
            for plate, baseline, samples in campaigns["steady"]:
                model = fit(
                    baseline, plate.rate_hz, false_alarm_rate=rate, smallest_change=smallest
                )
                alarms += [judge(model, each).ground.verdict == "damaged" for each in samples]
            cells.append(f"{100 * np.mean(alarms):.1f} %")
        print(f"| {100 * rate:g} % | {' | '.join(cells)} |")

    print(
        "\n| Pipe's baseline trials | Later healthy samples of 5 | Damaged samples |\n|---|---|---|"
    )
    data = np.load(SHARED_DATA / "guided/pipe.npz")
    signals, onset = data["signals"], np.argmax(np.char.startswith(data["state"], "damaged"))
    for stop, step in ((100, 5), (100, 10), (50, 1), (30, 1), (20, 1), (10, 1)):
        model = fit(signals[:stop:step], float(data["sample_rate_hz"]))
        cells = [
            tally(judge(model, signals[at : at + 5]).ground.verdict for at in starts)
            for starts in (range(stop, onset - 4, 5), range(onset, len(signals), 5))
        ]
        print(f"| 1 to {stop}, one in {step} | {' | '.join(cells)} |")

    print("\n| Aluminium's baseline trials | Other samples of 5 |\n|---|---|")
    data = np.load(SHARED_DATA / "guided/aluminium-repeats.npz")
    signals, times = data["signals"][:98], (data["sample_rate_hz"], data["start_time_s"])
    for count in (50, 30, 20, 10):
        verdicts = []
        for first in range(0, len(signals) - count + 1, 10):
            model = fit(signals[first : first + count], *map(float, times))
            others = [at for at in range(0, 94, 5) if not first - 5 < at < first + count]
            verdicts += [judge(model, signals[at : at + 5]).ground.verdict for at in others]
        print(f"| Any {count} in a row | {tally(verdicts)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "trials.npz")
