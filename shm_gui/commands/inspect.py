"""`shm-gui inspect`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.presentation import Column, Table
from shm_gui.workflows.opening import open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE")


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.path, progress) as campaign:
        contents = campaign.contents()
    counts = {name: state.record_count for name, state in contents.states.items()}
    table = Table(
        "States (simulated data)" if contents.simulated else "States",
        (Column("State"), Column("Trials")),
        tuple(counts.items()),
    )
    emit(arguments, {"states": counts, "simulated": contents.simulated}, [table])
