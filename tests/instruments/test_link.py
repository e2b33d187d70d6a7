import socket
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shm_gui.instruments import link as link_module
from shm_gui.instruments.link import InstrumentError, Link, TrafficLog, discover, resource_name
from shm_gui.model.errors import InputError


@pytest.mark.parametrize(
    ("address", "name"),
    [
        (" scope.lab ", "TCPIP::scope.lab::INSTR"),
        ("127.0.0.1:5555", "TCPIP::127.0.0.1::5555::SOCKET"),
        ("GPIB0::9::INSTR", "GPIB0::9::INSTR"),
        ("COM3", "COM3"),
    ],
)
def test_short_addresses_become_visa_names(address, name):
    assert resource_name(address) == name


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(min_size=1, max_size=40), st.integers(1, 400), st.sampled_from([b"\n", b"\n\n"]))
def test_any_block_arrives_whole_and_leaves_the_link_in_step(scripted, piece, repeats, trailer):
    payload = piece * repeats
    _, link = scripted({"DATA?": b"#6%06d%b%b" % (len(payload), payload, trailer), "X?": "next"})
    assert link.block("DATA?", trailer) == payload
    assert link.query("X?") == "next"


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (b"#10\n", "no data"),
        (b"error\n", "no data"),
        (b"#9999999999", "did not answer"),
        (b"#9999999999\n", "no data"),
        (b"#18ab\ncd", "short block, 5 of 8 bytes"),
        (b"#12abcd\n", "more than it declared"),
    ],
)
def test_a_bad_block_is_refused(scripted, reply, complaint):
    _, link = scripted({"DATA?": reply}, timeout_s=0.3)
    with pytest.raises(InstrumentError, match=complaint):
        link.block("DATA?")


@pytest.mark.parametrize("reply", ["", "nan", "1e999", "READY"])
def test_a_reply_that_is_no_number_is_refused(scripted, reply):
    _, link = scripted({"X?": reply})
    with pytest.raises(InstrumentError, match="where a number was due"):
        link.number("X?")


def test_a_closed_port_names_the_instrument_and_what_to_check():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        link = Link("generator", address, TrafficLog(), backend="@py", timeout_s=1)
        with pytest.raises(InstrumentError, match=rf"The generator \({address}\).*its cable"):
            link.query("*IDN?")


def test_another_thread_may_not_use_a_link(scripted):
    script, link = scripted({})
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="another thread"):
        pool.submit(link.write, "OUTP1 ON").result()
    assert script.received == b""


def test_discovery_lists_what_visa_finds_or_says_to_type(monkeypatch):
    manager = Mock()
    manager.list_resources.side_effect = [("GPIB0::9::INSTR",), OSError("no network")]
    monkeypatch.setattr(link_module.pyvisa, "ResourceManager", lambda backend: manager)
    assert discover("") == ("GPIB0::9::INSTR",)
    with pytest.raises(InputError, match="Type the addresses"):
        discover("")
