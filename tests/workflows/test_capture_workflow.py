import threading
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from shm_gui.instruments.link import TrafficLog
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.instruments.virtual.instrument import Fault
from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.instruments.wiring import Wiring
from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.layout import Role
from shm_gui.simulation.plate import plate_response
from shm_gui.simulation.plate_examples import BENCH_PLATE, BENCH_TIME_BASE
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import bench_profiles
from shm_gui.workflows.bench import Connection, virtual_setup
from shm_gui.workflows.capture import Observer, record, resume
from shm_gui.workflows.capture_plan import (
    OPEN_RUN,
    BurstDesign,
    RecordSettings,
    RunPlan,
    check_run,
    plan_run,
)


class Lab:
    def __init__(self, campaign, **profile):
        self.campaign = campaign
        self.log = TrafficLog()
        self.prompts = []
        self.saved = []
        self.wiring = profile.get("wiring", Wiring())
        self.connection = Connection(
            BenchProfile(**profile), self.log, self._rewire, VirtualModels()
        )
        self.connection.set_plate(virtual_setup(campaign.contents(), self.wiring), Conditions())
        self.virtual = self.connection.virtual

    def _rewire(self, shot, steps):
        assert not self.virtual.rig.output_on
        self.prompts.append(steps)

    def plan(self, design=None, settings=None, simulated=True, **plan):
        return plan_run(
            *(self.campaign.contents(), self.wiring, design or BurstDesign()),
            *(settings or RecordSettings(), RunPlan(**{"trials": 3} | plan)),
            simulated=simulated,
        )

    def record(self, run, **observer):
        observer = Observer(**{"saved": self.saved.append} | observer)
        record(self.campaign, self.connection, run, observer)

    def whole(self):
        return [trial.whole for trial in self.campaign.contents().trials]

    def close(self):
        assert not self.virtual.rig.output_on and not self.virtual.rig.hazards
        self.connection.close()


@pytest.fixture
def campaign(tmp_path):
    with Campaign.open(tmp_path / "plate.shm", create=True) as opened:
        yield opened


@pytest.fixture
def lab(campaign):
    with closing(Lab(campaign)) as opened:
        yield opened


def assert_every_path_is_the_simulated_one(campaign):
    contents = campaign.contents()
    for number, phase in enumerate(contents.trials[0].layout.phases):
        receivers = [sensor.transducer for sensor in phase.sensors]
        truth_v = 2.5 * plate_response(contents.setup, phase.actuator, receivers, BENCH_TIME_BASE)
        errors_v = campaign.read(contents.trials, number) - truth_v
        assert (errors_v.std(axis=-1) < 0.08 * truth_v.std(axis=-1)).all()
        drive_v = campaign.read(contents.trials, number, role=Role.DRIVE)
        burst_v = 2.5 * contents.setup.burst.waveform(contents.trials[0].layout.time_s)
        assert np.abs(drive_v - burst_v).max() < 0.1


def test_a_run_fills_an_empty_campaign_with_trials_set_up_and_baseline(lab):
    steps = []
    lab.record(lab.plan(as_baseline=True), progress=lambda *told: steps.append(told))
    contents = lab.campaign.contents()
    assert lab.saved == [1, 2, 3]
    assert contents.setup == BENCH_PLATE
    assert contents.active_baseline.trial_ids == (1, 2, 3)
    assert contents.get(OPEN_RUN) is None
    assert all(trial.simulated and trial.temperature_c == 20 for trial in contents.trials)
    assert "DSO-X 3024T" in contents.trials[0].origin
    assert_every_path_is_the_simulated_one(lab.campaign)
    fractions = [fraction for fraction, _ in steps]
    assert fractions == sorted(fractions) and fractions[-1] > 0.9
    assert steps[-1][1].startswith("Trial 3 of 3") and steps[-1][1].endswith("s left")


def test_eight_transducers_take_several_shots_a_phase(campaign):
    with closing(Lab(campaign, wiring=Wiring(transducers=8))) as lab:
        lab.record(lab.plan(trials=1, actuators=(6, 0), temperature_c=31.5))
    (trial,) = campaign.contents().trials
    assert [(each.actuator, len(each.sensors)) for each in trial.layout.phases] == [(0, 7), (6, 7)]
    assert trial.temperature_c == 31.5
    assert_every_path_is_the_simulated_one(campaign)


def test_by_hand_the_cables_move_once_a_phase_and_a_stopped_run_resumes(campaign):
    with closing(Lab(campaign, wiring=Wiring("hand"))) as lab:

        def stop_in_the_second_phase(fraction, step=""):
            if step.startswith("Trial 2 of 3, wiring 2 of 4"):
                raise Cancelled

        with pytest.raises(Cancelled):
            lab.record(lab.plan(), progress=stop_in_the_second_phase)
        assert (lab.whole(), lab.saved) == ([False] * 3, [])
        assert lab.prompts[1] == [
            "Unplug the generator from the plate.",
            "Plug scope input 1 into PZT1.",
            "Plug the generator into PZT2.",
        ]
    with (
        closing(Lab(campaign)) as other,
        pytest.raises(InputError, match="another bench or wiring"),
    ):
        resume(campaign, other.connection, Observer())
    with closing(Lab(campaign, wiring=Wiring("hand"))) as lab:
        resume(campaign, lab.connection, Observer(saved=lab.saved.append))
        assert (lab.whole(), lab.saved, len(lab.prompts)) == ([True] * 3, [1, 2, 3], 3)
    assert_every_path_is_the_simulated_one(campaign)


def test_pause_and_interval_wait_with_the_output_off(lab):
    paused, while_waiting = threading.Event(), []

    def progress(fraction, step=""):
        if paused.is_set():
            while_waiting.append((lab.virtual.rig.output_on, lab.log.text().count("*TRG")))
            if len(while_waiting) == 6:
                paused.clear()

    times = []

    def saved(number):
        times.append(time.monotonic())
        if number == 1:
            paused.set()

    lab.record(lab.plan(interval_s=0.3), progress=progress, paused=paused, saved=saved)
    fired = while_waiting[0][1]
    assert while_waiting[-3:] == [(False, fired)] * 3
    assert min(np.diff(times)) >= 0.3


@pytest.mark.parametrize(
    "fault",
    [
        Fault.TIMEOUT,
        Fault.MISSED_TRIGGER,
        Fault.DROPPED_CONNECTION,
        Fault.SHORT_BLOCK,
        Fault.STALE_RECORD,
    ],
)
def test_a_lasting_fault_stores_nothing_and_the_run_resumes_after_it(campaign, fault):
    with closing(Lab(campaign, timeout_s=0.3)) as lab:
        with pytest.raises(InputError, match=r"The oscilloscope.*Check.*3 attempts"):
            lab.record(lab.plan(), saved=lambda _: lab.virtual.scope.faults.update({fault: 3}))
        assert lab.whole() == [True]
        resume(campaign, lab.connection, Observer())
        assert lab.whole() == [True] * 3
    assert_every_path_is_the_simulated_one(campaign)


def test_a_clipped_trial_is_not_stored(lab):
    with pytest.raises(InputError, match=r"PZT2 clips .* ±0\.008 V"):
        lab.record(lab.plan(settings=RecordSettings(range_v=0.004)))
    assert lab.whole() == []


def test_a_full_disk_stops_the_run_and_leaves_the_saved_trials(lab):
    with lab.campaign.database.reading() as connection:
        (pages,) = connection.execute("PRAGMA page_count").fetchone()
        connection.execute(f"PRAGMA max_page_count = {pages + 12}")
    with pytest.raises(InputError, match="the disk is full"):
        lab.record(lab.plan(trials=20))
    assert lab.saved and lab.whole() == [True] * len(lab.saved)
    with Campaign.open(lab.campaign.path) as reopened:
        assert_every_path_is_the_simulated_one(reopened)


def test_a_run_that_would_spoil_the_campaign_is_refused(lab):
    lab.record(lab.plan(trials=1))
    contents = lab.campaign.contents()
    for run, complaint in [
        (lab.plan(BurstDesign(100e3), state="New"), "used 5 Hann cycles at 300 kHz"),
        (lab.plan(actuators=(0,)), "differs from “Baseline”: 1 phases against 4"),
        (lab.plan(simulated=False), "cannot mix measured and simulated"),
        (lab.plan(state=" "), "cannot be empty"),
        (lab.plan(BurstDesign(amplitude_vpp=12)), "limit of 10 Vpp"),
    ]:
        with pytest.raises(InputError, match=complaint):
            lab.record(run)
    assert lab.campaign.contents() == contents
    assert "cannot be compared" in check_run(contents, lab.plan(state="New", actuators=(0,)))
    with pytest.raises(InputError, match="among PZT1 to PZT4"):
        lab.plan(actuators=(4,))


def test_later_runs_keep_the_time_base_of_the_baseline(lab):
    lab.record(lab.plan(settings=RecordSettings(150e-6, 4e6), trials=1))
    assert lab.plan(state="Later").layout == lab.campaign.contents().trials[0].layout


def test_profiles_are_saved_replaced_and_deleted(tmp_path, monkeypatch):
    path = tmp_path / "config" / "benches.json"
    monkeypatch.setattr(bench_profiles, "profiles_path", lambda: path)
    first = BenchProfile("Prüfstand", "GPIB0::7::INSTR", wiring=Wiring("hand", drive_input=None))
    bench_profiles.save_profile(replace(first, name="Draft", timeout_s=1))
    bench_profiles.save_profile(BenchProfile("Other"))
    with pytest.raises(InputError, match="already a bench"):
        bench_profiles.save_profile(BenchProfile("Other"), "Draft")
    bench_profiles.save_profile(first, "Draft")
    assert list(bench_profiles.load_profiles().values()) == [first, BenchProfile("Other")]
    bench_profiles.delete_profile("Other")
    assert list(bench_profiles.load_profiles()) == ["Prüfstand"]
    path.write_text(path.read_text("utf-8").replace("10.0", "500.0"), "utf-8")
    with pytest.raises(InputError, match=r"benches\.json.*Amplitude limit"):
        bench_profiles.load_profiles()
