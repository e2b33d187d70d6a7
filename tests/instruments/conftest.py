import socket
import threading
from contextlib import ExitStack, closing, suppress

import pytest

from shm_gui.instruments.bench import Bench
from shm_gui.instruments.drivers import siglent
from shm_gui.instruments.link import Link, TrafficLog
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualBench, VirtualModels
from shm_gui.simulation.plate_examples import BENCH_PLATE


class Script:
    """A loopback peer that knows nothing of SCPI: it answers lines from a table and keeps the rest.

    A list of replies is given out in order, and its last one is repeated.
    """

    def __init__(self, replies):
        self.replies = replies
        self.received = b""
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def lines(self):
        return self.received.decode("latin-1").split("\n")[:-1]

    def _serve(self):
        with suppress(OSError):
            while True:
                connection, _ = self.listener.accept()
                with connection, connection.makefile("rb") as lines, suppress(OSError):
                    for line in lines:
                        self.received += line
                        connection.sendall(self._reply(line[:-1].decode("latin-1")))

    def _reply(self, command):
        reply = self.replies.get(command, b"")
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return f"{reply}\n".encode() if isinstance(reply, str) else reply

    def close(self):
        self.listener.close()


@pytest.fixture(autouse=True)
def unhurried_siglent(monkeypatch):
    for driver in (siglent.SiglentSds1000, siglent.SiglentSds2000, siglent.SiglentSdg):
        monkeypatch.setattr(driver, "spacing_s", 0.0)


@pytest.fixture
def scripted():
    with ExitStack() as opened:

        def start(replies, timeout_s=5.0):
            script = opened.enter_context(closing(Script(replies)))
            link = Link("device", script.address, TrafficLog(), backend="@py", timeout_s=timeout_s)
            opened.callback(link.close)
            return script, link

        yield start


@pytest.fixture
def connect():
    """Start a virtual bench and connect to it. The test fails if it is ever endangered."""
    benches = []

    def start(setup=BENCH_PLATE, models=None, rewire=None, **profile):
        virtual = VirtualBench(setup, BenchProfile(**profile), models or VirtualModels(), seed=1)
        log = TrafficLog()
        bench = Bench(virtual.profile, log, rewire or (lambda shot, _: virtual.rig.plug(shot)))
        benches.append((virtual, bench))
        return virtual, bench, log

    yield start
    for virtual, bench in benches:
        bench.close()
        virtual.close()
        assert virtual.rig.hazards == []
