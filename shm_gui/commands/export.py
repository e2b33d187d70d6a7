"""`shm-gui export`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.wording import counted
from shm_gui.workflows.exchange import export_exchange
from shm_gui.workflows.opening import open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("campaign", type=Path, metavar="CAMPAIGN")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument("--state", nargs="+", default=(), help="export only these states")


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.campaign, progress) as campaign:
        count = export_exchange(campaign, arguments.output, arguments.state, progress)
    path = str(arguments.output)
    emit(arguments, {"file": path, "trials": count}, [f"Wrote {counted(count, 'trial')} to {path}"])
