"""A virtual DAQ970A with one 4 × 8 matrix card."""

import time

from shm_gui.instruments.virtual.instrument import Fault, VirtualInstrument, on
from shm_gui.instruments.virtual.rig import Rig

_RELAYS = r"\(@((?:\d[1-4][1-8],?)+)\)"
_SETTLING_S = 0.001


class VirtualMatrix(VirtualInstrument):
    identity = "Keysight Technologies,DAQ970A,VIRTUAL,A.02.04-01.00-02.04-00.02-02.00-03-03"

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = rig
        self.closed: set[str] = set()
        self._settled_at = 0.0

    @on(r"SYST:CTYP\? ([1-3])00")
    def _card(self, slot: str) -> str:
        model = "DAQM904A" if int(slot) == self.rig.wiring.matrix_slot else "0"
        return f"Keysight Technologies,{model},0,0"

    @on(f"ROUT:(OPEN|CLOS) {_RELAYS}")
    def _move(self, verb: str, relays: str) -> None:
        named = set(relays.split(","))
        if verb == "CLOS":
            self.closed |= named
        elif not (self.closed and self.fails_with(Fault.STUCK_RELAY)):
            self.closed -= named
        self._settled_at = time.monotonic() + _SETTLING_S
        inputs = enumerate(self.rig.wiring.receiver_inputs, 2)
        self.rig.connect(self._columns(1), {number: self._columns(row) for row, number in inputs})

    def _columns(self, row: int) -> set[int]:
        start = f"{self.rig.wiring.matrix_slot}{row}"
        return {int(relay[2]) - 1 for relay in self.closed if relay.startswith(start)}

    @on(r"ROUT:DONE\?")
    def _done(self) -> str:
        return "1" if time.monotonic() >= self._settled_at else "0"

    @on(rf"ROUT:CLOS\? {_RELAYS}")
    def _states(self, relays: str) -> str:
        return ",".join("1" if relay in self.closed else "0" for relay in relays.split(","))
