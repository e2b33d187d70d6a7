import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from shm_gui.analysis.bogie import density, spectral
from shm_gui.analysis.bogie.classify import classify
from shm_gui.analysis.bogie.recipe import choose_recipe
from shm_gui.analysis.bogie.segments import Flaw, measure
from shm_gui.analysis.bogie.tracking import steadiest_modes
from shm_gui.analysis.bogie.training import pick_training
from shm_gui.analysis.bogie.validation import (
    UNDECIDED,
    Search,
    accuracy_of,
    best_state,
    held_out_guesses,
    make_splits,
)
from shm_gui.analysis.modal.records import Records
from shm_gui.model.errors import InputError
from tests.modal_structures import modal_response

TRUE_HZ = np.array([4.0, 11.0])


def runs(count, seed, stiffness=1.0, samples=1500, channels=2):
    rng, shapes = np.random.default_rng(seed), [[1, 0.5], [0.6, -1], [0.2, 0.9]][:channels]
    frequency_hz = TRUE_HZ * stiffness**0.5
    return [modal_response(frequency_hz, 0.02, shapes, 60, samples, rng) for _ in range(count)]


def trained(*states, new=(), **options):
    records = Records.of([*(each for state in states for each in state), *new], 60)
    ends = np.cumsum([len(state) for state in states])
    members = {
        f"s{end}": range(end - len(state), end) for end, state in zip(ends, states, strict=True)
    }
    recipe = choose_recipe(records, list(members.values()), **options)
    return pick_training(records, recipe, measure(records, recipe), members)


@pytest.fixture(scope="module")
def three_states():
    states = [runs(20, seed, stiffness) for seed, stiffness in enumerate((1, 0.9, 0.8))]
    return trained(*states, new=runs(3, 7, 0.8) + runs(3, 8) + runs(3, 9, 0.9) + runs(3, 10, 1.5))


def test_densities_are_means_of_gaussians(three_states):
    training = three_states
    model = density.density_model(
        (1, 4, 0, 2), training.frequencies, training.splits.state, training.recipe
    )
    samples, new = model.samples[1], training.segments.frequencies[4].of(np.array([67]))
    along = stats.norm(samples.frequency_hz, model.bandwidth_hz).pdf(new.frequency_hz[:, None])
    across = stats.norm(samples.magnitude[:, 0], model.magnitude_bandwidth).pdf(new.magnitude)
    assert model.curve(1, new.frequency_hz) == pytest.approx(along.mean(axis=1), rel=1e-4)
    assert model.mean_densities(new, 1)[0, 1] == pytest.approx((along * across).mean(), rel=1e-4)
    surface = model.surface(1, np.arange(0, 30, 0.02), np.arange(-0.5, 1.5, 0.01))
    assert surface.sum() * 0.02 * 0.01 == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("candidate", [(0, 6), (3, 3), (2, 5, 0, 1)])
def test_the_density_search_equals_refitting_without_the_folds(three_states, candidate):
    training, splits = three_states, three_states.splits
    search = density.search_densities(training.frequencies, splits, training.recipe)[
        len(candidate) > 2
    ]
    for own, other in ((0, 0), (1, 3)):
        fold = splits.fold[2]
        kept, tested = np.flatnonzero((fold != own) & (fold != other)), np.flatnonzero(fold == own)
        known = {order: poles.of(kept) for order, poles in training.frequencies.items()}
        model = density.density_model(candidate, known, splits.state[kept], training.recipe)
        scores = model.mean_densities(training.frequencies[model.order].of(tested), len(tested))
        assert (search.guesses[candidate][2, other, tested] == best_state(scores)).all()


def test_the_discriminant_points_the_way_of_ridge_regression():
    rng, state = np.random.default_rng(0), np.repeat([0, 1], 30)
    known = rng.normal(size=(60, 8)) @ rng.normal(size=(8, 8)) + state[:, None]
    new = rng.normal(size=(20, 8))
    (logs,) = spectral.discriminant(known, state, np.array([0.3]))(new)
    ridge = Ridge(alpha=0.3 * 60).fit(known, 2 * state - 1).predict(new)
    ratio = (logs[:, 1] - logs[:, 0]) / ridge
    assert ratio[0] > 0 and ratio == pytest.approx(ratio[0])


def test_folds_keep_records_whole_and_else_follow_time():
    state, record = np.repeat([0, 1], 60), np.r_[np.repeat(range(12), 5), [12] * 60]
    splits = make_splits(state, record)
    assert all(np.ptp(splits.fold[:, record == each], axis=1).max() == 0 for each in range(12))
    assert (np.diff(splits.group[60:]) >= 0).all() and not splits.by_record
    assert all(set(state[members]) == {0, 1} for members in splits.folds)


def test_choosing_among_many_guessers_does_not_flatter_the_held_out_accuracy():
    splits = make_splits(np.repeat([0, 1], 100), np.arange(200))
    luck = np.random.default_rng(0).integers(2, size=(5000, 1, 1, 200))
    search = Search(np.broadcast_to(luck, (5000, 4, 5, 200)), splits)
    assert 1 - search.error.min() > 0.6
    assert not accuracy_of(held_out_guesses([search]), splits).beats_chance


@pytest.mark.parametrize("method", ["auto", "density-1d", "density-2d", "cross-spectra"])
def test_three_states_are_told_apart_and_a_fourth_is_unfamiliar(three_states, method):
    found = classify(three_states, method)
    assert found.record_label[60:69].tolist() == [2] * 3 + [0] * 3 + [1] * 3
    assert found.segment_unfamiliar[60:].tolist() == [False] * 9 + [True] * 3
    assert found.accuracy.share > 0.9 and found.accuracy.beats_chance


@pytest.mark.parametrize("method", ["auto", "density-1d", "density-2d"])
def test_one_state_tells_its_like_from_the_novel(method):
    found = classify(trained(runs(40, 0), new=runs(20, 1) + runs(20, 2, 0.8)), method)
    assert found.record_label[40:60].sum() <= 1 and found.record_label[60:].all()


def test_one_long_record_a_state_is_cut_and_a_gap_costs_one_segment():
    (first,), (second,), (new,) = (runs(1, i, k, 24_000) for i, k in enumerate((1, 0.85, 0.85)))
    new[1, 3000] = np.nan
    training = trained([first], [second], new=[new, new[:, :50], new * [[1], [0]]])
    found = classify(training)
    flaws = [found.segment_flaw[found.segment_record == record].tolist() for record in (2, 3, 4)]
    assert flaws[0] == [0, 0, Flaw.GAP] + [0] * 17 and flaws[1] == [Flaw.SHORT]
    assert flaws[2].count(Flaw.CONSTANT) == 19
    assert found.record_label[2:].tolist() == [1, UNDECIDED, UNDECIDED]
    assert "other parts of the same records" in training.training_notes[0]


def test_offset_and_drift_do_not_change_the_recipe():
    records, rng = runs(20, 0), np.random.default_rng(1)
    drifting = [each + 9.81 + rng.normal(size=each.shape).cumsum(axis=1) for each in records]
    assert trained(drifting).recipe.top_hz == pytest.approx(trained(records).recipe.top_hz, rel=0.2)


def test_duplicates_train_once():
    first = runs(20, 0)
    training = trained(first * 2, runs(20, 1))
    assert len(training.chosen) == 40 and "20 training segments" in training.training_notes[0]
    with pytest.raises(InputError, match=r"0 usable segments.*duplicates"):
        trained(first, first)


def test_a_dead_sensor_is_left_out_and_the_2d_density_then_says_so():
    states = [[each * [[1], [0]] for each in runs(20, seed)] for seed in (0, 1)]
    training = trained(*states)
    assert training.recipe.channels == (0,) and "Channel 2" in training.data_notes[0]
    with pytest.raises(InputError, match="two working sensors"):
        classify(training, "density-2d")


def test_an_order_or_a_segment_that_the_data_cannot_bear_is_refused():
    with pytest.raises(InputError, match="order 60 is too high"):
        trained(runs(3, 0), order=60)
    with pytest.raises(InputError, match="too short"):
        trained(runs(3, 0), segment_s=1)


def test_tracked_modes_give_frequency_and_relative_magnitude():
    training = trained(runs(30, 0))
    modes = steadiest_modes(training)
    segments, values = modes.follow(training.segments.frequencies[modes.order])
    assert len(segments) == 30
    assert np.median(values, axis=0) == pytest.approx([4, 11, 1 / 1.6, 0.5 / 1.5], rel=0.02)
