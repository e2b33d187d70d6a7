"""`shm-gui modes`."""

import argparse
from pathlib import Path

from shm_gui.analysis.modal.identify import ModalSettings
from shm_gui.analysis.modal.picking import Picks
from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.workflows import modes_views
from shm_gui.workflows.modes import MODAL_SETTINGS, plan_modes
from shm_gui.workflows.opening import open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a campaign or an exchange .npz of accelerations"
    )
    parser.add_argument("--state", metavar="STATE", help="default: the first with such records")
    add_setting_options(parser, ModalSettings)


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.data, progress) as campaign:
        contents = campaign.contents()
        settings = with_options(contents.get(MODAL_SETTINGS), arguments)
        analysis = plan_modes(contents, arguments.state, settings, Picks())
        result = analysis.compute(campaign, progress)
    simulated = any(trial.simulated for trial in analysis.trials)
    modes = [
        {
            "frequency_hz": mode.frequency_hz,
            "frequency_spread_hz": mode.frequency_spread_hz,
            "damping_ratio": mode.damping_ratio,
            "damping_spread": mode.damping_spread,
            "shape": mode.shape,
        }
        for mode in result.modes
    ]
    emit(
        arguments,
        {
            "state": result.state,
            "simulated": simulated,
            "notes": result.found.notes,
            "modes": modes,
        },
        [
            *["Simulated data."] * simulated,
            modes_views.answer(result),
            modes_views.mode_table(result),
        ],
    )
