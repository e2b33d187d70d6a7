"""The PCA of one phase against scikit-learn's fastest solver that gets the components right."""

import numpy as np
from harness import race
from sklearn.decomposition import PCA

from shm_gui.analysis.pca import fit_pca


def repeats(trial_count, sensor_count, sample_count):
    """Repeats that differ by gain and noise, as on a bench."""
    random = np.random.default_rng(trial_count)
    wave = np.sin(np.arange(sample_count) / 3) * random.uniform(0.5, 2, (sensor_count, 1))
    signals = random.normal(0, 0.03, (trial_count, sensor_count, sample_count))
    signals += wave * random.normal(1, 0.005, (trial_count, 1, 1))
    return signals


def peer(signals):
    scaled = (signals - signals.mean(axis=0)) / signals.std(axis=(0, 2))[:, None]
    solver = PCA(3, svd_solver="arpack", copy=False, random_state=0)
    return solver.fit_transform(scaled.reshape(len(signals), -1))


def agree(ours, theirs):
    return np.allclose(np.abs(ours), np.abs(theirs), atol=1e-6 * np.abs(theirs).max())


def rows():
    for shape, target, rounds in (((50, 3, 10_000), 3, 5), ((500, 4, 50_000), 2, 2)):
        signals = repeats(*shape)
        yield race(
            f"PCA baseline, {shape[0]} × {shape[1] * shape[2]:,}",
            lambda signals=signals: fit_pca(signals, 3).scores,
            {"scikit-learn, arpack": lambda signals=signals: peer(signals)},
            agree,
            target,
            rounds,
        )
