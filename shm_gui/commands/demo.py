"""`shm-gui demo`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.workflows.demos import write_demo


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=["plate", "hole", "bogie"])
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="CAMPAIGN")


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress:
        write_demo(arguments.name, arguments.output, progress)
    path = str(arguments.output)
    emit(arguments, {"campaign": path, "simulated": True}, [f"Wrote simulated data to {path}"])
