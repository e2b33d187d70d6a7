"""Connecting to a real or virtual bench, testing it and looking at its traces.

Everything here runs on the one thread that made the `Connection`.
"""

import platform
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from shm_gui import __version__
from shm_gui.instruments.bench import Bench, Reading
from shm_gui.instruments.checkup import Check, check_bench
from shm_gui.instruments.drivers.by_hand import Rewire
from shm_gui.instruments.link import TrafficLog
from shm_gui.instruments.profile import BenchProfile, Recording
from shm_gui.instruments.virtual.bench import VirtualBench, VirtualModels
from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.instruments.wiring import Shot, Wiring
from shm_gui.model.contents import Contents, Key
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.simulation.plate_examples import BENCH_PLATE
from shm_gui.storage.files import replacing
from shm_gui.workflows.capture_plan import Run
from shm_gui.workflows.plate_setup import ring_of_transducers

VIRTUAL_BENCH = Key(
    "virtual_bench", (BenchProfile(), VirtualModels()), tuple[BenchProfile, VirtualModels]
)
VIRTUAL_CONDITIONS = Key("virtual_plate", Conditions())

_WATCH_PAUSE_S = 0.1


def virtual_setup(contents: Contents, wiring: Wiring) -> Setup:
    """The campaign's plate, with whatever it leaves open taken from the example plate."""
    setup = contents.setup
    assert BENCH_PLATE.plate_size_m is not None
    size_m = setup.plate_size_m or BENCH_PLATE.plate_size_m
    is_example = (size_m, wiring.transducers) == (BENCH_PLATE.plate_size_m, 4)
    places = ring_of_transducers(size_m, wiring.transducers)
    return replace(
        setup,
        plate_size_m=size_m,
        thickness_m=setup.thickness_m or BENCH_PLATE.thickness_m,
        material=setup.material or BENCH_PLATE.material,
        transducer_xy_m=setup.transducer_xy_m
        or (BENCH_PLATE.transducer_xy_m if is_example else places),
    )


def fitted_conditions(setup: Setup, conditions: Conditions) -> Conditions:
    """If the place of the damage is off this plate, one near its middle instead."""
    width_m, height_m = setup.plate_size_m or (0, 0)
    if conditions.x_m <= width_m and conditions.y_m <= height_m:
        return conditions
    return replace(conditions, x_m=round(0.6 * width_m, 3), y_m=round(0.45 * height_m, 3))


def check_conditions(setup: Setup, conditions: Conditions) -> None:
    width_m, height_m = setup.plate_size_m or (0, 0)
    if fitted_conditions(setup, conditions) != conditions:
        raise InputError(
            f"The damage is off the plate, which is {width_m * 1e3:g} × {height_m * 1e3:g} mm."
        )


def save_log(log: TrafficLog, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(f"shm-gui {__version__} on {platform.platform()}\n{log.text()}", "utf-8")


class Connection:
    """With `models` it first starts a virtual bench, which is then reached like any other."""

    def __init__(
        self, profile: BenchProfile, log: TrafficLog, rewire: Rewire, models: VirtualModels | None
    ) -> None:
        self._rewire = rewire
        self.virtual = VirtualBench(BENCH_PLATE, profile, models) if models else None
        with ExitStack() as opened:
            if self.virtual:
                opened.callback(self.virtual.close)
                profile = self.virtual.profile
            self.bench = Bench(profile, log, self._move_cables)
            opened.callback(self.bench.close)
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    @property
    def origin(self) -> str:
        models = ", ".join(driver.link.model for driver in self.bench.drivers)
        return f"{'Virtual bench' if self.virtual else self.bench.profile.name}: {models}"

    def set_plate(self, setup: Setup, conditions: Conditions) -> None:
        """Change what a virtual bench measures from its next burst on. Any thread may do so."""
        if self.virtual:
            self.virtual.rig.setup, self.virtual.rig.conditions = setup, conditions

    def test(self, run: Run, checkpoint: Callable[[], None]) -> list[Check]:
        with self.bench.running(checkpoint):
            return check_bench(self.bench, run.shots[0], run.recording)

    def watch(
        self,
        shot: Shot,
        recording: Recording,
        show: Callable[[Reading], None],
        checkpoint: Callable[[], None],
    ) -> NoReturn:
        """Show one shot over and over without storing it, until `checkpoint` raises."""
        with self.bench.running(checkpoint):
            while True:
                for reading in self.bench.measure(shot, recording):
                    show(reading)
                time.sleep(_WATCH_PAUSE_S)

    def _move_cables(self, shot: Shot, steps: list[str]) -> None:
        self._rewire(shot, steps)
        if self.virtual:
            self.virtual.rig.plug(shot)
