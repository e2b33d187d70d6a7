"""A raw SCPI socket for one virtual instrument, reachable only from this computer."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

from shm_gui.instruments.virtual.instrument import Fault, VirtualInstrument

_LONGEST_MESSAGE = 1_000_000
_BLOCK_START = re.compile(rb"[ -~]*?,#([1-9])(\d+)")


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, instrument: VirtualInstrument, lock: threading.Lock) -> None:
        """`lock` is shared by instruments that are wired together."""
        super().__init__(("127.0.0.1", 0), _Conversation)
        self.instrument = instrument
        self.lock = lock
        self.connections: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def address(self) -> str:
        return f"TCPIP::127.0.0.1::{self.server_address[1]}::SOCKET"

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Conversation(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(OSError):
            self._converse()
        self.server.connections.discard(self.connection)

    def _converse(self) -> None:
        instrument, overdue = self.server.instrument, b""
        while (message := self._read_message()).endswith(b"\n"):
            with self.server.lock:
                reply = instrument.respond(message[:-1])
                if not reply:
                    continue
                if instrument.fails_with(Fault.DROPPED_CONNECTION):
                    return
                if instrument.fails_with(Fault.TIMEOUT):
                    overdue += reply
                    continue
                if len(reply) > 1000 and instrument.fails_with(Fault.SHORT_BLOCK):
                    reply = reply[: len(reply) // 2]
            self.wfile.write(overdue + reply)
            overdue = b""

    def _read_message(self) -> bytes:
        """Up to a line feed, except that those inside a block do not count."""
        message = self.rfile.readline(_LONGEST_MESSAGE)
        if start := _BLOCK_START.match(message):
            digits = int(start[1])
            length = min(int(start[2][:digits]), _LONGEST_MESSAGE)
            message += self.rfile.read(max(start.end(1) + digits + length + 1 - len(message), 0))
        return message
