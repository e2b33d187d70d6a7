"""Small pieces of the sentences that users read."""

import re
from collections.abc import Container, Iterable
from datetime import datetime
from itertools import chain, count


def counted(number: int, noun: str) -> str:
    """Such as "1 trial" or "1,200 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of "name 2", "name 3" … that is free."""
    numbered = (f"{name} {number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def natural_key(text: str) -> list[str | int]:
    """Sorts "run 2" before "run 10", ignoring case."""
    pieces = re.split(r"([0-9]{1,100})", text.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
