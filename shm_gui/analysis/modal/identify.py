"""The modes of a structure, found without manual picking.

The spectrum is cut, in its valleys, into bands about a factor of three wide. Each band is
identified at the sample rate that suits it, and the poles of all bands form one diagram.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.analysis.modal.records import Records
from shm_gui.analysis.modal.ssi import Poles, Subspace, check_order, highest_order
from shm_gui.analysis.modal.stabilisation import Mode, Status, cluster, drift_count, judge, mode_of
from shm_gui.analysis.modal.survey import LADDER_STEP, LAG_COUNT, Rung, Spectrum, Survey, survey
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.settings import check_settings, setting

BAND_BOTTOM, HIGHEST_TOP = 0.1, 0.48
"""As shares of a rung's sample rate."""
SAMPLES_PER_HANKEL_ROW = 20
FEWEST_HANKEL_ROWS, MOST_HANKEL_ROWS = 26, 200
USUAL_HIGHEST_ORDER, SPARE_ORDERS = 60, 14
FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS = 16, 50


@dataclass(frozen=True)
class ModalSettings:
    lowest_hz: float | None = setting(
        None, "Lowest frequency", "Slower motion is filtered out.", unit="Hz", maximum=1e9
    )
    highest_hz: float | None = setting(
        None, "Highest frequency", "Faster motion is filtered out.", unit="Hz", maximum=1e9
    )
    highest_order: int | None = setting(
        None,
        "Highest model order",
        "Twice the number of modes that the largest model of a band can hold.",
        minimum=8,
        maximum=120,
    )
    block_rows: int | None = setting(
        None,
        "Block rows",
        "How many samples of the past predict the future. More separate close modes, but need "
        "longer records.",
        minimum=4,
        maximum=LAG_COUNT // 2,
    )
    least_damping: float = setting(
        0.0005,
        "Least damping",
        "A pole with less is taken for the steady tone of a machine.",
        unit="%",
        scale=100,
        maximum=0.1,
    )
    most_damping: float = setting(
        0.35,
        "Most damping",
        "A pole with more is rejected. Buildings have under 10 %, bogies up to 25 %.",
        unit="%",
        scale=100,
        minimum=0.001,
        maximum=0.9,
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class Band:
    lowest_hz: float
    highest_hz: float
    sample_rate_hz: float
    block_rows: int
    highest_order: int


@dataclass(frozen=True, eq=False)
class Identification:
    modes: tuple[Mode, ...]
    """Lowest first."""
    poles: Poles
    status: IntArray
    bands: tuple[Band, ...]
    spectrum: Spectrum
    live: BoolArray
    duration_s: float
    notes: tuple[str, ...]


def identify(
    records: Records, settings: ModalSettings, progress: Progress = no_progress
) -> Identification:
    found = survey(records, part(progress, 0, 0.6))
    ranges = list(_bands(found, settings))
    if not ranges:
        raise InputError(
            "No frequency is left between the lowest and the highest. These records reach "
            f"{HIGHEST_TOP * records.sample_rate_hz:.4g} Hz."
        )
    parts: list[Poles] = []
    bands, statuses, columns = [], [], []
    for number, (full, lowest_hz, highest_hz) in enumerate(ranges):
        step = part(progress, *(0.6 + 0.4 * (number + end) / len(ranges) for end in (0, 1)))
        step(0, "Identifying")
        rung, to_channels = _reduced(full, found.live, settings.block_rows)
        subspace = Subspace(rung.correlations[None])
        # Slower bands have fewer samples, and go as high as they can.
        if settings.highest_order and number == 0:
            check_order(settings.highest_order, subspace.block_rows, subspace.channels)
        orders = _orders(subspace, rung, settings.highest_order)
        weighed = subspace.weighed_poles(rung.sample_rate_hz, orders, step)
        own = weighed[(weighed.frequency_hz >= lowest_hz) & (weighed.frequency_hz < highest_hz)]
        statuses.append(judge(own, rung, settings.least_damping, settings.most_damping))
        earlier = sum(map(len, parts))
        columns += [earlier + each for each in cluster(own, statuses[-1], len(orders))]
        parts.append(_at_channels(own, to_channels))
        bands.append(
            Band(lowest_hz, highest_hz, rung.sample_rate_hz, subspace.block_rows, orders[-1])
        )
    poles, status = Poles.joined(parts), np.concatenate(statuses)
    modes = sorted((mode_of(poles, each) for each in columns), key=lambda mode: mode.frequency_hz)
    drift = drift_count(modes)
    for mode in modes[:drift]:
        status[mode.poles] = Status.DRIFT
    return Identification(
        tuple(modes[drift:]),
        poles,
        status,
        tuple(bands),
        found.spectrum,
        found.live,
        found.duration_s,
        found.notes,
    )


def _at_channels(poles: Poles, to_channels: FloatArray) -> Poles:
    """The poles as they are saved, with shapes at the sensors and not in principal components."""
    shape = poles.shape @ to_channels.T
    shape = (shape / np.abs(shape).max(axis=1, keepdims=True)).astype(np.complex64)
    return Poles(poles.segment, poles.order, poles.frequency_hz, poles.damping_ratio, shape)


def _bands(found: Survey, settings: ModalSettings) -> Iterator[tuple[Rung, float, float]]:
    """Each rung with the frequencies that it answers for, fastest first."""
    frequency_hz, density = found.spectrum.frequency_hz, found.spectrum.density[found.live]
    level = (density / density.mean(axis=1, keepdims=True)).sum(axis=0)
    level = np.convolve(level, np.hanning(9))[4:-4]
    top_hz = HIGHEST_TOP * found.rungs[0].sample_rate_hz
    for rung in found.rungs:
        bottom_hz = BAND_BOTTOM * rung.sample_rate_hz
        near = np.abs(np.log(frequency_hz / bottom_hz)) < 0.22
        if rung is found.rungs[-1]:
            bottom_hz /= LADDER_STEP
        elif near.any():
            bottom_hz = float(frequency_hz[near][np.argmin(level[near])])
        lowest_hz = max(bottom_hz, settings.lowest_hz or 0)
        highest_hz = min(top_hz, settings.highest_hz or top_hz)
        if lowest_hz < highest_hz:
            yield rung, lowest_hz, highest_hz
        top_hz = bottom_hz


def _orders(subspace: Subspace, rung: Rung, highest: int | None) -> range:
    """Well past the number of states that stand above the noise, but not far past.

    Far higher orders fit the noise, and break a broad peak into several narrow ones.
    """
    significant = int((subspace.canonical_correlations > rung.chance_correlation).sum())
    wanted = highest or min(2 * significant + SPARE_ORDERS, USUAL_HIGHEST_ORDER)
    return range(2, min(wanted, highest_order(subspace.block_rows, subspace.channels)) + 1, 2)


def _reduced(rung: Rung, live: BoolArray, block_rows: int | None) -> tuple[Rung, FloatArray]:
    """As many lags and principal components as the samples support, and the way back to channels.

    Chance correlations grow with the size of the Hankel matrix, and would hide the modes.
    """
    size = int(np.clip(rung.samples / SAMPLES_PER_HANKEL_ROW, FEWEST_HANKEL_ROWS, MOST_HANKEL_ROWS))
    count = min(int(live.sum()), max(2, size // FEWEST_BLOCK_ROWS))
    rows = block_rows or min(MOST_BLOCK_ROWS, size // count)
    rms = np.sqrt(np.diag(rung.correlations[0]))
    scaled = (np.eye(len(live)) / np.where(live, rms, 1))[:, live]
    components = np.linalg.eigh(scaled.T @ rung.correlations[0] @ scaled)[1][:, -count:]
    onto = scaled @ components
    correlations = onto.T @ rung.correlations[: 2 * rows] @ onto
    return replace(rung, correlations=correlations), rms[:, None] ** 2 * onto
