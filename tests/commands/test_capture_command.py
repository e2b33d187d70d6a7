import io
import json
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from shm_gui.cli import main
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualBench, VirtualModels
from shm_gui.simulation.plate_examples import BENCH_PLATE
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import bench_profiles

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def capture(path, *options):
    return main(["capture", str(path), *map(str, options)])


def start(path, *options, prelude="pass"):
    program = f"{prelude}; import sys; from shm_gui.cli import main; sys.exit(main())"
    words = ["capture", path, "--virtual", "--state", "A", "--trials", "5000", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", program, *words], **pipes)


def readable_trials(path):
    with Campaign.open(path) as campaign:
        trials = campaign.contents().trials
        assert all(trial.whole for trial in trials)
        assert all(np.ptp(campaign.read(trials, phase), axis=-1).all() for phase in range(4))
    return trials


def test_it_creates_and_extends_a_campaign(tmp_path, capsys):
    path = tmp_path / "new plate.shm"
    assert capture(path, "--virtual", "--state", "A", "--trials", 2) == 0
    assert capsys.readouterr().out.splitlines()[:2] == ["saved trial 1", "saved trial 2"]
    options = ("--damage", "mass", "--plate-temperature-c", 30, "--scope", "Rigol DHO924S")
    assert capture(path, "--virtual", "--state", "B", "--trials", 1, "--json", *options) == 0
    assert json.loads(capsys.readouterr().out) == {"state": "B", "trials": 1, "simulated": True}
    trials = readable_trials(path)
    assert [(each.state, each.temperature_c) for each in trials] == [
        ("A", 20),
        ("A", 20),
        ("B", 30),
    ]
    assert "DHO924S" in trials[-1].origin


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--state", "A"], "--virtual"),
        (["--virtual", "--state", "A", "--trials", 0], "Trials must lie between"),
        (["--virtual", "--state", "A", "--amplitude-vpp", 15], "limit of 10 Vpp"),
        (["--virtual", "--state", "A", "--frequency-hz", "nan"], "Frequency must lie between"),
        (["--virtual", "--state", "A", "--phases", 0], "among PZT1 to PZT4"),
        (["--virtual", "--state", "A", "--damage", "hole", "--x-m", 0.7], "off the plate"),
        (["--virtual", "--resume"], "no stopped run"),
    ],
)
def test_bad_options_exit_2_and_leave_no_file(tmp_path, capsys, options, complaint):
    assert capture(tmp_path / "a.shm", *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert list(tmp_path.iterdir()) == []


def test_a_saved_profile_records_as_measured_and_prompts_by_hand(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bench_profiles, "profiles_path", lambda: tmp_path / "benches.json")
    path = tmp_path / "a.shm"
    with closing(VirtualBench(BENCH_PLATE, BenchProfile("Lab"), VirtualModels())) as stand_in:
        bench_profiles.save_profile(stand_in.profile)
        assert capture(path, "--bench", "Shed", "--state", "A") == 2
        assert "The saved ones are: Lab." in capsys.readouterr().err
        assert capture(path, "--bench", "Lab", "--state", "A", "--trials", 1) == 0
    assert not readable_trials(path)[0].simulated

    monkeypatch.setattr(sys, "stdin", io.StringIO("\n\n"))
    assert capture(path, "--virtual", "--state", "B", "--trials", 2, "--switching", "hand") == 2
    assert "Plug the generator into PZT3." in capsys.readouterr().err
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n\n"))
    assert capture(path, "--virtual", "--resume") == 0
    assert len(readable_trials(path)) == 3


@posix_only
@pytest.mark.parametrize("lines", [1, 4])
def test_every_trial_reported_as_saved_survives_a_kill(tmp_path, lines):
    with start(tmp_path / "a.shm") as process:
        reported = [process.stdout.readline() for _ in range(lines)]
        process.kill()
        reported += process.stdout.readlines()
    assert reported[-1] == f"saved trial {len(reported)}\n"
    assert len(readable_trials(tmp_path / "a.shm")) - len(reported) in (0, 1)


@posix_only
def test_a_polite_kill_switches_the_output_off(tmp_path):
    with start(tmp_path / "a.shm", "--log", tmp_path / "log.txt") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 130
    lines = (tmp_path / "log.txt").read_text("utf-8").splitlines()
    generator = [line.split("generator")[1].strip() for line in lines if "generator" in line]
    assert generator[-3:] == ["> OUTP1 OFF", "> OUTP1?", "< 0"]


@posix_only
def test_a_disk_that_takes_no_more_exits_2_with_the_campaign_intact(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))"
    with start(tmp_path / "a.shm", prelude=limit) as process:
        reported, complaint = process.communicate()
    assert process.returncode == 2
    assert "a.shm" in complaint and "full" in complaint and complaint.count("\n") == 1
    assert len(readable_trials(tmp_path / "a.shm")) == reported.count("saved trial") > 0
