"""Saved bench profiles. They belong to the computer, not to a campaign."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from shm_gui.instruments.profile import BenchProfile
from shm_gui.model.errors import InputError
from shm_gui.storage.campaign import checked_name
from shm_gui.storage.files import replacing


def profiles_path() -> Path:
    return user_config_path("shm-gui", appauthor=False) / "benches.json"


def load_profiles() -> dict[str, BenchProfile]:
    """By name, the most recently saved first."""
    path = profiles_path()
    if not path.exists():
        return {}
    try:
        profiles = msgspec.json.decode(path.read_bytes(), type=list[BenchProfile])
    except (OSError, msgspec.DecodeError, InputError) as error:
        raise InputError(f"{path}: the bench profiles cannot be read: {error}") from error
    return {profile.name: profile for profile in profiles}


def save_profile(profile: BenchProfile, old_name: str = "") -> None:
    """Add a profile, or with `old_name` change that one."""
    others = _others(old_name)
    if checked_name(profile.name) in (other.name for other in others):
        raise InputError(f"There is already a bench “{profile.name}”. Choose another name.")
    _write([profile, *others])


def delete_profile(name: str) -> None:
    _write(_others(name))


def _others(name: str) -> list[BenchProfile]:
    return [profile for profile in load_profiles().values() if profile.name != name]


def _write(profiles: Iterable[BenchProfile]) -> None:
    path = profiles_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be created: {error.strerror}.") from error
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(list(profiles))))
