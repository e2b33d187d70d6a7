"""`shm-gui inspect`."""

import argparse
from collections import Counter
from dataclasses import astuple
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.errors import InputError
from shm_gui.model.presentation import Column, Table
from shm_gui.model.wording import counted
from shm_gui.storage.readers import read_file
from shm_gui.storage.readers.recording import FeatureTable, Recording
from shm_gui.workflows.import_sources import only_exchange_files
from shm_gui.workflows.import_views import rate_text, summarise
from shm_gui.workflows.opening import is_campaign, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.path
    if is_campaign(path) or only_exchange_files([path]):
        with terminal_progress() as progress, open_data(path, progress) as campaign:
            contents = campaign.contents()
        counts = {name: state.record_count for name, state in contents.states.items()}
        _show_states(arguments, counts, contents.simulated)
        return
    with terminal_progress() as progress:
        content = read_file(path, progress)
    if isinstance(content, FeatureTable):
        _show_states(arguments, Counter(content.states), False)
    else:
        _show_recording(arguments, content)


def _show_states(arguments: argparse.Namespace, counts: dict[str, int], simulated: bool) -> None:
    table = Table(
        "States (simulated data)" if simulated else "States",
        (Column("State"), Column("Trials")),
        tuple(counts.items()),
    )
    emit(arguments, {"states": dict(counts), "simulated": simulated}, [table])


def _show_recording(arguments: argparse.Namespace, recording: Recording) -> None:
    traces = recording.segments[0]
    first = max(traces, key=lambda trace: trace.interval_s is not None)
    if first.doubt and not first.interval_s:
        raise InputError(f"{arguments.path}: {first.doubt}.")
    channels = [summarise(trace) for trace in traces]
    timing = "The file does not say its sample rate."
    if first.interval_s:
        timing = (
            f"Sampled every {first.interval_s:.7g} s ({rate_text(1 / first.interval_s)}), "
            f"from {first.start_time_s:.7g} s."
        )
    titles = ("Channel", "Unit", "Samples", "Minimum", "Maximum", "Missing or over range")
    table = Table(
        f"First of {counted(len(recording.segments), 'segment')}" if recording.segments[1:] else "",
        tuple(Column(title, ".6g") for title in titles),
        tuple(map(astuple, channels)),
        note=first.doubt and f"Warning: {first.doubt}.",
    )
    data = {
        "sample_interval_s": first.interval_s,
        "start_time_s": first.start_time_s,
        "segments": len(recording.segments),
        "channels": channels,
        "warnings": [first.doubt] if first.doubt else [],
    }
    emit(arguments, data, [timing, table])
