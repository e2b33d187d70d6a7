"""`shm-gui import`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.wording import counted
from shm_gui.workflows.importing import import_files
from shm_gui.workflows.opening import open_or_create


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("campaign", type=Path, metavar="CAMPAIGN")
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    parser.add_argument("--state", metavar="NAME", help="put every trial into this state")


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_or_create(arguments.campaign) as campaign:
        count = len(import_files(campaign, arguments.paths, arguments.state, progress))
    emit(arguments, {"trials": count}, [f"Imported {counted(count, 'trial')}."])
