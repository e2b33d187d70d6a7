import math

from shm_gui.model.contents import Known
from shm_gui.storage.campaign import Campaign


def demo(command, tmp_path, name):
    path = tmp_path / f"{name}.shm"
    command("demo", name, "-o", path)
    with Campaign.open(path, read_only=True) as campaign:
        return path, campaign.contents()


def test_the_plate_demo_has_plain_and_hard_masses(command, tmp_path):
    path, contents = demo(command, tmp_path, "plate")
    assert [len(state.trials) for state in contents.states.values()] == [50] * 11
    assert [state.known for state in contents.states.values()][1:] == [
        Known.HEALTHY,
        *[Known.DAMAGED] * 9,
    ]
    assert contents.active_baseline.trial_ids == tuple(range(1, 51))
    assert all(trial.simulated for trial in contents.trials)
    states = command("diagnose", path, "--baseline", "Baseline")["states"]
    assert [state["verdict"] for state in states.values()] == ["healthy"] + ["damaged"] * 9
    rejected = [sum(test["p"] < 0.3 for test in state["tests"]) for state in states.values()]
    assert rejected[1] >= 10 > rejected[-1]


def test_the_hole_demo_is_found_at_every_level_of_noise(command, tmp_path):
    path, contents = demo(command, tmp_path, "hole")
    assert [len(state.trials) for state in contents.states.values()] == [30] * 5
    assert len(contents.setup.transducer_xy_m) == 8

    def located(state):
        return command("locate", path, "--baseline", "Baseline", "--state", state)["damage"]

    assert located("Healthy") == []
    for db in (40, 30, 20):
        (hole,) = located(f"Hole at {db} dB")
        assert math.dist((hole["x_m"], hole["y_m"]), (0.2, 0.2)) < 0.008
