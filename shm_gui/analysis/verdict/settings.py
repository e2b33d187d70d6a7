"""What the user may change about the verdict."""

from dataclasses import dataclass

from shm_gui.model.settings import check_settings, setting

BLOCKS = 5
"""The baseline is held out in this many consecutive parts."""
LEAST_TRIALS = 2 * BLOCKS


@dataclass(frozen=True)
class VerdictSettings:
    false_alarm_rate: float = setting(
        0.01,
        "False-alarm rate",
        "The most often that a healthy sample may be called damaged. A lower rate raises the "
        "healthy limit, so that small damage is found later.",
        unit="%",
        scale=100,
        minimum=1e-4,
        maximum=0.4,
    )
    smallest_change: float = setting(
        0.005,
        "Smallest change",
        "A change below this share of a trace's rms is never called damage, however quiet the "
        "baseline was. Few benches stay steadier than 0.5 %.",
        unit="%",
        scale=100,
        maximum=0.5,
    )
    skip_faulty_paths: bool = setting(
        False,
        "Judge without faulty paths",
        "Give a verdict from the sound paths even if others are dead, swapped or otherwise faulty. "
        "Damage that only the faulty paths would see is then missed.",
    )

    def __post_init__(self) -> None:
        check_settings(self)
