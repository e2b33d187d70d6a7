"""What every virtual instrument does: parse commands, keep settings and errors, and fail."""

import inspect
import re
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import TypeVar

NUMBER = r"[-+]?[\d.]+(?:E[-+]?\d+)?"

Reply = str | bytes | None
"""Text gets its line feed on the way out; bytes are sent as they are."""
Handler = TypeVar("Handler", bound=Callable[..., Reply])


class Fault(StrEnum):
    TIMEOUT = "timeout"
    """A query gets its reply only after the next one."""
    DROPPED_CONNECTION = "dropped connection"
    MISSED_TRIGGER = "missed trigger"
    SHORT_BLOCK = "short block"
    STALE_RECORD = "stale record"
    STUCK_RELAY = "stuck relay"


def on(pattern: str) -> Callable[[Handler], Handler]:
    """Handle the commands that match; the pattern's groups become the arguments, as text."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["pattern"] = pattern
        return handler

    return mark


def block(payload: bytes) -> bytes:
    return b"#9%09d%b" % (len(payload), payload)


class VirtualInstrument:
    """It knows the short forms of the commands that its driver sends, and refuses all others."""

    identity: str
    accepts: tuple[str, ...] = ()
    """Patterns of the commands that only store a setting, which a query then returns."""
    header_switch = ""
    """The setting that must be made before replies stop repeating their command."""

    def __init__(self) -> None:
        self.settings: dict[str, str] = {}
        self.errors: list[str] = []
        self.faults: Counter[Fault] = Counter()
        """How many more times each fault is to happen."""
        self._handlers = [
            (re.compile(member.pattern, re.DOTALL), getattr(self, name))
            for name, member in inspect.getmembers(type(self))
            if hasattr(member, "pattern")
        ]

    def fails_with(self, fault: Fault) -> bool:
        due = self.faults[fault] > 0
        self.faults[fault] -= due
        return due

    def respond(self, message: bytes) -> bytes:
        # In Latin-1 every byte is a letter, so that a block can ride in the same text.
        command = message.decode("latin-1").removeprefix(":")
        reply = self._execute(command)
        if not isinstance(reply, str):
            return reply or b""
        if self.header_switch and self.header_switch not in self.settings and command[0] != "*":
            reply = f"{command.rstrip('?')} {reply}"
        return f"{reply}\n".encode("ascii", "replace")

    def _execute(self, command: str) -> Reply:
        for pattern, handler in self._handlers:
            if match := pattern.fullmatch(command):
                reply: Reply = handler(*match.groups())
                return reply
        if command.endswith("?") and command[:-1] in self.settings:
            return self.settings[command[:-1]]
        if re.fullmatch("|".join(self.accepts), command.upper()):
            header, _, self.settings[header] = command.upper().partition(" ")
        else:
            self.refuse('-113,"Undefined header"')
        return None

    def refuse(self, error: str = '-222,"Data out of range"') -> None:
        self.errors = [*self.errors[:19], error]

    def number(self, header: str, default: float = 0.0) -> float:
        return float(self.settings.get(header, default))

    @on(r"\*IDN\?")
    def _identify(self) -> str:
        return self.identity

    @on(r"\*OPC\?")
    def _complete(self) -> str:
        return "1"

    @on(r"SYST:ERR\?")
    def _next_error(self) -> str:
        return self.errors.pop(0) if self.errors else '+0,"No error"'
