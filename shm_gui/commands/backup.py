"""`shm-gui backup`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.errors import InputError
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_copy import save_copy


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("campaign", type=Path, metavar="CAMPAIGN")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="COPY")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.output
    if path.exists():
        raise InputError(f"{path}: already exists. Choose another name for the copy.")
    with terminal_progress() as progress, Campaign.open(arguments.campaign, read_only=True) as data:
        save_copy(data, path, progress)
    emit(arguments, {"campaign": str(path)}, [f"Wrote and verified {path}"])
