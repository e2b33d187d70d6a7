"""The plate as the editor shows it: its drawing, its transducers and its wave speeds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shm_gui.analysis.dispersion import Mode, first_cutoff_hz, wave_speeds
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Point, Setup, transducer_name
from shm_gui.model.presentation import Column, Figure, Guide, Series, Table, Tone

MOST_TRANSDUCERS = 128
_FARTHEST_M = 1e3


def with_transducers(setup: Setup, xy_m: Sequence[Point]) -> Setup:
    if len(xy_m) > MOST_TRANSDUCERS:
        raise InputError(f"A plate can have at most {MOST_TRANSDUCERS} transducers.")
    if any(abs(value) > _FARTHEST_M for point in xy_m for value in point):
        raise InputError(f"A transducer must lie within {_FARTHEST_M:g} m of the plate's corner.")
    return replace(setup, transducer_xy_m=tuple(xy_m))


def dropped_position(setup: Setup, x_mm: float, y_mm: float) -> Point:
    """Where a dragged transducer lands: on the nearest whole millimetre of the plate."""
    xy_m = np.round([x_mm, y_mm]) / 1e3
    x_m, y_m = np.clip(xy_m, 0, setup.plate_size_m) if setup.plate_size_m else xy_m
    return float(x_m), float(y_m)


def plate_figure(setup: Setup, title: str) -> Figure:
    """The plate's edges and its named transducers, to scale."""
    series = []
    if setup.plate_size_m:
        width_mm, height_mm = np.multiply(setup.plate_size_m, 1e3)
        x_mm, y_mm = width_mm * np.array([0, 1, 1, 0, 0]), height_mm * np.array([0, 0, 1, 1, 0])
        series.append(Series("Edge", x_mm, y_mm, colour=Tone.MUTED))
    if setup.transducer_xy_m:
        x_mm, y_mm = 1e3 * np.transpose(setup.transducer_xy_m)
        names = tuple(map(transducer_name, range(len(x_mm))))
        series.append(Series("Transducer", x_mm, y_mm, "points", labels=names))
    every_x_mm = np.concatenate([each.x for each in series] or [np.array([0.0, 100.0])])
    # Room for the name of a transducer on the edge.
    margin_mm = 0.08 * float(np.ptp(every_x_mm)) or 50.0
    x_range = (every_x_mm.min() - margin_mm, every_x_mm.max() + margin_mm)
    return Figure(title, "x (mm)", "y (mm)", tuple(series), to_scale=True, x_range=x_range)


def transducer_table(setup: Setup, *, editable: bool) -> Table:
    columns = (
        Column("Name"),
        Column("x (mm)", "g", "From the left edge. Double-click to change.", editable=editable),
        Column("y (mm)", "g", "From the lower edge. Double-click to change.", editable=editable),
    )
    rows = tuple(
        (transducer_name(index), round(x_m * 1e3, 6), round(y_m * 1e3, 6))
        for index, (x_m, y_m) in enumerate(setup.transducer_xy_m)
    )
    return Table("Transducers", columns, rows)


def ring_of_transducers(plate_size_m: Point, count: int) -> tuple[Point, ...]:
    """Equal steps round a rectangle a fifth in from the edges, anticlockwise from lower left."""
    steps = 4 * np.arange(count) / count
    x = np.interp(steps, range(5), [0.2, 0.8, 0.8, 0.2, 0.2]) * plate_size_m[0]
    y = np.interp(steps, range(5), [0.2, 0.2, 0.8, 0.8, 0.2]) * plate_size_m[1]
    return tuple(zip(x.round(3).tolist(), y.round(3).tolist(), strict=True))


def free_position(setup: Setup) -> Point:
    """Where to put one more transducer: the usual place that is farthest from all the others."""
    places = ring_of_transducers(setup.plate_size_m or (0.5, 0.5), 64)
    return max(
        places,
        key=lambda place: min((math.dist(place, p) for p in setup.transducer_xy_m), default=0),
    )


def dispersion_figure(setup: Setup) -> Figure | None:
    """Group and phase speeds against frequency, or None without a material and a thickness."""
    if setup.material is None or setup.thickness_m is None:
        return None
    cutoff_hz = first_cutoff_hz(setup.material, setup.thickness_m)
    top_hz = max(1.1 * cutoff_hz, 1.5 * (setup.burst_frequency_hz or 0))
    # Crowded towards zero, where A0 rises as a square root.
    frequency_hz = top_hz * np.linspace(0.002, 1, 300) ** 2
    series = []
    for colour, mode in enumerate(Mode):
        speeds = wave_speeds(mode, setup.material, setup.thickness_m, frequency_hz)
        name = str(mode) if mode == Mode.SH0 else f"{mode} group"
        series.append(Series(name, frequency_hz / 1e3, speeds.group_m_s, "line", colour))
        if mode != Mode.SH0:
            series.append(
                Series(f"{mode} phase", frequency_hz / 1e3, speeds.phase_m_s, "dashed", colour)
            )
    guides = [Guide("Higher modes", "x", cutoff_hz / 1e3, top_hz / 1e3)]
    if setup.burst_frequency_hz:
        burst_khz = setup.burst_frequency_hz / 1e3
        guides.append(Guide("Burst", "x", burst_khz, colour=Tone.PLAIN))
        if setup.burst_cycles:
            # A Hann burst has half its peak amplitude this far to either side.
            side_khz = burst_khz / max(setup.burst_cycles, 1)
            guides.append(Guide("", "x", burst_khz - side_khz, burst_khz + side_khz, 5))
    title = f"{setup.material.name}, {setup.thickness_m * 1e3:g} mm"
    return Figure(title, "Frequency (kHz)", "Speed (m/s)", tuple(series), tuple(guides))


def burst_speeds_table(setup: Setup) -> Table | None:
    """Each mode at the burst's frequency, or None where the set-up does not say enough."""
    frequency_hz = setup.burst_frequency_hz
    if setup.material is None or setup.thickness_m is None or frequency_hz is None:
        return None
    rows = []
    for mode in Mode:
        speeds = wave_speeds(mode, setup.material, setup.thickness_m, frequency_hz)
        phase_m_s = float(speeds.phase_m_s)
        rows.append((str(mode), float(speeds.group_m_s), phase_m_s, phase_m_s / frequency_hz * 1e3))
    columns = (
        Column("Mode", tip="S0 stretches the plate, A0 bends it and SH0 shears it."),
        Column("Group (m/s)", ".0f", "The speed at which the burst travels."),
        Column("Phase (m/s)", ".0f", "The speed of the crests inside the burst."),
        Column("Wavelength (mm)", ".1f", "Damage much smaller than this scatters little."),
    )
    return Table(f"Wave speeds at {frequency_hz / 1e3:g} kHz", columns, tuple(rows))
