"""Structures with known modes under random forces, independent of the product's simulators."""

import numpy as np


def modal_response(
    frequency_hz, damping, shapes, rate_hz, samples, rng, *, forces=None, noise=0.05
):
    """Accelerations (channel, sample) of modes with (channel, mode) shapes.

    `forces` counts the independent forces; one is single-point excitation. Each mode gets an rms
    of about one before its shape scales it.
    """
    modes = len(frequency_hz)
    length = samples + samples // 4
    ratio = np.fft.rfftfreq(length, 1 / rate_hz) / np.asarray(frequency_hz)[:, None]
    damping = np.broadcast_to(damping, modes)[:, None]
    mixing = np.linalg.qr(rng.normal(size=(modes, modes)))[0][:, : forces or modes]
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    drive = np.fft.rfft(mixing @ rng.normal(size=(mixing.shape[1], length)))
    scale = np.sqrt(damping * rate_hz / np.asarray(frequency_hz)[:, None])
    motion = np.fft.irfft(scale * drive * ratio**2 / (ratio**2 - 1 - 2j * damping * ratio), length)
    clean = np.asarray(shapes) @ motion[:, :samples]
    return clean + noise * clean.std() * rng.normal(size=clean.shape)


def random_structure(seed):
    """(signals, rate, frequencies, damping) of a shear building of random size and recording."""
    rng = np.random.default_rng(seed)
    floors = rng.integers(1, 9)
    springs = rng.uniform(0.6, 1.4, floors + 1) * (np.arange(floors + 1) < floors)
    coupling = np.diag(springs[1:-1], 1)
    squares, shapes = np.linalg.eigh(np.diag(springs[:-1] + springs[1:]) - coupling - coupling.T)
    frequency_hz = np.sqrt(squares / squares[0]) * 10 ** rng.uniform(-1, 2)
    damping = 10 ** rng.uniform(-2.4, -1.4) * rng.uniform(0.7, 1.3, floors)
    rate_hz = frequency_hz[-1] * 10 ** rng.uniform(0.4, 1.6)
    samples = min(int(rate_hz / frequency_hz[0] * 10 ** rng.uniform(2.5, 3.5)), 400_000)
    sensors = rng.permutation(floors)[: rng.choice([1, 2, 3, floors, floors])]
    signals = modal_response(
        frequency_hz,
        damping,
        shapes[sensors],
        rate_hz,
        samples,
        rng,
        forces=rng.choice([1, floors]),
        noise=rng.choice([0, 0.02, 0.1, 0.3]),
    )
    if rng.random() < 0.3:
        drift = rng.normal(size=signals.shape).cumsum(axis=1)
        signals += 3 * signals.std() * drift / drift.std()
    return signals, rate_hz, frequency_hz, damping
