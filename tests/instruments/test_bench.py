"""The real drivers, through pyvisa-py, against the virtual bench."""

import time
from dataclasses import replace

import numpy as np
import pytest

from shm_gui.instruments.bench import ATTEMPTS, Bench
from shm_gui.instruments.checkup import check_bench
from shm_gui.instruments.link import InstrumentError, TrafficLog
from shm_gui.instruments.profile import Recording
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.instruments.virtual.generators import GENERATORS
from shm_gui.instruments.virtual.instrument import Fault
from shm_gui.instruments.virtual.rig import LATENCY_S, Conditions
from shm_gui.instruments.virtual.scopes import SCOPES
from shm_gui.instruments.wiring import Wiring
from shm_gui.model.errors import Cancelled, InputError
from shm_gui.simulation.plate import TimeBase, plate_response
from shm_gui.simulation.plate_examples import BENCH_PLATE, BENCH_TIME_BASE

RECORDING = Recording(BENCH_PLATE.burst, 5.0, 5e6, 1000)
FIRST, SECOND = Wiring().shots(4, [0, 1])
TRUTH_V = 2.5 * plate_response(BENCH_PLATE, 0, [1, 2, 3], BENCH_TIME_BASE)
SHORT_TIMEOUT_S = 0.3


def measure(bench, shot=FIRST, recording=RECORDING, checkpoint=lambda: None):
    with bench.running(checkpoint):
        return list(bench.measure(shot, recording))[-1]


def error_of(reading, truth_v=TRUTH_V):
    return np.std(reading.volts[:3] - truth_v) / np.std(truth_v)


@pytest.mark.parametrize("model", SCOPES)
def test_every_dialect_returns_the_volts_within_a_code_and_the_times_within_a_sample(
    connect, model
):
    virtual, bench, log = connect(models=VirtualModels(scope=model))
    virtual.rig.conditions = Conditions(noise_v=0)
    reading = measure(bench)
    record = virtual.scope.record
    for number in (1, 2, 3, 4):
        trace = bench.scope.read(number)
        truth_v = virtual.rig.volts(number, record.true_time_s)
        assert np.ptp(truth_v) > 50 * record.volts_per_code[number]
        assert np.abs(trace.volts - truth_v).max() < record.volts_per_code[number]
        assert np.abs(trace.time_s - record.true_time_s).max() < record.interval_s
    assert error_of(reading) < 0.05
    assert " ! " not in log.text()


@pytest.mark.parametrize("model", GENERATORS)
def test_every_generator_plays_the_burst_at_its_amplitude(connect, model):
    _, bench, _ = connect(models=VirtualModels(generator=model), wiring=Wiring(generator_channel=2))
    reading = measure(bench)
    np.testing.assert_allclose(
        reading.volts[3], 2.5 * BENCH_PLATE.burst.waveform(RECORDING.time_s), atol=0.05
    )
    assert error_of(reading) < 0.03


@pytest.mark.parametrize("model", SCOPES)
def test_triggering_on_the_drive_itself_gives_the_same_time_zero(connect, model):
    virtual, bench, _ = connect(models=VirtualModels(scope=model), wiring=Wiring(trigger_input=4))
    virtual.rig.conditions = Conditions(noise_v=0)
    assert error_of(measure(bench)) < 0.05


def test_without_a_monitor_time_runs_from_the_trigger(connect):
    _, bench, _ = connect(wiring=Wiring(drive_input=None, trigger_input=4))
    late_v = 2.5 * plate_response(BENCH_PLATE, 0, [1, 2, 3], TimeBase(5e6, 1000, -LATENCY_S))
    reading = measure(bench)
    assert len(reading.volts) == 3
    assert error_of(reading, late_v) < 0.03 < 0.5 < error_of(reading)


def test_sixteen_averages_quarter_the_noise(connect):
    virtual, bench, _ = connect()
    virtual.rig.conditions = Conditions(noise_v=1e-3)
    once, many = measure(bench), measure(bench, recording=replace(RECORDING, averages=16))
    assert error_of(once) / error_of(many) == pytest.approx(4, rel=0.15)
    assert once.levels[0].noise_v == pytest.approx(1e-3, rel=0.1)


def test_ranging_climbs_out_of_clipping_and_a_fixed_range_reports_it(connect):
    _, bench, _ = connect()
    bench.ranges_v["PZT1 to PZT2"] = 0.008
    reading = measure(bench)
    assert all(0.2 <= level.fill <= 0.9 for level in reading.levels)
    assert error_of(reading) < 0.03
    assert measure(bench, recording=replace(RECORDING, range_v=0.004)).levels[0].clipped


def test_a_transducer_that_hears_nothing_shows_as_silent(connect):
    _, bench, _ = connect(replace(BENCH_PLATE, transducer_xy_m=BENCH_PLATE.transducer_xy_m[:3]))
    assert [level.silent for level in measure(bench).levels] == [False, False, True, False]


FAULTS = [
    ("scope", Fault.TIMEOUT, r"oscilloscope \(DSO-X 3024T\) did not answer.*Check its power"),
    ("scope", Fault.DROPPED_CONNECTION, r"oscilloscope \(DSO-X 3024T\).*its cable"),
    ("scope", Fault.MISSED_TRIGGER, "oscilloscope.*missed the trigger. Check the cable"),
    ("scope", Fault.SHORT_BLOCK, "oscilloscope.*short block.*Check"),
    ("scope", Fault.STALE_RECORD, "oscilloscope.*stale record.*Check"),
    ("generator", Fault.TIMEOUT, r"generator \(33512B\).*Switch its output off by hand"),
    ("generator", Fault.DROPPED_CONNECTION, "generator.*Switch its output off by hand"),
    ("matrix", Fault.TIMEOUT, r"switch \(DAQ970A\) did not answer"),
    ("matrix", Fault.STUCK_RELAY, "switch.*wrong position. Check the matrix card"),
]


@pytest.mark.parametrize(("instrument", "fault", "message"), FAULTS)
def test_a_fault_is_retried_and_if_it_lasts_stops_the_bench(connect, instrument, fault, message):
    virtual, bench, log = connect(timeout_s=SHORT_TIMEOUT_S)
    faults = getattr(virtual, instrument).faults
    with bench.running(lambda: None):
        next(bench.measure(SECOND, RECORDING))
        faults[fault] = 1
        assert error_of(next(bench.measure(FIRST, RECORDING))) < 0.03
        assert faults[fault] == 0 and " ! " in log.text()
        faults[fault] = 100
        with pytest.raises(InputError, match=message):
            next(bench.measure(SECOND, RECORDING))
    assert 100 - faults[fault] <= ATTEMPTS
    assert not virtual.rig.output_on
    faults.clear()
    assert error_of(measure(bench)) < 0.03, "the bench works again once the fault is gone"


def test_an_error_in_the_queue_discards_the_record(connect):
    virtual, bench, log = connect()
    with bench.running(lambda: None):
        next(bench.measure(FIRST, RECORDING))
        fired = log.text().count("*TRG")
        virtual.scope.refuse()
        next(bench.measure(FIRST, RECORDING))
    assert log.text().count("*TRG") == fired + 2


def test_a_slow_scope_is_armed_before_the_burst_is_fired(connect):
    virtual, bench, log = connect()
    virtual.scope.arming_s = 0.1
    assert error_of(measure(bench)) < 0.03
    assert " ! " not in log.text()


def test_a_loose_drive_monitor_is_not_taken_for_data(connect):
    virtual, bench, _ = connect()
    virtual.rig.wiring = Wiring(drive_input=None)
    with pytest.raises(InstrumentError, match="does not see the burst on input 4"):
        measure(bench)


@pytest.mark.parametrize(
    ("instrument", "fault"),
    [
        ("scope", Fault.TIMEOUT),
        ("scope", Fault.SHORT_BLOCK),
        ("scope", Fault.MISSED_TRIGGER),
        ("generator", Fault.TIMEOUT),
    ],
)
def test_stop_does_not_wait_for_an_instrument_that_hangs(connect, instrument, fault):
    virtual, bench, _ = connect(timeout_s=60)
    faults = getattr(virtual, instrument).faults
    asked = []

    def checkpoint():
        if virtual.rig.output_on and not asked:
            faults[fault] = 1
            asked.append(time.monotonic())
        if asked and not faults[fault] and time.monotonic() > asked[0] + 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure(bench, checkpoint=checkpoint)
    assert time.monotonic() - asked[0] < 10, "far from the timeout"
    assert not virtual.rig.output_on


def test_an_amplitude_over_the_limit_never_reaches_the_generator(connect):
    _, bench, log = connect(amplitude_limit_vpp=4.9)
    with pytest.raises(InputError, match=r"limit of 4\.9 Vpp"):
        measure(bench)
    assert "VOLT" not in log.text() and "OUTP1 ON" not in log.text()


def test_the_output_goes_off_on_a_bug_on_connecting_and_on_closing(connect):
    virtual, bench, _ = connect()
    with pytest.raises(ZeroDivisionError), bench.running(lambda: None):
        next(bench.measure(FIRST, RECORDING))
        assert virtual.rig.output_on
        raise ZeroDivisionError
    assert not virtual.rig.output_on

    bench.drive(FIRST)  # As a killed program leaves it.
    second = Bench(virtual.profile, TrafficLog(), None)
    assert not virtual.rig.output_on and not virtual.matrix.closed
    second.drive(FIRST)
    second.close()
    assert not virtual.rig.output_on and not virtual.matrix.closed


def test_the_virtual_bench_notices_the_hazards_that_these_tests_rely_on_it_for(connect):
    virtual, bench, _ = connect()
    bench.prepare_generator(RECORDING)
    bench.drive(FIRST)
    bench.switch.link.write("ROUT:CLOS (@121)")
    bench.switch.errors()
    bench.generator.fire()
    bench.generator.errors()
    assert virtual.rig.hazards == ["switched with the output on", "the drive reached a scope input"]
    virtual.rig.hazards.clear()


def test_swapped_addresses_and_too_few_inputs_are_refused(connect):
    virtual, _, _ = connect()
    profile = virtual.profile
    for changes, complaint in [
        ({"generator_address": profile.scope_address}, "not a supported generator"),
        ({"wiring": Wiring(scope_inputs=6)}, "has 4 inputs, not 6"),
        ({"switch_address": " "}, "The switch has no address"),
    ]:
        with pytest.raises(InputError, match=complaint):
            Bench(replace(profile, **changes), TrafficLog(), None)


def test_the_connection_test_passes_and_logs_both_directions(connect):
    virtual, bench, log = connect()
    checks = check_bench(bench, FIRST, RECORDING)
    assert len(checks) == 5 and all(check.commands and not check.problems for check in checks)
    assert "> *IDN?" in log.text() and "< KEYSIGHT" in log.text() and "20,000 bytes" in log.text()
    assert not virtual.rig.output_on


def test_the_connection_test_names_a_refused_command_and_keeps_the_output_off(connect):
    virtual, bench, log = connect()
    virtual.scope.accepts = [each.replace("REF CENT", "X") for each in virtual.scope.accepts]
    problems = [each for check in check_bench(bench, FIRST, RECORDING) for each in check.problems]
    assert problems == ['The oscilloscope refused :TIM:REF CENT: -113,"Undefined header"']
    assert "OUTP1 ON" not in log.text()
