import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from shm_gui.analysis.verdict.baseline import Shortage
from shm_gui.analysis.verdict.decision import Ground
from shm_gui.analysis.verdict.faults import Fault
from shm_gui.analysis.verdict.readings import check_readings
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.variation import fit_variation, mean_square
from tests.wave_packets import Packets, evidence, fit, judge, repeats

PLATE = Packets()
HEALTHY, DAMAGED = Ground.WITHIN_LIMIT, Ground.OVER_LIMIT


def sample(count=10, seed=1, snr_db=30.0, **changes):
    return repeats(PLATE.clean(**changes), count, np.random.default_rng(seed), snr_db)


BASELINE = sample(30, seed=0)
MODEL = fit(BASELINE, PLATE.rate_hz)


def on_one_path(change):
    def spoil(trials):
        trials[:, 1, 0] = change(trials[:, 1, 0])

    return spoil


def swap_sensors(trials):
    trials[:, 1, [0, 2]] = trials[:, 1, [2, 0]]


def swap_phases(trials):
    trials[:] = trials[:, ::-1].copy()


def trigger_late(trials):
    trials[:, 1] = np.roll(trials[:, 1], 250, axis=-1)


def record_nothing(trials):
    trials[:, 1] = noise(trials[:, 1], 0.03)


def noise(traces, level):
    return level * traces.std() * np.random.default_rng(2).normal(size=traces.shape)


FAULTS = {
    "zeroed": (on_one_path(lambda x: 0 * x), Fault.DEAD),
    "crosstalk only": (on_one_path(lambda x: 0.01 * x), Fault.DEAD),
    "floating": (on_one_path(lambda x: noise(x, 2)), Fault.DEAD),
    "inverted": (on_one_path(np.negative), Fault.INVERTED),
    "clipped": (on_one_path(lambda x: np.minimum(x, 0.7 * x.max())), Fault.CLIPPED),
    "saturated": (on_one_path(lambda x: np.tanh(2 * x / x.max())), Fault.CLIPPED),
    "over range": (on_one_path(lambda x: np.where(x > 0.8 * x.max(), np.inf, x)), Fault.OVER_RANGE),
    "scpi marker": (
        on_one_path(lambda x: np.where(x > 0.8 * x.max(), 9.9e37, x)),
        Fault.OVER_RANGE,
    ),
    "three cycles late": (on_one_path(lambda x: np.roll(x, 48, axis=-1)), Fault.MISTIMED),
    "swapped sensors": (swap_sensors, Fault.SWAPPED),
    "swapped phases": (swap_phases, Fault.SWAPPED),
    "missed trigger": (trigger_late, Fault.MISTIMED),
    "no excitation": (record_nothing, Fault.NO_EXCITATION),
}


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize(("count", "scatter"), [(10, 0.0), (1, 0.0), (10, 0.1)])
def test_a_fault_throughout_is_named_whatever_the_state(name, count, scatter):
    spoil, fault = FAULTS[name]
    trials = sample(count, scatter=scatter, stretch=0.001)
    spoil(trials)
    judgement = judge(MODEL, trials)
    assert judgement.ground == Ground.FAULT
    assert judgement.path_fault[3] == fault


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize(("scatter", "expected"), [(0.0, HEALTHY), (0.05, DAMAGED)])
def test_a_few_faulty_trials_are_marked_and_the_rest_judged(name, scatter, expected):
    trials = sample(scatter=scatter)
    FAULTS[name][0](trials[2:5])
    judgement = judge(MODEL, trials)
    assert judgement.ground == expected
    assert np.flatnonzero(judgement.fault.any(axis=1)).tolist() == [2, 3, 4]


@pytest.mark.parametrize("scatter", [0.02, 0.3, 1.0, 3.0])
def test_no_damage_is_so_large_that_it_passes_for_a_fault(scatter):
    assert judge(MODEL, sample(scatter=scatter)).ground == DAMAGED


@pytest.mark.parametrize(("scatter", "expected"), [(0.0, Ground.FAULT), (0.2, DAMAGED)])
def test_an_unrecognisable_phase_is_a_fault_unless_the_others_show_damage(scatter, expected):
    trials = sample(scatter=scatter)
    trials[:, 1] = repeats(Packets(3, echoes=60).clean() / 3, 10, np.random.default_rng(0))[:, 1]
    judgement = judge(MODEL, trials)
    assert np.all(judgement.path_fault[3:] == Fault.UNRECOGNISED)
    assert judgement.ground == expected


@settings(max_examples=15)
@given(
    st.integers(0, 10_000),
    st.sampled_from([40e3, 100e3, 300e3]),
    st.floats(20, 120),
    st.sampled_from([1e-9, 1.0, 1e6]),
    st.sampled_from([10, 25]),
    st.sampled_from([1, 3, 10]),
)
def test_on_any_plate_conditions_are_healthy_and_a_scatter_is_not(
    seed, frequency_hz, snr_db, unit, baseline_count, count
):
    random = np.random.default_rng(seed)
    plate = Packets(seed, frequency_hz=frequency_hz)
    model = fit(unit * repeats(plate.clean(), baseline_count, random, snr_db), plate.rate_hz)
    gain, stretch = random.uniform(0.5, 2), random.uniform(-0.001, 0.001)
    delay_s = random.uniform(-0.7, 0.7) / frequency_hz
    for scatter, expected in ((0.0, HEALTHY), (0.3, DAMAGED)):
        trials = repeats(plate.clean(stretch, delay_s, scatter), count, random, snr_db)
        assert judge(model, unit * gain * trials).ground == expected


def test_what_was_compensated_is_given_against_the_baseline():
    found = evidence(MODEL, 0.7 * sample(stretch=0.002, delay_s=2e-6))[0].compensation
    assert np.exp(found[:, 0]) == pytest.approx(0.7, rel=0.01)
    assert found[:, 1] == pytest.approx(2e-6, abs=2e-7)
    assert found[:, 2] == pytest.approx(0.002, rel=0.03)


def test_more_trials_find_smaller_damage():
    assert judge(MODEL, sample(1, snr_db=30, scatter=0.007)).ground == HEALTHY
    sensitive = fit(BASELINE, PLATE.rate_hz, smallest_change=0.0)
    assert judge(sensitive, sample(10, scatter=0.007)).ground == DAMAGED


def test_the_false_alarm_rate_sets_the_limit_and_is_kept():
    trials = sample(300, seed=5)
    changes = {}
    for rate in (0.001, 0.01, 0.2):
        model = fit(BASELINE, PLATE.rate_hz, false_alarm_rate=rate, smallest_change=0.0)
        changes[rate] = np.array([judge(model, each).q for each in np.split(trials, 60)])
        assert np.mean(changes[rate] > 1) <= rate
    assert np.all(changes[0.001] < changes[0.01])
    assert np.all(changes[0.01] < changes[0.2])
    # The limit is close above healthy samples, not safe through being far away.
    assert changes[0.2].max() > 0.9


def test_trials_in_near_identical_bursts_do_not_tighten_the_limit():
    random = np.random.default_rng(3)

    def burst(seed):
        return repeats(PLATE.clean() + 0.03 * Packets(seed).clean(), 6, random, 50)

    model = fit(np.concatenate([burst(seed) for seed in range(1, 6)]), PLATE.rate_hz)
    assert {judge(model, burst(seed)).ground for seed in range(6, 12)} == {HEALTHY}
    assert judge(model, sample(scatter=0.4)).ground == DAMAGED


def test_a_baseline_of_two_conditions_accepts_both_and_still_sees_damage():
    other = 0.3 * Packets(7).clean()
    random = np.random.default_rng(4)
    baseline = np.concatenate([sample(15), repeats(PLATE.clean(0.005) + other, 15, random)])
    model = fit(baseline, PLATE.rate_hz)
    assert judge(model, sample(seed=8)).ground == HEALTHY
    for scatter, expected in ((0.0, HEALTHY), (0.1, DAMAGED)):
        warm = repeats(PLATE.clean(0.005, scatter=scatter) + other, 10, random)
        assert judge(model, warm).ground == expected


def test_t2_sees_a_long_move_along_the_baselines_own_variation():
    random = np.random.default_rng(6)
    way = 0.02 * Packets(7).clean()
    baseline = repeats(PLATE.clean() + way * random.normal(size=(40, 1, 1, 1)), 40, random, 60)
    model = fit(baseline, PLATE.rate_hz)
    assert judge(model, repeats(PLATE.clean() + way, 10, random, 60)).ground == HEALTHY
    assert judge(model, repeats(PLATE.clean() + 7 * way, 10, random, 60)).ground == Ground.DRIFT


def test_modes_that_answer_temperature_differently_are_not_called_damage():
    second_mode = Packets(9)
    random = np.random.default_rng(7)
    model = fit(repeats(PLATE.clean() + second_mode.clean(), 30, random), PLATE.rate_hz)
    warm = repeats(PLATE.clean(0.002) + second_mode.clean(0.001), 10, random)
    assert judge(model, warm).ground == Ground.TEMPERATURE


def test_a_noisier_day_is_not_damage_and_a_far_noisier_one_is_not_healthy():
    assert judge(MODEL, sample(snr_db=20)).ground == HEALTHY
    assert judge(MODEL, sample(1, snr_db=20)).ground == HEALTHY
    assert judge(MODEL, sample(snr_db=5)).ground == Ground.NOISE


def test_copies_count_once():
    judgement = judge(MODEL, sample(1).repeat(10, axis=0))
    assert judgement.ground == HEALTHY
    assert np.all(judgement.fault[1:] == Fault.COPY)
    assert fit(BASELINE[:4].repeat(8, axis=0), PLATE.rate_hz) == Shortage(4, 4)


def test_a_lone_odd_trial_is_left_out_but_damage_that_begins_within_a_sample_is_not():
    healthy, damaged = sample(), sample(seed=2, scatter=0.2)
    lone = judge(MODEL, np.concatenate([healthy[:9], damaged[:1]]))
    assert lone.ground == HEALTHY
    assert np.all(lone.fault[9] == Fault.DISTURBED)
    assert judge(MODEL, np.concatenate([healthy[:6], damaged[:4]])).ground == DAMAGED


def test_faulty_baseline_trials_neither_blind_nor_alarm():
    baseline = BASELINE.copy()
    FAULTS["zeroed"][0](baseline[3:7])
    FAULTS["inverted"][0](baseline[:1])
    trigger_late(baseline[20:21])
    baseline[11] = sample(1, scatter=0.3)[0]
    model = fit(baseline, PLATE.rate_hz)
    assert judge(model, sample()).ground == HEALTHY
    assert judge(model, sample(scatter=0.03)).ground == DAMAGED


def test_faulty_paths_are_passed_over_only_on_request():
    trials, baseline = sample(scatter=0.1), BASELINE.copy()
    for each in (trials, baseline):
        FAULTS["zeroed"][0](each)
    assert judge(fit(baseline, PLATE.rate_hz), trials).ground == Ground.BASELINE
    for each in (baseline, BASELINE):
        judgement = judge(fit(each, PLATE.rate_hz, skip_faulty_paths=True), trials)
        assert judgement.ground == DAMAGED
        assert np.flatnonzero(~judgement.judged).tolist() == [3]


def test_q_and_t2_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    rows = random.normal(size=(60, 2)) @ random.normal(size=(2, 40)) + 0.1 * random.normal(
        size=(60, 40)
    )
    residual = rows.astype(np.float32).view(np.complex64)[:, None]
    outside, scores = fit_variation(residual[:50], np.ones((50, 1), bool)).split(residual[50:])
    peer = PCA(2).fit(rows[:50])
    expected = peer.transform(rows[50:])
    q = np.sum((rows[50:] - peer.inverse_transform(expected)) ** 2, axis=1) / 20
    t2 = np.sum(expected**2 / (peer.explained_variance_ * 49 / 50), axis=1)
    assert mean_square(outside)[:, 0] == pytest.approx(q, rel=1e-3)
    assert np.sum(scores[:, 0] ** 2, axis=1) == pytest.approx(t2, rel=1e-3)


@given(st.integers(0, 1000), st.floats(0, 1))
def test_masked_quantiles_agree_with_numpy(seed, quantile):
    random = np.random.default_rng(seed)
    values, usable = random.normal(size=(7, 5)), random.random((7, 5)) < 0.4
    pairs = zip(values.T, usable.T, strict=True)
    expected = [np.quantile(each[keep], quantile) if keep.any() else 0 for each, keep in pairs]
    assert typical(values, usable, quantile) == pytest.approx(expected)


@pytest.mark.parametrize("frequency_hz", [100e3, 320e3])
def test_coarse_digitising_is_not_clipping_and_does_not_hide_it(frequency_hz):
    clean = Packets(frequency_hz=frequency_hz).clean()
    clean *= 50 / np.abs(clean).max(axis=-1, keepdims=True)
    codes = np.round(repeats(clean, 40, np.random.default_rng(0)))
    assert check_readings(codes).clipped.mean() < 0.01
    model = fit(codes[:30], PLATE.rate_hz)
    assert judge(model, codes[30:]).ground == HEALTHY
    assert np.all(judge(model, np.clip(codes[30:], -25, 25)).path_fault == Fault.CLIPPED)


def test_clipping_of_one_sample_a_trace_shows_in_the_rail_that_all_trials_share():
    trials = sample()
    trials[:, 1, 0] = np.minimum(trials[:, 1, 0], trials[:, 1, 0].max(axis=-1).min())
    assert check_readings(trials).clipped[:, 1, 0].mean() <= 0.5
    assert judge(MODEL, trials).path_fault.tolist() == [0, 0, 0, Fault.CLIPPED, 0, 0]


@pytest.mark.parametrize(("scatter", "expected"), [(0.0, HEALTHY), (0.05, DAMAGED)])
def test_the_drives_crosstalk_neither_alarms_nor_hides_a_loose_transducer(scatter, expected):
    crosstalk = (3 * PLATE.burst(0.0)).astype(np.float32)
    model = fit(BASELINE + crosstalk, PLATE.rate_hz)
    assert model.crosstalk == pytest.approx(5 * PLATE.rate_hz / PLATE.frequency_hz, rel=0.2)
    assert MODEL.crosstalk == 0
    cable_moved = sample(scatter=scatter) + 0.5 * crosstalk
    assert judge(model, cable_moved).ground == expected
    cable_moved[:, 1, 0] = crosstalk + noise(cable_moved[:, 1, 0], 0.01)
    assert judge(model, cable_moved).path_fault[3] == Fault.DEAD
