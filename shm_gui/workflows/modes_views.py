"""Identified modes as a user sees them: the answer, the table and the stabilisation diagram."""

from dataclasses import astuple

import numpy as np

from shm_gui.analysis.modal.identify import Band
from shm_gui.analysis.modal.stabilisation import Mode, Status
from shm_gui.model.arrays import IntArray
from shm_gui.model.contents import Contents
from shm_gui.model.presentation import (
    Answer,
    Colour,
    Column,
    Figure,
    Range,
    Section,
    Series,
    Symbol,
    Table,
    Tone,
)
from shm_gui.model.wording import counted, listed
from shm_gui.workflows.analyses import Analysis, Method
from shm_gui.workflows.bogie_records import vibration_states
from shm_gui.workflows.modes import KIND, PICKS, StateModes, plan_modes

_TONE_DAMPING = 0.002
_LOWEST_LEVEL_DB = -25
_MOST_LEGEND_ENTRIES = 8
_REASONS = {
    Status.STABLE: "It is stable: a lower order has a pole of like frequency, damping and shape.",
    Status.UNDAMPED: "Rejected: it has next to no damping, like a machine's tone or noise.",
    Status.OVERDAMPED: "Rejected: its damping is above the limit in the settings.",
    Status.WEAK: "Rejected: it is no stronger than what noise gives in records of this length.",
    Status.NO_PEAK: "Rejected: it makes no peak of its own in the spectrum.",
    Status.DRIFT: "Rejected: a broad hump this far below all other modes is sensor drift.",
    Status.FREQUENCY_MOVES: "Rejected: the next lower orders have no pole at this frequency.",
    Status.DAMPING_MOVES: "Rejected: its damping changes from order to order.",
    Status.SHAPE_MOVES: "Rejected: its shape changes from order to order.",
}
_MARKS: tuple[tuple[str, tuple[Status, ...], Colour, Symbol], ...] = (
    ("Noise", (Status.WEAK, Status.NO_PEAK, Status.DRIFT), Tone.MUTED, "cross"),
    ("Damping out of range", (Status.UNDAMPED, Status.OVERDAMPED), 3, "plus"),
    ("Moves", (Status.FREQUENCY_MOVES, Status.DAMPING_MOVES, Status.SHAPE_MOVES), 1, "triangle"),
    ("Stable", (Status.STABLE,), 2, "diamond"),
)


def answer(result: StateModes) -> Answer:
    found = result.found
    source = f"{counted(result.record_count, 'record')}, {found.duration_s:,.0f} s in all."
    if not result.modes:
        detail = f"No pole is stable in {source} Longer records help."
        return Answer(f"No mode in “{result.state}”", " ".join([detail, *found.notes]), Tone.DOUBT)
    frequencies = listed((f"{mode.frequency_hz:.4g}" for mode in result.modes[:8]), 8)
    more = ", and higher" if len(result.modes) > 8 else ""
    return Answer(
        f"{counted(len(result.modes), 'mode')} in “{result.state}”",
        " ".join([f"At {frequencies} Hz{more}. From {source}", *found.notes]),
    )


def _remark(mode: Mode) -> str:
    if mode.by_hand:
        return "picked by hand"
    return "may be a machine" if mode.damping_ratio < _TONE_DAMPING else ""


def mode_table(result: StateModes) -> Table:
    spread = "The standard deviation over the model orders; the true uncertainty is larger."
    return Table(
        f"Modes of “{result.state}”",
        (
            Column("Frequency\n(Hz)", ".5g"),
            Column("±\n(Hz)", ".2g", spread),
            Column("Damping\n(%)", ".2f"),
            Column("±\n(%)", ".2f", spread),
            Column("Poles", tip="How many model orders have this mode."),
            Column("Remark"),
        ),
        tuple(
            (
                *(mode.frequency_hz, mode.frequency_spread_hz),
                *(100 * mode.damping_ratio, 100 * mode.damping_spread),
                *(len(mode.poles), _remark(mode)),
            )
            for mode in result.modes
        ),
    )


def band_table(result: StateModes) -> Table:
    return Table(
        "Bands",
        (
            Column("From (Hz)"),
            Column("To (Hz)"),
            Column("Decimated to (Hz)"),
            Column("Block rows"),
            Column("Highest order"),
        ),
        tuple(astuple(band) for band in reversed(result.found.bands)),
        note="Each band was detrended, filtered and decimated on its own.",
    )


def band_text(band: Band) -> str:
    return f"{band.lowest_hz:.3g} to {band.highest_hz:.3g} Hz"


def band_of_pole(result: StateModes, pole: int) -> Band:
    frequency_hz = result.found.poles.frequency_hz[pole]
    return next(band for band in result.found.bands if band.lowest_hz <= frequency_hz)


def plotted_poles(result: StateModes) -> list[IntArray]:
    """The poles in each of the first series of the diagram; the last of these holds the modes."""
    in_mode = np.zeros(len(result.found.poles), bool)
    for mode in result.modes:
        in_mode[mode.poles] = True
    groups = [np.isin(result.found.status, statuses) & ~in_mode for _, statuses, *_ in _MARKS]
    return [np.flatnonzero(each) for each in (*groups, in_mode)]


def stabilisation_figure(
    result: StateModes, band: Band | None = None, chosen: int | None = None
) -> Figure:
    """One band, or else the range that holds the modes. `chosen` is a pole to mark."""
    found = result.found
    poles, spectrum = found.poles, found.spectrum
    x_range: Range = (0, found.bands[0].highest_hz)
    if band:
        x_range = (band.lowest_hz, band.highest_hz)
    elif result.modes:
        x_range = (0, min(x_range[1], 1.4 * result.modes[-1].frequency_hz))
    marks = [(name, colour, symbol, 6) for name, _, colour, symbol in _MARKS]
    marks.append(("In a mode", 0, "circle", 7))
    series = [
        Series(name, poles.frequency_hz[at], poles.order[at] * 1.0, "points", colour, symbol, size)
        for at, (name, colour, symbol, size) in zip(plotted_poles(result), marks, strict=True)
    ]
    shown = (spectrum.frequency_hz >= x_range[0]) & (spectrum.frequency_hz <= x_range[1])
    power = spectrum.density[found.live].sum(axis=0)
    level_db = 10 * np.log10(
        np.maximum(power / np.median(power[shown] if shown.any() else power), 1e-20)
    )
    # The slope of an anti-alias filter would otherwise flatten the peaks.
    level_db[level_db < _LOWEST_LEVEL_DB] = np.nan
    series.append(
        Series(
            "Spectrum",
            spectrum.frequency_hz[shown],
            level_db[shown],
            colour=Tone.MUTED,
            right_axis=True,
        )
    )
    if chosen is not None:
        at = np.array([chosen])
        place = poles.frequency_hz[at], poles.order[at] * 1.0
        series.append(Series("", *place, "points", Tone.PLAIN, "square", 10))
    return Figure(
        f"Stabilisation of “{result.state}”",
        "Frequency (Hz)",
        "Model order",
        tuple(series),
        right_label="Spectrum (dB)",
        x_range=x_range,
        y_range=(0, 2 + max(each.highest_order for each in ([band] if band else found.bands))),
    )


def mode_of_pole(result: StateModes, pole: int) -> int | None:
    return next((at for at, mode in enumerate(result.modes) if pole in mode.poles), None)


def pole_text(result: StateModes, pole: int) -> str:
    poles, status = result.found.poles, Status(result.found.status[pole])
    text = (
        f"{poles.frequency_hz[pole]:.5g} Hz with {100 * poles.damping_ratio[pole]:.2f} % damping, "
        f"at order {poles.order[pole]}. {_REASONS[status]}"
    )
    if status == Status.STABLE and mode_of_pole(result, pole) is None:
        text += " But too few orders agree, or it repeats a mode beside it, or you removed it."
    return text


def shape_figure(result: StateModes, mode: Mode) -> Figure:
    live = np.flatnonzero(result.found.live)
    return Figure(
        f"Shape at {mode.frequency_hz:.4g} Hz",
        "Channel",
        "Relative motion",
        (Series("", live + 1.0, mode.shape[live], "bars"),),
        y_range=(-1.1, 1.1),
        x_ticks=tuple((at + 1.0, str(at + 1)) for at in live[:: 1 + len(live) // 13].tolist()),
    )


def spectrum_figure(result: StateModes) -> Figure:
    spectrum = result.found.spectrum
    live = np.flatnonzero(result.found.live).tolist()
    units = {result.channels[at].unit for at in live} - {""}
    return Figure(
        f"Mean spectra of “{result.state}”",
        "Frequency (Hz)",
        f"Density (({units.pop()})²/Hz)" if len(units) == 1 else "Density (1/Hz)",
        tuple(
            Series(
                result.channels[at].name if len(live) <= _MOST_LEGEND_ENTRIES else "",
                *(spectrum.frequency_hz, spectrum.density[at], "line", at),
            )
            for at in live
        ),
        log_y=True,
    )


def sections(result: StateModes) -> list[Section]:
    introduction = (
        "Natural frequencies and damping were identified from the accelerations alone, with "
        "models of rising order. A true mode appears at order after order, as a column of poles."
    )
    parts = (introduction, mode_table(result), stabilisation_figure(result), band_table(result))
    return [Section(f"Modes of “{result.state}”", (answer(result),), parts)]


def _defaults(contents: Contents) -> list[Analysis[StateModes]]:
    """The first state, and any in which the user has picked modes."""
    first, *others = vibration_states(contents)
    picked = (name for name in others if name in contents.get(PICKS))
    return [plan_modes(contents, name) for name in (first, *picked)]


METHODS = (Method(KIND, "Modes", StateModes, _defaults, sections),)
