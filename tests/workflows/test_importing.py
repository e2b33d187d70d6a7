import itertools
import json
import shutil

import h5py
import numpy as np
import pytest

from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.geometry import Burst
from shm_gui.model.layout import Kind, Role
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import import_sources
from shm_gui.workflows.import_features import load_file
from shm_gui.workflows.import_proposal import propose
from shm_gui.workflows.import_sources import survey
from shm_gui.workflows.importing import import_files

TIME_S = np.arange(200) * 1e-6
SEEDS = itertools.count()


def write(path, names=("a", "b"), signals=None, time_s=TIME_S):
    if signals is None:
        signals = np.random.default_rng(next(SEEDS)).normal(size=(len(names), len(time_s)))
    path.parent.mkdir(parents=True, exist_ok=True)
    header = ",".join(["time", *names])
    np.savetxt(path, np.column_stack([time_s, *signals]), delimiter=",", header=header, comments="")
    return np.asarray(signals)


@pytest.fixture
def campaign():
    with Campaign.temporary() as opened:
        yield opened


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        (2, {"s_2": "bench 1 1", "s_10": "bench 2 1"}),
        (2, {"ok/x1": "ok 1 1", "ok/x2": "ok 2 1", "2 mm/x1": "2 mm 1 1"}),
        (2, {"ok/am": "ok 1 1", "ok/pm": "ok 2 1", "cut/am": "cut 1 1"}),
        (2, {"T20_1": "T20 1 1", "T20_2": "T20 2 1", "T50_1": "T50 1 1"}),
        (2, {"ok_1": "ok 1 1", "ok_2": "ok 2 1", "hole_2mm_1": "hole_2mm 1 1"}),
        (2, {"2025-03-01_10-00-01": "bench 1 1", "2025-03-01_10-01-30": "bench 2 1"}),
        (
            2,
            {
                "ok/trial2/phase1": "ok 1 1",
                "ok/trial2/phase2": "ok 1 2",
                "ok/trial10/phase1": "ok 2 1",
            },
        ),
        (2, {"ok/PZT2/run1": "ok 1 2", "ok/PZT1/run1": "ok 1 1", "ok/PZT1/run2": "ok 2 1"}),
        (2, {"ph0_001": "bench 1 1", "ph1_002": "bench 1 2", "ph0_003": "bench 2 1"}),
        (
            2,
            {
                "test1/s1": "test1 1 1",
                "test1/s2": "test1 2 1",
                "test2/s1": "test2 1 1",
                "test2/s2": "test2 2 1",
            },
        ),
        (
            1,
            {
                "ALL0001/F0001CH1": "bench 1 1 CH1",
                "ALL0001/F0001CH2": "bench 1 1 CH2",
                "ALL0002/F0002CH1": "bench 2 1 CH1",
            },
        ),
        (
            1,
            {
                "C1--ok--00000": "ok 1 1 CH1",
                "C2--ok--00000": "ok 1 1 CH2",
                "C1--cut--00000": "cut 1 1 CH1",
            },
        ),
        (1, {"ok_A1_S2_t1": "bench 1 1 Sensor 2", "ok_A2_S1_t1": "bench 1 2 Sensor 1"}),
        (1, {"ok/PZT1_to_PZT3_5": "ok 1 1 Sensor 3", "ok/PZT1_to_PZT3_12": "ok 2 1 Sensor 3"}),
    ],
)
def test_names_give_state_trial_phase_and_sensor(tmp_path, channels, expected):
    root = tmp_path / "bench"
    for name in expected:
        write(root / f"{name}.csv", "ab"[:channels], time_s=TIME_S[:4])
    assert expected == {
        file.source.path.relative_to(root).as_posix()[:-4]:
        f"{file.state} {file.trial} {file.phase} {file.sensor}".strip()
        for file in propose(survey([root])).files
    }  # fmt: skip


@pytest.mark.parametrize("memory", [0, 1 << 20])
def test_a_file_for_each_path_becomes_a_wired_trial(tmp_path, campaign, monkeypatch, memory):
    monkeypatch.setattr(import_sources, "_MOST_BYTES_KEPT", memory)
    written = {
        (trial, a, b): write(tmp_path / "ok" / f"tx{a}_rx{b}_{trial}.csv", "v")[0]
        for trial in (2, 10)
        for a, b in itertools.permutations((1, 2, 3), 2)
    }
    (tmp_path / "ok" / "notes.txt").write_text("Glued on 3 March.")
    (tmp_path / "ok" / "screen.png").write_bytes(b"\x89PNG")
    import_files(campaign, [tmp_path])
    trials = campaign.contents().states["ok"].trials
    assert trials[0].layout.path_name(1, 1) == "PZT2 to PZT3"
    np.testing.assert_equal(campaign.read(trials, 1)[:, 1], [written[2, 2, 3], written[10, 2, 3]])


def test_columns_name_paths_or_trials_and_may_be_rearranged(tmp_path, campaign):
    names = ["PZT1-PZT2", "PZT1-PZT3", "PZT2-PZT3"]
    write(tmp_path / "a" / "1.csv", names)
    second = write(tmp_path / "a" / "2.csv", names[::-1])
    repeats = write(tmp_path / "b.csv", ["trial 1", "trial 2", "trial 3"])
    import_files(campaign, [tmp_path / "a"])
    import_files(campaign, [tmp_path / "b.csv"])
    a, b = (state.trials for state in campaign.contents().states.values())
    assert [(phase.actuator, len(phase.sensors)) for phase in a[0].layout.phases] == [
        (0, 2),
        (1, 1),
    ]
    np.testing.assert_equal(campaign.read(a)[1], second[:0:-1])
    np.testing.assert_equal(campaign.read(b)[:, 0], repeats)


def test_the_drive_is_found_where_it_moves_with_the_phase(tmp_path, campaign):
    burst = Burst(2e5).waveform
    for phase in range(3):
        signals = [burst(TIME_S) if n == phase else 0.05 * burst(TIME_S - 6e-5) for n in range(3)]
        write(tmp_path / f"phase{phase + 1}.csv", ["CH1", "CH2", "CH3"], signals)
    import_files(campaign, [tmp_path])
    second = campaign.contents().trials[0].layout.phases[1]
    assert second.actuator == 1 and [each.transducer for each in second.sensors] == [0, 2]
    assert second.channels[-1].role == Role.DRIVE


def test_a_drive_that_starts_late_is_pointed_out(tmp_path):
    burst = Burst(2e5).waveform
    for delay_s, remark in [(0, "drive."), (5e-5, "begins at zero.")]:
        signals = [burst(TIME_S - delay_s), 0.1 * burst(TIME_S - 1e-4)]
        write(tmp_path / "a.csv", signals=signals)
        assert propose(survey([tmp_path])).notes[0].endswith(remark)


def test_a_near_sensor_is_no_drive(tmp_path, campaign):
    burst = Burst(2e5).waveform
    write(tmp_path / "a.csv", signals=[burst(TIME_S - 2e-5), 0.5 * burst(TIME_S - 8e-5)])
    import_files(campaign, [tmp_path / "a.csv"])
    assert len(campaign.contents().trials[0].layout.phases[0].sensors) == 2


def test_empty_cells_at_the_ends_do_not_spoil_the_trials(tmp_path, campaign):
    for name, (lead, trail) in {"1": (2, 0), "2": (1, 3)}.items():
        signals = np.ones((2, 200))
        signals[:, :lead] = signals[:, 200 - trail :] = np.nan
        write(tmp_path / f"{name}.csv", signals=signals)
        (tmp_path / f"{name}.csv").write_text(
            (tmp_path / f"{name}.csv").read_text().replace("nan", "")
        )
    import_files(campaign, [tmp_path])
    trials = campaign.contents().trials
    np.testing.assert_equal(campaign.read(trials), np.ones((2, 2, 195)))
    assert trials[0].layout.start_time_s == pytest.approx(2e-6)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text(path.read_text()[:-30]), "line 201"),
        (lambda path: write(path, time_s=TIME_S[:150]), "length 150 samples against 200"),
        (lambda path: write(path, time_s=TIME_S * 2), "sample rate"),
        (lambda path: write(path, time_s=np.delete(TIME_S, 90)), "line 92.*not evenly spaced"),
    ],
)
def test_one_bad_file_stops_the_whole_import(tmp_path, campaign, spoil, cause):
    for number in range(3):
        write(tmp_path / f"{number}.csv")
    spoil(tmp_path / "2.csv")
    with pytest.raises(InputError, match=rf"2\.csv: .*{cause}"):
        import_files(campaign, [tmp_path])
    assert not campaign.contents().trials


@pytest.mark.parametrize("stop_at", [0.1, 0.9])
def test_cancelling_leaves_nothing(tmp_path, campaign, stop_at):
    for number in range(6):
        write(tmp_path / f"{number}.csv")

    def progress(fraction, step=""):
        if fraction > stop_at:
            raise Cancelled

    with pytest.raises(Cancelled):
        import_files(campaign, [tmp_path], progress=progress)
    assert not campaign.contents().trials and not campaign.contents().values


def test_only_what_is_new_is_imported_again(tmp_path, command):
    shm, folder = tmp_path / "c.shm", tmp_path / "ok"
    write(folder / "1.csv")
    shutil.copy(folder / "1.csv", folder / "2.csv")
    assert command("import", shm, folder)["notes"] == ["2.csv is a copy of 1.csv."]
    assert "was imported before, as “ok”" in command("import", shm, folder, fails=True)
    write(folder / "3.csv")
    assert command("import", shm, folder)["trials"] == 1
    command("import", shm, folder, "--again", "--state", "twice")
    assert command("inspect", shm)["states"] == {"ok": 3, "twice": 3}


def test_options_are_remembered_for_the_next_files(tmp_path, command):
    shm = tmp_path / "c.shm"
    for name in "ab":
        signals = np.random.default_rng(ord(name)).normal(size=(3, 50))
        np.savez(tmp_path / name, u=signals[0], v=signals[1], w=signals[2], xy=[1, 2])
    assert "--sample-rate-hz" in command("import", shm, tmp_path / "a.npz", fails=True)
    assert "no channel “q”" in command(
        "import", shm, tmp_path / "a.npz", "--drive", "q", fails=True
    )
    options = ["--sample-rate", 1e6, "--channels", "u", "w", "--drive", "u", "--pzt", "w=3"]
    assert (
        command("import", shm, tmp_path / "a.npz", *options, "--dry-run")["files"][0]["state"]
        == "a"
    )
    assert not shm.exists()
    command("import", shm, tmp_path / "a.npz", *options)
    command("import", shm, tmp_path / "b.npz")
    with Campaign.open(shm) as campaign:
        first, second = campaign.contents().trials
        assert first.layout == second.layout and first.layout.sample_rate_hz == 1e6
        assert first.layout.phases[0].sensors[0].transducer == 2
        np.testing.assert_equal(campaign.read([second], role=None)[0], signals[[2, 0]])


def test_one_file_of_either_kind_fills_a_temporary_campaign(tmp_path, campaign):
    write(tmp_path / "wave.csv")
    (tmp_path / "rows.csv").write_text("state,f\nok,1.5\nworn,2.5\nok,3.5\n")
    for name in ("wave.csv", "rows.csv"):
        load_file(campaign, tmp_path / name)
    states = campaign.contents().states
    assert {name: each.record_count for name, each in states.items()} == {
        "wave": 1,
        "ok": 2,
        "worn": 1,
    }
    assert campaign.read(states["ok"].trials).tolist() == [[[1.5, 3.5]]]


def test_open_guided_waves(tmp_path, command):
    pairs = np.array(list(itertools.combinations(range(12), 2)), np.uint8)
    catch = np.random.default_rng(0).normal(size=(66, 64))
    for step, khz in itertools.product((1, 2), (40, 60)):
        folder = tmp_path / "udam" / f"20181213T10000{step}"
        folder.mkdir(parents=True, exist_ok=True)
        with h5py.File(folder / f"pc_f{khz}kHz.h5", "w") as file:
            file["pitchcatch/catch"], file["pitchcatch/pitch"] = catch * step, -catch
            file["CTC/Temperature"] = [20.0 + step]
            stated = {"sampling_frequency": [1e7], "signal_frequency": [khz * 1e3]}
            for key, value in {"channels": pairs, "signal_cycles": [5], **stated}.items():
                file[f"command/pitchcatch/{key}"] = value
    words = ("import", tmp_path / "c.shm", tmp_path / "udam")
    assert "40 and 60 kHz" in command(*words, fails=True)
    assert command(*words, "--match", "*60kHz*")["states"] == {"udam": 2}
    with Campaign.open(tmp_path / "c.shm") as campaign:
        contents = campaign.contents()
        layout = contents.trials[0].layout
        assert [len(phase.sensors) for phase in layout.phases] == list(range(11, 0, -1))
        assert (layout.path_name(1, 0), layout.sample_rate_hz) == ("PZT2 to PZT3", 1e7)
        assert (contents.setup.burst, contents.trials[1].temperature_c) == (Burst(6e4, 5), 22)
        stored = campaign.read(contents.trials, 1, role=None)[1]
        np.testing.assert_equal(stored, [*(2 * catch[11:21]), -catch[11]])


def test_every_instrument_file_matches_its_reference(shared_data, command):
    references = json.loads((shared_data / "files" / "expected.json").read_text(encoding="utf-8"))
    assert len(references) == 35
    for expected in references:
        found = command("inspect", shared_data / "files" / expected["file"])
        first, wanted = found["channels"][0], expected["first_channel"]
        interval_s, span = expected["sample_interval_s"], wanted["max"] - wanted["min"]
        channels = 3 if "empty_fields" in expected["file"] else expected["channels"]
        assert (len(found["channels"]), first["samples"], found["segments"]) == (
            (channels, expected["samples_per_channel"], expected["segments"])
        ), expected["file"]
        assert (first["min"], first["max"]) == pytest.approx(
            (wanted["min"], wanted["max"]), abs=1e-5 * span
        )
        assert found["sample_interval_s"] == pytest.approx(interval_s, rel=1e-5, abs=0)
        assert found["start_time_s"] == pytest.approx(expected["start_time_s"], abs=interval_s / 20)


@pytest.mark.parametrize(
    ("name", "states", "trials", "rate_hz", "samples", "sensors", "drive"),
    [
        ("guided/aluminium-csv", 1, 3, 1 / 5.056e-7, 19782, 3, None),
        ("guided/lap-joint-csv", 8, 16, 20e6, 4000, 1, "ch1"),
        ("guided/gap-mat", 1, 25, 48e6, 4000, 1, "a0"),
        ("vibration/frame-case1.xlsx", 1, 1, 200, 26624, 12, None),
    ],
)
def test_measured_folders(
    shared_data, tmp_path, command, name, states, trials, rate_hz, samples, sensors, drive
):
    vibration = name.startswith("vibration")
    options = ["--sample-rate-hz", rate_hz] if vibration else []
    assert (
        len(command("import", tmp_path / "c.shm", shared_data / name, *options)["states"]) == states
    )
    with Campaign.open(tmp_path / "c.shm") as campaign:
        stored = campaign.contents().trials
        layout, signals = stored[0].layout, campaign.read(stored)
    assert signals.shape == (trials, sensors, samples)
    assert (layout.kind == Kind.VIBRATION, layout.sample_rate_hz) == (
        vibration,
        pytest.approx(rate_hz),
    )
    assert [each.name[: len(drive)] for each in layout.phases[0].channels[sensors:]] == [
        drive
    ] * bool(drive)
    assert np.isinf(signals).any(axis=(1, 2)).sum() == ("aluminium" in name)


def test_a_sequence_is_several_trials_and_a_feature_table_keeps_its_states(
    shared_data, tmp_path, command
):
    sequence = shared_data / "files/lecroy-trc/lecroy-scope__pulse_sequence.trc"
    assert command("import", tmp_path / "c.shm", sequence)["trials"] == 20
    table = shared_data / "features/z24-bridge.csv"
    counts = {"baseline": 3000, "healthy": 462, "onset": 12, "damaged": 458}
    assert command("import", tmp_path / "d.shm", table)["states"] == counts
    assert command("inspect", table)["states"] == counts
