import lvm_read
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.model.errors import InputError

VOLTS = np.array([0.5, -1.25, 2.0, 0.125, -0.75, 1.5])
TIMES = -2e-6 + 1e-6 * np.arange(6)


def rows(template, times=TIMES):
    return "".join(
        template.format(t=t, ms=t * 1e3, v=v, mv=v * 1e3, n=n) + "\n"
        for n, (t, v) in enumerate(zip(times, VOLTS, strict=True))
    )


def beside(settings):
    lines = rows("{t:.9f},{v},").splitlines()
    return "".join(f"{a},{b}\n" for a, b in zip([*settings, *[",,"] * 6], lines, strict=False))


LAYOUTS = {
    "tektronix beside": beside(
        ["Record Length,6,", "Sample Interval,1e-6,", "Source,CH1,", "Vertical Units,V,"]
    ),
    "tektronix above": "Model,MDO3024\n\nRecord Length,6,\nVertical Units,V,\nLabel,,\n"
    "TIME,CH1,CH1 Peak Detect\n" + rows("{t:e},{v},9"),
    "keysight": "x-axis,1\nsecond,Volt\n" + rows("{t:+E},{v:+E}"),
    "infiniium": "Start:,0\nPoints:,6\nXInc:,1e-6\nXOrg:,-2e-6\nYUnits:,Volt\nData:,\n"
    + rows(",{v}"),
    "rigol sequence": "X,CH1,Start,Increment,\nSequence,Volt,-2e-6,1e-6\n" + rows("{n},{v},"),
    "rigol inline": "CH1V,t0 =-2.0e-06, tInc = 1.0e-06,\n" + rows("{v},,"),
    "siglent": "Record Length,Analog:6\nVertical Units,CH1:V,,,\nHorizontal Units,us,,,\n"
    "Source,CH1\nSecond,Value\n" + rows(" {t:.11f},{v}"),
    "lecroy": "LECROYWR,1,Waveform\nSegments,1,SegmentSize,6\n#1,1-Jan-2025 10:00:00,0\n"
    "Time,Ampl\n" + rows("{t:e},{v}"),
    "picoscope": "Zeit;Kanal A\n(ms);(mV)\n\n" + rows("{ms:.4f};{mv}").replace(".", ","),
    "digilent": "#Digilent\n#Sample rate: 1e+06Hz\n#Samples: 6\n\nTime (s),Channel 1 (V)\n"
    + rows("{t},{v}"),
    "spaces": "# Time (ms)  Channel A (mV)\n" + rows("  {ms:.4f}   {mv}"),
    "unit suffixes": "nr\ttime_ms\tch_mV\n" + rows("{n}\t{ms}\t{mv}"),
    "time last": "ch [V]|t/ms\n" + rows("{v}|{ms}"),
    "quoted commas": '"t (s)","a (V)"\n' + rows('"{t:.6f}","{v}"').replace(".", ","),
    "title and footer": "Plate 3, day 2\n\nt,a (V)\n" + rows("{t},{v}\n,") + "Saved by hand\n",
    "typeset minus": "t,a (V)\n" + rows("{t:.6f},{v}").replace("-", "−"),
}


@pytest.mark.parametrize("title", ["", "Plate 3\n\n"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_trace(read, name, title):
    ((trace,),) = read(title + LAYOUTS[name]).segments
    assert trace.values == pytest.approx(VOLTS)
    assert (trace.interval_s, trace.start_time_s) == pytest.approx((1e-6, -2e-6))
    assert trace.unit == "V"


@given(
    delimiter=st.sampled_from(",;\t"),
    comma=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    count=st.sampled_from([5, 3000]),
    ending=st.integers(0, 2),
)
def test_spelling_never_changes_the_numbers(
    read, delimiter, comma, encoding, newline, count, ending
):
    values = np.random.default_rng(count).normal(size=(2, count)).round(5)
    lines = [f"{n * 0.5 - 1}|{a:.5f}|{b:.5f}" for n, (a, b) in enumerate(values.T)]
    text = newline.join(["Time|A|B", "(µs)|(mV)|(g)", "", *lines]) + newline * ending
    text = text.replace(".", "," if comma and delimiter != "," else ".").replace("|", delimiter)
    ((first, second),) = read(text.encode(encoding)).segments
    np.testing.assert_allclose([first.values * 1e3, second.values], values)
    assert (first.interval_s, first.start_time_s) == pytest.approx((5e-7, -1e-6))
    assert (first.unit, second.unit) == ("V", "g")


def long_table(count):
    return ["t,a,b", *(f"{n * 1e-6:.7f},{np.sin(n):.5f},{np.cos(n):.5f}" for n in range(count))]


@pytest.mark.parametrize("count", [300, 3000])
@pytest.mark.parametrize(
    ("line", "spoilt", "cause"),
    [
        (2, "oops,0.5,0.25", "line 2, column 1"),
        (150, "0.000148,x1,0.2", "line 150, column 2: “x1”"),
        (150, "0.000148,0.1", "line 150 is cut short"),
        (150, "0.000148,0,1,0,2", "line 150 has 5 cells"),
        (150, "t,a,b", "line 150: “t a b” interrupts"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, count, line, spoilt, cause):
    lines = long_table(count)
    lines[line - 1] = spoilt
    with pytest.raises(InputError, match=rf"sample\.csv: {cause}"):
        read("\n".join(lines))


@pytest.mark.parametrize("count", [300, 3000])
def test_gaps_and_over_range_keep_their_place(read, count):
    lines = long_table(count)
    for place, cell in enumerate(["∞", "-∞", "9.9E+37", "", "NA"], 10):
        lines[place + 1] = f"{place * 1e-6:.7f},{cell},0.5"
    lines[31:31] = ["", ",,"]
    lines[41] = "#N/A" + lines[41][9:]
    first, _ = read("\n".join(lines)).segments[0]
    np.testing.assert_equal(first.values[10:15], [np.inf, -np.inf, np.inf, np.nan, np.nan])
    assert (len(first.values), first.interval_s) == (count, pytest.approx(1e-6))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LAYOUTS["tektronix above"].rsplit("\n", 2)[0], "cut short at line 11.*promises 6"),
        ("\n".join(long_table(300))[:-2], "line 301 is cut short in its last number"),
        ("Frequency,A\n(kHz),(dBu)\n0,1\n1,3\n2,2\n", "spectrum"),
        ("Time (ticks),a\n0,1\n1,3\n2,2\n", "“ticks”"),
        ("t,a\n0,1.5 mV\n1,3.5 mV\n", "line 2, column 2.*belongs in the heading"),
        ("512,498\n510,500\n511,499\n", "one number or two"),
        ("t;a\n0;0,5\n1;1.234\n2;0,5\n", "line 3, column 2"),
        ("Notes of the day\n", "no table"),
        ("\0\1\2\3\4" * 9, "neither text"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_trusted_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("line", [3, 100, 150, 299])
def test_one_missing_row_casts_doubt_on_the_time_base(read, line):
    lines = long_table(300)
    del lines[line - 1]
    first, _ = read("\n".join(lines)).segments[0]
    assert first.interval_s is None and first.doubt.startswith(f"line {line}: ")


def test_times_rounded_far_beyond_a_sample_still_give_the_interval(read):
    text = "".join(f"{n * 5e-8 - 1e-4:.1e},{n % 7}\n" for n in range(8000))
    ((trace,),) = read("X,CH1\nSecond,Volt\n" + text).segments
    assert trace.interval_s == pytest.approx(5e-8, rel=1e-3) and not trace.doubt


@pytest.mark.parametrize(
    ("text", "interval_s", "channels"),
    [
        (rows("{v},{mv}"), None, 2),
        (rows("{n},{v}"), None, 1),
        (",0,1\n" + rows("{n},{v},{mv}"), None, 2),
        ("x,y,z\n" + rows("{v},{v},{v}"), None, 3),
        ("acc\n" + rows("{v}").replace(".", ",").replace("2,0", "2"), None, 1),
        ("Sample rate: 1,000 Hz\na,b\n" + rows("{v},{mv}"), 1e-3, 2),
        ("Sampling rate;2,5;kHz\nwhen;a\n" + rows("10:00:0{n};{v}"), 4e-4, 1),
        ("TIME,CH1,,TIME,CH2\n" + rows("{t},{v},,{t},{v}"), 1e-6, 2),
    ],
)
def test_plain_columns(read, text, interval_s, channels):
    (traces,) = read(text).segments
    assert len(traces) == channels and traces[0].values == pytest.approx(VOLTS)
    assert traces[0].interval_s == (interval_s and pytest.approx(interval_s))


def test_a_wide_table_has_a_channel_a_row(read):
    lying = [np.arange(150) / 4, np.sin(np.arange(150))]
    ((trace,),) = read("\n".join("\t".join(map(str, row)) for row in lying)).segments
    assert trace.values == pytest.approx(lying[1]) and trace.interval_s == 0.25


def test_a_sequence_in_text_is_split(read):
    body = rows("{t},{v}") + rows("{t},{mv}", TIMES + 1e-7)
    first, second = read("LECROY,1\nSegments,2,SegmentSize,6\nTime,Ampl\n" + body).segments
    assert second[0].values == pytest.approx(first[0].values * 1e3)
    assert second[0].start_time_s == pytest.approx(-1.9e-6)


def lvm(segments):
    head = "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\tNo\n"
    segment = (
        "\t\nChannels\t2\t\t\nSamples\t6\t6\t\nY_Unit_Label\tmV\tg\t\nX0\t0,5\t0,5\t\n"
        "Delta_X\t2,5E-5\t2,5E-5\t\n***End_of_Header***\t\t\t\nX_Value\tIn (A)\tOut\tComment\n"
    ) + rows("\t{mv}\t{v}").replace(".", ",").replace("2,0\n", "2,0\tbumped\n")
    return head + "***End_of_Header***\t\n" + segment * segments


def test_lvm_agrees_with_lvm_read(read):
    segments, reference = read(lvm(2), ".lvm").segments, lvm_read.read_str(lvm(2))
    assert len(segments) == reference["Segments"] == 2
    first, second = segments[1]
    np.testing.assert_allclose([first.values * 1e3, second.values], reference[1]["data"].T[:2])
    assert (first.name, first.unit, first.interval_s, first.start_time_s) == (
        "In (A)",
        "V",
        2.5e-5,
        0.5,
    )


def test_lvm_names_the_line_of_a_bad_cell(read):
    lines = lvm(2).splitlines()
    lines[-2] = "\t1,0\tx"
    with pytest.raises(InputError, match=f"line {len(lines) - 1}, column 3"):
        read("\n".join(lines), ".lvm")


FEATURES = "state,f1,f2\nok,1.5,2.5\nok,1.25,\nworn out,3.5,4.5\nok,1.75,2.25\n"


@pytest.mark.parametrize(
    "text",
    [
        FEATURES,
        "Bridge 4\n\n" + FEATURES.replace(",", ";").replace(".", ",").replace("state", "State"),
        FEATURES.replace("f2\n", "f2\n,Hz,Hz\n"),
        "".join(f"{n or ''},{line},x{n}\n" for n, line in enumerate(FEATURES.splitlines())),
    ],
)
def test_feature_tables_keep_their_rows(read, text):
    table = read(text)
    assert (table.names, table.states) == (["f1", "f2"], ["ok", "ok", "worn out", "ok"])
    np.testing.assert_equal(table.values, [[1.5, 1.25, 3.5, 1.75], [2.5, np.nan, 4.5, 2.25]])


def test_states_and_headings_may_be_numbers(read):
    table = read("1,2,state\n0.5,0.25,0\n0.75,0.5,1\n")
    assert (table.names, table.states) == (["1", "2"], ["0", "1"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FEATURES.replace("worn out", ""), "line 4 has no state"),
        (FEATURES.replace("1.5", "#DIV/0!"), "line 2, column 2"),
        ("state,f\na,x\nb,1.5\nb,2.5\nb,3.5\n", "line 2"),
        (FEATURES.replace("1.25,", "1.25,1") + "Total,8,10.25\n", "line 6 is a total"),
    ],
)
def test_a_bad_feature_table_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_setting_called_state_makes_no_feature_table(read):
    assert read("State,Running\nTime,a\n" + rows("{t},{v}")).segments[0][0].name == "a"


def test_a_label_in_another_letter_case_is_no_new_state(read):
    table = read("state,f\nHealthy,1.5\nhealthy,2.5\nhealthy,3.5\nworn,4.5\nworn,5.5\n")
    assert table.states == ["healthy"] * 3 + ["worn"] * 2


@pytest.mark.parametrize("negative", ["(0.5)", "0.5-"])
def test_a_column_of_accountants_negatives_is_refused_and_not_passed_over(read, negative):
    with pytest.raises(InputError, match=r"line 2, column 2: .* minus sign"):
        read("time,a,b\n" + "".join(f"0.{at},{negative},1.5\n" for at in range(9)))


@pytest.mark.parametrize("separator", ",;\t")
def test_settings_above_a_lone_column_give_its_time_base(read, separator):
    settings = "XInc:,2E-7\nXOrg:,-6E-5\nYUnits:,Volt\n".replace(",", separator)
    (trace,) = read(settings + "0.25\n-0.5\n" * 300).segments[0]
    assert (trace.interval_s, trace.start_time_s, trace.unit) == (2e-7, -6e-5, "V")
