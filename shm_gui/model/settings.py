"""Settings that describe themselves, so that forms and reports need no second description."""

from dataclasses import dataclass, field, fields
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from shm_gui.model.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class SettingInfo:
    """How one setting is shown. The range is in stored (SI) units; shown = stored × `scale`."""

    label: str
    tip: str
    unit: str = ""
    scale: float = 1.0
    minimum: float = 0.0
    maximum: float = 1e12
    unset: str = "Automatic"
    """What None means, for an optional setting."""
    choices: tuple[tuple[Any, str], ...] = ()
    """(value, label) pairs, for a setting that is one of a few."""

    def text(self, value: object) -> str:
        if self.choices:
            return dict(self.choices)[value]
        if value is None:
            return self.unset
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, int | float):
            return f"{value * self.scale:.6g} {self.unit}".strip()
        return str(value)


def setting(default: T, label: str, tip: str, **shown: Any) -> T:
    """Declare a field of a frozen settings dataclass. `shown` are the options of `SettingInfo`."""
    return field(default=default, metadata={"info": SettingInfo(label, tip, **shown)})


def described(settings: Any) -> dict[str, SettingInfo]:
    """The fields of a settings class or instance that were declared with `setting`."""
    return {each.name: each.metadata["info"] for each in fields(settings) if each.metadata}


def check_settings(settings: Any) -> None:
    """Refuse a number outside its declared range. Call it from ``__post_init__``."""
    for name, info in described(settings).items():
        value = getattr(settings, name)
        if isinstance(value, int | float) and not info.minimum <= value <= info.maximum:
            raise InputError(
                f"{info.label} must lie between {info.text(info.minimum)} and "
                f"{info.text(info.maximum)}, not {info.text(value)}."
            )


def value_type(settings: type, name: str) -> tuple[type, bool]:
    """The type of a setting's values, and whether it may also be None."""
    hint = get_type_hints(settings)[name]
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kind = next(each for each in members if each is not NoneType)
    return type(get_args(kind)[0]) if get_origin(kind) is Literal else kind, NoneType in members
