"""Modes that the user adds or removes by clicking a pole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shm_gui.analysis.modal.identify import Identification
from shm_gui.analysis.modal.stabilisation import (
    FREQUENCY_TOLERANCE,
    Mode,
    column_through,
    mode_of,
)


@dataclass(frozen=True)
class Picks:
    """Poles are named by frequency and order, so that picks outlive a change of settings."""

    added: tuple[tuple[float, int], ...] = ()
    removed_hz: tuple[float, ...] = ()

    def apply(self, found: Identification) -> tuple[Mode, ...]:
        removed = {_nearest_mode(found, frequency_hz) for frequency_hz in self.removed_hz}
        modes = [mode for mode in found.modes if mode not in removed]
        for pick in self.added:
            free = np.ones(len(found.poles), bool)
            for mode in modes:
                free[mode.poles] = False
            seed = _named_pole(found, *pick)
            if seed is not None and free[seed]:
                column = column_through(found.poles, seed, free & (found.poles.damping_ratio > 0))
                modes.append(replace(mode_of(found.poles, np.union1d(column, seed)), by_hand=True))
        return tuple(sorted(modes, key=lambda mode: mode.frequency_hz))

    def toggled(self, found: Identification, pole: int) -> Self:
        """Remove the mode that holds this pole; if none does, add one through it."""
        mode = next((each for each in self.apply(found) if pole in each.poles), None)
        if mode is None:
            pick = float(found.poles.frequency_hz[pole]), int(found.poles.order[pole])
            return replace(self, added=(*self.added, pick))
        if mode.by_hand:
            members = mode.poles.tolist()
            kept = (each for each in self.added if _named_pole(found, *each) not in members)
            return replace(self, added=tuple(kept))
        return replace(self, removed_hz=(*self.removed_hz, mode.frequency_hz))


def _nearest_mode(found: Identification, frequency_hz: float) -> Mode | None:
    gaps = {mode: abs(mode.frequency_hz / frequency_hz - 1) for mode in found.modes}
    near = (mode for mode, gap in gaps.items() if gap < FREQUENCY_TOLERANCE)
    return min(near, key=gaps.__getitem__, default=None)


def _named_pole(found: Identification, frequency_hz: float, order: int) -> int | None:
    gap = np.abs(found.poles.frequency_hz / frequency_hz - 1)
    near = np.flatnonzero(gap < FREQUENCY_TOLERANCE)
    distance = np.abs(found.poles.order[near] - order) + gap[near]
    return int(near[distance.argmin()]) if len(near) else None
