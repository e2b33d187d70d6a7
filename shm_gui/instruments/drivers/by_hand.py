"""The operator as the switch."""

from collections.abc import Callable

from shm_gui.instruments.wiring import Shot
from shm_gui.model.geometry import transducer_name

Rewire = Callable[[Shot, list[str]], None]
"""Shows the operator the steps that wire a shot, and returns once they are done."""


class ByHand:
    def __init__(self, rewire: Rewire, receiver_inputs: tuple[int, ...]) -> None:
        self._rewire = rewire
        self._inputs = receiver_inputs
        self._wired: Shot | None = None

    def route(self, shot: Shot) -> None:
        if shot != self._wired:
            # If the operator stops halfway, nobody knows where the cables are.
            before, self._wired = self._wired, None
            self._rewire(shot, self._steps(before, shot))
            self._wired = shot

    def release(self) -> None:
        """Cables may be moved between runs, so the next run names every one."""
        self._wired = None

    def _steps(self, before: Shot | None, shot: Shot) -> list[str]:
        """In this order the generator and a scope input are never on one transducer."""
        was = dict(zip(before.inputs, before.receivers, strict=True)) if before else {}
        wanted = dict(zip(shot.inputs, shot.receivers, strict=True))
        steps = []
        for number in self._inputs:
            if number not in wanted and (before is None or number in was):
                steps.append(f"Leave scope input {number} unplugged.")
            elif wanted.get(number) != was.get(number):
                steps.append(f"Plug scope input {number} into {transducer_name(wanted[number])}.")
        if before is not None and before.actuator == shot.actuator:
            return steps
        return [
            "Unplug the generator from the plate.",
            *steps,
            f"Plug the generator into {transducer_name(shot.actuator)}.",
        ]
