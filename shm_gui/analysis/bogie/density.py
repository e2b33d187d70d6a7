"""Densities of natural frequency, and of frequency against relative mode magnitude.

Each state's density is the mean of one Gaussian on each of its poles. A segment belongs to the
state whose density, averaged over the segment's own poles, is highest.
"""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.bogie.recipe import MOST_PAIRS, Recipe
from shm_gui.analysis.bogie.segments import Frequencies
from shm_gui.analysis.bogie.validation import Search, Splits, best_state
from shm_gui.analysis.pairs import in_pairs
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

FREQUENCY_BANDWIDTHS = 0.04 / 2.0 ** np.arange(8)[::-1]
"""As shares of the decimated rate."""
MAGNITUDE_BANDWIDTHS = np.array([0.008, 0.02, 0.05, 0.12])
_PAIRS_AT_ONCE = 1 << 16
# Far tails are cut off here, since arithmetic on still smaller numbers is a hundred times slower.
_LEAST_EXPONENT = -40


def _gaussians(at: FloatArray, centres: FloatArray, bandwidths: FloatArray) -> FloatArray:
    """(point, bandwidth, centre), of height one."""
    squares = np.subtract.outer(at, centres).astype(np.float32) ** 2
    exponent = squares[:, None] * (-0.5 / bandwidths[:, None] ** 2).astype(np.float32)
    return np.exp(np.maximum(exponent, _LEAST_EXPONENT, out=exponent), out=exponent)


@dataclass(frozen=True, eq=False)
class DensityModel:
    order: int
    bandwidth_hz: float
    pair: int | None
    """The sensor pair of a 2-D density; None for the 1-D density."""
    magnitude_bandwidth: float | None
    samples: tuple[Frequencies, ...]
    """The training poles of each state."""

    def _along_frequency(self, state: int, frequency_hz: FloatArray) -> FloatArray:
        return _kernels(frequency_hz, self.samples[state].frequency_hz, self.bandwidth_hz)

    def _along_magnitude(self, state: int, magnitude: FloatArray) -> FloatArray:
        assert self.magnitude_bandwidth is not None
        centres = self.samples[state].magnitude[:, self.pair]
        return _kernels(magnitude, centres, self.magnitude_bandwidth)

    def _count(self, state: int) -> int:
        return max(len(self.samples[state].segment), 1)

    def curve(self, state: int, frequency_hz: FloatArray) -> FloatArray:
        """The density per hertz."""
        return np.asarray(self._along_frequency(state, frequency_hz).sum(1) / self._count(state))

    def surface(self, state: int, frequency_hz: FloatArray, magnitude: FloatArray) -> FloatArray:
        """The 2-D density on a grid, as (magnitude, frequency)."""
        across = self._along_frequency(state, frequency_hz)
        return self._along_magnitude(state, magnitude) @ across.T / self._count(state)

    def at_poles(self, poles: Frequencies, progress: Progress = no_progress) -> FloatArray:
        """(pole, state)"""
        values = np.zeros((len(poles.segment), len(self.samples)))
        step = 1 + 8 * _PAIRS_AT_ONCE // max(map(self._count, range(len(self.samples))))
        for start in range(0, len(values), step):
            progress(start / len(values))
            some = poles[start : start + step]
            for state in range(len(self.samples)):
                kernels = self._along_frequency(state, some.frequency_hz)
                if self.pair is not None:
                    kernels *= self._along_magnitude(state, some.magnitude[:, self.pair])
                values[start : start + step, state] = kernels.mean(axis=1) if kernels.size else 0
        return values

    def mean_densities(
        self, poles: Frequencies, segment_count: int, progress: Progress = no_progress
    ) -> FloatArray:
        """(segment, state); zero for a segment without a pole."""
        sums = np.zeros((segment_count, len(self.samples)))
        np.add.at(sums, poles.segment, self.at_poles(poles, progress))
        return sums / np.maximum(np.bincount(poles.segment, minlength=segment_count), 1)[:, None]


def _kernels(at: FloatArray, centres: FloatArray, bandwidth: float) -> FloatArray:
    """(point, centre), each of area one."""
    area = float(bandwidth * np.sqrt(2 * np.pi))
    return _gaussians(at, centres, np.array([bandwidth]))[:, 0] / area


def bandwidths_hz(recipe: Recipe) -> FloatArray:
    return FREQUENCY_BANDWIDTHS * recipe.decimated_rate_hz


def searched_pairs(recipe: Recipe) -> list[int]:
    count = len(recipe.pairs)
    return [index * count // min(count, MOST_PAIRS) for index in range(min(count, MOST_PAIRS))]


def group_sums(
    poles: Frequencies, group: IntArray, recipe: Recipe, progress: Progress = no_progress
) -> FloatArray:
    """At each pole, the sum of each group's Gaussians of height one, for every candidate.

    The shape is (pole, frequency bandwidth, column, group). Column 0 ignores the magnitude; then
    come the magnitude bandwidths of each searched pair. `group` is given for each segment.
    """
    widths_hz, pairs = bandwidths_hz(recipe), searched_pairs(recipe)
    count = len(poles.segment)
    columns = 1 + len(pairs) * len(MAGNITUDE_BANDWIDTHS)
    sums = np.zeros((count, len(widths_hz), columns, group.max() + 1), np.float32)
    for each in range(sums.shape[-1]):
        centres = poles[group[poles.segment] == each]
        step = 1 + _PAIRS_AT_ONCE // (1 + len(centres.segment))
        for start in range(0, count, step):
            progress(each / sums.shape[-1])
            at = poles[start : start + step]
            across = _gaussians(at.frequency_hz, centres.frequency_hz, widths_hz)
            along = [
                _gaussians(at.magnitude[:, pair], centres.magnitude[:, pair], MAGNITUDE_BANDWIDTHS)
                for pair in pairs
            ]
            stacked = np.concatenate([np.ones_like(across[:, :1]), *along], axis=1)
            sums[start : start + step, ..., each] = across @ stacked.mT
    return sums


def search_densities(
    frequencies: dict[int, Frequencies],
    splits: Splits,
    recipe: Recipe,
    progress: Progress = no_progress,
) -> list[Search]:
    """The 1-D grid (order, bandwidth), then any 2-D grid (order, bandwidth, pair, bandwidth)."""
    group_state = splits.state[np.unique(splits.group, return_index=True)[1]]
    in_state = group_state[:, None] == np.arange(splits.state_count)
    folds = np.arange(splits.fold_count)

    def guesses(poles: Frequencies, step: Progress) -> IntArray:
        at_poles = group_sums(poles, splits.group, recipe, step)
        sums = np.zeros((len(splits.state), *at_poles.shape[1:]), np.float32)
        present, starts = np.unique(poles.segment, return_index=True)
        sums[present] = np.add.reduceat(at_poles, starts)
        sizes = np.bincount(splits.group[poles.segment], minlength=len(group_state))
        guess = np.empty((*sums.shape[1:3], len(splits.fold), len(folds), len(sums)), np.int8)
        for repeat, (group_fold, fold) in enumerate(
            zip(splits.group_fold, splits.fold, strict=True)
        ):
            step(1)
            for own in folds:
                kept = (group_fold[:, None] != folds) & (group_fold != own)[:, None]
                share = kept[:, :, None] & in_state[:, None]
                weights = share / np.maximum(np.tensordot(sizes, share, 1), 1)
                scores = np.tensordot(sums[fold == own], weights.astype(np.float32), 1)
                guess[:, :, repeat][..., fold == own] = np.moveaxis(best_state(scores), 0, -1)
        return guess

    grid = np.array(list(in_pairs(guesses, list(frequencies.values()), progress)))
    line = Search(grid[:, :, 0], splits)
    if not recipe.pairs:
        return [line]
    shape = (*grid.shape[:2], -1, len(MAGNITUDE_BANDWIDTHS), *grid.shape[3:])
    return [line, Search(grid[:, :, 1:].reshape(shape), splits)]


def density_model(
    candidate: tuple[int, ...], frequencies: dict[int, Frequencies], state: IntArray, recipe: Recipe
) -> DensityModel:
    """The model at a place on either grid, from the poles of segments whose states are given."""
    order, width, *plane = candidate
    poles = frequencies[recipe.orders[order]]
    return DensityModel(
        recipe.orders[order],
        float(bandwidths_hz(recipe)[width]),
        searched_pairs(recipe)[plane[0]] if plane else None,
        float(MAGNITUDE_BANDWIDTHS[plane[1]]) if plane else None,
        tuple(poles[state[poles.segment] == each] for each in range(state.max() + 1)),
    )
