"""Drivers against fixed replies. Each number was worked out from the makers' formulas alone,
so that a driver and the virtual bench cannot share a mistake."""

import numpy as np
import pytest

from shm_gui.instruments.drivers import keysight, rigol, siglent, tektronix
from shm_gui.instruments.drivers.catalogue import GENERATORS, SCOPES, SWITCHES, recognise
from shm_gui.instruments.interfaces import Sweep
from shm_gui.instruments.link import InstrumentError
from shm_gui.instruments.wiring import Shot
from shm_gui.model.geometry import Burst

SWEEP = Sweep(220e-6, 5e6, None, 1.0, 1.0)
# One Hann cycle is sin²(πu)·sin(2πu): 0 at the start, +½ at a quarter and −½ at three quarters.
ONE_CYCLE = Burst(40e3, 1)


def assert_trace(trace, volts, start_s, interval_s):
    np.testing.assert_allclose(trace.volts, volts, rtol=1e-6, atol=1e-9)
    assert (trace.start_s, trace.interval_s) == pytest.approx((start_s, interval_s), rel=1e-6)


def assert_in_order(script, *commands):
    sent = iter(script.lines)
    assert [command for command in commands if command not in sent] == []


@pytest.mark.parametrize(
    ("identity", "driver"),
    [
        ("KEYSIGHT TECHNOLOGIES,DSO-X 3024T,MY1,07.20", keysight.InfiniiVision),
        ("AGILENT TECHNOLOGIES,MSO-X 3034A,MY1,02.41", keysight.InfiniiVision),
        ("Keysight Technologies, DSOX1204G ,CN1,02.12", keysight.InfiniiVision),
        ("RIGOL TECHNOLOGIES,DS1054Z,DS1,00.04", rigol.RigolDs1000z),
        ("RIGOL TECHNOLOGIES,DS1202Z-E,DS1,00.06", rigol.RigolDs1000z),
        ("RIGOL TECHNOLOGIES,DHO924S,DHO9,00.01.04", rigol.RigolDho),
        ("RIGOL TECHNOLOGIES,MSO5074,MS5,00.01", rigol.RigolMso5000),
        ("TEKTRONIX,MDO3102,C01,CF:91.1CT FV:v1.14", tektronix.TektronixMdo),
        ("TEKTRONIX,MDO34,C01,CF:91.1CT", tektronix.TektronixMdo),
        ("TEKTRONIX,MSO4104B,C01,CF:91.1CT", tektronix.TektronixMdo),
        ("TEKTRONIX,MSO58B,C01,CF:91.1CT", tektronix.TektronixMso456),
        ("TEKTRONIX,TBS2074,C01,CF:91.1CT", tektronix.TektronixTbs2000),
        ("TEKTRONIX,TBS1102C,C01,CF:91.1CT", tektronix.TektronixTbs2000),
        ("TEKTRONIX,TBS 1052B-EDU,C01,CF:91.1CT", tektronix.TektronixTbs1000),
        ("Siglent Technologies,SDS1104X-E,SDS,8.1", siglent.SiglentSds1000),
        ("Siglent Technologies,SDS2104X Plus,SDS,1.3", siglent.SiglentSds2000),
        ("Siglent Technologies,SDG1032X,SDG,1.01.01.33R1B5", siglent.SiglentSdg),
        ("Agilent Technologies,33511B,MY1,3.03", keysight.Keysight33500),
        ("Rigol Technologies,DG1032Z,DG1,03.01.12  ", rigol.RigolDg1000z),
        ("TEKTRONIX,AFG3021,C01,SCPI:99.0", tektronix.TektronixAfg),
        ("HEWLETT-PACKARD,34970A,0,13-2-2", keysight.Matrix),
        ("Keysight Technologies,DAQ970A,MY1,A.02.04", keysight.Matrix),
    ],
)
def test_an_identity_finds_its_driver(scripted, identity, driver):
    _, link = scripted({"*IDN?": identity})
    assert recognise(link, (*SCOPES, *GENERATORS, *SWITCHES)) is driver


@pytest.mark.parametrize("identity", ["ACME,X1,0,0", "", "TEKTRONIX,AFG3021,C01,1"])
def test_anything_else_is_refused_before_it_is_sent_a_command(scripted, identity):
    script, link = scripted({"*IDN?": identity})
    with pytest.raises(InstrumentError, match="is not a supported device"):
        recognise(link, SCOPES)
    assert script.lines == ["*IDN?"]


def test_infiniivision(scripted):
    script, link = scripted(
        {
            "*OPC?": "1",
            ":AER?": ["+1", "+0", "+1"],
            ":TER?": ["+0", "+1"],
            ":OPER:COND?": ["+4136", "+4128"],
            ":WAV:PRE?": ["+0", "+1,+0,+3,+1,+2.0E-07,-1.0E-06,+2,+1.0E-03,+5.0E-01,+100"],
            # 266, with a line feed in it; −1; −256.
            ":WAV:DATA?": b"#800000006\x0a\x01\xff\xff\x00\xff\n",
        }
    )
    scope = keysight.InfiniiVision(link)
    scope.configure(SWEEP)
    scope.arm()
    scope.wait()
    # (266 − 100)·0.001 + 0.5, and so on; the first time is (0 − 2)·0.2 µs − 1 µs.
    assert_trace(scope.read(2), [0.666, 0.399, 0.144], -1.4e-6, 2e-7)
    assert_in_order(
        *(script, ":TIM:SCAL 5e-05", ":WAV:FORM WORD", ":WAV:BYT LSBF", ":WAV:UNS 0"),
        *(":TRIG:SOUR EXT", ":TRIG:SWE NORM", ":STOP", "*OPC?", ":AER?", ":TER?", ":SING"),
        *(":AER?", ":AER?", ":OPER:COND?", ":OPER:COND?", ":TER?", ":WAV:SOUR CHAN2"),
    )


def test_infiniivision_refuses_a_stop_without_a_trigger_and_a_missing_sample(scripted):
    _, link = scripted(
        {
            ":OPER:COND?": "+0",
            ":TER?": "+0",
            ":WAV:PRE?": "1,0,2,1,1e-7,0,0,1e-3,0,0",
            ":WAV:DATA?": b"#14\x01\x00\x00\x80\n",
        }
    )
    with pytest.raises(InstrumentError, match="stopped without a trigger"):
        keysight.InfiniiVision(link).wait()
    with pytest.raises(InstrumentError, match="samples missing"):
        keysight.InfiniiVision(link).read(1)


def test_ds1000z_waits_for_wait_and_reads_in_chunks(scripted):
    script, link = scripted(
        {
            ":TRIG:STAT?": ["STOP", "RUN", "WAIT", "TD", "STOP"],
            ":ACQ:MDEP?": "250002",
            ":WAV:PRE?": "0,2,250000,1,4.000000e-09,-6.000000e-04,0,4.000000e-02,-25,127",
            ":WAV:DATA?": [
                b"#9000250000" + b"\x66" * 250_000 + b"\n",
                b"#9000000002\x0a\xff\n",
            ],
        }
    )
    scope = rigol.RigolDs1000z(link)
    scope.configure(SWEEP)
    scope.arm()
    assert script.lines.count(":TRIG:STAT?") == 3
    scope.wait()
    # (102 + 25 − 127)·0.04, (10 + 25 − 127)·0.04 and (255 + 25 − 127)·0.04.
    assert_trace(scope.read(1), [0.0] * 250_000 + [-3.68, 6.12], -6e-4, 4e-9)
    assert_in_order(
        *(script, ":RUN", ":ACQ:MDEP 3000", ":SING", ":WAV:MODE RAW", ":WAV:FORM BYTE"),
        *(":WAV:STAR 1", ":WAV:STOP 250000", ":WAV:DATA?"),
        *(":WAV:STAR 250001", ":WAV:STOP 250002", ":WAV:DATA?"),
    )


def test_dho_reads_little_endian_words_and_trusts_the_depth(scripted):
    script, link = scripted(
        {
            ":ACQ:MDEP?": "2.0000E+00",
            ":WAV:PRE?": "1,2,1000,1,1.0E-7,-5.0E-4,0,1.0E-4,100,32768",
            ":WAV:DATA?": b"#9000000004\x10\x80\x00\x70\n",
        }
    )
    # (0x8010 − 100 − 32768)·1e-4 and (0x7000 − 100 − 32768)·1e-4.
    assert_trace(rigol.RigolDho(link).read(3), [-0.0084, -0.4196], -5e-4, 1e-7)
    assert ":WAV:FORM WORD" in script.lines


def test_mso5000_waits_after_arming_and_before_reading(scripted):
    script, link = scripted(
        {
            ":TRIG:STAT?": "WAIT",
            ":ACQ:MDEP?": "2",
            ":WAV:PRE?": "0,2,2,1,1e-8,0,0,0.5,0,128",
            ":WAV:DATA?": b"#12\x81\x7e\n",
        }
    )
    scope = rigol.RigolMso5000(link)
    scope.arm()
    assert_trace(scope.read(1), [0.5, -1.0], 0.0, 1e-8)
    assert_in_order(script, ":SING", "*WAI", ":TRIG:STAT?", "*WAI", ":WAV:DATA?")


@pytest.mark.parametrize(
    ("driver", "group", "commands"),
    [
        (tektronix.TektronixMdo, "WFMOUTPRE", ["SEL:CH4 ON", "TRIG:A:EDGE:SOU AUX"]),
        (tektronix.TektronixMso456, "WFMOUTPRE", ["DIS:GLO:CH4:STATE ON", "HOR:MODE:RECO 10000"]),
        (tektronix.TektronixTbs2000, "WFMOUTPRE", ["HOR:RECO 20000", "TRIG:A:MOD NORM"]),
        (tektronix.TektronixTbs1000, "WFMPRE", ["HOR:POS 0", "TRIG:MAI:EDGE:SOU EXT"]),
    ],
)
def test_tektronix(scripted, driver, group, commands):
    fields = {"NR_PT": "3", "XINCR": "4.0E-8", "XZERO": "-1.0E-006", "PT_OFF": "5"}
    fields |= {"YMULT": "1.0E-4", "YOFF": "-256.0E+0", "YZERO": "0.25"}
    script, link = scripted(
        {f"{group}:{name}?": value for name, value in fields.items()}
        | {"HOR:RECO?": "3", "TRIG:STATE?": ["SAV", "ARM", "REA"], "ACQ:STATE?": ["1", "0"]}
        | {"CURV?": b"#16\x01\x0a\xff\x00\x80\x00\n"}  # 266, −256 and −32768, big-endian.
        | {"*ESR?": ["1", "32"], "ALLEV?": '113,"Undefined header"'}
    )
    scope = driver(link)
    scope.configure(SWEEP)
    scope.arm()
    scope.wait()
    # (266 + 256)·1e-4 + 0.25, and so on; the first time is −1 µs − 5·40 ns.
    assert_trace(scope.read(2), [0.3022, 0.25, -3.0012], -1.2e-6, 4e-8)
    assert_in_order(script, "HEADER 0", *commands, "ACQ:STOPA SEQ", "ACQ:STATE 1", "DAT:SOU CH2")
    assert_in_order(script, "DAT:ENC RIB", "DAT:WID 2", "DAT:STAR 1", "DAT:STOP 3")
    assert "*OPC?" not in script.lines
    assert (scope.errors(), scope.errors()) == ([], ['113,"Undefined header"'])


def test_sds1000(scripted):
    script, link = scripted(
        {
            "SAST?": ["Stop", "Ready", "Trig'd", "Stop"],
            "C2:VDIV?": "5.00E-01V",
            "C2:OFST?": "-100mV",
            "SARA?": "1.00GSa/s",
            "TDIV?": "1.00E-09",
            "C2:WF? DAT2": b"C2:WF DAT2,#9000000014\x19\xff\x80\x0a" + bytes(10) + b"\n\n",
            "CMR?": "CMR 0",
        }
    )
    scope = siglent.SiglentSds1000(link)
    scope.configure(SWEEP)
    scope.arm()
    scope.wait()
    # 25, −1, −128 and 10 times 0.5/25, plus 0.1; the record starts 7 divisions early.
    assert_trace(scope.read(2), [0.6, 0.08, -2.46, 0.3] + [0.1] * 10, -7e-9, 1e-9)
    assert scope.errors() == [], "the second line feed must not shift later replies"
    assert_in_order(script, "CHDR OFF", "TRDL 0", "MSIZ 7K", "TRSE EDGE,SR,EX,HT,OFF", "EX:TRLV 1")


def test_sds2000(scripted):
    descriptor = bytearray(346)
    descriptor[116:120] = b"\x03\x00\x00\x00"  # 3 points
    descriptor[156:160] = b"\x00\x00\x00\x3f"  # gain 0.5
    descriptor[160:164] = b"\x00\x00\x80\x3e"  # offset 0.25
    descriptor[164:168] = b"\x00\x00\xf0\x41"  # 30 codes a division
    descriptor[176:180] = b"\x00\x00\x80\x35"  # 2⁻²⁰ s
    descriptor[328:332] = b"\x00\x00\x20\x41"  # probe 10
    script, link = scripted(
        {
            ":TIM:SCAL?": "5.00E-05",
            ":TRIG:STAT?": ["Arm", "Ready", "FStop"],
            ":WAV:PRE?": b"#9000000346" + descriptor + b"\n\n",
            ":WAV:DATA?": [b"#9000000002\x1e\xc4\n\n", b"#9000000001\x0a\n\n"],
        }
    )
    scope = siglent.SiglentSds2000(link)
    scope.configure(SWEEP)
    scope.arm()
    scope.wait()
    # (30, −60 and 10 times 0.5/30, less 0.25)·10; the record starts 5 divisions early.
    assert_trace(scope.read(1), [2.5, -12.5, -5 / 6], -2.5e-4, 2**-20)
    assert_in_order(script, ":TIM:DEL 0", ":WAV:STAR 0", ":WAV:DATA?", ":WAV:STAR 2", ":WAV:DATA?")


def uploaded(script, header, size):
    """The sample of this many bytes at the start, a quarter, three quarters and the end."""
    data = script.received.partition(header)[2]
    return [
        data[at : at + size[0]] for at in (0, size[1] // 4, size[1] * 3 // 4, size[1] - size[0])
    ]


def test_33500(scripted):
    script, link = scripted({"SOUR2:VOLT?": "+3.0E+00", "OUTP2?": "1"})
    generator = keysight.Keysight33500(link, 2)
    generator.configure(ONE_CYCLE, 3.0)
    generator.fire()
    generator.set_output(True)
    halves = [b"\x00\x00\x00\x3f", b"\x00\x00\x00\xbf"]
    assert uploaded(script, b"SOUR2:DATA:ARB SHM,#3256", (4, 256)) == [bytes(4), *halves, bytes(4)]
    # 64 samples in 25 µs.
    assert_in_order(
        *(script, "OUTP2:LOAD INF", "FORM:BORD SWAP", "SOUR2:FUNC:ARB:SRAT 2560000"),
        *("SOUR2:VOLT 3", "SOUR2:BURS:NCYC 1", "TRIG2:SOUR BUS", "*TRG", "OUTP2 ON"),
    )


def test_dg1000z(scripted):
    script, link = scripted({"*OPC?": "1", ":SOUR1:FREQ?": "4.0E+04", ":SOUR1:VOLT?": "3"})
    rigol.RigolDg1000z(link, 1).configure(ONE_CYCLE, 3.0)
    # 8191.5 rounds to 0x2000; 12287.25 to 0x2FFF; 4095.75 to 0x1000.
    expected = [b"\x00\x20", b"\xff\x2f", b"\x00\x10", b"\x00\x20"]
    assert uploaded(script, b"DAC16 VOLATILE,END,#516384", (2, 16384)) == expected
    assert_in_order(script, ":OUTP1:LOAD INF", ":SOUR1:VOLT 3", ":SOUR1:BURS:TRIG:SOUR MAN")


def test_the_frequency_is_that_of_the_whole_burst_and_a_clamped_one_is_noticed(scripted):
    script, link = scripted({"*OPC?": "1", ":SOUR1:FREQ?": "3.0E+04"})
    with pytest.raises(InstrumentError, match="frequency to 30000 instead of 40000"):
        rigol.RigolDg1000z(link, 1).configure(Burst(200e3, 5), 3.0)
    assert ":SOUR1:FREQ 40000" in script.lines


@pytest.mark.parametrize(("model", "memory"), [("AFG3021", "EMEM"), ("AFG31052", "EMEM1")])
def test_afg(scripted, model, memory):
    script, link = scripted({"SOUR1:VOLT:AMPL?": "3", "OUTP1:STAT?": "1"})
    link.model = model
    generator = tektronix.TektronixAfg(link, 1)
    generator.configure(ONE_CYCLE, 3.0)
    start, high, low, end = uploaded(script, f"DATA:DATA {memory},#48192".encode(), (2, 8192))
    # Big-endian about 8191 = 0x1FFF; 12286.5 and 4095.5 may round either way.
    assert start == end == b"\x1f\xff"
    assert high in (b"\x2f\xfe", b"\x2f\xff") and low in (b"\x0f\xff", b"\x10\x00")
    assert_in_order(script, "OUTP1:IMP INF", f"SOUR1:FUNC {memory}", "TRIG:SEQ:SOUR EXT")
    with pytest.raises(InstrumentError, match="did not switch its output off"):
        generator.set_output(False)


def test_sdg_uploads_without_a_header_or_a_line_feed(scripted):
    script, link = scripted(
        {
            "C1:BSWV?": "C1:BSWV WVTP,ARB,FRQ,40000HZ,PERI,2.5e-05S,AMP,3V,AMPVRMS,1Vrms,OFST,0V",
            "C1:BTWV?": "C1:BTWV STATE,ON,STPS,0,TRSR,MAN,TIME,1,GATE_NCYC,NCYC,CARR,WVTP,ARB",
            "C1:OUTP?": "C1:OUTP OFF,LOAD,50,PLRT,NOR",
        }
    )
    generator = siglent.SiglentSdg(link, 1)
    generator.configure(ONE_CYCLE, 3.0)
    generator.set_output(False)
    header = b"C1:WVDT WVNM,SHM,FREQ,40000,AMPL,3,OFST,0,PHASE,0,WAVEDATA,"
    start, high, low, end = uploaded(script, header, (2, 32768))
    # Little-endian ±16383.5, which may round either way.
    assert start == end == bytes(2)
    assert high in (b"\xff\x3f", b"\x00\x40") and low in (b"\x00\xc0", b"\x01\xc0")
    data = script.received.partition(header)[2].partition(b"\n")[0]
    turn = np.pi * np.arange(16384) / 16384
    exact = np.sin(turn) ** 2 * np.sin(2 * turn)
    np.testing.assert_allclose(np.frombuffer(data, "<i2") / 32767, exact, atol=0.004)


def test_matrix_opens_all_then_closes_and_reads_back(scripted):
    every = ",".join(f"2{row}{column}" for row in "1234" for column in "12345678")
    # PZT3 on row 1 is the 3rd relay; PZT1 on row 2 the 9th; PZT8 on row 3 the 24th.
    wanted = ",".join("1" if place in (3, 9, 24) else "0" for place in range(1, 33))
    script, link = scripted(
        {
            "SYST:CTYP? 200": "HEWLETT-PACKARD,34904A,0,1.0",
            "ROUT:DONE?": ["0", "1"],
            f"ROUT:CLOS? (@{every})": [",".join("0" * 32), wanted],
            "SYST:ERR?": '+0,"No error"',
        }
    )
    matrix = keysight.Matrix(link, 2)
    matrix.route(Shot(0, 2, (0, 7), (1, 2)))
    assert_in_order(
        *(script, f"ROUT:OPEN (@{every})", "ROUT:DONE?", "ROUT:DONE?"),
        *("ROUT:CLOS (@213,221,238)", "ROUT:DONE?"),
    )
    with pytest.raises(InstrumentError, match="relay in the wrong position"):
        matrix.release()


def test_a_multiplexer_card_is_not_taken_for_a_matrix(scripted):
    _, link = scripted({"SYST:CTYP? 100": "HEWLETT-PACKARD,34901A,0,2.3"})
    with pytest.raises(InstrumentError, match="no matrix card in slot 1"):
        keysight.Matrix(link, 1)
