"""The plate, its material and the burst as the fields of a form, any of which may be blank."""

from dataclasses import astuple, dataclass, replace
from typing import Any, Self

from shm_gui.analysis.dispersion import POISSON_RATIO_RANGE
from shm_gui.analysis.materials import material_presets
from shm_gui.model.geometry import BurstWindow, Material, Setup
from shm_gui.model.settings import check_settings, setting

CUSTOM = "Custom"


def _number(label: str, tip: str, unit: str, scale: float, limits: tuple[float, float]) -> Any:
    """Outside its limits a value is refused; `setup_queries` doubts the unlikely ones inside."""
    low, high = limits
    return setting(
        None, label, tip, unit=unit, scale=scale, minimum=low, maximum=high, unset="Unknown"
    )


@dataclass(frozen=True)
class PlateValues:
    width_m: float | None = _number("Width", "Along x.", "mm", 1e3, (1e-4, 1e3))
    height_m: float | None = _number("Height", "Along y.", "mm", 1e3, (1e-4, 1e3))
    thickness_m: float | None = _number(
        "Thickness", "With the material, it sets the speeds of the waves.", "mm", 1e3, (1e-6, 10)
    )
    youngs_modulus_pa: float | None = _number(
        "Young's modulus", "The material's stiffness.", "GPa", 1e-9, (1e6, 1e14)
    )
    poisson_ratio: float | None = _number(
        "Poisson's ratio", "About 0.3 for metals.", "", 1, POISSON_RATIO_RANGE
    )
    density_kg_m3: float | None = _number(
        "Density", "Aluminium has 2700, steel 7850.", "kg/m³", 1, (1, 1e5)
    )
    frequency_hz: float | None = _number(
        "Burst frequency", "Of the sine that drove the recorded trials.", "kHz", 1e-3, (1, 1e9)
    )
    cycles: float | None = _number(
        "Burst length", "How many periods the burst lasts.", "cycles", 1, (0.5, 1000)
    )
    window: BurstWindow = setting(
        "hann",
        "Burst window",
        "The shape by which the burst swells and fades.",
        choices=(("hann", "Hann"), ("hamming", "Hamming")),
    )

    @classmethod
    def of(cls, setup: Setup) -> Self:
        width_m, height_m = setup.plate_size_m or (None, None)
        return cls(
            width_m,
            height_m,
            setup.thickness_m,
            frequency_hz=setup.burst_frequency_hz,
            cycles=setup.burst_cycles,
            window=setup.burst_window,
        ).made_of(setup.material)

    def made_of(self, material: Material | None) -> Self:
        modulus, ratio, density = astuple(material)[1:] if material else (None, None, None)
        return replace(self, youngs_modulus_pa=modulus, poisson_ratio=ratio, density_kg_m3=density)

    def applied_to(self, setup: Setup) -> Setup:
        """A size or a material counts only once all its parts are given."""
        # Checked here and not when made, so that a file's wrong value can be shown and corrected.
        check_settings(self)
        return replace(
            setup,
            plate_size_m=(self.width_m, self.height_m) if self.width_m and self.height_m else None,
            thickness_m=self.thickness_m,
            material=self._material(setup.material),
            burst_frequency_hz=self.frequency_hz,
            burst_cycles=self.cycles,
            burst_window=self.window,
        )

    def _material(self, current: Material | None) -> Material | None:
        if not (self.youngs_modulus_pa and self.poisson_ratio and self.density_kg_m3):
            return None
        custom = Material(CUSTOM, self.youngs_modulus_pa, self.poisson_ratio, self.density_kg_m3)
        named = [*filter(None, [current]), *material_presets().values()]
        return next((each for each in named if replace(each, name=CUSTOM) == custom), custom)
