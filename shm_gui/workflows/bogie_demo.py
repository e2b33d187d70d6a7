"""The bogie demo: a simulated coach with known faults, and three new runs to classify."""

from collections.abc import Sequence

import numpy as np

from shm_gui.model.contents import DETAILS, KNOWN_STATES, Details, Known
from shm_gui.model.layout import Channel, Kind, Layout, Phase
from shm_gui.model.progress import Progress, no_progress
from shm_gui.simulation.rail_vehicle import Fault, random_run, simulate_run
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_samples import Shot
from shm_gui.workflows.classifier import CHOICE, Choice

_RATE_HZ = 200.0
_STRETCH_SAMPLES = 4000
_RECORDS_PER_STATE = 60
_SENSORS = Phase((Channel("Above axle 1", "m/s²"), Channel("Above axle 2", "m/s²")))
_TRAINING = {
    "Nominal": Fault(),
    **{f"Spring 1 −{loss} %": Fault(spring_loss=loss / 100) for loss in (5, 10, 20, 30)},
    "Spring 2 −30 %": Fault(axle=1, spring_loss=0.3),
    "Damper 1 −50 %": Fault(damper_loss=0.5),
}
_NEW_RUNS = {
    "Run A": [Fault()] * 15,
    "Run B": [Fault(damper_loss=0.5)] * 15,
    "Run C": [Fault()] * 5 + [Fault(spring_loss=0.2)] * 10,
}


def write_bogie_demo(campaign: Campaign, progress: Progress = no_progress) -> None:
    rng = np.random.default_rng(0)

    def record(state: str, faults: Sequence[Fault]) -> None:
        """A stretch of 20 s for each fault, with its own speed, load and track."""
        runs = [simulate_run(f, random_run(rng), _RATE_HZ, _STRETCH_SAMPLES, rng) for f in faults]
        samples = np.hstack(runs)[: len(_SENSORS.channels)].astype(np.float32)
        layout = Layout(Kind.VIBRATION, _RATE_HZ, samples.shape[1], (_SENSORS,))
        campaign.add_trial(state, layout, [Shot(0, samples, "Coach simulator")], simulated=True)

    records = [(name, [f]) for name, f in _TRAINING.items() for _ in range(_RECORDS_PER_STATE)]
    with campaign.transaction():
        for done, (state, faults) in enumerate([*records, *_NEW_RUNS.items()]):
            progress(done / (len(records) + len(_NEW_RUNS)), f"Simulating {state}")
            record(state, faults)
        known = {
            name: Known.HEALTHY if fault == Fault() else Known.DAMAGED
            for name, fault in _TRAINING.items()
        }
        campaign.put(KNOWN_STATES, known)
        campaign.put(CHOICE, Choice(Kind.VIBRATION, ("Nominal", "Spring 1 −30 %")))
        campaign.put(
            DETAILS,
            Details(
                "Simulated coach, with two sensors on its leading bogie",
                notes="“Spring 1 −5 %” means that the primary springs of axle 1 have lost 5 % of "
                "their stiffness. Speed, load and track change every 20 s. Run A is nominal and "
                "run B has the damper fault. In run C, spring 1 loses 20 % after 100 s.",
            ),
        )
