"""Guided-wave trials in closed form, independent of the product's simulator, and their verdict."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.verdict.baseline import fit_healthy_model
from shm_gui.analysis.verdict.decision import decide
from shm_gui.analysis.verdict.evidence import weigh
from shm_gui.analysis.verdict.settings import VerdictSettings
from shm_gui.model.progress import no_progress
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.diagnosis import plan_diagnosis
from shm_gui.workflows.opening import open_data


@dataclass(frozen=True)
class Packets:
    """Five-cycle Hann bursts at random times. Temperature moves them without stretching them."""

    seed: int = 0
    phases: int = 2
    sensors: int = 3
    echoes: int = 8
    frequency_hz: float = 100e3
    rate_hz: float = 1.6e6
    samples: int = 800

    @property
    def time_s(self):
        return np.arange(self.samples) / self.rate_hz

    def burst(self, arrival_s):
        done = (self.time_s - np.asarray(arrival_s)[..., None]) * self.frequency_hz / 5
        return ((done > 0) & (done < 1)) * np.sin(np.pi * done) ** 2 * np.sin(10 * np.pi * done)

    def clean(self, stretch=0.0, delay_s=0.0, scatter=0.0):
        """(phase, sensor, sample). `scatter` is the rms of one more echo, as a share of the rms."""
        random = np.random.default_rng(self.seed)
        shape = (self.phases, self.sensors, self.echoes + 1)
        arrivals_s = random.uniform(0.1, 0.8, shape) * self.time_s[-1]
        bursts = self.burst(arrivals_s * (1 + stretch) + delay_s)
        waves = np.sum(random.normal(size=shape)[..., 1:, None] * bursts[..., 1:, :], axis=-2)
        echo = bursts[..., 0, :]
        return waves + scatter * echo * rms(waves) / rms(echo)


def rms(traces):
    return np.sqrt(np.mean(np.square(traces), axis=-1, keepdims=True))


def repeats(clean, count, random, snr_db=30.0, gain_jitter=0.005):
    """(trial, phase, sensor, sample); `clean` may already differ from trial to trial."""
    trials = clean * (1 + gain_jitter * random.standard_normal((count, 1, 1, 1)))
    noise = random.standard_normal(trials.shape, np.float32) * rms(clean) * 10 ** (-snr_db / 20)
    return (trials + noise).astype(np.float32)


def fit(baseline, rate_hz, start_s=0.0, **settings):
    phases = list(baseline.swapaxes(0, 1))
    return fit_healthy_model(phases, rate_hz, start_s, VerdictSettings(**settings))


def evidence(model, trials):
    phases = enumerate(trials.swapaxes(0, 1))
    return [weigh(model, phase, model.examine(phase, traces)) for phase, traces in phases]


def judge(model, trials):
    return decide(model, evidence(model, trials))


def write_exchange(path, states, rate_hz, **more):
    """An exchange file from {state name: trials}."""
    names = [name for name, trials in states.items() for _ in trials]
    signals = np.concatenate(list(states.values()))
    np.savez(path, signals=signals, state=names, sample_rate_hz=rate_hz, **more)
    return path


def diagnose(path, **settings):
    """The whole diagnosis of a file against its state "baseline"."""
    with open_data(path) as campaign:
        contents = campaign.contents()
        baseline = named_baseline(contents, "baseline")
        plan = plan_diagnosis(contents, baseline, verdict_settings=VerdictSettings(**settings))
        return plan.compute(campaign, no_progress)


def fullwave_states(folder, snr_db, random):
    """30 baseline and 10 test trials of each computed state, with 0.5 % gain jitter."""
    data = np.load(folder / "guided/plate-fullwave.npz")
    clean = dict(zip(data["state"].tolist(), data["signals"], strict=True))
    states = {
        name: repeats(waves, 30 if name == "baseline" else 10, random, snr_db)
        for name, waves in clean.items()
    }
    states["zeroed receiver"] = repeats(clean["baseline"], 10, random, snr_db)
    states["zeroed receiver"][:, data["receiver"] == 3] = 0
    wiring = {key: data[key] for key in ("actuator", "receiver")}
    return states, float(data["sample_rate_hz"]), wiring
