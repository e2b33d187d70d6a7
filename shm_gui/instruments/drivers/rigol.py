"""Rigol: DS1000Z, MSO5000 and DHO scopes, and DG1000Z generators."""

from collections.abc import Iterator

from shm_gui.instruments.interfaces import Generator, Oscilloscope, Trace, burst_codes
from shm_gui.instruments.link import Link
from shm_gui.model.geometry import Burst

_MAKER = "RIGOL[^,]*,"


class _RigolScope(Oscilloscope):
    _format, _dtype = "BYTE", "u1"
    _chunk = 250_000

    def _configure(self, timebase_s: float, depth: int) -> None:
        self._for_each_input(":CHAN{n}:DISP 1", ":CHAN{n}:PROB 1", ":CHAN{n}:OFFS 0")
        self.link.write(
            ":RUN",  # The depth can be changed only while running.
            ":ACQ:TYPE NORM",
            f":TIM:MAIN:SCAL {timebase_s:g}",
            ":TIM:MAIN:OFFS 0",
            f":ACQ:MDEP {depth}",
            ":WAV:MODE NORM",  # A DHO takes up a new depth only on going from NORM to RAW.
        )

    def _set_trigger(self, number: int | None, level_v: float) -> None:
        self.link.write(
            ":TRIG:MODE EDGE",
            f":TRIG:EDGE:SOUR {f'CHAN{number}' if number else 'EXT'}",
            ":TRIG:EDGE:SLOP POS",
            f":TRIG:EDGE:LEV {level_v:g}",
        )

    def set_scale(self, number: int, volts_per_division: float) -> None:
        self.link.write(f":CHAN{number}:SCAL {volts_per_division:g}")

    def _start(self) -> None:
        self.link.write(":SING")

    def _armed(self) -> bool:
        return self.link.query(":TRIG:STAT?") == "WAIT"

    def _finished(self) -> bool:
        return self.link.query(":TRIG:STAT?") == "STOP"

    def read(self, number: int) -> Trace:
        self.link.write(f":WAV:SOUR CHAN{number}", ":WAV:MODE RAW", f":WAV:FORM {self._format}")
        # The preamble's count may be that of the last chunk.
        points = int(self.link.number(":ACQ:MDEP?"))
        self._select(0, points)
        *_, x_step, x_origin, _, y_step, y_origin, y_reference = self._preamble(":WAV:PRE?")
        codes = self._codes(self._chunks(points), self._dtype, points)
        return Trace((codes - y_origin - y_reference) * y_step, x_origin, x_step)

    def _chunks(self, points: int) -> Iterator[bytes]:
        for start in range(0, points, self._chunk):
            if start:
                self._select(start, points)
            yield self.link.block(":WAV:DATA?")

    def _select(self, start: int, points: int) -> None:
        self.link.write(f":WAV:STAR {start + 1}", f":WAV:STOP {min(start + self._chunk, points)}")


class RigolDs1000z(_RigolScope):
    recognises = _MAKER + r"(DS|MSO)1\d{3}Z"
    divisions = 12

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.depths = [depth // len(self.inputs) for depth in (12_000, 120_000, 1_200_000)]


class RigolMso5000(_RigolScope):
    recognises = _MAKER + r"MSO5\d{3}"
    _chunk = 1_000_000

    def _start(self) -> None:
        self.link.write(":SING", "*WAI")

    def _select(self, start: int, points: int) -> None:
        super()._select(start, points)
        self.link.write("*WAI")


class RigolDho(_RigolScope):
    recognises = _MAKER + r"DHO\d"
    _format, _dtype = "WORD", "<u2"


class RigolDg1000z(Generator):
    recognises = _MAKER + r"DG1\d{3}Z"

    def configure(self, burst: Burst, amplitude_vpp: float) -> None:
        source = f":SOUR{self.channel}"
        self.link.write(f":OUTP{self.channel}:LOAD INF")
        # Fewer points are interpolated, and more can switch it to sample-rate mode.
        codes = burst_codes(burst, 8192, 0, 16383).astype("<u2")
        self.link.upload_block(f"{source}:TRAC:DATA:DAC16 VOLATILE,END,", codes.tobytes())
        self.link.query("*OPC?")
        self.link.write(
            f"{source}:FUNC:ARB:MODE FREQ",
            f"{source}:FREQ {1 / burst.duration_s:.9g}",
            f"{source}:VOLT:UNIT VPP",
            f"{source}:VOLT {amplitude_vpp:g}",
            f"{source}:VOLT:OFFS 0",
            f"{source}:BURS:MODE TRIG",
            f"{source}:BURS:NCYC 1",
            f"{source}:BURS:TRIG:SOUR MAN",
            f"{source}:BURS:TRIG:TRIGO POS",
            f"{source}:BURS ON",
        )
        self._confirm("the frequency", self.link.number(f"{source}:FREQ?"), 1 / burst.duration_s)
        self._confirm("the amplitude", self.link.number(f"{source}:VOLT?"), amplitude_vpp)

    def fire(self) -> None:
        self.link.write(f":SOUR{self.channel}:BURS:TRIG")
