"""`shm-gui self-test`."""

import argparse
from pathlib import Path

from shm_gui.commands.console import emit, terminal_progress
from shm_gui.model.presentation import Column, Table
from shm_gui.ui.launch import start_qt


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--screenshots", type=Path, metavar="DIR", help="one PNG a workspace")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")


def run(arguments: argparse.Namespace) -> int:
    application = start_qt(needs_display=False)
    from shm_gui.ui.self_test import self_test

    with terminal_progress() as progress:
        faults = self_test(application, arguments.screenshots, arguments.theme, progress)
    passed = not any(faults.values())
    checks = {name: fault or "ok" for name, fault in faults.items()}
    table = Table(
        "Self-test passed" if passed else "Self-test FAILED",
        (Column("Check"), Column("Result")),
        tuple(checks.items()),
    )
    emit(arguments, {"passed": passed, "checks": checks}, [table])
    return 0 if passed else 1
