"""`shm-gui capture`."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.instruments.link import TrafficLog
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.instruments.wiring import Shot, Wiring
from shm_gui.model.contents import Contents
from shm_gui.model.errors import InputError
from shm_gui.model.wording import counted, listed
from shm_gui.workflows.bench import (
    VIRTUAL_CONDITIONS,
    Connection,
    check_conditions,
    fitted_conditions,
    save_log,
    virtual_setup,
)
from shm_gui.workflows.bench_profiles import load_profiles
from shm_gui.workflows.capture import Observer, record, resume, stopped_run
from shm_gui.workflows.capture_plan import (
    RECORD_SETTINGS,
    BurstDesign,
    RecordSettings,
    Run,
    RunPlan,
    burst_design,
    check_run,
    plan_run,
)
from shm_gui.workflows.opening import open_or_create


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("campaign", type=Path, metavar="CAMPAIGN")
    bench = parser.add_mutually_exclusive_group(required=True)
    bench.add_argument("--virtual", action="store_true", help="record from the virtual bench")
    bench.add_argument("--bench", metavar="NAME", help="a bench profile saved in the window")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--state", metavar="NAME", help="the state that the trials join")
    what.add_argument("--resume", action="store_true", help="finish the run that was stopped")
    parser.add_argument(
        "--phases", type=int, nargs="+", default=(), metavar="PZT", help="who drives; default: all"
    )
    parser.add_argument("--as-baseline", action="store_true", help="make it the active baseline")
    parser.add_argument("--log", type=Path, metavar="FILE", help="write the traffic log here")
    classes = (RunPlan, BurstDesign, RecordSettings, Wiring, VirtualModels, Conditions)
    add_setting_options(parser, *classes)


def run(arguments: argparse.Namespace) -> None:
    profile = BenchProfile() if arguments.virtual else _saved_profile(arguments.bench)
    models = with_options(VirtualModels(), arguments) if arguments.virtual else None
    saved: list[int] = []

    def report_saved(number: int) -> None:
        saved.append(number)
        print(f"saved trial {number}", file=sys.stderr if arguments.json else None, flush=True)

    with open_or_create(arguments.campaign) as campaign:
        contents = campaign.contents()
        planned = _plan(arguments, contents, profile)
        if warning := check_run(contents, planned):
            print(f"shm-gui: {warning}", file=sys.stderr)
        profile = replace(profile, wiring=planned.wiring)
        with (
            _ending_cleanly(arguments.log) as log,
            closing(Connection(profile, log, _ask, models)) as bench,
            terminal_progress() as progress,
        ):
            if models:
                plate = contents.get(VIRTUAL_CONDITIONS) if arguments.resume else Conditions()
                setup = virtual_setup(contents, planned.wiring)
                conditions = with_options(fitted_conditions(setup, plate), arguments)
                check_conditions(setup, conditions)
                bench.set_plate(setup, conditions)
            observer = Observer(progress, saved=report_saved)
            if arguments.resume:
                resume(campaign, bench, observer)
            else:
                record(campaign, bench, planned, observer)
    state, kind = planned.plan.state, "simulated trial" if models else "trial"
    emit(
        arguments,
        {"state": state, "trials": len(saved), "simulated": planned.simulated},
        [f"Recorded {counted(len(saved), kind)} of {state}."],
    )


def _plan(arguments: argparse.Namespace, contents: Contents, profile: BenchProfile) -> Run:
    if arguments.resume:
        return stopped_run(contents)
    actuators = tuple(number - 1 for number in arguments.phases)
    plan = RunPlan(arguments.state, actuators, arguments.as_baseline)
    design = with_options(burst_design(contents), arguments)
    return plan_run(
        contents,
        with_options(profile.wiring, arguments),
        design,
        with_options(contents.get(RECORD_SETTINGS), arguments),
        with_options(plan, arguments),
        simulated=arguments.virtual,
    )


def _saved_profile(name: str) -> BenchProfile:
    profiles = load_profiles()
    if name not in profiles:
        raise InputError(
            f"There is no bench profile “{name}”. The saved ones are: {listed(profiles) or 'none'}."
        )
    return profiles[name]


@contextmanager
def _ending_cleanly(log_path: Path | None) -> Iterator[TrafficLog]:
    """Treat a polite kill like Ctrl+C, so that the output goes off and the log is written."""
    log = TrafficLog()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield log
    finally:
        signal.signal(signal.SIGTERM, previous)
        if log_path:
            save_log(log, log_path)


def _ask(_: Shot, steps: list[str]) -> None:
    print("\nThe output is off.", *steps, "Then press Enter.", sep="\n", file=sys.stderr)
    if not sys.stdin.readline():
        raise InputError("Nobody confirmed the wiring. Go on with --resume at a terminal.")
