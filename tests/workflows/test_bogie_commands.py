import numpy as np
import pytest

from shm_gui.model.contents import KNOWN_STATES, Known
from shm_gui.model.presentation import Tone
from shm_gui.simulation.rail_vehicle import Fault
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import bogie_views, modes_views
from shm_gui.workflows.analyses import run
from shm_gui.workflows.bogie import classify_records, plan_bogie
from shm_gui.workflows.bogie_features import modal_features
from shm_gui.workflows.demos import write_demo
from shm_gui.workflows.modes import plan_modes
from shm_gui.workflows.opening import open_data
from tests.coach_records import coach_records, write_records


def frequencies(command, *words):
    return np.array([mode["frequency_hz"] for mode in command("modes", *words)["modes"]])


def share_right(command, path, method, first="healthy", second="faulty"):
    states = command("classify", path, "--train", first, second, "--method", method)["states"]
    labels = [(name, label) for name in states for label in states[name]["predicted"]]
    return np.mean([name == f"test-{label}" for name, label in labels])


@pytest.mark.parametrize(
    ("name", "listed_hz"),
    [
        ("timber-building", [1.882, 2.422, 2.687]),
        ("shear-frame", [0.1811, 0.5256, 0.8209, 1.0443, 1.1824]),
    ],
)
def test_published_modes_are_found_with_none_between_or_below(
    command, shared_data, name, listed_hz
):
    found_hz = frequencies(command, shared_data / "vibration" / f"{name}.npz")
    assert found_hz[found_hz < 1.25 * listed_hz[-1]] == pytest.approx(listed_hz, rel=0.005)


@pytest.mark.parametrize("method", ["density-1d", "auto"])
def test_the_grandstand_is_classified(command, shared_data, method):
    assert share_right(command, shared_data / "vibration" / "grandstand.npz", method) >= 0.95


@pytest.fixture(scope="module")
def nominal():
    return coach_records(Fault(), 120, 0)


@pytest.mark.parametrize("axle", [0, 1])
@pytest.mark.parametrize(
    ("loss", "method", "least"), [(0.3, "density-2d", 0.9), (0.05, "auto", 0.95)]
)
def test_a_weak_spring_is_found_on_other_runs(
    command, tmp_path, nominal, axle, loss, method, least
):
    weak = coach_records(Fault(axle, loss), 120, 1 + axle)
    states = {"healthy": nominal[:80], "faulty": weak[:80]}
    states |= {"test-healthy": nominal[80:], "test-faulty": weak[80:]}
    assert share_right(command, write_records(tmp_path / "coach.npz", states), method) >= least


def test_states_that_are_alike_are_said_to_be(tmp_path, nominal):
    states = {"a": nominal[:30], "b": nominal[30:60], "new": nominal[60:63]}
    with open_data(write_records(tmp_path / "alike.npz", states)) as campaign:
        result = classify_records(campaign, ["a", "b"])
    assert "cannot be told apart" in bogie_views.answer(result).headline
    answer = bogie_views.state_answer(result, result.new_states[0])
    assert answer.tone == Tone.DOUBT and "cannot be judged" in answer.headline


def test_labels_stay_aligned_with_records_whatever_the_states_are_called(
    command, tmp_path, nominal
):
    weak = coach_records(Fault(0, 0.4), 22, 5)
    new = np.array([weak[20], nominal[20], nominal[21], weak[21]])
    new[1, 0, 7] = np.nan
    for first, second in (("healthy", "damaged"), ("damaged", "healthy")):
        states = {first: nominal[:20], "new": new, second: weak[:20]}
        path = write_records(tmp_path / "coach.npz", states)
        found = command("classify", path, "--train", "healthy", "damaged")
        assert found["states"]["new"]["predicted"] == [second, None, first, second]
        assert "1 segment left out" in found["notes"][0]
    alone = command("classify", path, "--train", first)["states"]["new"]["predicted"]
    assert alone == ["novel", None, first, "novel"]
    with open_data(path) as campaign:
        features = modal_features(campaign, [first, second])
    assert features.record[features.state == 1].tolist() == [0, 2, 3]
    assert features.record_counts == (20, 4, 20) and np.isfinite(features.values).all()


def test_records_of_another_rate_are_refused_and_named(command, tmp_path, nominal):
    path = tmp_path / "coach.shm"
    command("import", path, write_records(tmp_path / "a.npz", {"known": nominal[:20]}))
    command("import", path, write_records(tmp_path / "b.npz", {"other": nominal[20:22]}, 128))
    found = command("classify", path, "--train", "known")
    assert found["states"]["other"]["predicted"] == [None, None]
    assert "128 Hz against 100 Hz" in found["notes"][0]
    assert "does not match" in command("classify", path, "--train", "known", "other", fails=True)


def test_modes_names_the_file_and_the_cause(command, tmp_path, exchange_file):
    assert "no acceleration records" in command("modes", exchange_file(), fails=True)
    path = write_records(tmp_path / "flat.npz", {"still": np.zeros((1, 2, 900))})
    assert "flat.npz: Every channel is constant" in command("modes", path, fails=True)
    assert "no state “moving”" in command("modes", path, "--state", "moving", fails=True)


def test_the_demo_holds_results_that_name_its_faults(tmp_path):
    write_demo("bogie", tmp_path / "demo.shm")
    with Campaign.open(tmp_path / "demo.shm") as campaign:
        contents = campaign.contents()
        assert {"bogie", "modes"} <= {record.kind for record in contents.results}
        result = run(campaign, plan_bogie(contents)).result
        modes = run(campaign, plan_modes(contents)).result
    assert contents.simulated and contents.get(KNOWN_STATES)["Nominal"] == Known.HEALTHY
    (section,) = bogie_views.sections(result)
    assert [answer.tone for answer in section.answers[:3]] == [Tone.GOOD, Tone.BAD, Tone.BAD]
    assert result.predicted()["Run B"] == ["Damper 1 −50 %"]
    labels = result.found.segment_label[result.segments_of(result.new_states[2].trial_ids)]
    assert [result.labels[each] for each in labels] == ["Nominal"] * 5 + ["Spring 1 −20 %"] * 10
    table = modes_views.sections(modes)[0].parts[1]
    assert [row[0] for row in table.rows if row[0] > 2] == pytest.approx([7.4, 11.7], rel=0.03)
