"""The evidence behind a location: the paths, their traces and densities, and the calibration."""

import math

import numpy as np

from shm_gui.analysis.density.estimators import estimate_densities
from shm_gui.analysis.density.normality import FEWEST_VALUES, lilliefors, outlying
from shm_gui.analysis.location.settings import ESTIMATOR_NAMES, LocateSettings, Picker
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.model.arrays import FloatArray
from shm_gui.model.presentation import Cell, Column, Figure, Guide, Series, Table, Tone
from shm_gui.model.wording import counted, listed
from shm_gui.workflows.locate import Location

_FLIGHT_AXIS = "Time after the direct wave (µs)"


def path_table(location: Location) -> Table:
    """A row for each of the location's paths."""
    columns = (
        Column("Path"),
        Column("Echo (µs)", ".2f", "Time of flight: how long after the direct wave it comes."),
        Column("Spread (µs)", ".2f", "Its standard deviation over the trials."),
        Column("Status"),
    )
    rows: list[tuple[Cell, ...]] = []
    tones = []
    for survey in location.paths:
        status, tone = _status(location, survey)
        first = survey.echoes[0] if survey.echoes else None
        timing = (first.time_s * 1e6, first.spread_s * 1e6) if first else (None, None)
        rows.append((survey.path.name, *timing, status))
        tones.append(tone)
    return Table("Paths", columns, tuple(rows), tuple(tones))


def _status(location: Location, survey: PathSurvey) -> tuple[str, Tone]:
    name = survey.path.name
    if name in location.settings.paths_off:
        return "Switched off", Tone.MUTED
    if survey.fault:
        return survey.fault, Tone.DOUBT
    if hears := [n for n, each in enumerate(location.findings, 1) if name in each.paths]:
        return f"Hears damage {listed(hears)}", Tone.PLAIN
    return "Other echo" if survey.echoes else "No echo", Tone.PLAIN


def clearest_path(location: Location) -> int:
    """The path that best shows the strongest finding's echo, well apart from the direct wave."""
    agreeing = location.findings[0].paths if location.findings else ()
    ranks = [
        (each.path.name in agreeing, each.echoes[0].strength * each.echoes[0].time_s)
        if each.echoes
        else (False, -math.inf)
        for each in location.paths
    ]
    return ranks.index(max(ranks))


def path_at(location: Location, selected: PathSurvey, x_m: float, y_m: float) -> int:
    """The path nearest a point. Where several overlap, asking again gives the next of them."""
    misses_m = np.array([each.path.miss_m((x_m, y_m)) for each in location.paths])
    nearest = np.flatnonzero(misses_m <= misses_m.min() + 1e-6)
    later = nearest[nearest > location.paths.index(selected)]
    return int(later[0] if later.size else nearest[0])


def trace_figure(survey: PathSurvey, settings: LocateSettings) -> Figure:
    flight_us, envelope_us = survey.flight_s * 1e6, survey.envelope_s * 1e6
    magnitude_mv = survey.magnitude * 1e3
    # The baseline may be a hundred times the change, which is what the figure is for.
    top = max(survey.magnitude.max(), survey.threshold.max())
    divisor = max(round(np.abs(survey.baseline).max() / top), 1) if top else 1
    name = f"Baseline ÷ {divisor}" if divisor > 1 else "Baseline"
    series = [
        Series(name, flight_us, survey.baseline * 1e3 / divisor, colour=Tone.MUTED),
        Series("Change", flight_us, survey.change * 1e3),
        Series("Threshold", envelope_us, survey.threshold * 1e3, "dashed", 2),
    ]
    if settings.picker == Picker.MATCHED:
        series.append(Series("Matched filter", envelope_us, magnitude_mv, colour=1))
    guides = tuple(Guide("", "x", each.time_s * 1e6, colour=Tone.BAD) for each in survey.echoes[:1])
    if survey.echoes:
        picks_us = survey.echoes[0].times_s * 1e6
        heights_mv = np.interp(picks_us, envelope_us, magnitude_mv)
        series.append(Series("Picks", picks_us, heights_mv, "points", Tone.BAD, "plus"))
    return Figure(survey.path.name, _FLIGHT_AXIS, "Signal (mV)", tuple(series), guides)


def density_figure(survey: PathSurvey, *, without_outliers: bool = False) -> Figure:
    """The three estimates for a path that has an echo, over a rug of its times of flight."""
    kept_us, left_out_us = _times_us(survey, without_outliers)
    series = []
    for colour, (estimator, name) in enumerate(ESTIMATOR_NAMES.items()):
        (density,) = estimate_densities([kept_us], estimator, survey.resolution_s * 1e6)
        series.append(
            Series(
                name,
                density.points[::2],
                density.values[::2],
                "dashed" if colour else "line",
                colour,
            )
        )
    series.append(Series("Trials", kept_us, np.zeros_like(kept_us), "points", Tone.PLAIN, "plus"))
    if left_out_us.size:
        floor = np.zeros_like(left_out_us)
        series.append(Series("Left out", left_out_us, floor, "points", Tone.DOUBT, "cross"))
    return Figure(survey.path.name, _FLIGHT_AXIS, "Density (1/µs)", tuple(series))


def normality_text(survey: PathSurvey, *, without_outliers: bool = False) -> str:
    kept_us, left_out_us = _times_us(survey, without_outliers)
    if (test := lilliefors(kept_us)) is None:
        return f"The Lilliefors test needs {FEWEST_VALUES} times that are not all the same."
    without = f", with {left_out_us.size} left out" if without_outliers else ""
    return (
        f"{'Consistent with a normal density' if test.normal else 'Not normal'}: Lilliefors "
        f"{test.statistic:.4f} against a limit of {test.critical_value:.4f} at 5 % "
        f"({counted(test.count, 'time')}{without})."
    )


def _times_us(survey: PathSurvey, without_outliers: bool) -> tuple[FloatArray, FloatArray]:
    times_s = survey.echoes[0].times_s
    left_out = outlying(times_s, survey.resolution_s) & without_outliers
    return times_s[~left_out] * 1e6, times_s[left_out] * 1e6


def calibration_figure(location: Location) -> Figure:
    fit = location.calibration
    lengths_mm, travel_us = fit.lengths_m * 1e3, fit.travel_s * 1e6
    ends_m = np.array([0.0, 1.05 * fit.lengths_m.max()])
    line_us = np.array([fit.direct_s(end_m) for end_m in ends_m]) * 1e6
    series = [
        Series(f"{fit.speed_m_s:,.0f} m/s", ends_m * 1e3, line_us, colour=1),
        Series("Direct waves", lengths_mm[fit.fitted], travel_us[fit.fitted], "points"),
    ]
    if (off := ~fit.fitted & np.isfinite(travel_us)).any():
        series.append(
            Series("Off the line", lengths_mm[off], travel_us[off], "points", Tone.DOUBT, "cross")
        )
    return Figure("Calibration", "Path length (mm)", "Travel time (µs)", tuple(series))


def calibration_text(location: Location) -> str:
    fit, settings = location.calibration, location.settings
    speed, delay = (
        "measured" if given is None else "set by hand"
        for given in (settings.speed_m_s, settings.delay_s)
    )
    text = (
        f"Speed {fit.speed_m_s:,.0f} m/s ({speed}), delay {fit.delay_s * 1e6:.2f} µs ({delay}). "
        f"{fit.fitted.sum()} of {len(fit.fitted)} direct waves fit"
    )
    text += f", to {fit.rms_error_s * 1e6:.2f} µs rms." if fit.fitted.any() else "."
    if used := location.used_paths:
        stretch = round(100 * float(np.median([each.stretch for each in used])), 2) + 0.0
        text += f" Temperature stretch taken out: {stretch:+.2f} %."
    return text
