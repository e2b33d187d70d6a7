"""Covariance-driven stochastic subspace identification, for many orders and segments at once.

The correlations are computed once, and one decomposition and one QR factorisation serve every
model order. SciPy is not imported, because a command's start-up time counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from shm_gui.analysis.pairs import in_pairs
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress

_VALUES_IN_CACHE = 1 << 15
_NOISE_FLOOR = 1e-4
_FEWEST_SEGMENTS_A_THREAD = 4


@dataclass(frozen=True, eq=False)
class Poles:
    """One entry for each oscillating pole of each model."""

    segment: IntArray
    order: IntArray
    frequency_hz: FloatArray
    damping_ratio: FloatArray
    shape: ComplexArray
    """(pole, channel), of arbitrary scale."""

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, which: BoolArray | IntArray) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, each.name) for part in parts] for each in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True, eq=False)
class WeighedPoles(Poles):
    strength: FloatArray
    """The correlation between past and future that the pole carries, about 0 to 1."""
    variance: FloatArray
    """The size of the pole's term in the correlation along its shape, at no lag."""


def lagged_products(signals: FloatArray, lag_count: int) -> FloatArray:
    """The sums over t of y(t + lag) y(t)ᵀ: (segment, channel, sample) to (segment, lag, c, c).

    Short blocks are transformed once each. Their cross-spectra with themselves and with their
    successors, summed by matrix products, hold exactly the lags up to a block's length.
    """
    segments, channels, samples = signals.shape
    if segments > (step := 1 + _VALUES_IN_CACHE // (channels * samples)):
        parts = np.split(signals, range(step, segments, step))
        return np.concatenate([lagged_products(part, lag_count) for part in parts])
    block = 1 << max(lag_count - 1, 31).bit_length()
    half_turn = (-1.0) ** np.arange(block + 1)[:, None, None]
    cross = np.zeros((segments, block + 1, channels, channels), complex)
    count = min(max(_VALUES_IN_CACHE // (channels * block), 2 * channels), -(-samples // block))
    spectra = np.empty((segments, block + 1, channels, count + 1), complex)
    # NumPy transforms several rows at once only if it need not pad them itself.
    blocks = np.zeros((segments, channels, count + 1, 2 * block))
    for start in range(0, samples, count * block):
        piece = signals[..., start : start + (count + 1) * block]
        padded = np.zeros((segments, channels, (count + 1) * block))
        padded[..., : piece.shape[-1]] = piece
        blocks[..., :block] = padded.reshape(segments, channels, count + 1, block)
        np.fft.rfft(blocks, out=spectra.transpose(0, 2, 3, 1))
        earlier = spectra[..., :-1].conj().mT
        cross += spectra[..., :-1] @ earlier + half_turn * (spectra[..., 1:] @ earlier)
    return np.fft.irfft(cross, axis=1)[:, :lag_count]


def highest_order(block_rows: int, channels: int) -> int:
    """Beyond this, too few equations are left over to fit a model reliably."""
    return int(0.35 * (block_rows - 1) * channels) * 2


def check_order(order: int, block_rows: int, channels: int) -> None:
    if order > (limit := highest_order(block_rows, channels)):
        raise InputError(
            f"Model order {order} is too high for this data, which allows {limit}. "
            "Lower the order, or use longer records or more sensors."
        )


class Subspace:
    """The states of a system, strongest first, from (segment, 2 × block rows, c, c) correlations.

    Past and future are whitened (canonical variate weighting), so that a weak mode counts as
    much as a strong one and each singular value is a correlation coefficient. White noise of
    `noise_floor` times the variance is assumed, so that noise-free or repeated channels leave the
    weighting finite; the larger it is, the less a faint mode counts.
    """

    def __init__(self, correlations: FloatArray, noise_floor: float = _NOISE_FLOOR) -> None:
        segments, lag_count, self.channels, _ = correlations.shape
        self.block_rows = lag_count // 2
        size = self.block_rows * self.channels
        both_ways = np.concatenate([correlations, correlations[:, :0:-1].mT], axis=1, dtype=float)

        def blocks(lags: IntArray) -> FloatArray:
            return both_ways[:, lags].swapaxes(2, 3).reshape(segments, size, size)

        lags = np.subtract.outer(np.arange(self.block_rows), np.arange(self.block_rows))
        covariance = blocks(lags)
        diagonal = np.einsum("sii->si", covariance)
        diagonal += noise_floor * diagonal.mean(axis=1, keepdims=True)
        self._colour = np.linalg.cholesky(covariance)
        whiten = np.linalg.inv(self._colour)
        future = whiten @ blocks(self.block_rows + lags)
        # With the past in order of time, it has the same covariance as the future.
        weighted = future @ whiten.mT
        squares, vectors = np.linalg.eigh(weighted @ weighted.mT)
        self.canonical_correlations: FloatArray = np.sqrt(np.abs(squares[:, ::-1]))
        self._states = vectors[..., ::-1]
        self._next_outputs = future[..., -self.channels :]

    def poles(self, sample_rate_hz: float, orders: Sequence[int]) -> Poles:
        """The poles of each order's model."""
        return Poles.joined([poles for poles, *_ in self._models(sample_rate_hz, orders)])

    def weighed_poles(
        self, sample_rate_hz: float, orders: Sequence[int], progress: Progress = no_progress
    ) -> WeighedPoles:
        """The same, with the evidence for each pole."""
        drive = self._states[..., : max(orders)].mT @ self._next_outputs
        found = []
        for poles, values, vectors in self._models(sample_rate_hz, orders):
            order, kept = values.shape[1], values.imag > 0
            progress((order / max(orders)) ** 3)
            modal = np.linalg.inv(vectors)
            weights = (modal * self.canonical_correlations[:, None, :order])[kept]
            participation = (modal @ drive[:, :order])[kept] / values[kept, None]
            variance = 2 * np.abs((poles.shape * participation).sum(axis=-1))
            strength = np.linalg.norm(weights, axis=-1)
            found.append(WeighedPoles(**vars(poles), strength=strength, variance=variance))
        return WeighedPoles.joined(found)

    def _models(
        self, sample_rate_hz: float, orders: Sequence[int]
    ) -> Iterator[tuple[Poles, ComplexArray, ComplexArray]]:
        """Each order's poles, with all eigenvalues and eigenvectors of its state matrices."""
        channels = self.channels
        check_order(max(orders), self.block_rows, channels)
        observability = self._colour @ np.ascontiguousarray(self._states[..., : max(orders)])
        # The leading corner of a triangle's inverse is the inverse of its leading corner, so the
        # least-squares shift of every order comes from this one factorisation.
        q, r = np.linalg.qr(observability[:, :-channels])
        inverse, shifted = np.linalg.inv(r), q.mT @ observability[:, channels:]
        for order in orders:
            values, vectors = np.linalg.eig(inverse[:, :order, :order] @ shifted[:, :order, :order])
            segment, index = np.nonzero(values.imag > 0)
            exponent = np.log(values[segment, index].astype(complex)) * sample_rate_hz
            shape = (observability[:, :channels, :order] @ vectors)[segment, :, index]
            poles = Poles(
                segment,
                np.full(len(segment), order),
                np.abs(exponent) / (2 * np.pi),
                -exponent.real / np.abs(exponent),
                shape.astype(complex),
            )
            yield poles, values, vectors


def segment_poles(
    signals: FloatArray,
    block_rows: int,
    sample_rate_hz: float,
    orders: Sequence[int],
    noise_floor: float = _NOISE_FLOOR,
) -> Poles:
    """The poles of each of (segment, channel, sample) signals, at each order."""

    def identify(first: int, _: Progress) -> Poles:
        correlations = lagged_products(signals[first : first + half], 2 * block_rows)
        poles = Subspace(correlations, noise_floor).poles(sample_rate_hz, orders)
        return replace(poles, segment=poles.segment + first)

    half = max(-(-len(signals) // 2), _FEWEST_SEGMENTS_A_THREAD)
    return Poles.joined(list(in_pairs(identify, range(0, len(signals), half))))


def shape_agreement(first: ComplexArray, second: ComplexArray) -> FloatArray:
    """The modal assurance criterion of every pair of rows: 1 for alike, 0 for orthogonal."""
    first, second = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (first, second))
    agreement: FloatArray = np.abs(first @ second.conj().T) ** 2
    return agreement
