"""A location as users see it: the answer, the plate's images, and the chapter of the report."""

import math
from dataclasses import replace

import numpy as np

from shm_gui.analysis.location.findings import FEWEST_PAIRS, Finding
from shm_gui.analysis.location.imaging import PlateImage, path_image
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.model.geometry import transducer_name
from shm_gui.model.presentation import Answer, Column, Figure, Image, Section, Series, Table, Tone
from shm_gui.model.wording import counted, listed
from shm_gui.workflows import locate_path_views as path_views
from shm_gui.workflows.analyses import Method
from shm_gui.workflows.locate import KIND, Location, default_locations

_VAGUE_SHARE = 0.1
"""A region wider than this share of the plate's diagonal is hardly a location."""


def answer(location: Location) -> Answer:
    used, findings = location.used_paths, location.findings
    if findings:
        return _found(location)
    pairs = len({each.path.pair for each in used})
    if pairs < FEWEST_PAIRS:
        return Answer(
            "Cannot locate",
            f"Locating needs usable paths between {FEWEST_PAIRS} pairs of transducers, and "
            f"“{location.state}” has {pairs}.",
            Tone.DOUBT,
        )
    echoing = sum(bool(each.echoes) for each in used)
    if 4 * echoing > len(used):
        return Answer(
            "Changed, but not located",
            f"In “{location.state}”, {echoing} of {len(used)} paths hear a new echo, but they do "
            "not agree on a place. Check the positions, the wiring and the calibration.",
            Tone.DOUBT,
        )
    heard = f"only {echoing}" if echoing else "none"
    return Answer(
        "No damage located",
        f"In “{location.state}”, {heard} of the {len(used)} paths "
        f"{'hear' if echoing > 1 else 'hears'} an echo that the baseline does not have.",
        Tone.GOOD,
    )


def _found(location: Location) -> Answer:
    findings, total = location.findings, len(location.used_paths)
    places = listed(_place(each) for each in findings)
    radii = listed(f"{each.radius95_m * 1e3:.0f}" for each in findings)
    agreeing = listed(len(each.paths) for each in findings)
    vague = any(each.radius95_m > _VAGUE_SHARE * location.mesh.diagonal_m for each in findings)
    what = "Damage" if len(findings) == 1 else counted(len(findings), "damage")
    detail = (
        f"In “{location.state}”, within {radii} mm with 95 % probability. "
        f"{agreeing} of {total} paths agree."
    )
    if vague:
        detail += " Other places fit nearly as well; more transducers would tell them apart."
    return Answer(f"{what} {'probably near' if vague else 'at'} {places} mm", detail, Tone.BAD)


def _place(finding: Finding) -> str:
    return f"({finding.x_m * 1e3:.0f}, {finding.y_m * 1e3:.0f})"


def findings_table(location: Location) -> Table:
    columns = (
        Column("Damage"),
        Column("x (mm)", ".1f", "From the plate's left edge."),
        Column("y (mm)", ".1f", "From the plate's lower edge."),
        Column("95 % radius (mm)", ".1f", "The damage's centre lies within this circle."),
        Column("Paths", tip="How many paths hear its echo at the expected time."),
    )
    rows = tuple(
        (number, each.x_m * 1e3, each.y_m * 1e3, each.radius95_m * 1e3, len(each.paths))
        for number, each in enumerate(location.findings, 1)
    )
    return Table("Findings", columns, rows)


def comparison_table(location: Location) -> Table:
    best = location.image.peak
    columns = (
        Column("Method"),
        Column("x (mm)", ".1f"),
        Column("y (mm)", ".1f"),
        Column("Offset (mm)", ".1f", "From the strongest finding of the chosen method."),
    )
    rows = tuple(
        (image.method, None, None, None)
        if image.peak is None
        else (
            image.method,
            image.peak[0] * 1e3,
            image.peak[1] * 1e3,
            best and math.dist(image.peak, best) * 1e3,
        )
        for image in location.comparisons
    )
    note = "The last two are references: they have a peak even where there is no damage."
    return Table("Each method's peak", columns, rows, note=note)


def plate_figure(
    location: Location, *, loci: bool = False, selected: PathSurvey | None = None
) -> Figure:
    """The fused image with its findings, and with the loci and one path if asked for."""
    extra = []
    if loci and location.loci_m.size:
        extra.append(Series("Loci", *location.loci_m * 1e3, colour=Tone.MUTED))
        extra.append(Series("Crossings", *location.crossings_m * 1e3, "points", 4, size=3))
    if selected:
        extra.append(_path_line(selected))
    return _figure(location, location.image, location.state, extra)


def path_figure(location: Location, survey: PathSurvey) -> Figure:
    """The map of one path alone."""
    image = path_image(survey, location.waves, location.mesh, location.settings)
    image = replace(image, peak=None, findings=location.findings)
    return _figure(location, image, survey.path.name, [_path_line(survey)])


def comparison_figure(location: Location, image: PlateImage) -> Figure:
    """A small image, whose title and marks speak for themselves."""
    figure = _figure(location, image, image.method, [])
    return replace(figure, series=tuple(replace(s, name="", labels=()) for s in figure.series))


def _path_line(survey: PathSurvey) -> Series:
    x_mm, y_mm = np.transpose([survey.path.actuator, survey.path.sensor]) * 1e3
    return Series(survey.path.name, x_mm, y_mm, "dashed", 1)


def _figure(location: Location, image: PlateImage, title: str, extra: list[Series]) -> Figure:
    names = tuple(map(transducer_name, range(len(location.transducers))))
    x_mm, y_mm = np.transpose(location.transducers) * 1e3
    series = [*extra, Series("Transducers", x_mm, y_mm, "points", 1, "square", labels=names)]
    if peaks := [(each.x_m, each.y_m) for each in image.findings] or [*filter(None, [image.peak])]:
        labels = tuple(_place(each) for each in image.findings)
        x_mm, y_mm = np.transpose(peaks) * 1e3
        series.append(Series("Peak", x_mm, y_mm, "points", Tone.BAD, "plus", 9, labels))
    if image.findings:
        turn = np.append(np.exp(np.linspace(0, 2j * np.pi, 65)), np.nan)
        rims = [complex(each.x_m, each.y_m) + each.radius95_m * turn for each in image.findings]
        rim_mm = np.concatenate(rims) * 1e3
        series.append(Series("95 % region", rim_mm.real, rim_mm.imag, colour=Tone.BAD))
    low_mm, high_mm = np.multiply([location.mesh.low, location.mesh.high], 1e3)
    # The outer nodes lie on the plate's edges, so their pixels reach half a step beyond.
    half_mm = (high_mm - low_mm) / (np.array(image.values.shape[::-1]) - 1) / 2
    x_range, y_range = map(tuple, np.transpose([low_mm - half_mm, high_mm + half_mm]).tolist())
    picture = Image(
        "Relative probability", image.values.astype(np.float32), x_range, y_range, (0.0, 1.0)
    )
    return Figure(
        title,
        "x (mm)",
        "y (mm)",
        tuple(series),
        image=picture,
        to_scale=True,
        x_range=x_range,
        y_range=y_range,
    )


def sections(location: Location) -> list[Section]:
    parts: list[str | Table | Figure] = [*location.notes]
    if location.findings:
        heard = [each for each in location.paths if each.path.name in location.findings[0].paths]
        clearest = max(heard, key=lambda each: each.echoes[0].strength)
        parts += [
            plate_figure(location),
            findings_table(location),
            comparison_table(location),
            path_views.trace_figure(clearest, location.settings),
            path_views.density_figure(clearest),
        ]
    parts.append(path_views.calibration_text(location))
    return [Section(f"Location: {location.state}", (answer(location),), tuple(parts))]


METHODS = (Method(KIND, "Location", Location, default_locations, sections),)
