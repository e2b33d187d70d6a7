"""Tektronix: TBS, MSO and MDO scopes, and AFG generators."""

from shm_gui.instruments.interfaces import Generator, Oscilloscope, Trace, burst_codes
from shm_gui.model.geometry import Burst

_MAKER = "TEKTRONIX,"
_ERROR_BITS = 0b111100
"""Query, device, execution and command errors in the event status register."""


class TektronixMdo(Oscilloscope):
    """The 2000 to 4000 series. Other families spell a few commands differently."""

    recognises = _MAKER + r"(MDO3\d$|(MDO|MSO|DPO)[234]\d{3})"
    _show = "SEL:CH{n} ON"
    _horizontal: tuple[str, ...] = ("HOR:RECO {depth}", "HOR:SCA {timebase:g}", "HOR:POS 50")
    _trigger = "TRIG:A"
    _level = "TRIG:A:LEV:CH{n}"
    _external, _external_level = "AUX", "TRIG:A:LEV:AUX"
    _scaling = "WFMOUTPRE"

    def _configure(self, timebase_s: float, depth: int) -> None:
        self.link.write("HEADER 0", "ACQ:MOD SAM")
        self._for_each_input(self._show, "CH{n}:POS 0")
        rate = depth / (timebase_s * self.divisions)
        self.link.write(
            *(
                each.format(depth=depth, timebase=timebase_s, rate=rate)
                for each in self._horizontal
            ),
            "DAT:ENC RIB",
            "DAT:WID 2",
            "DAT:STAR 1",
        )
        # A model may round the record length up to one of its own.
        self.link.write(f"DAT:STOP {self.link.number('HOR:RECO?'):.0f}")

    def _set_trigger(self, number: int | None, level_v: float) -> None:
        level = self._level.format(n=number) if number else self._external_level
        self.link.write(
            f"{self._trigger}:TYP EDGE",
            f"{self._trigger}:EDGE:SOU {f'CH{number}' if number else self._external}",
            f"{self._trigger}:EDGE:SLO RIS",
            f"{level} {level_v:g}",
            f"{self._trigger}:MOD NORM",
        )

    def set_scale(self, number: int, volts_per_division: float) -> None:
        self.link.write(f"CH{number}:SCA {volts_per_division:g}")

    def _start(self) -> None:
        self.link.write("ACQ:STATE 0", "ACQ:STOPA SEQ", "ACQ:STATE 1")

    def _armed(self) -> bool:
        return self.link.query("TRIG:STATE?").startswith("REA")

    def _finished(self) -> bool:
        return self.link.number("ACQ:STATE?") == 0

    def read(self, number: int) -> Trace:
        self.link.write(f"DAT:SOU CH{number}")
        points, x_step, x_zero, x_offset, y_step, y_offset, y_zero = (
            self.link.number(f"{self._scaling}:{field}?")
            for field in ("NR_PT", "XINCR", "XZERO", "PT_OFF", "YMULT", "YOFF", "YZERO")
        )
        codes = self._codes([self.link.block("CURV?")], ">i2", points)
        return Trace((codes - y_offset) * y_step + y_zero, x_zero - x_offset * x_step, x_step)

    def errors(self) -> list[str]:
        failed = int(self.link.number("*ESR?")) & _ERROR_BITS
        return [self.link.query("ALLEV?")] if failed else []


class TektronixMso456(TektronixMdo):
    recognises = _MAKER + r"MSO[2456]\d(\D|$)"
    _show = "DIS:GLO:CH{n}:STATE ON"
    _horizontal = (
        "HOR:MODE MAN",  # The sample rate and the record length then set the timebase.
        "HOR:MODE:SAMPLER {rate:g}",
        "HOR:MODE:RECO {depth}",
        "HOR:POS 50",
    )
    _external_level = "TRIG:AUXL"


class TektronixTbs2000(TektronixMdo):
    recognises = _MAKER + r"TBS(2\d{3}|1\d{3}C)"
    depths = (20_000, 200_000)
    _external_level = "TRIG:A:LEV"


class TektronixTbs1000(TektronixMdo):
    recognises = _MAKER + r"TBS1\d{3}(B|$)"
    depths = (2500,)
    _horizontal = ("HOR:SCA {timebase:g}", "HOR:POS 0")  # Here the position is in seconds.
    _trigger = "TRIG:MAI"
    _level = _external_level = "TRIG:MAI:LEV"
    _external = "EXT"
    _scaling = "WFMPRE"


class TektronixAfg(Generator):
    recognises = _MAKER + r"AFG3\d{3}"

    def configure(self, burst: Burst, amplitude_vpp: float) -> None:
        source = f"SOUR{self.channel}"
        is_31000 = sum(character.isdigit() for character in self.link.model) == 5
        memory = f"EMEM{self.channel}" if is_31000 else "EMEM"
        codes = burst_codes(burst, 4096, 0, 16382).astype(">u2")
        self.link.write(f"OUTP{self.channel}:IMP INF", f"DATA:DEF {memory},{codes.size}")
        self.link.upload_block(f"DATA:DATA {memory},", codes.tobytes())
        self.link.write(
            f"{source}:FUNC {memory}",
            f"{source}:FREQ {1 / burst.duration_s:.9g}",
            f"{source}:VOLT:UNIT VPP",
            f"{source}:VOLT:AMPL {amplitude_vpp:g}",
            f"{source}:VOLT:OFFS 0",
            f"{source}:BURS:MODE TRIG",
            f"{source}:BURS:NCYC 1",
            f"{source}:BURS:STAT ON",
            "TRIG:SEQ:SOUR EXT",  # Otherwise its own timer fires bursts.
            "OUTP:TRIG:MODE TRIG",
        )
        self._confirm("the amplitude", self.link.number(f"{source}:VOLT:AMPL?"), amplitude_vpp)

    def fire(self) -> None:
        self.link.write("*TRG")

    def _set_output(self, word: str) -> None:
        self.link.write(f"OUTP{self.channel}:STAT {word}")

    def _output_is_on(self) -> bool:
        return self.link.query(f"OUTP{self.channel}:STAT?").upper() not in ("0", "OFF")
