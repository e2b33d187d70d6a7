"""The VISA connection to one instrument, and the log of all that passes over it."""

import re
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import pyvisa
from pyvisa.constants import VI_FALSE, ResourceAttribute, StatusCode
from pyvisa.resources import MessageBasedResource, TCPIPSocket
from pyvisa.util import parse_ieee_block_header

from shm_gui.model.errors import InputError

CHECK_LINK = "Check its power, its cable and its address."

_OPEN_TIMEOUT_MS = 800
_SOCKET_SLICE_MS = 50
_LINE_BYTES = 4096
_MAX_BLOCK_BYTES = 100_000_000
_LOG_LINES = 20_000
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?0?\d{1,2})?)([GMkKmun]?)[A-Za-z/]*")
_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "K": 1e3, "": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9}


class InstrumentError(InputError):
    """An instrument failed. The message names it and says what to check."""


class TrafficLog:
    """The latest commands and replies of every instrument. Any thread may read it."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._lines: deque[str] = deque(maxlen=_LOG_LINES)

    def add(self, name: str, mark: str, text: str) -> None:
        """`mark` is > for a command, < for a reply and ! for a failure."""
        self._lines.append(f"{time.monotonic() - self._start:10.4f} {name:<12} {mark} {text}")

    def text(self) -> str:
        return "\n".join(self._lines.copy()) + "\n"


def discover(backend: str) -> tuple[str, ...]:
    """The addresses that VISA finds. This broadcasts and waits: run it only on request."""
    try:
        return pyvisa.ResourceManager(backend).list_resources()
    except (pyvisa.Error, OSError, ValueError) as error:
        raise InputError(f"The search failed ({error}). Type the addresses instead.") from error


def resource_name(address: str) -> str:
    """The VISA name of an address, which may also be a host, or a host and a port."""
    address = address.strip()
    if "::" in address or re.fullmatch(r"COM\d+", address, re.IGNORECASE):
        return address
    host, _, port = address.partition(":")
    return f"TCPIP::{host}::{port}::SOCKET" if port else f"TCPIP::{host}::INSTR"


class Link:
    """Commands and replies, with a deadline on every wait.

    It opens on first use and again after any failure, because a reply that comes late would
    otherwise answer the next query. Only the thread that made it may use it.
    """

    def __init__(
        self, role: str, address: str, log: TrafficLog, *, backend: str, timeout_s: float
    ) -> None:
        self.role = role
        self.address = address
        self.model = ""
        self.spacing_s = 0.0
        """The pause between commands, for instruments that drop rapid ones."""
        self.checkpoint: Callable[[], None] | None = None
        """Called during every wait; it may raise to abandon the wait."""
        self.after_command: Callable[[str], None] | None = None
        """Told each command that has no reply, once it is sent."""
        self._log = log
        self._backend = backend
        self._timeout_s = timeout_s
        self._owner = threading.get_ident()
        self._resource: MessageBasedResource | None = None
        self._last_write = 0.0

    def fault(self, what: str, check: str = CHECK_LINK) -> InstrumentError:
        """The error to raise, once logged. `what` continues "The oscilloscope ..."."""
        self._log.add(self.role, "!", what)
        return InstrumentError(f"The {self.role} ({self.model or self.address}) {what}. {check}")

    def write(self, *commands: str) -> None:
        for command in commands:
            self.upload(command, b"")

    def upload(self, command: str, payload: bytes) -> None:
        """Send a command that ends in bytes without a block header."""
        with self._exchange(command) as resource:
            self._send(resource, command, payload)
        if self.after_command:
            self.after_command(command)

    def upload_block(self, command: str, payload: bytes) -> None:
        count = str(len(payload))
        self.upload(f"{command}#{len(count)}{count}", payload)

    def query(self, command: str) -> str:
        with self._exchange(command) as resource:
            self._send(resource, command)
            reply = self._read_line(resource).decode("ascii", "replace").strip()
        self._log.add(self.role, "<", reply)
        return reply

    def number(self, command: str) -> float:
        return self.parse(self.query(command), command)

    def parse(self, reply: str, command: str) -> float:
        """The number in a reply, which may carry a prefix and a unit, as in "1.00GSa/s"."""
        if match := _NUMBER.fullmatch(reply.strip()):
            return float(match[1]) * _PREFIXES[match[2]]
        self.close()
        raise self.fault(f"answered {reply[:40]!r} to {command}, where a number was due")

    def block(self, command: str, trailer: bytes = b"\n") -> bytes:
        """The payload of a binary block, read by its declared length: it may hold line feeds."""
        with self._exchange(command) as resource:
            self._send(resource, command)
            reply = self._read_line(resource, enough=_LINE_BYTES)
            try:
                start, length = parse_ieee_block_header(reply, raise_on_late_block=True)
            except (ValueError, RuntimeError):
                length = 0
            if not 0 < length <= _MAX_BLOCK_BYTES:
                raise self.fault(f"sent no data for {command}")
            total = start + length + len(trailer)
            with resource.read_termination_context(None):
                try:
                    while len(reply) < total:
                        reply += self._read_some(resource, total - len(reply))
                except TimeoutError:
                    raise self.fault(
                        f"sent a short block, {len(reply) - start:,} of {length:,} bytes"
                    ) from None
            if reply[start + length :] != trailer:
                raise self.fault(f"sent more than it declared for {command}")
        payload = bytes(reply[start : start + length])
        self._log.add(self.role, "<", reply[:start].decode("ascii", "replace") + _sketch(payload))
        return payload

    def wait_until(self, done: Callable[[], bool], what: str, check: str) -> None:
        """Poll until `done`; after the timeout, raise the fault made of `what` and `check`."""
        start = time.monotonic()
        while not done():
            waited = time.monotonic() - start
            if waited > self._timeout_s:
                raise self.fault(what, check)
            time.sleep(min(0.001 + waited / 4, 0.05))

    def close(self) -> None:
        resource, self._resource = self._resource, None
        if resource is not None:
            with suppress(pyvisa.Error, OSError):
                resource.close()

    @contextmanager
    def _exchange(self, command: str) -> Iterator[MessageBasedResource]:
        if threading.get_ident() != self._owner:
            raise RuntimeError(f"The {self.role} belongs to another thread.")
        if self.checkpoint:
            self.checkpoint()
        resource = self._resource = self._resource or self._open()
        try:
            yield resource
        except BaseException as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise self.fault(f"did not answer {command} in {self._timeout_s:g} s") from error
            if isinstance(error, pyvisa.Error | OSError | EOFError):
                raise self.fault(f"is not connected: {error}") from error
            raise

    def _open(self) -> MessageBasedResource:
        name = resource_name(self.address)
        self._log.add(self.role, "-", f"open {name}")
        try:
            resource = pyvisa.ResourceManager(self._backend).open_resource(
                name,
                open_timeout=_OPEN_TIMEOUT_MS,
                timeout=self._timeout_s * 1000,
                read_termination="\n",
            )
        except Exception as error:  # pyvisa-py raises the base class when it cannot connect.
            raise self.fault(f"cannot be opened: {' '.join(str(error).split())}") from error
        if isinstance(resource, TCPIPSocket):
            _tune_socket(resource)
        return cast(MessageBasedResource, resource)

    def _send(self, resource: MessageBasedResource, command: str, payload: bytes = b"") -> None:
        if (pause := self._last_write + self.spacing_s - time.monotonic()) > 0:
            time.sleep(pause)
        self._log.add(self.role, ">", command + _sketch(payload))
        resource.write_raw(command.encode("ascii") + payload + b"\n")
        self._last_write = time.monotonic()

    def _read_line(self, resource: MessageBasedResource, enough: int = 65_536) -> bytearray:
        line = bytearray()
        while not line.endswith(b"\n") and len(line) < enough:
            line += self._read_some(resource, _LINE_BYTES)
        return line

    def _read_some(self, resource: MessageBasedResource, count: int) -> bytes:
        deadline = time.monotonic() + self._timeout_s
        while time.monotonic() < deadline:
            try:
                return resource.read_bytes(count, chunk_size=count, break_on_termchar=True)
            except pyvisa.VisaIOError as error:
                if error.error_code != StatusCode.error_timeout:
                    raise
            if self.checkpoint:
                self.checkpoint()
        raise TimeoutError


def _tune_socket(resource: TCPIPSocket) -> None:
    # A read then returns whatever has come, so its timeout loses nothing. That lets a long wait
    # be made of short ones, between which Stop is noticed.
    resource.set_visa_attribute(ResourceAttribute.suppress_end_enabled, VI_FALSE)
    resource.timeout = _SOCKET_SLICE_MS
    if sessions := getattr(resource.visalib, "sessions", None):
        # Without this, a query that follows a command waits 40 ms. Vendors' libraries set it by
        # default; pyvisa-py 0.8 neither does nor accepts the VISA attribute for it.
        connection = sessions[resource.session].interface
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _sketch(payload: bytes) -> str:
    return f" [{len(payload):,} bytes: {payload[:16].hex(' ')} …]" if payload else ""
