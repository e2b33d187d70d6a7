"""Reading state, trial, phase and sensor from the names of folders and files."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from shm_gui.model.progress import Progress
from shm_gui.model.wording import natural_key
from shm_gui.workflows.import_plan import FileChoice
from shm_gui.workflows.import_sources import Source, Survey, parts_below


def _tag(words: str) -> str:
    return rf"(?<![a-z])(?:{words})[-_ ]?([0-9]{{1,3}})(?![0-9])"


_PAIRS = [
    re.compile(_tag(first) + r"[-_ >]*" + _tag(second).removeprefix("(?<![a-z])"), re.I)
    for first, second in [
        ("actuator|act|transmitter|tx|a", "sensor|receiver|rx|s"),
        ("pzt|p|t|(?<![0-9])", "to[-_ ]?(?:pzt|p|t)?"),
        ("pzt", "pzt"),
    ]
]
_ACTUATOR = re.compile(_tag("actuator|act|transmitter|tx"), re.I)
_PHASE = re.compile(_tag("phase|ph"), re.I)
_TRANSDUCER = re.compile(_tag("pzt"), re.I)
_SENSOR = re.compile(_tag("sensor|receiver|rx"), re.I)
_CHANNEL = re.compile(_tag("channel|chan|ch|^(?-i:C)(?=[1-8][-_A-Za-z].*[0-9]{5})"), re.I)
_CLOCK = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}[-_T ][0-9]{2}[-_.:h]?[0-9]{2}[-_.:m]?[0-9]{2}")
_TRIAL_WORDS = r"(?<![a-z])(?:trial|run|rep|repeat|shot|test|record|rec|measurement|meas|acq|all|t)"
_TRIAL = re.compile(_TRIAL_WORDS + r"[-_ ]?[0-9]+", re.I)
_LAST_NUMBER = re.compile(r"\(?[0-9]+\)?$")
_SAYS_NOTHING = re.compile(r"(?i)scope|tek|newfile|rigolds|sds|signal|data|trace|wave(form)?|.?")
_EDGES = "-_ ."


@dataclass(frozen=True)
class Tags:
    """What a name says. Numbers count from 1."""

    rest: str
    phase: int | None = None
    actuator: int | None = None
    receiver: int | None = None
    channel: int | None = None


def read_tags(name: str, *, one_channel: bool = True) -> Tags:
    """A name of several channels cannot name a sensor, so there "PZT2" is the actuator."""

    def take(pattern: re.Pattern[str]) -> list[int]:
        nonlocal name
        if not (match := pattern.search(name)):
            return []
        name = name[: match.start()].rstrip(_EDGES) + name[match.end() :]
        return [int(number) for number in match.groups()]

    phase = take(_PHASE)
    pair = next(filter(None, map(take, _PAIRS)), [])
    actuator = pair[:1] or take(_ACTUATOR) or ([] if one_channel else take(_TRANSDUCER))
    receiver = pair[1:] or (take(_SENSOR) or take(_TRANSDUCER) if one_channel else [])
    channel = take(_CHANNEL) if one_channel else []
    numbers = (found[0] if found else None for found in (phase, actuator, receiver, channel))
    return Tags(name.strip(_EDGES), *numbers)


def is_trial_name(name: str) -> bool:
    return bool(_TRIAL.fullmatch(name) or _CLOCK.fullmatch(name))


@dataclass(frozen=True)
class _Place:
    source: Source
    folders: tuple[str, ...]
    stem: str
    tags: Tags


def propose_files(survey: Survey, progress: Progress) -> tuple[list[FileChoice], list[Tags]]:
    """A choice for every file, and for every recording what its path says."""
    places = []
    for source in survey.sources:
        progress(0, "Reading the names")
        if source.segments:
            places.append(_place(source, survey.root))
    states = _states(places, survey)
    lowest_phase = min(
        (each.tags.phase for each in places if each.tags.phase is not None), default=1
    )
    lowest_pzt = min(
        (each.tags.actuator for each in places if each.tags.actuator is not None), default=1
    )
    choices = {}
    for place, state in zip(places, states, strict=True):
        tags = place.tags
        # Some benches count from zero.
        phase = 1 if tags.actuator is None else tags.actuator + (lowest_pzt == 0)
        phase = phase if tags.phase is None else tags.phase + (lowest_phase == 0)
        sensor = ""
        if len(place.source.signals) == 1 and tags.receiver is not None:
            sensor = f"Sensor {tags.receiver}"
        elif tags.channel is not None:
            sensor = f"CH{tags.channel}"
        choices[place.source] = FileChoice(place.source, state, 1, phase, sensor)
    for choice, trial in zip(
        choices.values(), _trials(places, list(choices.values())), strict=True
    ):
        choices[choice.source] = replace(choice, trial=trial)
    files = [choices.get(source, FileChoice(source)) for source in survey.sources]
    return files, [place.tags for place in places]


def _place(source: Source, root: Path) -> _Place:
    one_channel = len(source.signals) == 1
    *folders, name = parts_below(root, source.path)
    stem = Path(name).stem
    # Keysight appends the channel's number: scope_7_2 is channel 2 of scope_7.
    if one_channel and re.fullmatch(rf".*[0-9]_{re.escape(source.signals[0].name)}", stem):
        stem = re.sub(r"_([0-9])$", r"_CH\1", stem)
    found = [read_tags(part, one_channel=one_channel) for part in [*folders, stem]]
    numbers = (
        next((getattr(tags, key) for tags in found[::-1] if getattr(tags, key) is not None), None)
        for key in ("phase", "actuator", "receiver", "channel")
    )
    kept = tuple(tags.rest for tags in found[:-1] if tags.rest)
    return _Place(source, kept, found[-1].rest, Tags("", *numbers))


def _prefix(stem: str) -> str:
    """A file's name without the time or the number that tells its trials apart."""
    bare = _TRIAL.sub("", _CLOCK.sub("", stem))
    # In "T20_3" the last number counts the trials, and T20 is no trial but a state.
    counted_last = bare == stem or re.fullmatch(r"[-_ ]+[0-9]+", bare)
    return (_LAST_NUMBER.sub("", stem) if counted_last else bare).strip(_EDGES)


def _states(places: list[_Place], survey: Survey) -> list[str]:
    stems: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for place in places:
        stems[place.folders].add(place.stem)
    several_tops = len({folders[:1] for folders in stems}) > 1

    def state_folders(folders: tuple[str, ...]) -> tuple[str, ...]:
        # Under a state's folder, a folder of one trial with a bare number is that trial.
        if len(folders) > 1 and folders[-1].isdecimal() and len(stems[folders]) == 1:
            folders = folders[:-1]
        return tuple(
            name
            for depth, name in enumerate(folders)
            # "test1" and "test2" with many files each are two states, not two trials.
            if not is_trial_name(name)
            or (depth == 0 and several_tops and _holds_trials(stems[folders]))
        )

    groups: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for folders, names in stems.items():
        groups[state_folders(folders)] |= names
    split = {
        folders: _prefixes_are_states(names, bool(folders)) for folders, names in groups.items()
    }
    home = next((name for name in survey.root.parts[:0:-1] if not is_trial_name(name)), "Imported")
    states = []
    for place in places:
        folders, prefix = state_folders(place.folders), _prefix(place.stem)
        state = " ".join(filter(None, [*folders, prefix if split[folders] else ""]))
        if not state and not survey.root_given:
            telling = re.search(r"[^\W\d_]", prefix) and not _SAYS_NOTHING.fullmatch(prefix)
            state = place.stem if len(places) == 1 else prefix if telling else ""
        states.append(" ".join((state or home).split())[:200])
    return states


def _holds_trials(stems: set[str]) -> bool:
    return len(stems) > 1 and len(set(map(_prefix, stems))) == 1 and "kHz" not in min(stems)


def _prefixes_are_states(stems: set[str], in_state_folder: bool) -> bool:
    """True of healthy_1 and cracked_1, and of 2mm_1, 2mm_2, 4mm_1; not of 1a, 2a, 3a."""
    prefixes = Counter(map(_prefix, stems))
    if len(prefixes) < 2 or in_state_folder:
        # A folder that is a state already is divided only into groups of several trials.
        return len(prefixes) > 1 and min(prefixes.values()) > 1
    words = {re.sub(r"[0-9]+", "", prefix) for prefix in prefixes}
    telling = len(words) > 1 and not all(map(_SAYS_NOTHING.fullmatch, words))
    return telling or len(stems) > len(prefixes)


def _trials(places: list[_Place], choices: list[FileChoice]) -> list[int]:
    """Files that differ only in phase or sensor are one trial."""
    keys = [(*place.folders, place.stem, place.source.path.suffix) for place in places]
    slots = [(choice.state, choice.phase, choice.sensor) for choice in choices]
    # Where a counter runs on through all the phases, the nth file of each belongs to trial n.
    shared = len(set(keys)) < len(keys)
    groups = [slot[:1] if shared else slot for slot in slots]
    members: dict[object, set[tuple[str, ...]]] = defaultdict(set)
    for group, key in zip(groups, keys, strict=True):
        members[group].add(key)
    numbers = {
        (group, key): number
        for group, found in members.items()
        for number, key in enumerate(
            sorted(sorted(found), key=lambda key: [*map(natural_key, key)]), 1
        )
    }
    return [numbers[pair] for pair in zip(groups, keys, strict=True)]
