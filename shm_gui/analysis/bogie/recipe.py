"""How records are cut and decimated, chosen from the training records alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from shm_gui.analysis.modal.records import Records
from shm_gui.analysis.modal.ssi import check_order, highest_order
from shm_gui.analysis.modal.survey import Spectrum, survey
from shm_gui.model.arrays import BoolArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress

USUAL_ORDERS = (2, 4, 6, 8, 10, 14, 20, 28)
USUAL_SAMPLES, SHORT_SAMPLES, FEWEST_SAMPLES = 2000, 256, 96
"""Lengths of a segment, after decimation."""
WANTED_SEGMENTS = 20
MOST_PAIRS = 6
HANKEL_ROWS, MOST_HANKEL_ROWS, ROWS_PER_CHANNEL = 48, 128, 12
_SURVEYED_RECORDS, _SURVEYED_SAMPLES = 24, 1 << 16


@dataclass(frozen=True)
class Recipe:
    sample_rate_hz: float
    channels: tuple[int, ...]
    """Those that carry a signal."""
    segment_samples: int
    top_hz: float
    """Above this the response is faint."""
    decimation: int
    block_rows: int
    orders: tuple[int, ...]

    @property
    def segment_s(self) -> float:
        return self.segment_samples / self.sample_rate_hz

    @property
    def decimated_rate_hz(self) -> float:
        return self.sample_rate_hz / self.decimation

    @property
    def pairs(self) -> tuple[tuple[int, int], ...]:
        """The sensors that are compared, as places in `channels`: all of a few, else neighbours."""
        places = range(len(self.channels))
        every = tuple(combinations(places, 2))
        return every if len(every) <= MOST_PAIRS else tuple(pairwise(places))

    @property
    def pair_places(self) -> IntArray:
        """The first sensors of the pairs, and the second."""
        return np.array(self.pairs, int).reshape(-1, 2).T


def choose_recipe(
    records: Records,
    members: Sequence[Sequence[int]],
    *,
    segment_s: float | None = None,
    highest_hz: float | None = None,
    order: int | None = None,
    progress: Progress = no_progress,
) -> Recipe:
    """`members` lists the records of each training state."""
    rate_hz = records.sample_rate_hz
    training = np.concatenate(members)
    picks = np.linspace(0, len(training) - 1, min(len(training), _SURVEYED_RECORDS)).astype(int)
    sample = training[picks].tolist()
    found = survey(
        replace(
            records,
            lengths=tuple(min(records.lengths[each], _SURVEYED_SAMPLES) for each in sample),
            read=lambda index, span: records.read(sample[index], span),
        ),
        progress,
    )
    lengths = np.array(records.lengths)
    typical = int(min(np.median(lengths[list(each)]) for each in members))
    top_hz = highest_hz or _top_of_response_hz(found.spectrum, found.live, rate_hz)
    top_hz = min(top_hz, 0.4 * rate_hz)
    decimation = max(1, int(0.3 * rate_hz / top_hz))
    if segment_s:
        segment = round(segment_s * rate_hz)
    else:
        scarcest = min(lengths[list(each)].sum() for each in members)
        wanted = min(USUAL_SAMPLES * decimation, scarcest / WANTED_SEGMENTS)
        segment = round(_round_seconds(max(wanted, SHORT_SAMPLES * decimation) / rate_hz) * rate_hz)
        # Many short records were cut to length by whoever made them.
        plenty = min(map(len, members)) >= WANTED_SEGMENTS
        if typical < (10 if plenty else 2) * segment:
            segment = typical
    if segment < FEWEST_SAMPLES:
        raise InputError(
            f"A segment of {segment} samples is too short to hold a mode; "
            f"it needs at least {FEWEST_SAMPLES}."
        )
    decimation = max(1, min(decimation, segment // SHORT_SAMPLES))
    channels = tuple(np.flatnonzero(found.live).tolist())
    size = int(np.clip(ROWS_PER_CHANNEL * len(channels), HANKEL_ROWS, MOST_HANKEL_ROWS))
    rows = max(4, min(size, segment // decimation // 6) // len(channels))
    if order:
        check_order(order, rows, len(channels))
    usual = (each for each in USUAL_ORDERS if each <= highest_order(rows, len(channels)))
    orders = (order,) if order else tuple(usual)
    return Recipe(rate_hz, channels, segment, top_hz, decimation, rows, orders)


def _top_of_response_hz(spectrum: Spectrum, live: BoolArray, rate_hz: float) -> float:
    """The frequency above which there is little but the flat floor of noise."""
    frequency_hz = spectrum.frequency_hz
    density = spectrum.density[live]
    level = (density / density.mean(axis=1, keepdims=True)).mean(axis=0)
    window = np.hanning(11)
    level = np.convolve(np.pad(level, 5, "edge"), window / window.sum(), "valid")
    floor = np.quantile(level[frequency_hz < 0.4 * rate_hz], 0.1)
    # Drift's power per octave only falls with frequency; a mode's rises out of that slope.
    octave = level * frequency_hz
    rising = octave > 3 * np.minimum.accumulate(octave)
    excess = rising * (level - 2 * floor) * frequency_hz
    strong = frequency_hz[excess > 0.03 * excess.max(initial=0)]
    return 1.25 * float(strong[-1]) if len(strong) else rate_hz / 2


def _round_seconds(seconds: float) -> float:
    """The nearest of 1, 2, 5, 10 and so on."""
    steps = 10 ** np.floor(np.log10(seconds)) * np.array([1, 2, 5, 10])
    return float(steps[np.argmin(np.abs(np.log(steps / seconds)))])
