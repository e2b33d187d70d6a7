"""What a user may choose about locating."""

from dataclasses import dataclass
from enum import StrEnum

from shm_gui.analysis.density.estimators import Estimator
from shm_gui.model.settings import check_settings, setting


class Picker(StrEnum):
    MATCHED = "matched"
    THRESHOLD = "threshold"


class Fusion(StrEnum):
    LIKELIHOOD = "likelihood"
    SUM = "sum"


class Scattering(StrEnum):
    SAME_MODE = "same"
    CONVERTED = "converted"


ESTIMATOR_NAMES = {
    Estimator.DIFFUSION: "Adaptive diffusion",
    Estimator.GAUSSIAN: "Gaussian kernel",
    Estimator.NORMAL: "Normal fit",
}


@dataclass(frozen=True)
class LocateSettings:
    density: Estimator = setting(
        Estimator.DIFFUSION,
        "Density",
        "How the times of flight of a path's repeats are turned into a probability.",
        choices=tuple(ESTIMATOR_NAMES.items()),
    )
    picker: Picker = setting(
        Picker.MATCHED,
        "Picker",
        "How an echo is timed. The matched filter hears weaker echoes; the threshold method, "
        "as published, averages the times of the peaks above a level.",
        choices=((Picker.MATCHED, "Matched filter"), (Picker.THRESHOLD, "Threshold")),
    )
    fusion: Fusion = setting(
        Fusion.LIKELIHOOD,
        "Fusion",
        "A likelihood is high only where most paths agree. The published sum is high along "
        "every path's locus.",
        choices=((Fusion.LIKELIHOOD, "Likelihood"), (Fusion.SUM, "Sum")),
    )
    scattering: Scattering = setting(
        Scattering.SAME_MODE,
        "Echo",
        "The wave that leaves the damage. Choose SH0 only if the sensors hear that slower "
        "shear wave and not the echo in the incident mode, which comes first.",
        choices=((Scattering.SAME_MODE, "Same mode"), (Scattering.CONVERTED, "Converted to SH0")),
    )
    speed_m_s: float | None = setting(
        None,
        "Wave speed",
        "The burst's group speed. Leave it unset to measure it from the baseline.",
        unit="m/s",
        minimum=50.0,
        maximum=20_000.0,
        unset="Measured",
    )
    delay_s: float | None = setting(
        None,
        "Delay",
        "The time lost in amplifiers, transducers and the trigger. Leave it unset to measure it "
        "from the baseline.",
        unit="µs",
        scale=1e6,
        minimum=-0.1,
        maximum=0.1,
        unset="Measured",
    )
    converted_speed_m_s: float | None = setting(
        None,
        "SH0 speed",
        "Used for a converted echo. Unset, it is the shear speed of the plate's material, or "
        "0.58 of the wave speed if no material is given.",
        unit="m/s",
        minimum=50.0,
        maximum=20_000.0,
    )
    weakest_echo: float | None = setting(
        None,
        "Weakest echo",
        "Echoes below this share of a path's largest change are ignored, as are those within "
        "the noise. Unset, it is 10 % for the matched filter and 25 % for the threshold method, "
        "or more if the baseline shows a faster mode ahead of the burst.",
        unit="%",
        scale=100.0,
        minimum=0.01,
        maximum=0.99,
    )
    tolerance_s: float | None = setting(
        None,
        "Timing tolerance",
        "The error that all repeats share, which their scatter cannot show: a real damage is "
        "not a point. Unset, it is a fifth of the burst's period.",
        unit="µs",
        scale=1e6,
        minimum=0.0,
        maximum=1e-3,
    )
    mesh_step_m: float | None = setting(
        None,
        "Mesh step",
        "The distance between the image's nodes. Unset, the longer side has 300 steps.",
        unit="mm",
        scale=1e3,
        minimum=1e-4,
        maximum=0.1,
    )
    paths_off: tuple[str, ...] = ()
    """The names of the paths that the user switched off."""

    def __post_init__(self) -> None:
        check_settings(self)
