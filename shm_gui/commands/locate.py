"""`shm-gui locate`."""

import argparse
from dataclasses import replace
from pathlib import Path

from shm_gui.analysis.location.settings import LocateSettings
from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.model.errors import InputError
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.locate import LOCATE_SETTINGS, plan_location
from shm_gui.workflows.locate_path_views import calibration_text
from shm_gui.workflows.locate_views import answer, comparison_table, findings_table
from shm_gui.workflows.opening import open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a campaign or an exchange .npz")
    parser.add_argument(
        "--baseline", metavar="STATE", help="a state or a saved baseline; default: the active one"
    )
    parser.add_argument("--state", required=True, help="the state in which to look for damage")
    parser.add_argument(
        "--without", nargs="+", metavar="PATH", help="paths to switch off, such as 'PZT1 to PZT3'"
    )
    parser.add_argument("--compare", action="store_true", help="add every other method's peak")
    add_setting_options(parser, LocateSettings)


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.data, progress) as campaign:
        contents = campaign.contents()
        settings = with_options(contents.get(LOCATE_SETTINGS), arguments)
        settings = replace(settings, paths_off=tuple(arguments.without or settings.paths_off))
        baseline = named_baseline(contents, arguments.baseline)
        location = plan_location(
            contents, arguments.state, baseline, settings, compare=arguments.compare
        ).compute(campaign, progress)
        if unknown := {*(arguments.without or ())} - {each.path.name for each in location.paths}:
            raise InputError(f"There is no path “{min(unknown)}”.")
    words = answer(location)
    emit(
        arguments,
        {
            "damage": location.findings,
            "answer": f"{words.headline}. {words.detail}",
            "speed_m_s": location.calibration.speed_m_s,
            "delay_s": location.calibration.delay_s,
            "peaks_m": {image.method: image.peak for image in location.comparisons},
            "simulated": contents.simulated,
            "notes": location.notes,
        },
        [
            *(["Simulated data."] if contents.simulated else []),
            words,
            *([findings_table(location)] if location.findings else []),
            *([comparison_table(location)] if arguments.compare else []),
            calibration_text(location),
        ],
    )
