"""Repeated, nested cross-validation that never splits a record between training and testing.

A method classifies every segment with its own fold and each other fold left out. Leaving out
its own fold alone chooses the settings. Choosing again without each fold, and testing on that
fold, gives an accuracy that the choice has not flattered.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

REPEATS, FOLDS = 4, 5
FEWEST_GROUPS, MOST_GROUPS = 3, 10
UNDECIDED = -1
EDGE_PENALTY = 0.02
"""How much worse the candidates just outside a grid are assumed to be."""


@dataclass(frozen=True, eq=False)
class Splits:
    state: IntArray
    """Of each segment."""
    group: IntArray
    """Of each segment. A group is a run of records, or of time, within one state."""
    group_fold: IntArray
    """(repeat, group)"""
    by_record: bool

    @property
    def fold(self) -> IntArray:
        """(repeat, segment)"""
        return self.group_fold[:, self.group]

    @property
    def folds(self) -> BoolArray:
        """(fold, segment): the members of each fold of the first repeat."""
        return np.asarray(np.equal.outer(np.arange(self.fold_count), self.fold[0]))

    @property
    def fold_count(self) -> int:
        return int(self.group_fold.max()) + 1

    @property
    def state_count(self) -> int:
        return int(self.state.max()) + 1

    @property
    def weight(self) -> FloatArray:
        """Of each segment, such that every state counts equally and the sum is 1."""
        return 1 / (np.bincount(self.state)[self.state] * self.state_count)


def make_splits(state: IntArray, record: IntArray) -> Splits:
    """Random folds, the same each time. Each state needs `FEWEST_GROUPS` segments."""
    group = np.zeros(len(state), int)
    sizes: list[int] = []
    by_record = True
    for each in range(state.max() + 1):
        own = state == each
        unit = np.unique(record[own], return_inverse=True)[1]
        if unit.max() + 1 < FEWEST_GROUPS:
            unit, by_record = np.arange(own.sum()), False
        size = min(int(unit.max()) + 1, MOST_GROUPS)
        group[own] = sum(sizes) + unit * size // (unit.max() + 1)
        sizes.append(size)
    rng, count = np.random.default_rng(0), min(FOLDS, *sizes)
    folds = [np.concatenate([rng.permutation(n) % count for n in sizes]) for _ in range(REPEATS)]
    return Splits(state, group, np.array(folds), by_record)


@dataclass(frozen=True, eq=False)
class Search:
    """How every candidate of a method fared. The candidates form a grid."""

    guesses: IntArray
    """(grid axes..., repeat, further fold left out, segment)"""
    splits: Splits

    def _own(self, values: IntArray) -> IntArray:
        """The entries for which only the segment's own fold was left out."""
        fold = self.splits.fold
        return values[..., np.arange(len(fold))[:, None], fold, np.arange(fold.shape[1])]

    @property
    def error(self) -> FloatArray:
        """(grid axes...), averaged over the repeats."""
        wrong = self._own(self.guesses) != self.splits.state
        error: FloatArray = (wrong @ self.splits.weight).mean(axis=-1)
        return error

    @property
    def merit(self) -> FloatArray:
        """What the choice minimises."""
        return _steadied(self.error, self.error.ndim)

    @property
    def best(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(np.argmin(self.merit), self.guesses.shape[:-3])))

    def without_each_fold(self) -> tuple[FloatArray, IntArray]:
        """The merit of the best candidate (repeat, fold), and its guesses (repeat, segment)."""
        splits = self.splits
        inner = (splits.fold[:, None] != np.arange(splits.fold_count)[:, None]) * splits.weight
        inner /= inner.sum(axis=-1, keepdims=True)
        error = np.einsum("...rks,rks->...rk", self.guesses != splits.state, inner)
        merit = _steadied(error, error.ndim - 2).reshape(-1, *error.shape[-2:])
        chosen = np.take_along_axis(merit.argmin(axis=0), splits.fold, axis=1)
        own = self._own(self.guesses).reshape(-1, *chosen.shape)
        return merit.min(axis=0), np.take_along_axis(own, chosen[None], axis=0)[0]


def _steadied(error: FloatArray, grid_axes: int) -> FloatArray:
    """Blend each error with its neighbours' on the grid.

    Among many candidates, some are lucky and many tie; the middle of a broad valley is safer.
    """
    smooth = error
    for axis in range(grid_axes):
        along = np.moveaxis(smooth, axis, 0)
        beyond = EDGE_PENALTY if len(along) > 1 else 0
        padded = np.concatenate([along[:1] + beyond, along, along[-1:] + beyond])
        smooth = np.moveaxis(padded[:-2] + along + padded[2:], 0, axis) / 3
    return 0.8 * error + 0.2 * smooth


def held_out_guesses(searches: Sequence[Search]) -> IntArray:
    """(repeat, segment), each by the method and candidate chosen without that segment's fold."""
    merits, guesses = zip(*(search.without_each_fold() for search in searches), strict=True)
    method = np.take_along_axis(np.argmin(merits, axis=0), searches[0].splits.fold, axis=1)
    return np.asarray(np.take_along_axis(np.array(guesses), method[None], axis=0)[0])


@dataclass(frozen=True, eq=False)
class Accuracy:
    share: float
    """Of segments classified rightly, with every state counting equally."""
    margin: float
    """Two standard errors."""
    confusion: FloatArray
    """(true state, guessed state or lastly none), as shares of each row."""

    @property
    def beats_chance(self) -> bool:
        return self.share - self.margin > 1 / len(self.confusion)


def accuracy_of(guesses: IntArray, splits: Splits) -> Accuracy:
    count = splits.state_count
    confusion = np.zeros((count, count + 1))
    np.add.at(confusion, (splits.state, guesses), 1)
    confusion /= confusion.sum(axis=1, keepdims=True)
    share = float(np.trace(confusion) / count)
    # Segments of one run err together, so the scatter between groups counts if it is larger.
    right = (guesses == splits.state).mean(axis=0)
    groups = np.bincount(splits.group, (right - np.diag(confusion)[splits.state]) * splits.weight)
    shrunk = (share * len(right) + 1) / (len(right) + 2)
    variance = max(
        shrunk * (1 - shrunk) * (splits.weight**2).sum(),
        (groups**2).sum() * len(groups) / (len(groups) - count),
    )
    return Accuracy(share, 2 * float(np.sqrt(variance)), confusion)


def best_state(scores: FloatArray) -> IntArray:
    """Along the last axis; undecided where no state scores above another."""
    best = scores.argmax(axis=-1)
    # Of equal scores the first wins, so a tie for all shows between the first two.
    decided = (best > 0) | (scores[..., 0] > scores[..., 1])
    return np.where(decided, best, UNDECIDED).astype(np.int8)
