"""The optional band-pass and time window that precede a diagnosis."""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Layout
from shm_gui.model.settings import check_settings, setting

_FILTER_ORDER = 4
_FEWEST_SAMPLES = 8
_KILOHERTZ = {"unit": "kHz", "scale": 1e-3, "minimum": 1.0, "maximum": 1e9, "unset": "Off"}
_MICROSECONDS = {"unit": "µs", "scale": 1e6, "minimum": -100.0, "maximum": 100.0, "unset": "Off"}


@dataclass(frozen=True)
class Conditioning:
    low_hz: float | None = setting(
        None, "Band-pass from", "Removes drift and hum below this frequency.", **_KILOHERTZ
    )
    high_hz: float | None = setting(
        None, "Band-pass to", "Removes noise above this frequency.", **_KILOHERTZ
    )
    start_s: float | None = setting(
        None, "Time window from", "Ignores the signal before this time.", **_MICROSECONDS
    )
    stop_s: float | None = setting(
        None, "Time window to", "Ignores the signal after this time.", **_MICROSECONDS
    )

    def __post_init__(self) -> None:
        check_settings(self)

    def window(self, layout: Layout) -> slice:
        """The samples inside the time window, ends included."""
        time_s = layout.time_s
        slack_s = 1e-6 / layout.sample_rate_hz
        start = 0 if self.start_s is None else np.searchsorted(time_s, self.start_s - slack_s)
        stop = None if self.stop_s is None else np.searchsorted(time_s, self.stop_s + slack_s)
        if len(time_s[start:stop]) < min(_FEWEST_SAMPLES, len(time_s)):
            raise InputError(
                f"The time window holds fewer than {_FEWEST_SAMPLES} samples. The signals run "
                f"from {time_s[0] * 1e6:.5g} to {time_s[-1] * 1e6:.5g} µs."
            )
        return slice(start, stop)

    def apply(self, signals: FloatArray, layout: Layout) -> FloatArray:
        """Filter finite signals along their last axis without shifting them, then cut them."""
        if self.low_hz is not None or self.high_hz is not None:
            signals = self._filtered(signals, layout.sample_rate_hz)
        return signals[..., self.window(layout)]

    def _filtered(self, signals: FloatArray, sample_rate_hz: float) -> FloatArray:
        from scipy.signal import butter, sosfiltfilt

        edges = [edge for edge in (self.low_hz, self.high_hz) if edge is not None]
        if edges[-1] >= sample_rate_hz / 2 or edges != sorted(set(edges)):
            raise InputError(
                "The band-pass must run from a lower to a higher frequency, both below half the "
                f"sample rate ({sample_rate_hz / 2e3:.5g} kHz)."
            )
        if len(edges) == 2:
            sections = butter(_FILTER_ORDER, edges, "bandpass", output="sos", fs=sample_rate_hz)
        else:
            sections = butter(
                _FILTER_ORDER,
                edges[0],
                "lowpass" if self.low_hz is None else "highpass",
                output="sos",
                fs=sample_rate_hz,
            )
        padding = min(3 * (2 * len(sections) + 1), signals.shape[-1] - 1)
        return np.asarray(sosfiltfilt(sections, signals, padlen=padding))
