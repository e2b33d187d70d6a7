"""Corrections to a plan, as the cells of its two tables are edited."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatch

from shm_gui.model.errors import InputError
from shm_gui.storage.campaign import checked_name
from shm_gui.workflows.import_plan import ChannelChoice, FileChoice, Plan, Use

_LARGEST_NUMBER = 999_999


def edit_files(plan: Plan, rows: Sequence[int], heading: str, text: str) -> Plan:
    """Give these files the same value. A cell that does not apply to a file stays as it is."""
    if heading == "State":
        return plan.with_state(text.strip(), rows)
    changes: dict[str, Callable[[FileChoice], FileChoice]] = {
        "Import": lambda file: replace(file, included=text == "yes"),
        "Trial": lambda file: replace(file, trial=whole_number(text)),
        "Phase": lambda file: replace(file, phase=whole_number(text)),
        "Sensor": lambda file: (
            replace(file, sensor=text.strip() and checked_name(text.strip()))
            if len(file.source.signals) == 1
            else file
        ),
    }
    files = list(plan.files)
    for row in rows:
        files[row] = changes[heading](files[row])
    return replace(plan, files=tuple(files))


def edit_channels(plan: Plan, rows: Sequence[int], heading: str, text: str) -> Plan:
    def number() -> int | None:
        return whole_number(text) if text.strip() else None

    changes: dict[str, Callable[[ChannelChoice], ChannelChoice]] = {
        "Import": lambda each: replace(each, use=Use.SENSOR if text == "yes" else Use.IGNORE),
        "Drive": lambda each: replace(each, use=Use.DRIVE if text == "yes" else Use.SENSOR),
        "PZT": lambda each: replace(each, transducer=number()),
        "Phase": lambda each: replace(each, phase=number()),
    }
    labels = list(plan.labels())
    return plan.with_channels(
        {labels[row]: changes[heading](plan.channel(labels[row])) for row in rows}
    )


def choose_files(plan: Plan, pattern: str) -> Plan:
    """Include just the new files whose names contain this text, in which * stands for anything."""
    files = (
        replace(file, included=fnmatch(file.source.path.name.lower(), f"*{pattern.lower()}*"))
        if not file.imported_as
        else file
        for file in plan.files
    )
    return replace(plan, files=tuple(files))


def whole_number(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= float(text) <= _LARGEST_NUMBER:
        raise InputError(f"“{text}” is not a whole number from 1.")
    return int(text)
