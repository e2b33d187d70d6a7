"""Test connection: one shot, with the instrument's error queue read after every command."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from shm_gui.instruments.bench import Bench
from shm_gui.instruments.interfaces import Driver
from shm_gui.instruments.link import InstrumentError
from shm_gui.instruments.profile import Recording
from shm_gui.instruments.wiring import Shot


@dataclass(frozen=True)
class Check:
    step: str
    commands: int
    problems: tuple[str, ...]


def check_bench(bench: Bench, shot: Shot, recording: Recording) -> list[Check]:
    """Both instruments are always set up, but the output goes on only if all is well so far."""
    set_up: dict[str, Callable[[], object]] = {
        "Set up the generator": partial(bench.prepare_generator, recording),
        "Set up the oscilloscope": partial(bench.prepare_scope, recording),
    }
    live: dict[str, Callable[[], object]] = {
        "Switch, then turn the output on": partial(bench.drive, shot),
        "Arm, fire and read": partial(bench.fire, shot, recording),
    }
    checks = [_check(bench, step, action) for step, action in set_up.items()]
    for step, action in live.items():
        if not any(check.problems for check in checks):
            checks.append(_check(bench, step, action))
    return [*checks, _check(bench, "Turn the output off", bench.switch_off)]


def _check(bench: Bench, step: str, action: Callable[[], object]) -> Check:
    commands: list[str] = []
    problems: list[str] = []

    def audit(driver: Driver, command: str) -> None:
        commands.append(command)
        problems.extend(
            f"The {driver.link.role} refused {command}: {error}" for error in driver.errors()
        )

    for driver in bench.drivers:
        driver.link.after_command = partial(audit, driver)
    try:
        action()
    except InstrumentError as error:
        problems.append(str(error))
    finally:
        for driver in bench.drivers:
            driver.link.after_command = None
    return Check(step, len(commands), tuple(problems))
