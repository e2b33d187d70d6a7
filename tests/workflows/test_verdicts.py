import re

import numpy as np
import pytest

from shm_gui.cli import main
from shm_gui.storage import codec
from shm_gui.workflows import diagnosis_views, verdict_views, verdicts
from shm_gui.workflows.diagnosis import Diagnosis
from tests.wave_packets import Packets, diagnose, fullwave_states, repeats, write_exchange

PLATE = Packets()
WIRING = {"actuator": [0, 1], "receiver": [[1, 2, 3], [0, 2, 3]]}


def trials(count, seed, **changes):
    return repeats(PLATE.clean(**changes), count, np.random.default_rng(seed))


def by_name(diagnosis):
    return {state.name: state.verdict for state in diagnosis.states}


@pytest.fixture
def file_of(tmp_path):
    def write(baseline_count=20, **states):
        states = {"baseline": trials(baseline_count, 0), **states}
        return write_exchange(tmp_path / "trials.npz", states, PLATE.rate_hz, **WIRING)

    return write


@pytest.mark.parametrize(
    ("name", "count"), [("pipe", 27), ("composite", 4), ("aluminium-repeats", 5)]
)
def test_every_measured_set_is_judged_as_its_publishers_labelled_it(shared_data, name, count):
    found = by_name(diagnose(shared_data / f"guided/{name}.npz"))
    assert len(found) == count
    assert {state: each.verdict for state, each in found.items()} == {
        state: state.split("-")[0] for state in found
    }
    if name == "aluminium-repeats":
        assert "trial 99 (over range)" in found["healthy-5"].reason


def test_the_computed_plate_warm_holed_and_with_a_zeroed_receiver(shared_data, tmp_path):
    states, rate_hz, wiring = fullwave_states(shared_data, 30, np.random.default_rng(0))
    found = by_name(diagnose(write_exchange(tmp_path / "plate.npz", states, rate_hz, **wiring)))
    assert [each.verdict for each in found.values()] == [
        "healthy",
        *["damaged"] * 4,
        "inconclusive",
    ]
    assert "dead channel on PZT4;" in found["zeroed receiver"].reason


def test_the_command_gives_the_verdict_and_points_at_the_scatter(file_of, command, capsys):
    cracked = trials(10, 1)
    cracked[:, 1, 1] += 0.2 * PLATE.burst(300e-6)
    # The names are the wrong way round on purpose.
    path = file_of(damaged=0.8 * trials(10, 2, stretch=0.002), healthy=cracked)
    warm, found = command("diagnose", path, "--baseline", "baseline")["states"].values()
    assert (warm["verdict"], found["verdict"]) == ("healthy", "damaged")
    assert warm["paths"][0]["gain"] == pytest.approx(0.8, rel=0.02)
    assert warm["paths"][0]["stretch"] == pytest.approx(0.002, rel=0.05)
    assert re.fullmatch(
        r"The change is [\d.]+ times the healthy limit, strongest from PZT2 to PZT3 at 3\d\d µs\.",
        found["reason"],
    )
    assert found["paths"][0]["peak_s"] == pytest.approx(325e-6, abs=15e-6)

    main(["diagnose", str(path), "--baseline", "baseline", "--smallest-change", "0.4"])
    assert "healthy: healthy. The change is" in capsys.readouterr().out


@pytest.mark.parametrize(("count", "words"), [(1, "9 more trials"), (9, "1 more trial,")])
def test_a_small_baseline_says_how_many_more_trials_it_needs(file_of, count, words):
    diagnosis = diagnose(file_of(count, later=trials(5, 1, scatter=0.5)))
    assert diagnosis.states[0].verdict.verdict == "inconclusive"
    assert words in diagnosis.states[0].verdict.reason
    assert diagnosis_views.sections(diagnosis)[0].answers[0].headline == "later: inconclusive"


def test_bad_and_duplicated_trials_are_reported_by_number(file_of):
    first, second = trials(10, 1), trials(5, 2)
    first[2, 0, 1, 7] = np.nan
    first[6] = second[0] = first[4]
    diagnosis = diagnose(file_of(first=first, second=second))
    assert [each.verdict for each in by_name(diagnosis).values()] == ["healthy", "healthy"]
    assert verdict_views.report_table(diagnosis).rows == (
        (23, "first", "over range", "PZT1 to PZT3", "left out"),
        (27, "first", "duplicate of trial 25", "every path", "left out"),
        (31, "second", "duplicate of trial 25", "every path", "kept"),
    )


def test_a_time_window_hides_what_lies_outside_it(file_of, capsys):
    later = trials(10, 1) + 0.3 * PLATE.burst(20e-6)
    words = ["diagnose", str(file_of(later=later)), "--baseline", "baseline"]
    for options, expected in (([], "damaged"), (["--start-s", "8e-5"], "healthy")):
        main([*words, *options])
        assert capsys.readouterr().out.startswith(f"later: {expected}.")


def test_a_state_that_cannot_be_compared_is_inconclusive(file_of, tmp_path, command):
    campaign = tmp_path / "both.shm"
    slower = write_exchange(tmp_path / "slower.npz", {"slower": trials(3, 2)}, 1e6, **WIRING)
    for path in (file_of(later=trials(3, 1)), slower):
        command("import", campaign, path)
    later, found = command("diagnose", campaign, "--baseline", "baseline")["states"].values()
    assert (later["verdict"], found["verdict"]) == ("healthy", "inconclusive")
    assert "sample rate" in found["reason"]


def test_a_huge_state_is_thinned_and_says_so(file_of, monkeypatch):
    monkeypatch.setattr(verdicts, "_RESIDUAL_POINTS_A_STATE", 4000)
    (found,) = by_name(diagnose(file_of(long=trials(30, 1, scatter=0.1)))).values()
    assert found.verdict == "damaged"
    assert "one trial in 3" in found.reason


def test_the_saved_result_draws_the_same_history(file_of):
    diagnosis = diagnose(file_of(before=trials(10, 1), after=trials(10, 2, scatter=0.1)))
    figure = verdict_views.history_figure(codec.decode(codec.encode(diagnosis), Diagnosis))
    series = {each.name: each for each in figure.series}
    assert series["Baseline, held out"].x.tolist() == list(range(1, 21))
    # Trials that the model had seen would lie well below later healthy ones.
    held_out, later = series["Baseline, held out"].y, series["One trial"].y
    assert held_out.mean() == pytest.approx(later[:10].mean(), rel=0.1)
    assert (later > 1).tolist() == [False] * 10 + [True] * 10
    assert series["State, damaged"].y.tolist() == [diagnosis.states[1].verdict.change]
