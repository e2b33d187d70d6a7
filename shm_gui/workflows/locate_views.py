"""A location as users see it: the answer, the plate's images, and the chapter of the report."""

import math
from dataclasses import replace

import numpy as np

from shm_gui.analysis.location.findings import FEWEST_PAIRS
from shm_gui.analysis.location.imaging import PlateImage, path_image
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.model.geometry import transducer_name
from shm_gui.model.presentation import Answer, Column, Figure, Image, Section, Series, Table, Tone
from shm_gui.model.wording import listed
from shm_gui.workflows import locate_path_views as path_views
from shm_gui.workflows.analyses import Method
from shm_gui.workflows.locate import KIND, Location, default_locations

_VAGUE_SHARE = 0.1
"""A region wider than this share of the plate's diagonal is hardly a location."""


def answer(location: Location) -> Answer:
    """With the notes, since they qualify it."""
    plain = _found(location) if location.findings else _not_found(location)
    return replace(plain, detail=" ".join([plain.detail, *location.notes]))


def _not_found(location: Location) -> Answer:
    used = location.used_paths
    pairs = len({each.path.pair for each in used})
    if pairs < FEWEST_PAIRS:
        return Answer(
            "Cannot locate",
            f"Locating needs usable paths between {FEWEST_PAIRS} pairs of transducers, and "
            f"“{location.state}” has {pairs}.",
            Tone.DOUBT,
        )
    echoing = sum(bool(each.echoes) for each in used)
    if echoing >= max(FEWEST_PAIRS, len(used) / 4):
        return Answer(
            "Changed, but not located",
            f"In “{location.state}”, {echoing} of {len(used)} paths hear a new echo, but they do "
            "not agree on a place. Check the positions, the wiring and the calibration, or record "
            "more trials.",
            Tone.DOUBT,
        )
    heard = f"only {echoing}" if echoing else "none"
    return Answer(
        "No damage located",
        f"In “{location.state}”, {heard} of the {len(used)} paths "
        f"{'hear' if echoing > 1 else 'hears'} an echo that the baseline does not have.",
        Tone.PLAIN if echoing else Tone.GOOD,
    )


def _found(location: Location) -> Answer:
    findings = location.findings
    vague = any(each.radius95_m > _VAGUE_SHARE * location.mesh.diagonal_m for each in findings)
    where = f"{'near' if vague else 'at'} {listed(_place(f.x_m, f.y_m) for f in findings)} mm"
    headline, detail = f"Damage {where}", f"In “{location.state}”, "
    if len(findings) > 1:
        headline, detail = f"Damage in {len(findings)} places", f"{detail}{where}, "
    radii = listed(f"{each.radius95_m * 1e3:.0f}" for each in findings)
    agreeing = listed(len(each.paths) for each in findings)
    detail += f"within {radii} mm with 95 % probability. "
    detail += f"{agreeing} of {len(location.used_paths)} paths agree."
    if vague:
        detail += " Other places fit nearly as well; more transducers would tell them apart."
    return Answer(headline, detail, Tone.BAD)


def _place(x_m: float, y_m: float) -> str:
    return f"({x_m * 1e3:.0f}, {y_m * 1e3:.0f})"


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
    note = "The image has {1} × {0} nodes.".format(*location.image.shades.shape)
    return Table("Findings", columns, rows, note=note if rows else "No damage was located.")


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
    location: Location, selected: PathSurvey | None = None, *, loci: bool = False
) -> Figure:
    """The fused image with its findings."""
    return _figure(location, location.image, location.state, _overlays(location, selected, loci))


def path_figure(location: Location, selected: PathSurvey, *, loci: bool = False) -> Figure:
    """The map of one path alone."""
    image = path_image(selected, location.waves, location.mesh, location.settings)
    image = replace(image, peak=None, findings=location.findings)
    return _figure(location, image, "One path's map", _overlays(location, selected, loci))


def comparison_figure(location: Location, index: int) -> Figure:
    """A small image, marked like the large one but without its legend and labels."""
    image = location.comparisons[index]
    place = f": {_place(*image.peak)} mm" if image.peak else ""
    figure = _figure(location, image, image.method + place, [])
    return replace(figure, series=tuple(replace(s, name="", labels=()) for s in figure.series))


def _overlays(location: Location, selected: PathSurvey | None, loci: bool) -> list[Series]:
    series = []
    if loci and location.loci_m.size:
        x_mm, y_mm = location.loci_m * 1e3
        series.append(Series("Loci", x_mm, y_mm, colour=Tone.MUTED))
        x_mm, y_mm = location.crossings_m * 1e3
        series.append(Series("Crossings", x_mm, y_mm, "points", 4, size=3))
    if selected:
        x_mm, y_mm = np.transpose([selected.path.actuator, selected.path.sensor]) * 1e3
        series.append(Series(selected.path.name, x_mm, y_mm, "dashed", 1))
    return series


def _figure(location: Location, image: PlateImage, title: str, extra: list[Series]) -> Figure:
    names = tuple(map(transducer_name, range(len(location.transducers))))
    x_mm, y_mm = np.transpose(location.transducers) * 1e3
    series = [*extra, Series("Transducers", x_mm, y_mm, "points", 1, "square", labels=names)]
    if peaks := [(each.x_m, each.y_m) for each in image.findings] or [*filter(None, [image.peak])]:
        x_mm, y_mm = np.transpose(peaks) * 1e3
        series.append(Series("Peak", x_mm, y_mm, "points", Tone.BAD, "plus", 9))
    if image.findings:
        turn = np.append(np.exp(np.linspace(0, 2j * np.pi, 65)), np.nan)
        rims = [complex(each.x_m, each.y_m) + each.radius95_m * turn for each in image.findings]
        rim_mm = np.concatenate(rims) * 1e3
        series.append(Series("95 % region", rim_mm.real, rim_mm.imag, colour=Tone.BAD))
        vague_m = _VAGUE_SHARE * location.mesh.diagonal_m
        # Above the region, where the coordinates hide none of it.
        tops_mm = (
            np.array(
                [(each.x_m, each.y_m + min(each.radius95_m, vague_m)) for each in image.findings]
            )
            * 1e3
        )
        labels = tuple(_place(each.x_m, each.y_m) for each in image.findings)
        series.append(Series("", tops_mm[:, 0], tops_mm[:, 1], "points", size=0, labels=labels))
    low_mm, high_mm = np.multiply([location.mesh.low, location.mesh.high], 1e3)
    # The outer nodes lie on the plate's edges, so their pixels reach half a step beyond.
    half_mm = (high_mm - low_mm) / (np.array(image.shades.shape[::-1]) - 1) / 2
    x_range, y_range = map(tuple, np.transpose([low_mm - half_mm, high_mm + half_mm]).tolist())
    picture = Image(f"{image.quantity} (relative)", image.values, x_range, y_range, (0.0, 1.0))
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
    parts: list[str | Table | Figure] = []
    if location.findings:
        clearest = location.paths[path_views.clearest_path(location)]
        parts += [
            "Damage echoes the burst. How late the echo comes on one path confines the damage to "
            "a curve, and the image is brightest where the curves of most paths meet.",
            plate_figure(location),
            findings_table(location),
            comparison_table(location),
            path_views.density_figure(clearest),
            path_views.normality_text(clearest),
        ]
    parts.append(path_views.calibration_text(location))
    return [Section(f"Location: {location.state}", (answer(location),), tuple(parts))]


METHODS = (Method(KIND, "Location", Location, default_locations, sections),)
