"""Small pieces of the sentences that users read."""

from collections.abc import Iterable
from datetime import datetime


def counted(count: int, noun: str) -> str:
    """Such as "1 trial" or "1,200 trials"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Such as "1, 2 and 3", or "1, 2 and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def now() -> str:
    """The local time in ISO 8601, as the campaign stores it."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def minute(timestamp: str) -> str:
    """A stored time as users see it: "2027-01-02 17:30"."""
    return timestamp[:16].replace("T", " ")
