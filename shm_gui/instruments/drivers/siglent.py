"""Siglent: SDS scopes, in their two dialects, and SDG generators."""

import struct
from collections.abc import Iterator

import numpy as np

from shm_gui.instruments.interfaces import (
    SEND_LOG,
    Generator,
    Oscilloscope,
    Trace,
    burst_codes,
)
from shm_gui.model.geometry import Burst

_MAKER = r"(\*IDN)?SIGLENT[^,]*,"
_SPACING_S = 0.02
_TRAILER = b"\n\n"
_DESCRIPTOR = struct.Struct("<116xi36xfff8xfd140xf")
"""Points, gain, offset, codes a division, interval, delay and probe, at their byte offsets."""


def _depth_name(depth: int) -> str:
    return f"{depth // 1_000_000}M" if depth >= 1_000_000 else f"{depth // 1000}k"


class SiglentSds1000(Oscilloscope):
    recognises = _MAKER + r"SDS[12]\d{3}X-[EU]"
    spacing_s = _SPACING_S
    divisions = 14
    depths = (7000, 70_000, 700_000)

    def _configure(self, timebase_s: float, depth: int) -> None:
        self.link.write("CHDR OFF", "TRMD AUTO")  # The depth can be changed only while running.
        self._for_each_input("C{n}:TRA ON", "C{n}:ATTN 1", "C{n}:OFST 0")
        self.link.write(
            f"TDIV {timebase_s:.2E}",
            "TRDL 0",
            f"MSIZ {_depth_name(depth).upper()}",
            "WFSU SP,1,NP,0,FP,0",
        )

    def _set_trigger(self, number: int | None, level_v: float) -> None:
        source = f"C{number}" if number else "EX"
        self.link.write(
            f"TRSE EDGE,SR,{source},HT,OFF",
            f"{source}:TRSL POS",
            f"{source}:TRLV {level_v:g}",
        )

    def set_scale(self, number: int, volts_per_division: float) -> None:
        self.link.write(f"C{number}:VDIV {volts_per_division:g}")

    def _start(self) -> None:
        self.link.write("TRMD SINGLE")

    def _armed(self) -> bool:
        return self.link.query("SAST?") == "Ready"

    def _finished(self) -> bool:
        return self.link.query("SAST?") == "Stop"

    def read(self, number: int) -> Trace:
        scale, offset, rate_hz, timebase_s = map(
            self.link.number, (f"C{number}:VDIV?", f"C{number}:OFST?", "SARA?", "TDIV?")
        )
        span_s = self.divisions * timebase_s
        block = self.link.block(f"C{number}:WF? DAT2", _TRAILER)
        codes = self._codes([block], "i1", round(span_s * rate_hz))
        return Trace(codes * scale / 25 - offset, -span_s / 2, 1 / rate_hz)

    def errors(self) -> list[str]:
        # The reply has a header until `_configure` has switched headers off.
        code = self.link.parse(self.link.query("CMR?").removeprefix("CMR"), "CMR?")
        return [f"command error {code:g}"] if code else []


class SiglentSds2000(Oscilloscope):
    recognises = _MAKER + r"SDS\d{3,4}X(PLUS|\+|HD)"
    spacing_s = _SPACING_S

    def _configure(self, timebase_s: float, depth: int) -> None:
        self._timebase_s = timebase_s
        self.link.write(":TRIG:MODE AUTO")  # The depth can be changed only while running.
        self._for_each_input(":CHAN{n}:SWIT ON", ":CHAN{n}:PROB VAL,1", ":CHAN{n}:OFFS 0")
        self.link.write(
            f":TIM:SCAL {timebase_s:.2E}",
            ":TIM:DEL 0",
            f":ACQ:MDEP {_depth_name(depth)}",
            ":WAV:WIDT BYTE",  # Some firmware misstates the length of a block of words.
        )
        self._confirm("the timebase", self.link.number(":TIM:SCAL?"), timebase_s)

    def _set_trigger(self, number: int | None, level_v: float) -> None:
        self.link.write(
            f":TRIG:EDGE:SOUR {f'C{number}' if number else 'EX'}",
            ":TRIG:EDGE:SLOP RIS",
            f":TRIG:EDGE:LEV {level_v:g}",
        )

    def set_scale(self, number: int, volts_per_division: float) -> None:
        self.link.write(f":CHAN{number}:SCAL {volts_per_division:g}")
        self._confirm("a range", self.link.number(f":CHAN{number}:SCAL?"), volts_per_division)

    def _start(self) -> None:
        self.link.write(":TRIG:MODE SING")

    def _armed(self) -> bool:
        return self.link.query(":TRIG:STAT?") == "Ready"

    def _finished(self) -> bool:
        return self.link.query(":TRIG:STAT?") in ("Stop", "FStop")

    def read(self, number: int) -> Trace:
        self.link.write(f":WAV:SOUR C{number}", ":WAV:STAR 0")
        descriptor = self.link.block(":WAV:PRE?", _TRAILER).ljust(_DESCRIPTOR.size, b"\0")
        points, gain, offset, per_division, interval_s, delay_s, probe = _DESCRIPTOR.unpack_from(
            descriptor
        )
        if not (points > 0 and per_division > 0 and probe > 0 and abs(delay_s) < interval_s):
            raise self.link.fault("gave no scaling for its record, or kept a delay", SEND_LOG)
        if per_division > 256:
            per_division /= 256  # Models of more than 8 bits state it for words.
        codes = self._codes(self._chunks(points), "i1", points)
        volts = (codes * gain / per_division - offset) * probe
        return Trace(volts, -self.divisions * self._timebase_s / 2, interval_s)

    def _chunks(self, points: int) -> Iterator[bytes]:
        """Each block holds as many points as the model sends at once."""
        received = 0
        while received < points:
            if received:
                self.link.write(f":WAV:STAR {received}")
            block = self.link.block(":WAV:DATA?", _TRAILER)
            received += len(block)
            yield block

    def errors(self) -> list[str]:
        """No error queue is documented, so settings are read back instead."""
        return []


class SiglentSdg(Generator):
    recognises = _MAKER + r"SDG\d"
    spacing_s = _SPACING_S

    def configure(self, burst: Burst, amplitude_vpp: float) -> None:
        channel = f"C{self.channel}"
        frequency_hz = 1 / burst.duration_s
        self.link.write(f"{channel}:OUTP LOAD,HZ")
        self.link.upload(
            f"{channel}:WVDT WVNM,SHM,FREQ,{frequency_hz:.9g},AMPL,{amplitude_vpp:g},"
            "OFST,0,PHASE,0,WAVEDATA,",
            _without_line_feeds(burst),
        )
        self.link.write(
            f"{channel}:OUTP OFF",  # A long upload may swallow the next command; this can be lost.
            f"{channel}:ARWV NAME,SHM",
            f"{channel}:SRATE MODE,DDS",
            f"{channel}:BSWV FRQ,{frequency_hz:.9g}",
            f"{channel}:BSWV AMP,{amplitude_vpp:g},OFST,0",
            f"{channel}:BTWV STATE,ON",
            f"{channel}:BTWV GATE_NCYC,NCYC",
            f"{channel}:BTWV TIME,1",
            f"{channel}:BTWV TRSR,MAN",
            f"{channel}:BTWV TRMD,RISE",
        )
        wave, mode = self._pairs("BSWV"), self._pairs("BTWV")
        self._confirm("the frequency", self.link.parse(wave.get("FRQ", ""), "BSWV?"), frequency_hz)
        self._confirm("the amplitude", self.link.parse(wave.get("AMP", ""), "BSWV?"), amplitude_vpp)
        state = (wave.get("WVTP"), mode.get("STATE"), mode.get("TRSR"), mode.get("TIME"))
        if state != ("ARB", "ON", "MAN", "1"):
            raise self.link.fault("did not accept the burst", SEND_LOG)

    def fire(self) -> None:
        self.link.write(f"C{self.channel}:BTWV MTRIG")

    def errors(self) -> list[str]:
        """No error queue is documented, so settings are read back instead."""
        return []

    def _set_output(self, word: str) -> None:
        self.link.write(f"C{self.channel}:OUTP {word}")

    def _output_is_on(self) -> bool:
        return self._fields("OUTP")[0] != "OFF"

    def _fields(self, header: str) -> list[str]:
        return self.link.query(f"C{self.channel}:{header}?").rpartition(" ")[2].split(",")

    def _pairs(self, header: str) -> dict[str, str]:
        fields = self._fields(header)
        return dict(zip(fields[::2], fields[1::2], strict=False))


def _without_line_feeds(burst: Burst) -> bytes:
    """The upload has no length, so over a socket a line feed among its bytes would end it.

    Codes that hold one move to the nearest that does not: at most 0.4 % of the peak.
    """
    codes = burst_codes(burst, 16384, -32767, 32767)
    codes = np.where(codes >> 8 == 0x0A, np.where(codes < 0x0A80, 0x09FF, 0x0B00), codes)
    return np.where(codes & 0xFF == 0x0A, codes + 1, codes).astype("<i2").tobytes()
