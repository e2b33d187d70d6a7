"""Virtual oscilloscopes: one digitiser behind each maker's dialect."""

import struct
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from shm_gui.instruments.virtual.instrument import NUMBER, Fault, VirtualInstrument, block, on
from shm_gui.instruments.virtual.rig import Rig
from shm_gui.model.arrays import FloatArray, IntArray

_INPUTS = range(1, 5)
_DITHER_CODES = 0.4
"""The digitiser's own noise, which keeps any two records apart."""


@dataclass(frozen=True, eq=False)
class Record:
    codes: dict[int, IntArray]
    """For each input, signed, with zero at the centre of the screen."""
    volts_per_code: dict[int, float]
    start_s: float
    interval_s: float
    true_time_s: FloatArray
    """Of each sample, from the generator's trigger pulse."""


class VirtualScope(VirtualInstrument, ABC):
    arming_s = 0.002
    bits = 8
    codes_per_division = 25
    divisions = 10
    # The headers of the settings that the digitiser obeys.
    scale_header = "CHAN{n}:SCAL"
    timebase_header = "TIM:SCAL"
    depth_header = "ACQ:MDEP"

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = rig
        self.triggered = False
        self._armed_at: float | None = None
        self.record = self._digitise(0.0)
        rig.on_burst = self._on_burst

    @property
    def state(self) -> int:
        """0 when stopped, 1 while arming and 2 when armed."""
        return 0 if self._armed_at is None else 1 + (time.monotonic() >= self._armed_at)

    @property
    def depth(self) -> int:
        text = self.settings.get(self.depth_header, "1K")
        return int(float(text.replace("K", "E3").replace("M", "E6")))

    @property
    def span_s(self) -> float:
        return self.divisions * self.number(self.timebase_header, 1e-6)

    @abstractmethod
    def trigger(self) -> tuple[str, float]:
        """The source, which ends in an input's number unless it is external, and the level."""

    def start(self) -> None:
        self._armed_at = time.monotonic() + self.arming_s

    def stop(self) -> None:
        self._armed_at = None

    def source(self, header: str = "WAV:SOUR") -> int:
        return int(self.settings.get(header, "1")[-1])

    def _on_burst(self) -> None:
        if self.state != 2 or self.fails_with(Fault.MISSED_TRIGGER):
            return
        source, level_v = self.trigger()
        time_s = np.linspace(0, self.rig.drive.duration_s, 4000)
        above = self.rig.volts(int(source[-1]) if source[-1].isdigit() else None, time_s) > level_v
        if above.any():
            if not self.fails_with(Fault.STALE_RECORD):
                self.record = self._digitise(time_s[above.argmax()])
            self.triggered = True
            self.stop()

    def _digitise(self, trigger_s: float) -> Record:
        random, limit = self.rig.random, 2 ** (self.bits - 1) - 1
        interval_s = self.span_s / self.depth
        # The sampling clock runs free of the trigger.
        start_s = -self.span_s / 2 + random.uniform(-0.5, 0.5) * interval_s
        time_s = trigger_s + start_s + np.arange(self.depth) * interval_s
        codes, steps_v = {}, {}
        for number in _INPUTS:
            scale_v = self.number(self.scale_header.format(n=number), 1.0)
            steps_v[number] = scale_v / self.codes_per_division
            noise_v = random.normal(0, self.rig.conditions.noise_v, time_s.size)
            exact = (self.rig.volts(number, time_s) + noise_v) / steps_v[number]
            exact += random.uniform(-_DITHER_CODES, _DITHER_CODES, time_s.size)
            codes[number] = np.rint(exact).clip(-limit, limit).astype(int)
        return Record(codes, steps_v, start_s, interval_s, time_s)


class InfiniiVision(VirtualScope):
    identity = "KEYSIGHT TECHNOLOGIES,DSO-X 3024T,VIRTUAL,07.20.2017102614"
    codes_per_division = 31
    depth_header = "WAV:POIN"
    accepts = (
        rf"CHAN[1-4]:(DISP 1|PROB 1|OFFS 0|SCAL {NUMBER})|ACQ:TYPE NORM",
        rf"TIM:(SCAL {NUMBER}|REF CENT|POS 0)",
        rf"TRIG:(MODE EDGE|SOUR (EXT|CHAN[1-4])|SLOP POS|LEV {NUMBER}|SWE NORM)",
        r"WAV:(FORM WORD|BYT [LM]SBF|UNS [01]|SOUR CHAN[1-4]|POIN:MODE RAW|POIN [1-9]\d{2,6})",
    )
    _armed_event_due = False

    def trigger(self) -> tuple[str, float]:
        return self.settings.get("TRIG:SOUR", "CHAN1"), self.number("TRIG:LEV")

    @on("(SING|STOP)")
    def _run_control(self, command: str) -> None:
        self._armed_event_due = command == "SING"
        (self.start if command == "SING" else self.stop)()

    @on(r"AER\?")
    def _armed_event(self) -> str:
        happened = self._armed_event_due and self.state == 2
        self._armed_event_due &= not happened
        return f"{happened:+d}"

    @on(r"TER\?")
    def _trigger_event(self) -> str:
        happened, self.triggered = self.triggered, False
        return f"{happened:+d}"

    @on(r"OPER:COND\?")
    def _condition(self) -> str:
        return "+4104" if self.state else "+4096"

    @on(r"WAV:PRE\?")
    def _preamble(self) -> str:
        record, number = self.record, self.source()
        return (
            f"+1,+0,+{record.codes[number].size},+1,{record.interval_s:+.9E},{record.start_s:+.9E},"
            f"+0,{record.volts_per_code[number] / 256:+.9E},+0.0E+00,{self._reference:+d}"
        )

    @property
    def _reference(self) -> int:
        return 32768 * int(self.number("WAV:UNS", 1))

    @on(r"WAV:DATA\?")
    def _data(self) -> bytes:
        order = "<" if self.settings.get("WAV:BYT") == "LSBF" else ">"
        words = self.record.codes[self.source()] * 256 + self._reference
        return block(words.astype(f"{order}u2").tobytes()) + b"\n"


class RigolDs1000z(VirtualScope):
    identity = "RIGOL TECHNOLOGIES,DS1054Z,VIRTUAL,00.04.04.SP4"
    divisions = 12
    timebase_header = "TIM:MAIN:SCAL"
    _common = (
        rf"CHAN[1-4]:(DISP 1|PROB 1|OFFS 0|SCAL {NUMBER})|ACQ:TYPE NORM|RUN|\*WAI",
        rf"TIM:MAIN:(SCAL {NUMBER}|OFFS 0)",
        rf"TRIG:(MODE EDGE|EDGE:(SOUR (EXT|CHAN[1-4])|SLOP POS|LEV {NUMBER}))",
        r"WAV:(FORM (BYTE|WORD)|MODE (NORM|RAW)|SOUR CHAN[1-4]|(STAR|STOP) [1-9]\d*)",
    )
    accepts = (*_common, "ACQ:MDEP 30{3,5}")
    _largest_block = 250_000

    def trigger(self) -> tuple[str, float]:
        return self.settings.get("TRIG:EDGE:SOUR", "CHAN1"), self.number("TRIG:EDGE:LEV")

    @on("SING")
    def _single(self) -> None:
        self.start()

    @on(r"TRIG:STAT\?")
    def _status(self) -> str:
        # While it arms, it still shows the STOP of the last sweep.
        return "WAIT" if self.state == 2 else "STOP"

    @property
    def _format(self) -> tuple[str, float, int]:
        """The type of a sample, how many of its units make one code, and the centre."""
        if self.settings.get("WAV:FORM") == "WORD":
            return "<u2", 2 ** (16 - self.bits), 32768
        return "u1", 2 ** (8 - self.bits), 127

    def _selected(self) -> IntArray:
        first, last = self.number("WAV:STAR", 1), self.number("WAV:STOP", 1200)
        return self.record.codes[self.source()][int(first) - 1 : int(last)]

    @on(r"WAV:PRE\?")
    def _preamble(self) -> str:
        record, (_, units, centre) = self.record, self._format
        return (
            f"0,2,{self._selected().size},1,{record.interval_s:.9e},{record.start_s:.9e},0,"
            f"{record.volts_per_code[self.source()] / units:.9e},0,{centre}"
        )

    @on(r"WAV:DATA\?")
    def _data(self) -> bytes:
        codes, (sample_type, units, centre) = self._selected(), self._format
        if self.state or self.settings.get("WAV:MODE") != "RAW" or codes.size > self._largest_block:
            self.refuse()
            codes = codes[:0]
        return block((codes * units + centre).astype(sample_type).tobytes()) + b"\n"


class RigolMso5000(RigolDs1000z):
    identity = "RIGOL TECHNOLOGIES,MSO5074,VIRTUAL,00.01.03.00.01"
    divisions = 10
    accepts = (*RigolDs1000z._common, "ACQ:MDEP 10{3,6}")
    _largest_block = 1_000_000


class RigolDho(RigolMso5000):
    identity = "RIGOL TECHNOLOGIES,DHO924S,VIRTUAL,00.01.04"
    bits = 12
    codes_per_division = 469
    _largest_block = 250_000


class TektronixMdo(VirtualScope):
    identity = "TEKTRONIX,MDO3104,VIRTUAL,CF:91.1CT FV:v1.14"
    header_switch = "HEADER"
    scale_header, timebase_header, depth_header = "CH{n}:SCA", "HOR:SCA", "HOR:RECO"
    _common = (
        rf"HEADER 0|ACQ:(MOD SAM|STOPA SEQ)|CH[1-4]:(POS 0|SCA {NUMBER})",
        r"DAT:(ENC RIB|WID [12]|SOU CH[1-4]|(STAR|STOP) [1-9]\d*)",
    )
    _trigger_a = (
        "TRIG:A:(TYP EDGE|EDGE:SOU (AUX|CH[1-4])|EDGE:SLO RIS|MOD NORM)",
        f"TRIG:A:LEV:CH[1-4] {NUMBER}|HOR:POS 50",
    )
    accepts: tuple[str, ...] = (
        *_common,
        *_trigger_a,
        f"SEL:CH[1-4] ON|HOR:(SCA {NUMBER}|RECO 10{{3,6}})|TRIG:A:LEV:AUX {NUMBER}",
    )
    _external_level = "TRIG:A:LEV:AUX"
    _scaling = "WFMOUTPRE"
    _ready = "READY"

    def trigger(self) -> tuple[str, float]:
        source = self.settings.get("TRIG:A:EDGE:SOU", "CH1")
        header = self._external_level if source == "AUX" else f"TRIG:A:LEV:{source}"
        return source, self.number(header)

    @on("ACQ:STATE ([01])")
    def _run_control(self, state: str) -> None:
        (self.start if state == "1" else self.stop)()

    @on(r"ACQ:STATE\?")
    def _running(self) -> str:
        return "1" if self.state else "0"

    @on(r"TRIG:STATE\?")
    def _status(self) -> str:
        return ("SAVE", "ARMED", self._ready)[self.state]

    @on(r"HOR:RECO\?")
    def _length(self) -> str:
        return str(self.depth)

    @on(r"\*ESR\?")
    def _event_status(self) -> str:
        return "32" if self.errors else "0"

    @on(r"ALLEV\?")
    def _events(self) -> str:
        errors, self.errors = self.errors, []
        return ",".join(error.lstrip("-") for error in errors)

    def _selected(self) -> IntArray:
        first, last = self.number("DAT:STAR", 1), self.number("DAT:STOP", 1000)
        return self.record.codes[self.source("DAT:SOU")][int(first) - 1 : int(last)]

    @property
    def _units_per_code(self) -> int:
        return 256 if self.number("DAT:WID") == 2 else 1

    @on(r"(WFM(?:OUT)?PRE):(NR_PT|XINCR|XZERO|PT_OFF|YMULT|YOFF|YZERO)\?")
    def _scaling_field(self, group: str, name: str) -> str | None:
        if group != self._scaling:
            self.refuse('-113,"Undefined header"')
            return None
        record = self.record
        fields = {
            "NR_PT": self._selected().size,
            "XINCR": record.interval_s,
            "XZERO": record.start_s,
            "YMULT": record.volts_per_code[self.source("DAT:SOU")] / self._units_per_code,
        }
        return f"{fields.get(name, 0):.9G}"

    @on(r"CURV\?")
    def _curve(self) -> bytes:
        samples = self._selected() * self._units_per_code
        return block(samples.astype(f">i{self.number('DAT:WID', 1):.0f}").tobytes()) + b"\n"


class TektronixMso456(TektronixMdo):
    identity = "TEKTRONIX,MSO44,VIRTUAL,CF:91.1CT FV:2.0.3.950"
    depth_header = "HOR:MODE:RECO"
    accepts = (
        *TektronixMdo._common,
        *TektronixMdo._trigger_a,
        f"DIS:GLO:CH[1-4]:STATE ON|TRIG:AUXL {NUMBER}",
        rf"HOR:MODE( MAN|:SAMPLER {NUMBER}|:RECO [1-9]\d{{3,6}})",
    )
    _external_level = "TRIG:AUXL"
    _ready = "REA"

    @property
    def span_s(self) -> float:
        return self.depth / self.number("HOR:MODE:SAMPLER", 1e9)


class TektronixTbs2000(TektronixMdo):
    identity = "TEKTRONIX,TBS2104B,VIRTUAL,CF:91.1CT FV:v1.32"
    divisions = 15
    accepts = (
        *TektronixMdo._common,
        *TektronixMdo._trigger_a,
        f"SEL:CH[1-4] ON|HOR:(SCA {NUMBER}|RECO 20{{3,5}})|TRIG:A:LEV {NUMBER}",
    )
    _external_level = "TRIG:A:LEV"


class TektronixTbs1000(TektronixMdo):
    identity = "TEKTRONIX,TBS 1104,VIRTUAL,CF:91.1CT FV:v26.01"
    accepts = (
        *TektronixMdo._common,
        f"SEL:CH[1-4] ON|HOR:(SCA {NUMBER}|POS 0)",
        f"TRIG:MAI:(TYP EDGE|EDGE:SOU (EXT|CH[1-4])|EDGE:SLO RIS|MOD NORM|LEV {NUMBER})",
    )
    depth = 2500
    _scaling = "WFMPRE"

    def trigger(self) -> tuple[str, float]:
        return self.settings.get("TRIG:MAI:EDGE:SOU", "CH1"), self.number("TRIG:MAI:LEV")


class _Siglent(VirtualScope):
    @on("(?:TRMD|TRIG:MODE) (AUTO|SING|SINGLE)")
    def _run_control(self, mode: str) -> None:
        (self.stop if mode == "AUTO" else self.start)()

    @on(r"(?:SAST|TRIG:STAT)\?")
    def _status(self) -> str:
        return ("Stop", "Arm", "Ready")[self.state]


class SiglentSds1000(_Siglent):
    identity = "Siglent Technologies,SDS1104X-E,VIRTUAL,8.2.6.1.37R2"
    header_switch = "CHDR"
    divisions = 14
    scale_header, timebase_header, depth_header = "C{n}:VDIV", "TDIV", "MSIZ"
    accepts = (
        f"CHDR OFF|C[1-4]:(TRA ON|ATTN 1|OFST 0|VDIV {NUMBER})|TDIV {NUMBER}",
        f"TRSE EDGE,SR,(EX|C[1-4]),HT,OFF|(EX|C[1-4]):(TRSL POS|TRLV {NUMBER})",
        "TRDL 0|MSIZ 70{0,2}K|WFSU SP,1,NP,0,FP,0",
    )

    def trigger(self) -> tuple[str, float]:
        source = self.settings.get("TRSE", "EDGE,SR,C1").split(",")[2]
        return source, self.number(f"{source}:TRLV")

    @on(r"SARA\?")
    def _sample_rate(self) -> str:
        return f"{1e-6 / self.record.interval_s:.6g}MSa/s"

    @on(r"CMR\?")
    def _command_error(self) -> str:
        errors, self.errors = self.errors, []
        return "1" if errors else "0"

    @on(r"C([1-4]):WF\? DAT2")
    def _waveform(self, number: str) -> bytes:
        return b"DAT2," + block(self.record.codes[int(number)].astype("i1").tobytes()) + b"\n\n"


class SiglentSds2000(_Siglent):
    identity = "Siglent Technologies,SDS2104X Plus,VIRTUAL,1.5.2R3"
    codes_per_division = 30
    accepts = (
        f"CHAN[1-4]:(SWIT ON|PROB VAL,1|OFFS 0|SCAL {NUMBER})|TIM:(SCAL {NUMBER}|DEL 0)",
        f"ACQ:MDEP (100?K|1M)|TRIG:EDGE:(SOUR (EX|C[1-4])|SLOP RIS|LEV {NUMBER})",
        r"WAV:(WIDT BYTE|SOUR C[1-4]|STAR \d+)",
    )
    _largest_block = 6000

    def trigger(self) -> tuple[str, float]:
        return self.settings.get("TRIG:EDGE:SOUR", "C1"), self.number("TRIG:EDGE:LEV")

    @on(r"WAV:PRE\?")
    def _preamble(self) -> bytes:
        record, number = self.record, self.source()
        descriptor = bytearray(b"WAVEDESC".ljust(346, b"\0"))
        for kind, offset, value in (
            ("i", 116, record.codes[number].size),
            ("f", 156, record.volts_per_code[number] * self.codes_per_division),
            ("f", 164, self.codes_per_division),
            ("f", 176, record.interval_s),
            ("f", 328, 1.0),
        ):
            struct.pack_into(f"<{kind}", descriptor, offset, value)
        return block(bytes(descriptor)) + b"\n\n"

    @on(r"WAV:DATA\?")
    def _data(self) -> bytes:
        codes = self.record.codes[self.source()][int(self.number("WAV:STAR")) :]
        return block(codes[: self._largest_block].astype("i1").tobytes()) + b"\n\n"


SCOPES: dict[str, type[VirtualScope]] = {
    "Keysight DSO-X 3024T": InfiniiVision,
    "Rigol DS1054Z": RigolDs1000z,
    "Rigol MSO5074": RigolMso5000,
    "Rigol DHO924S": RigolDho,
    "Tektronix MDO3104": TektronixMdo,
    "Tektronix MSO44": TektronixMso456,
    "Tektronix TBS2104B": TektronixTbs2000,
    "Tektronix TBS1104": TektronixTbs1000,
    "Siglent SDS1104X-E": SiglentSds1000,
    "Siglent SDS2104X Plus": SiglentSds2000,
}
