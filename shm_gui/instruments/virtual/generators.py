"""Virtual generators, which play whatever was uploaded to them."""

import numpy as np

from shm_gui.instruments.virtual.instrument import NUMBER, VirtualInstrument, on
from shm_gui.instruments.virtual.rig import Drive, Rig
from shm_gui.model.arrays import FloatArray

_BLOCK = r"(#[1-9].*)"
_BURST = "SOUR[12]:(VOLT:UNIT VPP|VOLT:OFFS 0|BURS:MODE TRIG|BURS:NCYC 1)"


def _unpack(block: str, sample_type: str) -> FloatArray:
    return np.frombuffer(block[2 + int(block[1]) :].encode("latin-1"), sample_type).astype(float)


class VirtualGenerator(VirtualInstrument):
    # Headers of the settings that it obeys, with {n} for the channel.
    amplitude_header = "SOUR{n}:VOLT"
    load_header = "OUTP{n}:LOAD"
    burst_settings: tuple[tuple[str, str], ...]
    """What must be set before a trigger plays the waveform once."""
    trigger_out_header: str

    def __init__(self, rig: Rig) -> None:
        super().__init__()
        self.rig = rig
        self.samples: FloatArray = np.zeros(8)

    @property
    def duration_s(self) -> float:
        return 1 / float(self.own("SOUR{n}:FREQ") or 1e3)

    def own(self, header: str) -> str:
        """A setting of the channel that is wired to the plate."""
        return self.settings.get(header.format(n=self.rig.wiring.generator_channel), "")

    @on("(?:OUTP|C)([12])(?::STAT|:OUTP)? (ON|OFF)")
    def _set_output(self, channel: str, word: str) -> None:
        if int(channel) == self.rig.wiring.generator_channel:
            self.rig.output_on = word == "ON"

    def play(self) -> None:
        ready = all(self.own(header) == value for header, value in self.burst_settings)
        if ready and self.rig.output_on:
            # The plate is a high impedance, which takes twice the voltage meant for 50 Ω.
            peak_v = float(self.own(self.amplitude_header) or 0)
            peak_v /= 2 if self.own(self.load_header) else 1
            drive = Drive((self.samples * peak_v).tobytes(), self.duration_s)
            self.rig.fire(drive, trigger_out=bool(self.own(self.trigger_out_header)))


class Keysight33500(VirtualGenerator):
    identity = "Agilent Technologies,33512B,VIRTUAL,3.03-1.19-2.00-52-00"
    accepts = (
        _BURST,
        f"SOUR[12]:(DATA:VOL:CLE|FUNC ARB|FUNC:ARB SHM|FUNC:ARB:SRAT {NUMBER}|VOLT {NUMBER})",
        "SOUR[12]:BURS:STAT ON|OUTP[12]:LOAD INF|FORM:BORD SWAP|TRIG[12]:SOUR BUS|OUTP:TRIG ON",
    )
    burst_settings = (
        ("SOUR{n}:FUNC", "ARB"),
        ("SOUR{n}:BURS:STAT", "ON"),
        ("TRIG{n}:SOUR", "BUS"),
    )
    trigger_out_header = "OUTP:TRIG"

    @property
    def duration_s(self) -> float:
        return self.samples.size / float(self.own("SOUR{n}:FUNC:ARB:SRAT") or 40e3)

    @on(f"SOUR[12]:DATA:ARB SHM,{_BLOCK}")
    def _upload(self, block: str) -> None:
        self.samples = _unpack(block, "<f4" if "FORM:BORD" in self.settings else ">f4")

    @on(r"OUTP[12]\?")
    def _output(self) -> str:
        return "1" if self.rig.output_on else "0"

    @on(r"\*TRG")
    def _trigger(self) -> None:
        self.play()


class RigolDg1000z(VirtualGenerator):
    identity = "Rigol Technologies,DG1032Z,VIRTUAL,03.01.12  "
    accepts = (
        _BURST,
        f"SOUR[12]:(FUNC:ARB:MODE FREQ|FREQ {NUMBER}|VOLT {NUMBER})|OUTP[12]:LOAD INF",
        "SOUR[12]:BURS( ON|:TRIG:SOUR MAN|:TRIG:TRIGO POS)",
    )
    burst_settings = (("SOUR{n}:BURS", "ON"), ("SOUR{n}:BURS:TRIG:SOUR", "MAN"))
    trigger_out_header = "SOUR{n}:BURS:TRIG:TRIGO"

    @on(f"SOUR[12]:TRAC:DATA:DAC16 VOLATILE,END,{_BLOCK}")
    def _upload(self, block: str) -> None:
        self.samples = _unpack(block, "<u2") / 8191.5 - 1

    @on(r"OUTP[12]\?")
    def _output(self) -> str:
        return "ON" if self.rig.output_on else "OFF"

    @on("SOUR[12]:BURS:TRIG")
    def _trigger(self) -> None:
        self.play()


class TektronixAfg(VirtualGenerator):
    identity = "TEKTRONIX,AFG31052,VIRTUAL,SCPI:99.0 FV:1.6.1"
    accepts = (
        _BURST,
        f"SOUR[12]:(FUNC EMEM[12]|FREQ {NUMBER}|VOLT:AMPL {NUMBER}|BURS:STAT ON)",
        r"OUTP[12]:IMP INF|DATA:DEF EMEM[12],\d+|TRIG:SEQ:SOUR EXT|OUTP:TRIG:MODE TRIG",
    )
    amplitude_header, load_header = "SOUR{n}:VOLT:AMPL", "OUTP{n}:IMP"
    burst_settings = (("SOUR{n}:BURS:STAT", "ON"), ("TRIG:SEQ:SOUR", "EXT"))
    trigger_out_header = "OUTP:TRIG:MODE"

    @on(f"DATA:DATA EMEM[12],{_BLOCK}")
    def _upload(self, block: str) -> None:
        self.samples = _unpack(block, ">u2") / 8191 - 1

    @on(r"OUTP[12]:STAT\?")
    def _output(self) -> str:
        return "1" if self.rig.output_on else "0"

    @on(r"\*TRG")
    def _trigger(self) -> None:
        self.play()


class SiglentSdg(VirtualGenerator):
    """Its commands carry pairs of names and values, kept here as "C1:BSWV:AMP" and the like."""

    identity = "Siglent Technologies,SDG1032X,VIRTUAL,1.01.01.33R1B5"
    amplitude_header, load_header = "C{n}:BSWV:AMP", "C{n}:OUTP:LOAD"
    burst_settings = (("C{n}:BTWV:STATE", "ON"), ("C{n}:BTWV:TRSR", "MAN"))
    trigger_out_header = "C{n}:BTWV:TRMD"

    @property
    def duration_s(self) -> float:
        return 1 / float(self.own("C{n}:BSWV:FRQ") or 1e3)

    @on(r"(C[12]:(?:OUTP|ARWV|SRATE|BSWV|BTWV)) (\w+,.*)")
    def _set_pairs(self, header: str, pairs: str) -> None:
        fields = pairs.split(",")
        for name, value in zip(fields[::2], fields[1::2], strict=False):
            self.settings[f"{header}:{name}"] = value

    @on("C[12]:WVDT WVNM,.*?,WAVEDATA,(.*)")
    def _upload(self, data: str) -> None:
        self.samples = np.frombuffer(data.encode("latin-1"), "<i2", len(data) // 2) / 32767

    @on(r"C[12]:OUTP\?")
    def _output(self) -> str:
        return f"C1:OUTP {'ON' if self.rig.output_on else 'OFF'},LOAD,HZ,PLRT,NOR"

    @on(r"(C[12]:BSWV)\?")
    def _wave(self, header: str) -> str:
        shape = "ARB" if self.own("C{n}:ARWV:NAME") else "SINE"
        amplitude = self.own(self.amplitude_header) or 4
        return f"{header} WVTP,{shape},FRQ,{1 / self.duration_s:g}HZ,AMP,{amplitude}V,OFST,0V"

    @on(r"(C[12]:BTWV)\?")
    def _burst(self, header: str) -> str:
        names = ("STATE", "TRSR", "TRMD", "TIME", "GATE_NCYC")
        pairs = (f"{name},{self.settings.get(f'{header}:{name}', 'OFF')}" for name in names)
        return f"{header} {','.join(pairs)}"

    @on("C[12]:BTWV MTRIG")
    def _trigger(self) -> None:
        self.play()


GENERATORS: dict[str, type[VirtualGenerator]] = {
    "Keysight 33512B": Keysight33500,
    "Rigol DG1032Z": RigolDg1000z,
    "Tektronix AFG31052": TektronixAfg,
    "Siglent SDG1032X": SiglentSdg,
}
