"""The material presets that ship with the program."""

import tomllib
from collections.abc import Mapping
from functools import cache

from shm_gui.model.geometry import Material
from shm_gui.model.paths import RESOURCES


@cache
def material_presets() -> Mapping[str, Material]:
    """The presets by name, in the order of their file."""
    presets = tomllib.loads((RESOURCES / "materials.toml").read_text(encoding="utf-8"))
    return {name: Material(name, **values) for name, values in presets.items()}
