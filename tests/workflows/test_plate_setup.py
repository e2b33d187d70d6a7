from dataclasses import replace

import numpy as np
import pytest

from shm_gui.model.geometry import Material, Setup
from shm_gui.model.layout import Channel, Kind, Layout, Phase, pitch_catch
from shm_gui.simulation.plate_examples import BENCH_PLATE
from shm_gui.workflows.plate_setup import (
    burst_speeds_table,
    dispersion_figure,
    free_position,
    ring_of_transducers,
)
from shm_gui.workflows.plate_setup_queries import setup_queries

LAYOUT = Layout(Kind.GUIDED, 5e6, 1000, (pitch_catch(0, [1, 2, 3]),))


def test_a_sound_or_empty_setup_raises_no_query():
    assert setup_queries(BENCH_PLATE, [LAYOUT]) == setup_queries(Setup(), [LAYOUT]) == ()


@pytest.mark.parametrize(
    ("slip", "query"),
    [
        ({"plate_size_m": (600.0, 600.0)}, "really 600000 × 600000 mm"),
        ({"thickness_m": 1.5e-6}, "really 0.0015 mm thick"),
        ({"thickness_m": 15e-3}, "more modes"),
        ({"material": Material("Light", 70e9, 0.33, 2.7)}, "shear speed"),
        ({"transducer_xy_m": ((0.1, 0.1), (0.7, 0.1), (0.1, 0.5))}, "Off the plate: PZT2"),
        ({"transducer_xy_m": ((1e-4, 1e-4), (5e-4, 1e-4))}, "only 0.4 mm apart"),
        ({"transducer_xy_m": ((0.1, 0.1), (0.2, 0.2), (0.4, 0.4))}, "on one line"),
        ({"burst_frequency_hz": 300.0}, "really at 0.3 kHz"),
        ({"burst_cycles": 300.0}, "300 cycles"),
    ],
)
def test_a_slip_is_queried(slip, query):
    (found,) = setup_queries(replace(BENCH_PLATE, **slip))
    assert query in found


@pytest.mark.parametrize(
    ("change", "query"),
    [
        ({"phases": (pitch_catch(0, [5]),)}, "not placed: PZT6"),
        ({"phases": (Phase((Channel("CH1"),)),)}, "no transducer yet"),
        ({"sample_rate_hz": 1e6}, "fewer than four samples"),
    ],
)
def test_trials_that_do_not_fit_the_setup_are_queried_once(change, query):
    (found,) = setup_queries(BENCH_PLATE, [replace(LAYOUT, **change)] * 2)
    assert query in found


def test_transducers_are_placed_apart_and_on_the_plate():
    assert ring_of_transducers((0.5, 1.0), 4) == ((0.1, 0.2), (0.4, 0.2), (0.4, 0.8), (0.1, 0.8))
    setup = Setup(plate_size_m=(0.5, 0.5))
    for _ in range(12):
        setup = replace(setup, transducer_xy_m=(*setup.transducer_xy_m, free_position(setup)))
    assert setup_queries(setup) == ()


def test_the_curves_pass_through_the_table_at_the_marked_burst():
    figure, table = dispersion_figure(BENCH_PLATE), burst_speeds_table(BENCH_PLATE)
    assert {guide.name: guide.value for guide in figure.guides}["Burst"] == 300
    curves = {each.name: each for each in figure.series}
    for mode, group_m_s, phase_m_s, wavelength_mm in table.rows:
        curve = curves[mode if mode == "SH0" else f"{mode} group"]
        assert np.interp(300, curve.x, curve.y) == pytest.approx(group_m_s, rel=1e-4)
        assert wavelength_mm == pytest.approx(phase_m_s / 300)
    assert dispersion_figure(Setup()) is burst_speeds_table(Setup()) is None
