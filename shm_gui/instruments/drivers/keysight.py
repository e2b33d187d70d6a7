"""Keysight, Agilent and HP: InfiniiVision scopes, 33500B generators and the 34970A matrix."""

import math

from shm_gui.instruments.interfaces import (
    CHECK_RELAYS,
    CHECK_TRIGGER,
    SEND_LOG,
    Driver,
    Generator,
    Oscilloscope,
    Trace,
    burst_samples,
)
from shm_gui.instruments.link import Link
from shm_gui.instruments.wiring import GENERATOR_ROW, MATRIX_COLUMNS, MATRIX_ROWS, Shot
from shm_gui.model.geometry import Burst

_MAKER = "(KEYSIGHT|AGILENT|HEWLETT)[^,]*,"
_RUNNING = 8
_MISSING_SAMPLE = -32768


class InfiniiVision(Oscilloscope):
    recognises = _MAKER + "(DSO|MSO|EDU)-?X"
    depths = (10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000)

    def _configure(self, timebase_s: float, depth: int) -> None:
        self._for_each_input(":CHAN{n}:DISP 1", ":CHAN{n}:PROB 1", ":CHAN{n}:OFFS 0")
        self.link.write(
            ":STOP",  # Raw points can be chosen only while stopped.
            ":ACQ:TYPE NORM",
            f":TIM:SCAL {timebase_s:g}",
            ":TIM:REF CENT",
            ":TIM:POS 0",
            ":WAV:FORM WORD",
            ":WAV:BYT LSBF",
            ":WAV:UNS 0",
            ":WAV:POIN:MODE RAW",
            f":WAV:POIN {depth}",
        )

    def _set_trigger(self, number: int | None, level_v: float) -> None:
        self.link.write(
            ":TRIG:MODE EDGE",
            f":TRIG:SOUR {f'CHAN{number}' if number else 'EXT'}",
            ":TRIG:SLOP POS",
            f":TRIG:LEV {level_v:g}",
            ":TRIG:SWE NORM",
        )

    def set_scale(self, number: int, volts_per_division: float) -> None:
        self.link.write(f":CHAN{number}:SCAL {volts_per_division:g}")

    def _start(self) -> None:
        self.link.write(":STOP")
        # Reading the armed and triggered events clears those of the last sweep.
        for query in ("*OPC?", ":AER?", ":TER?"):
            self.link.query(query)
        self.link.write(":SING")

    def _armed(self) -> bool:
        return self.link.number(":AER?") == 1

    def _finished(self) -> bool:
        return not int(self.link.number(":OPER:COND?")) & _RUNNING

    def wait(self) -> None:
        super().wait()
        if self.link.number(":TER?") != 1:
            raise self.link.fault("stopped without a trigger", CHECK_TRIGGER)

    def read(self, number: int) -> Trace:
        self.link.write(f":WAV:SOUR CHAN{number}")
        _, _, points, _, x_step, x_origin, x_reference, y_step, y_origin, y_reference = (
            self._preamble(":WAV:PRE?")
        )
        codes = self._codes([self.link.block(":WAV:DATA?")], "<i2", points)
        if codes.min() == _MISSING_SAMPLE:
            raise self.link.fault("sent a record with samples missing", SEND_LOG)
        volts = (codes - y_reference) * y_step + y_origin
        return Trace(volts, x_origin - x_reference * x_step, x_step)


class Keysight33500(Generator):
    recognises = _MAKER + r"33[56]\d\d"

    def configure(self, burst: Burst, amplitude_vpp: float) -> None:
        source = f"SOUR{self.channel}"
        # This stays under the slowest model's 160 MS/s for every burst that the bench allows.
        count = math.ceil(64 * burst.cycles)
        self.link.write(f"OUTP{self.channel}:LOAD INF", f"{source}:DATA:VOL:CLE", "FORM:BORD SWAP")
        samples = burst_samples(burst, count).astype("<f4")
        self.link.upload_block(f"{source}:DATA:ARB SHM,", samples.tobytes())
        self.link.write(
            f"{source}:FUNC:ARB SHM",
            f"{source}:FUNC ARB",
            f"{source}:FUNC:ARB:SRAT {count / burst.duration_s:.9g}",
            f"{source}:VOLT:UNIT VPP",
            f"{source}:VOLT {amplitude_vpp:g}",
            f"{source}:VOLT:OFFS 0",
            f"{source}:BURS:MODE TRIG",
            f"{source}:BURS:NCYC 1",
            f"TRIG{self.channel}:SOUR BUS",
            f"{source}:BURS:STAT ON",
            "OUTP:TRIG ON",
        )
        self._confirm("the amplitude", self.link.number(f"{source}:VOLT?"), amplitude_vpp)

    def fire(self) -> None:
        self.link.write("*TRG")


class Matrix(Driver):
    """A 4 × 8 card: the generator on row 1, scope inputs on the rest, a transducer a column."""

    recognises = _MAKER + "(3497[02]A|DAQ97[03]A)"

    def __init__(self, link: Link, slot: int) -> None:
        super().__init__(link)
        self._slot = slot
        self._all = [
            self._relay(row, column)
            for row in range(1, MATRIX_ROWS + 1)
            for column in range(MATRIX_COLUMNS)
        ]
        # On a multiplexer card the same numbers would close other relays.
        card = link.query(f"SYST:CTYP? {slot}00")
        if "904A" not in card.upper():
            raise link.fault(f"has no matrix card in slot {slot}", CHECK_RELAYS)

    def route(self, shot: Shot) -> None:
        self.release()
        ends = enumerate((shot.actuator, *shot.receivers), GENERATOR_ROW)
        relays = [self._relay(row, transducer) for row, transducer in ends]
        self._move("CLOS", relays, closed=relays)

    def release(self) -> None:
        self._move("OPEN", self._all, closed=[])

    def _relay(self, row: int, transducer: int) -> str:
        return f"{self._slot}{row}{transducer + 1}"

    def _move(self, verb: str, relays: list[str], closed: list[str]) -> None:
        """Every relay is read back: one that stuck could join the drive to a scope input."""
        self.link.write(f"ROUT:{verb} (@{','.join(relays)})")
        self.link.wait_until(
            lambda: self.link.number("ROUT:DONE?") == 1, "did not finish switching", CHECK_RELAYS
        )
        states = self.link.query(f"ROUT:CLOS? (@{','.join(self._all)})").replace(" ", "")
        if states.split(",") != ["1" if relay in closed else "0" for relay in self._all]:
            raise self.link.fault("has a relay in the wrong position", CHECK_RELAYS)
        self.check_errors()
