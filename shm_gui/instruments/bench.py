"""The connected instruments, worked in a safe order. One thread makes and uses a `Bench`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.instruments import conditioning
from shm_gui.instruments.conditioning import DIVISIONS_EACH_WAY, RANGES_V, Level
from shm_gui.instruments.drivers.by_hand import ByHand, Rewire
from shm_gui.instruments.drivers.catalogue import GENERATORS, SCOPES, SWITCHES, recognise
from shm_gui.instruments.interfaces import (
    CHECK_TRIGGER,
    SEND_LOG,
    Driver,
    Sweep,
    Switch,
    Trace,
    at_least,
)
from shm_gui.instruments.link import InstrumentError, Link, TrafficLog
from shm_gui.instruments.profile import MIN_SAMPLES_PER_CYCLE, BenchProfile, Recording
from shm_gui.instruments.wiring import Shot
from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name

ATTEMPTS = 3

_RANGING_BURSTS = 10
_FIRST_RANGE_V = 0.8
_LOGIC_RANGE_V, _LOGIC_THRESHOLD_V = 4.0, 1.0
_DRIVE_THRESHOLD = 0.3
"""Of the drive's peak, when the scope triggers on the drive itself."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A shot on the recording's time base: its receivers, then the drive if that is recorded."""

    shot: Shot
    time_s: FloatArray
    volts: FloatArray
    """Of shape (channel, sample). The drive is in volts at the generator."""
    levels: tuple[Level, ...]
    """Of each channel in the latest burst, in volts at the scope."""

    @property
    def names(self) -> list[str]:
        return [*map(transducer_name, self.shot.receivers), "Drive monitor"][: len(self.levels)]


class Bench:
    """Connecting recognises each instrument, switches the output off and opens every relay."""

    def __init__(self, profile: BenchProfile, log: TrafficLog, rewire: Rewire) -> None:
        self.profile = profile
        self.ranges_v: dict[str, float] = {}
        """What automatic ranging has chosen for each path."""
        self.drivers: list[Driver] = []
        self._log = log
        self._links: list[Link] = []
        self._prepared: Recording | None = None
        self._driving: Shot | None = None
        self._maybe_on = False
        self._input_ranges_v: dict[int, float] = {}
        self._last_records: dict[int, bytes] = {}
        try:
            self._connect(rewire)
        except BaseException:
            self._close_links()
            raise

    def _connect(self, rewire: Rewire) -> None:
        profile, wiring = self.profile, self.profile.wiring
        link = self._link("generator", profile.generator_address)
        self.generator = recognise(link, GENERATORS)(link, wiring.generator_channel)
        self.switch_off()
        link = self._link("oscilloscope", profile.scope_address)
        self.scope = recognise(link, SCOPES)(link)
        if wiring.scope_inputs not in self.scope.inputs:
            raise link.fault(
                f"has {len(self.scope.inputs)} inputs, not {wiring.scope_inputs}",
                "Correct the wiring in the profile.",
            )
        self.drivers += [self.scope, self.generator]
        self.switch: Switch = ByHand(rewire, wiring.receiver_inputs)
        if wiring.switching == "matrix":
            link = self._link("switch", profile.switch_address)
            self.switch = matrix = recognise(link, SWITCHES)(link, wiring.matrix_slot)
            self.drivers.append(matrix)
            matrix.errors()
        self.switch.release()

    def _link(self, role: str, address: str) -> Link:
        if not address.strip():
            raise InputError(f"The {role} has no address. Enter it in the bench profile.")
        profile = self.profile
        link = Link(role, address, self._log, backend=profile.backend, timeout_s=profile.timeout_s)
        self._links.append(link)
        return link

    def close(self) -> None:
        # A failure to switch off was reported when the run ended, and the relays then stay put.
        with suppress(InstrumentError):
            self.switch_off()
            self.switch.release()
        self._close_links()

    def _close_links(self) -> None:
        for link in self._links:
            link.close()

    @contextmanager
    def running(self, checkpoint: Callable[[], None]) -> Iterator[None]:
        """A spell of measuring, which `checkpoint` may end by raising. It ends with the output
        off, whatever happens."""
        for link in self._links:
            link.checkpoint = checkpoint
        self._prepared = None  # Knobs may have been turned since the last spell.
        try:
            yield
        finally:
            for link in self._links:
                link.checkpoint = None  # Nothing may interrupt switching off.
            if isinstance(self.switch, ByHand):
                self.switch.release()
            self.rest()

    def rest(self) -> None:
        """Switch the output off until the next shot."""
        if not self._maybe_on:
            return
        with suppress(InstrumentError):
            self.switch_off()
            return
        try:
            self.switch_off()  # Over a new connection this time.
        except InstrumentError as error:
            self._maybe_on = False  # It is now in the operator's hands.
            raise InputError(f"{error} Switch its output off by hand.") from error

    def switch_off(self) -> None:
        self._driving = None
        self.generator.set_output(False)
        self._maybe_on = False

    def prepare_generator(self, recording: Recording) -> None:
        self.profile.check_amplitude(recording.amplitude_vpp)
        self.generator.errors()
        self.switch_off()
        self.generator.configure(recording.burst, recording.amplitude_vpp)
        self.generator.check_errors()

    def prepare_scope(self, recording: Recording) -> None:
        wiring = self.profile.wiring
        range_v, threshold_v = _LOGIC_RANGE_V, _LOGIC_THRESHOLD_V
        if wiring.trigger_input and wiring.trigger_input == wiring.drive_input:
            peak_v = self._drive_peak_v(recording)
            range_v, threshold_v = conditioning.range_for(peak_v), _DRIVE_THRESHOLD * peak_v
        self.scope.errors()
        self._input_ranges_v.clear()
        # The margin is for a generator that starts its burst a little after its trigger.
        after_s = max(1.1 * recording.end_s, -2 * recording.start_time_s)
        trigger = (wiring.trigger_input, threshold_v, range_v / DIVISIONS_EACH_WAY)
        self.scope.configure(Sweep(after_s, recording.sample_rate_hz, *trigger))
        self.scope.check_errors()

    def drive(self, shot: Shot) -> None:
        """Wire the shot with the output off, then switch it on."""
        if shot != self._driving:
            self.switch_off()
            self.switch.route(shot)
            self._maybe_on = True
            self.generator.set_output(True)
            self._driving = shot

    def measure(self, shot: Shot, recording: Recording) -> Iterator[Reading]:
        """The running mean after each of the recording's averages. A clipped burst ends it."""
        total: FloatArray | float = 0.0
        for count in range(1, recording.averages + 1):
            reading = self._with_retries(shot, recording)
            total = total + reading.volts
            yield replace(reading, volts=np.divide(total, count))
            if any(level.clipped for level in reading.levels):
                return

    def _with_retries(self, shot: Shot, recording: Recording) -> Reading:
        for _ in range(ATTEMPTS):
            try:
                if recording != self._prepared:
                    self.prepare_generator(recording)
                    self.prepare_scope(recording)
                    self._prepared = recording
                self.drive(shot)
                return self.fire(shot, recording)
            except InstrumentError as error:
                failure = error
                self.rest()
                # The instrument may have restarted, or may still owe a reply.
                self._close_links()
                self._prepared = None
        raise InstrumentError(f"{failure} Stopped after {ATTEMPTS} attempts.") from failure

    def fire(self, shot: Shot, recording: Recording) -> Reading:
        """One burst, sent again until every automatic range fits it."""
        wiring = self.profile.wiring
        paths = {
            number: f"{transducer_name(shot.actuator)} to {transducer_name(receiver)}"
            for number, receiver in zip(shot.inputs, shot.receivers, strict=True)
        }
        ranges_v = dict.fromkeys(paths, at_least(recording.range_v or _FIRST_RANGE_V, RANGES_V))
        automatic = {} if recording.range_v else paths
        if wiring.drive_input:
            ranges_v[wiring.drive_input] = conditioning.range_for(self._drive_peak_v(recording))
            automatic[wiring.drive_input] = f"drive of {transducer_name(shot.actuator)}"
        for _ in range(_RANGING_BURSTS):
            for number, path in automatic.items():
                ranges_v[number] = self.ranges_v.get(path, ranges_v[number])
            traces = self._sweep(ranges_v, recording)
            levels = {n: conditioning.level(traces[n], ranges_v[n], recording) for n in traces}
            self.ranges_v |= {path: levels[n].better_range_v for n, path in automatic.items()}
            if all(self.ranges_v[path] == ranges_v[n] for n, path in automatic.items()):
                break
        volts = self._conditioned(traces, levels, recording)
        return Reading(shot, recording.time_s, volts, tuple(levels.values()))

    def _drive_peak_v(self, recording: Recording) -> float:
        return recording.amplitude_vpp / 2 * self.profile.wiring.drive_ratio

    def _sweep(self, ranges_v: dict[int, float], recording: Recording) -> dict[int, Trace]:
        for number, range_v in ranges_v.items():
            if self._input_ranges_v.get(number) != range_v:
                self.scope.set_scale(number, range_v / DIVISIONS_EACH_WAY)
                self._input_ranges_v[number] = range_v
        self.scope.arm()
        self.generator.fire()
        self.scope.wait()
        traces = {number: self.scope.read(number) for number in ranges_v}
        self.scope.check_errors()
        self.generator.check_errors()
        for number, trace in traces.items():
            self._check_record(number, trace, recording)
        return traces

    def _check_record(self, number: int, trace: Trace, recording: Recording) -> None:
        link, burst = self.scope.link, recording.burst
        end_s = trace.start_s + trace.volts.size * trace.interval_s
        covers = trace.start_s < -burst.duration_s and end_s >= recording.end_s
        if not (covers and np.isfinite(trace.volts).all() and trace.volts.size > 100):
            raise link.fault("sent a record that does not cover the time asked for", SEND_LOG)
        if trace.interval_s * burst.frequency_hz * MIN_SAMPLES_PER_CYCLE > 1:
            raise link.fault("samples too slowly for this burst", "Shorten the record.")
        # Noise never repeats. Its rises and falls identify a record whatever range it is read at.
        rises = np.diff(trace.volts) > 0
        previous, self._last_records[number] = self._last_records.get(number), rises.tobytes()
        if rises.any() and previous == self._last_records[number]:
            raise link.fault(f"sent a stale record from input {number}", CHECK_TRIGGER)

    def _conditioned(
        self, traces: dict[int, Trace], levels: dict[int, Level], recording: Recording
    ) -> FloatArray:
        wiring, time_s = self.profile.wiring, recording.time_s
        if number := wiring.drive_input:
            start_s = conditioning.time_zero_s(traces[number], recording.burst)
            if start_s is None or levels[number].silent:
                raise self.scope.link.fault(
                    f"does not see the burst on input {number}",
                    "Check the drive monitor's probe and the generator's cable.",
                )
            time_s = time_s + start_s
            if time_s[-1] > traces[number].time_s[-1]:
                raise self.scope.link.fault("triggered long before the burst", CHECK_TRIGGER)
        volts = np.array(
            [
                conditioning.resampled(trace, time_s, recording.sample_rate_hz) - level.zero_v
                for trace, level in zip(traces.values(), levels.values(), strict=True)
            ]
        )
        if wiring.drive_input:
            volts[-1] /= wiring.drive_ratio
        return volts
