"""A bench as its operator describes it once, and what it is asked to record."""

from dataclasses import dataclass, field

import numpy as np

from shm_gui.instruments.wiring import Wiring
from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Burst
from shm_gui.model.settings import check_settings, setting

PYVISA_PY = "@py"

MIN_SAMPLES_PER_CYCLE = 4
_MAX_SAMPLES = 200_000


@dataclass(frozen=True)
class BenchProfile:
    """Addresses are VISA resource names, hosts, or "host:port" for a raw socket."""

    name: str = ""
    scope_address: str = ""
    generator_address: str = ""
    switch_address: str = ""
    wiring: Wiring = field(default_factory=Wiring)
    amplitude_limit_vpp: float = setting(
        10.0,
        "Amplitude limit",
        "The generator is never set above this. Choose what your amplifier and transducers bear.",
        unit="Vpp",
        minimum=0.01,
        maximum=20.0,
    )
    timeout_s: float = setting(
        5.0,
        "Timeout",
        "How long to wait for a reply or a trigger before trying again.",
        unit="s",
        minimum=0.05,
        maximum=60.0,
    )
    backend: str = setting(
        "",
        "VISA library",
        "Automatic takes a vendor's VISA if one is installed, and otherwise pyvisa-py.",
        choices=(("", "Automatic"), (PYVISA_PY, "pyvisa-py")),
    )

    def __post_init__(self) -> None:
        check_settings(self)

    def check_amplitude(self, amplitude_vpp: float) -> None:
        if not 0 < amplitude_vpp <= self.amplitude_limit_vpp:
            raise InputError(
                f"The amplitude, {amplitude_vpp:g} Vpp, is outside this bench's limit of "
                f"{self.amplitude_limit_vpp:g} Vpp. Lower it, or raise the limit in the profile."
            )


@dataclass(frozen=True)
class Recording:
    """The burst to send, and the time base on which to return what comes back."""

    burst: Burst
    amplitude_vpp: float
    sample_rate_hz: float
    sample_count: int
    start_time_s: float = 0.0
    averages: int = 1
    range_v: float | None = None
    """The largest voltage that the receivers' inputs must hold; None ranges automatically."""

    def __post_init__(self) -> None:
        lowest_hz = MIN_SAMPLES_PER_CYCLE * self.burst.frequency_hz
        if self.sample_rate_hz < lowest_hz:
            raise InputError(f"This burst needs a sample rate of {lowest_hz / 1e6:g} MS/s or more.")
        if self.end_s < 2 * self.burst.duration_s:
            shortest_us = 2e6 * self.burst.duration_s
            raise InputError(f"The record must last at least twice the burst: {shortest_us:g} µs.")
        if self.sample_count > _MAX_SAMPLES:
            raise InputError(
                f"A record of {self.sample_count:,} samples is over the limit of {_MAX_SAMPLES:,}. "
                "Shorten it or lower the sample rate."
            )

    @property
    def end_s(self) -> float:
        return self.start_time_s + self.sample_count / self.sample_rate_hz

    @property
    def time_s(self) -> FloatArray:
        return self.start_time_s + np.arange(self.sample_count) / self.sample_rate_hz
