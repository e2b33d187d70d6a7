"""Doubts about a set-up whose values are possible, but probably slips."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from shm_gui.analysis.dispersion import first_cutoff_hz, shear_speed_m_s
from shm_gui.model.geometry import Setup, transducer_name
from shm_gui.model.layout import Layout
from shm_gui.model.wording import listed

_CLOSEST_TRANSDUCERS_M = 3e-3


def setup_queries(setup: Setup, layouts: Sequence[Layout] = ()) -> tuple[str, ...]:
    """A sentence for each doubtful value, such as one in the wrong unit.

    `layouts` are those of the guided-wave trials that the set-up describes.
    """
    found = [*_plate_queries(setup), *_transducer_queries(setup), *_burst_queries(setup)]
    for layout in layouts:
        found += _recording_queries(setup, layout)
    return tuple(dict.fromkeys(found))


def _plate_queries(setup: Setup) -> Iterator[str]:
    size, thickness_m = setup.plate_size_m, setup.thickness_m
    if size and not 0.03 <= min(size) <= max(size) <= 20:
        yield f"Is the plate really {size[0] * 1e3:g} × {size[1] * 1e3:g} mm? Sizes are in mm."
    if thickness_m and not 1e-4 <= thickness_m <= (min(size) / 10 if size else 0.1):
        yield f"Is the plate really {thickness_m * 1e3:g} mm thick?"
    if setup.material and not 500 <= (speed := shear_speed_m_s(setup.material)) <= 7000:
        yield (
            f"The modulus and density give a shear speed of {speed:,.0f} m/s, where metals have "
            "about 3,000 m/s. Are they in GPa and kg/m³?"
        )


def _transducer_queries(setup: Setup) -> Iterator[str]:
    points = setup.transducer_xy_m
    if size := setup.plate_size_m:
        outside = [
            transducer_name(index)
            for index, (x, y) in enumerate(points)
            if not (0 <= x <= size[0] and 0 <= y <= size[1])
        ]
        if outside:
            yield f"Off the plate: {listed(outside)}. Measure from its lower left corner."
    for (first, a), (second, b) in itertools.combinations(enumerate(points), 2):
        if math.dist(a, b) < _CLOSEST_TRANSDUCERS_M:
            yield (
                f"{transducer_name(first)} and {transducer_name(second)} are only "
                f"{math.dist(a, b) * 1e3:.2g} mm apart. Positions are in mm."
            )
            return
    if len(points) > 2:
        along, across = np.linalg.svdvals(points - np.mean(points, axis=0))
        if across < 0.02 * along:
            yield "The transducers lie on one line, so damage on either side of it looks the same."


def _burst_queries(setup: Setup) -> Iterator[str]:
    if setup.burst_cycles and not 1 <= setup.burst_cycles <= 30:
        yield f"Does the burst really have {setup.burst_cycles:g} cycles? Three to ten are usual."
    if not (frequency_hz := setup.burst_frequency_hz):
        return
    if not 5e3 <= frequency_hz <= 5e6:
        yield f"Is the burst really at {frequency_hz / 1e3:g} kHz? 20 to 500 kHz are usual."
    elif setup.material and setup.thickness_m:
        cutoff_hz = first_cutoff_hz(setup.material, setup.thickness_m)
        if frequency_hz > cutoff_hz:
            yield (
                f"Above {cutoff_hz / 1e3:.0f} kHz this plate carries more modes than S0, A0 and "
                "SH0, which blurs locations. Are the thickness and the frequency right?"
            )


def _recording_queries(setup: Setup, layout: Layout) -> Iterator[str]:
    used = {phase.actuator for phase in layout.phases}
    used |= {sensor.transducer for phase in layout.phases for sensor in phase.sensors}
    placed = len(setup.transducer_xy_m)
    if placed and None in used:
        yield "Some phases or channels have no transducer yet. Name them under Wiring."
    if unplaced := sorted(index for index in used if index is not None and index >= placed > 0):
        yield f"Used by the trials but not placed: {listed(map(transducer_name, unplaced))}."
    if setup.burst_frequency_hz and layout.sample_rate_hz < 4 * setup.burst_frequency_hz:
        yield (
            f"Trials sampled at {layout.sample_rate_hz / 1e6:.4g} MS/s hold fewer than four "
            "samples a cycle of this burst. Is its frequency right?"
        )
