import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_moons
from sklearn.linear_model import RidgeCV

from shm_gui.analysis.rbf import kernel
from shm_gui.analysis.rbf.classifier import NOVEL, UNJUDGED, predict
from shm_gui.analysis.rbf.kernel import decompose
from shm_gui.analysis.rbf.plane import best_pair, label_plane
from shm_gui.analysis.rbf.ridge import ridge_path
from shm_gui.analysis.rbf.training import NOT_TRIED, RbfSettings, train, training_set
from shm_gui.model.errors import Cancelled, InputError


def design(rows, centres, sigma):
    return np.exp(-cdist(rows, centres, "sqeuclidean") / (2 * sigma**2))


def refit(matrix, targets, penalty):
    columns = matrix.shape[1]
    stacked = np.vstack([matrix, np.sqrt(penalty) * np.eye(columns)])
    return np.linalg.lstsq(stacked, np.append(targets, np.zeros(columns)))[0]


def trained(rows, classes=None, whole_map=False, **settings):
    classes = np.zeros(len(rows), int) if classes is None else classes
    return train(training_set(rows, classes), RbfSettings(**settings), whole_map=whole_map)


def cloud(count, features=3, seed=0):
    return np.random.default_rng(seed).normal(size=(count, features))


@given(
    features=st.integers(1, 6),
    sigma=st.floats(0.2, 20),
    penalty=st.sampled_from([1e-4, 1e-2, 10.0]),
    seed=st.integers(0, 99),
)
def test_closed_forms_equal_brute_force_refitting(features, sigma, penalty, seed):
    rows, fresh = cloud(50, features, seed), cloud(20, features, seed + 100)
    targets = np.sign(rows[:, 0] + 0.5 * cloud(50, 1, seed + 200)[:, 0])
    spectrum = decompose(rows, sigma)
    path = ridge_path(spectrum, targets[:, None], np.array([penalty]))

    matrix = design(rows, rows, sigma)
    weights = refit(matrix, targets, penalty)
    assert path.fitted.ravel() == pytest.approx(matrix @ weights, abs=1e-5)
    ours = design(fresh, rows[spectrum.centres], sigma) @ path.weights.ravel()
    assert ours == pytest.approx(design(fresh, rows, sigma) @ weights, abs=2e-3)
    for row in range(len(rows)):
        rest = np.arange(len(rows)) != row
        kept = matrix[row] @ refit(matrix[rest], targets[rest], penalty)
        gone = matrix[row, rest] @ refit(matrix[rest][:, rest], targets[rest], penalty)
        assert path.row_left_out[row].item() == pytest.approx(kept, abs=1e-5)
        assert path.both_left_out[row].item() == pytest.approx(gone, abs=1e-5)


@pytest.mark.parametrize(("class_count", "noise"), [(1, 0.1), (2, 0.08), (2, 0.3)])
def test_map_and_choice_equal_those_of_ridgecv(class_count, noise):
    rows, classes = make_moons(200, noise=noise, random_state=1)
    classes = classes % class_count
    fit, errors = trained(rows, classes, whole_map=True, error_share=0)
    scaled = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    threshold = 0.95 if class_count == 1 else 0
    for sigma, ours in zip(errors.sigmas, errors.left_out, strict=True):
        peer = RidgeCV(errors.lambdas, fit_intercept=False, scoring="r2", store_cv_results=True)
        outputs = peer.fit(design(scaled, scaled, sigma), 1.0 - 2 * classes).cv_results_
        assert ours.tolist() == ((outputs < threshold) != classes[:, None]).sum(axis=0).tolist()

    fewest = errors.left_out == errors.left_out.min()
    fewest &= errors.training == errors.training[fewest].min()
    width = np.flatnonzero(fewest.any(axis=1))[0 if class_count == 1 else -1]
    expected = errors.sigmas[width], errors.lambdas[fewest[width]].max()
    assert (fit.classifier.sigma, fit.classifier.regularisation) == expected

    quick, partial = trained(rows, classes, error_share=0)
    assert (quick.classifier.sigma, quick.classifier.regularisation) == expected
    assert (partial.left_out == NOT_TRIED).any() == (errors.left_out.min() == 0)


def test_the_stricter_rule_steers_the_choice():
    loose, _ = trained(cloud(200, 2), error_share=0)
    strict, _ = trained(cloud(200, 2), error_share=0, leave_out="both")
    assert loose.errors_row_left_out == 0 < loose.errors_both_left_out
    assert strict.errors_both_left_out == 0


@pytest.mark.parametrize("rows", [slice(None, None, 2), slice(1, None, 2)])
def test_z24_damage_is_novel_and_health_is_not(shared_data, rows):
    table = np.loadtxt(shared_data / "features/z24-bridge.csv", str, delimiter=",", skiprows=1)
    states = {name: table[table[:, 0] == name, 1:].astype(float) for name in set(table[:, 0])}
    classifier = trained(states["baseline"][rows])[0].classifier
    assert predict(classifier, states["damaged"]).labels.mean() >= 0.95
    assert predict(classifier, states["healthy"]).labels.mean() <= 0.01


@pytest.mark.parametrize(("count", "features"), [(60, 2), (300, 1), (300, 4), (300, 25)])
def test_one_wild_row_cannot_blunt_the_default(count, features):
    rows = cloud(count, features)
    rows[0] = 40
    healthy = cloud(500, features, 1)
    damaged = healthy + 8 / np.sqrt(features)
    default = trained(rows)[0].classifier
    assert predict(default, damaged).labels.mean() > 0.95
    assert predict(default, healthy).labels.mean() < 0.03 + 4 / count
    assert trained(rows, error_share=0)[0].classifier.sigma > 5 * default.sigma


@given(power=st.integers(-150, 150), offset=st.floats(-1e4, 1e4))
def test_units_order_and_copies_change_nothing(power, offset):
    rows, fresh = cloud(40), 2 * cloud(50, seed=1)
    expected = predict(trained(rows)[0].classifier, fresh).labels
    scale = np.array([10.0**power, 1, 1e-3])
    changed = (np.vstack([rows[::-1], rows[:25]]) + offset) * scale
    labels = predict(trained(changed)[0].classifier, (fresh + offset) * scale).labels
    assert 0 < expected.sum() < len(fresh)
    assert labels.tolist() == expected.tolist()


def test_three_species_of_iris_are_told_apart():
    rows, classes = load_iris(return_X_y=True)
    fit, _ = trained(rows[::2], classes[::2])
    assert (predict(fit.classifier, rows[1::2]).labels == classes[1::2]).mean() > 0.92
    assert fit.confusion.sum(axis=1).tolist() == [25, 25, 25]


def test_the_same_rows_in_two_classes_are_half_wrong():
    fit, _ = trained(np.vstack([cloud(30)] * 2), np.repeat([0, 1], 30))
    assert fit.errors_row_left_out == 30


def test_far_inputs_are_marked_and_take_the_nearest_class():
    rows, classes = make_moons(200, noise=0.1, random_state=0)
    classifier = trained(rows, classes)[0].classifier
    found = predict(classifier, np.array([rows[0], [-1e300, 0], [50, 0], [np.nan, 0]]))
    assert found.extrapolated.tolist() == [False, True, True, False]
    assert found.labels.tolist() == [classes[0], 0, 1, UNJUDGED]


def test_a_change_in_a_constant_feature_is_novel():
    classifier = trained(np.c_[cloud(80), np.full(80, 0.1)])[0].classifier
    found = predict(classifier, np.array([[0, 0, 0, 0.1], [0, 0, 0, 0.2]]))
    assert found.labels.tolist() == [0, NOVEL]
    assert found.extrapolated.tolist() == [False, True]


def test_the_drawn_boundary_follows_features_that_are_not_drawn():
    rows = cloud(200, 1) * [1, 0, 1, 1] + cloud(200, 4, 1) * [0.05, 1, 0.05, 0.05]
    classifier = trained(rows)[0].classifier
    labels = label_plane(classifier, (0, 1), np.array([-1.0, 0, 1, 9]), np.array([0.0, 9]))
    np.testing.assert_array_equal(labels, [[0, 0, 0, np.nan], [np.nan] * 4])


def test_the_best_pair_may_part_the_groups_only_together():
    groups, rows = np.arange(400) % 2, cloud(400, 4)
    rows[:, 0] += groups
    rows[:, 3] = rows[:, 1] + 0.3 * groups + 0.02 * rows[:, 3]
    assert best_pair(rows, groups) == [1, 3]


def test_a_large_table_uses_fewer_centres(monkeypatch):
    monkeypatch.setattr(kernel, "EXACT_ROWS", 200)
    rows, classes = cloud(1400, 6), np.arange(1400) % 2
    rows[:, 0] += 4 * classes
    fit, _ = trained(rows[:900], classes[:900], sigma=2.0)
    accuracy = (predict(fit.classifier, rows[900:]).labels == classes[900:]).mean()
    assert len(fit.classifier.centres) < 450
    assert accuracy > 0.96
    assert 1 - fit.errors_row_left_out / 900 == pytest.approx(accuracy, abs=0.02)


def test_hopeless_tables_are_refused():
    with pytest.raises(InputError, match="constant"):
        trained(np.ones((20, 3)))
    with pytest.raises(InputError, match="at most 100,000 rows"):
        trained(np.zeros((100_001, 1)))


def test_training_can_be_cancelled():
    def cancel(fraction, step=""):
        if fraction > 0.1:
            raise Cancelled

    data = training_set(cloud(50), np.arange(50) % 2)
    with pytest.raises(Cancelled):
        train(data, RbfSettings(), progress=cancel)
