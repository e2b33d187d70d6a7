"""Locating the damage in one state, against a baseline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.density.estimators import Estimator
from shm_gui.analysis.dispersion import shear_speed_m_s
from shm_gui.analysis.location import imaging
from shm_gui.analysis.location.calibration import Calibration
from shm_gui.analysis.location.findings import Finding
from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.analysis.location.imaging import PlateImage
from shm_gui.analysis.location.loci import intersections, trace_locus
from shm_gui.analysis.location.matched_filter import estimate_burst
from shm_gui.analysis.location.residuals import usable_traces
from shm_gui.analysis.location.settings import LocateSettings, Scattering
from shm_gui.analysis.location.survey import (
    PathSurvey,
    PhaseReader,
    Wiring,
    calibrate_baseline,
    survey_paths,
)
from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Baseline, Contents, Key, Trial
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.geometry import Burst, Point, Setup
from shm_gui.model.layout import Kind, Layout
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis
from shm_gui.workflows.baselines import active_baseline, comparable_trials

KIND = "location"
LOCATE_SETTINGS = Key("locate_settings", LocateSettings())

MOST_PATHS = 4096
MOST_MESH_STEPS = 2000
MOST_CYCLES_ACROSS = 2000
MOST_TRIALS = 200
"""Of the baseline, and of the state. By then the timing tolerance outweighs all noise."""
_CALIBRATION_TRIALS = 8
_MESH_STEPS = 300
_MOST_LOCI = 64
_SHEAR_SHARE = 0.58
"""The speed of SH0 over that of S0, √((1 − ν)/2), for a Poisson's ratio of a third."""


@dataclass(frozen=True, eq=False)
class Location:
    state: str
    baseline: str
    settings: LocateSettings
    mesh: Mesh
    transducers: tuple[Point, ...]
    calibration: Calibration
    waves: Waves
    paths: tuple[PathSurvey, ...]
    image: PlateImage
    comparisons: tuple[PlateImage, ...]
    """The image of each estimator, then the reference methods'; empty if not asked for."""
    loci_m: FloatArray
    """(2, point): x and y of the first echoes' loci, parted by NaN."""
    crossings_m: FloatArray
    notes: tuple[str, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.image.findings

    @property
    def used_paths(self) -> list[PathSurvey]:
        return _used(self.paths, self.settings)


def locatable_states(contents: Contents) -> list[str]:
    """The states that have guided-wave trials outside the active baseline."""
    inside = set(active_baseline(contents).trial_ids)
    trials = contents.usable(Kind.GUIDED)
    if states := list(dict.fromkeys(each.state for each in trials if each.id not in inside)):
        return states
    raise NotReady("Every trial is in the baseline. Record or import a state to inspect.", "import")


def default_locations(contents: Contents) -> list[Analysis[Location]]:
    comparable = comparable_trials(contents, active_baseline(contents)).others
    return [plan_location(contents, state) for state in dict.fromkeys(t.state for t in comparable)]


def plan_location(
    contents: Contents,
    state: str,
    baseline: Baseline | None = None,
    settings: LocateSettings | None = None,
    *,
    compare: bool = True,
) -> Analysis[Location]:
    """What is not given is taken from the campaign. `compare` adds the other methods' images."""
    baseline = baseline or active_baseline(contents)
    settings = settings or contents.get(LOCATE_SETTINGS)
    setup = contents.setup
    comparable = comparable_trials(contents, baseline)
    ids = [trial.id for trial in contents.state(state).trials]
    refused = {each: comparable.refused[each] for each in ids if each in comparable.refused}
    trials = [trial for trial in comparable.others if trial.state == state]
    trials = trials or [trial for trial in comparable.baseline if trial.state == state]
    if not trials:
        cause = next(iter(refused.values()), "it has no usable guided-wave trial")
        raise InputError(f"“{state}” cannot be compared with the baseline: {cause}.")
    wiring = _wiring(comparable.layout, setup)
    mesh = _mesh(setup, settings)
    before, after = _spread(comparable.baseline, MOST_TRIALS), _spread(trials, MOST_TRIALS)
    notes = list(_planning_notes(setup, comparable.layout, wiring, refused))
    if max(len(comparable.baseline), len(trials)) > MOST_TRIALS:
        notes.append(f"At most {MOST_TRIALS} evenly spread trials of each state were used.")

    def compute(campaign: Campaign, progress: Progress) -> Location:
        layout = comparable.layout
        few = _reader(campaign, _spread(before, _CALIBRATION_TRIALS))
        burst = _burst(setup, layout, few(next(iter(wiring)), no_progress))
        calibration = calibrate_baseline(
            wiring, layout, few, burst, settings, part(progress, 0, 0.1)
        )
        waves = _waves(calibration, burst, setup, mesh, settings)
        span = _useful_span(layout, calibration, waves, mesh)
        readers = _reader(campaign, before, span), _reader(campaign, after, span)
        paths = survey_paths(
            wiring, layout, *readers, burst, calibration, settings, part(progress, 0.1, 0.6)
        )
        used = _used(paths, settings)
        images = _images(used, waves, mesh, settings, compare, part(progress, 0.6, 0.98))
        loci = imaging.first_loci(used, waves)
        loci = loci[:: math.ceil(len(loci) / _MOST_LOCI) or 1]
        curves = [np.c_[trace_locus(each, waves, mesh), [np.nan] * 2] for each in loci]
        return Location(
            state=state,
            baseline=baseline.name,
            settings=settings,
            mesh=mesh,
            transducers=setup.transducer_xy_m,
            calibration=calibration,
            waves=waves,
            paths=paths,
            image=images[list(Estimator).index(settings.density) if compare else 0],
            comparisons=tuple(each.thinned() for each in images if compare),
            loci_m=np.hstack([np.empty((2, 0)), *curves], dtype=np.float32),
            crossings_m=intersections(loci, waves, mesh).astype(np.float32),
            notes=(
                *notes,
                *_measurement_notes(setup, settings, burst, calibration, paths, len(after)),
            ),
        )

    return Analysis(
        kind=KIND,
        subject=state,
        result_type=Location,
        compute=compute,
        trials=(*before, *after),
        settings=(settings,),
        baseline=baseline.name,
        depends_on=(len(before), setup, notes, compare),
    )


def _spread(trials: Sequence[Trial], most: int) -> list[Trial]:
    places = np.linspace(0, len(trials) - 1, min(len(trials), most))
    return [trials[round(place)] for place in places]


def _reader(campaign: Campaign, trials: Sequence[Trial], span: range | None = None) -> PhaseReader:
    return lambda phase, progress: campaign.read(trials, phase, span=span, progress=progress)


def _used(paths: Sequence[PathSurvey], settings: LocateSettings) -> list[PathSurvey]:
    return [each for each in paths if not each.fault and each.path.name not in settings.paths_off]


def _wiring(layout: Layout, setup: Setup) -> Wiring:
    places: dict[int | None, Point] = dict(enumerate(setup.transducer_xy_m))
    wiring: dict[int, dict[int, Path]] = {}
    for number, phase in enumerate(layout.phases):
        for slot, sensor in enumerate(phase.sensors):
            start, end = places.get(phase.actuator), places.get(sensor.transducer)
            if start and end and start != end:
                path = Path(layout.path_name(number, slot), start, end)
                wiring.setdefault(number, {})[slot] = path
    if not wiring:
        raise NotReady(
            "Locating needs the transducers' positions, and which of them drives and receives in "
            "each phase. Enter them in the plate editor.",
            "signals/wiring" if places else "signals/plate",
        )
    if (count := sum(map(len, wiring.values()))) > MOST_PATHS:
        raise InputError(f"Locating takes at most {MOST_PATHS:,} paths, and there are {count:,}.")
    if layout.sample_count < 32:
        raise InputError(f"Traces of {counted(layout.sample_count, 'sample')} hold no echo.")
    return wiring


def _mesh(setup: Setup, settings: LocateSettings) -> Mesh:
    points = np.array(setup.transducer_xy_m)
    margin_m = np.ptp(points, axis=0).max() / 3
    low, high = points.min(axis=0) - margin_m, points.max(axis=0) + margin_m
    if setup.plate_size_m:
        low, high = np.zeros(2), np.array(setup.plate_size_m)
        if ((points < -0.01 * high) | (points > 1.01 * high)).any():
            raise NotReady(
                "A transducer lies off the plate. Correct its position.", "signals/plate"
            )
    side_m = float((high - low).max())
    step_m = settings.mesh_step_m or side_m / _MESH_STEPS
    if not 10 <= side_m / step_m <= MOST_MESH_STEPS:
        raise InputError(
            f"On this plate the mesh step must lie between {side_m / MOST_MESH_STEPS * 1e3:.3g} "
            f"and {side_m * 100:.3g} mm."
        )
    return Mesh((float(low[0]), float(low[1])), (float(high[0]), float(high[1])), step_m)


def _burst(setup: Setup, layout: Layout, traces: FloatArray) -> Burst:
    burst = setup.burst
    if burst is None:
        traces = traces[usable_traces(traces)]
        if not len(traces):
            raise InputError("The burst is not stated, and the baseline is too faulty to show it.")
        known = setup.burst_frequency_hz, setup.burst_cycles
        burst = estimate_burst(traces, layout.sample_rate_hz, *known)
    record_s = layout.sample_count / layout.sample_rate_hz
    if not 2 / layout.sample_rate_hz < 1 / burst.frequency_hz <= burst.duration_s < record_s:
        raise InputError(
            f"A burst of {burst.cycles:g} cycles at {burst.frequency_hz / 1e3:g} kHz does not fit "
            f"a record of {record_s * 1e6:.4g} µs at {layout.sample_rate_hz / 1e6:.4g} MS/s."
        )
    return burst


def _waves(
    calibration: Calibration, burst: Burst, setup: Setup, mesh: Mesh, settings: LocateSettings
) -> Waves:
    incident_m_s = scattered_m_s = calibration.speed_m_s
    if settings.scattering == Scattering.CONVERTED:
        shear_m_s = shear_speed_m_s(setup.material) if setup.material else None
        scattered_m_s = settings.converted_speed_m_s or shear_m_s or _SHEAR_SHARE * incident_m_s
    slowest_m_s = min(incident_m_s, scattered_m_s)
    if mesh.diagonal_m / slowest_m_s * burst.frequency_hz > MOST_CYCLES_ACROSS:
        raise InputError(
            f"At {slowest_m_s:.4g} m/s the burst takes over {MOST_CYCLES_ACROSS:,} cycles to cross "
            "the plate. Check the units of the positions, the speed and the delay."
        )
    return Waves(incident_m_s, scattered_m_s, burst.frequency_hz, burst.duration_s)


def _useful_span(layout: Layout, calibration: Calibration, waves: Waves, mesh: Mesh) -> range:
    """The samples up to the latest first echo that any point of the plate could give."""
    travel_s = mesh.diagonal_m * (1 / waves.incident_m_s + 1 / waves.scattered_m_s)
    end_s = calibration.delay_s + travel_s + 2 * waves.duration_s
    return range(max(int(np.searchsorted(layout.time_s, end_s)), 32))


def _images(
    used: Sequence[PathSurvey],
    waves: Waves,
    mesh: Mesh,
    settings: LocateSettings,
    compare: bool,
    progress: Progress,
) -> tuple[PlateImage, ...]:
    estimators = list(Estimator) if compare else [settings.density]
    images = []
    for done, estimator in enumerate(estimators):
        step = part(progress, done / 4, (done + 1) / 4)
        step(0.0, "Fusing the paths")
        images.append(imaging.probability_image(used, waves, mesh, estimator, settings, step))
    if compare:
        loci = imaging.first_loci(used, waves)
        images.append(imaging.delay_and_sum(used, waves, mesh))
        images.append(imaging.empirical_image(loci, waves, mesh, part(progress, 0.75, 1)))
    return tuple(images)


def _planning_notes(
    setup: Setup, layout: Layout, wiring: Wiring, refused: dict[int, str]
) -> Iterator[str]:
    if refused:
        yield f"Unlike the baseline in their layout, so left out: trial {listed(refused)}."
    channels = sum(len(phase.sensors) for phase in layout.phases)
    if unplaced := channels - sum(map(len, wiring.values())):
        yield f"Left out for want of two different positions: {counted(unplaced, 'path')}."
    if setup.plate_size_m is None:
        yield "The plate's size is not stated, so the image covers the transducers and a margin."


def _measurement_notes(
    setup: Setup,
    settings: LocateSettings,
    burst: Burst,
    calibration: Calibration,
    paths: Sequence[PathSurvey],
    trials: int,
) -> Iterator[str]:
    if setup.burst is None:
        yield (
            f"The burst is not stated in full. Its spectrum suggests {burst.cycles:g} cycles at "
            f"{burst.frequency_hz / 1e3:.3g} kHz."
        )
    if off := [each.path.name for each in paths if each.path.name in settings.paths_off]:
        yield f"Switched off: {listed(off, 3)}."
    if faulty := [each.path.name for each in paths if each.fault]:
        yield f"Left out as faulty: {listed(faulty, 4)}."
    if partial := [each.path.name for each in paths if 0 < each.trial_count < trials]:
        yield f"Some trials were over range or faulty, and left out, on {listed(partial, 4)}."
    if 2 * calibration.fitted.sum() < np.isfinite(calibration.travel_s).sum():
        yield (
            "Most direct waves do not fit this speed and delay. Check the transducers' positions "
            "and the wiring."
        )
