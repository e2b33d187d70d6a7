"""`shm-gui report`."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.contents import DETAILS, Details
from shm_gui.model.errors import InputError
from shm_gui.model.progress import part
from shm_gui.model.wording import counted
from shm_gui.storage.files import replacing
from shm_gui.ui.launch import start_qt
from shm_gui.workflows.opening import open_data
from shm_gui.workflows.report import gather_report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "campaign", type=Path, metavar="CAMPAIGN", help="or an exchange .npz or a feature table"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.pdf")
    parser.add_argument(
        "--baseline", metavar="STATE", help="default: the active baseline, else the first state"
    )
    for field in fields(Details):
        parser.add_argument(f"--{field.name}", help="for page one; default: as in the campaign")


def run(arguments: argparse.Namespace) -> None:
    path: Path = arguments.output
    if path.suffix.lower() != ".pdf":
        raise InputError(f"{path}: the name of a report ends in .pdf.")
    given = {field.name: getattr(arguments, field.name) for field in fields(Details)}
    with terminal_progress() as progress, replacing(path) as draft:
        with open_data(arguments.campaign, part(progress, 0, 0.1)) as campaign:
            details = replace(
                campaign.contents().get(DETAILS),
                **{name: text for name, text in given.items() if text is not None},
            )
            report = gather_report(
                campaign, part(progress, 0.1, 0.6), baseline=arguments.baseline, details=details
            )
        start_qt(needs_display=False)
        from shm_gui.ui.report.pdf import Printer

        printer = Printer(report)
        for fraction in printer.steps():
            progress(0.6 + 0.4 * fraction, "Drawing pages")
        draft.write_bytes(printer.content)
    pages = printer.page_count
    emit(
        arguments,
        {"file": str(path), "pages": pages},
        [f"Wrote {counted(pages, 'page')} to {path}"],
    )
