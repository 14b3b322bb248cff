"""The demo, as scripts/demo starts it."""

import signal
import sys
from ipaddress import ip_address

import psutil
import pytest

from testbed import REPOSITORY
from testbed.demo import followed_scene
from testbed.hass.offline import refuse_other_hosts
from testbed.process import Process, wait_for


def demo(tmp_path, *options):
    command = [sys.executable, "-m", "testbed.demo", *options]
    return Process(command, tmp_path / "demo.log", environment={"PYTHONPATH": str(REPOSITORY / "scripts")})


@pytest.mark.parametrize(
    ("changes", "followed"),
    [
        ([(1, "unavailable"), (2, "off"), (24, "on"), (48, "off"), (60, "unavailable")], True),
        ([(2, "off")], False),
        ([(2, "off"), (24, "on")], False),
        ([(2, "off"), (6, "on"), (48, "off")], False),
        ([(2, "off"), (24, "on"), (35, "off")], False),
        ([(2, "off"), (43, "on"), (55, "off")], False),
        ([(2, "off"), (24, "on"), (48, "off"), (54, "on")], False),
    ],
)
def test_only_one_span_at_the_right_time_counts_as_following_the_scene(changes, followed):
    assert followed_scene(changes) is followed


@pytest.mark.parametrize(
    ("event", "arguments"),
    [
        ("socket.getaddrinfo", lambda host: (host, 443)),
        ("socket.connect", lambda host: (None, (host, 443))),
        ("socket.sendto", lambda host: (None, (host, 5353))),
    ],
)
def test_home_assistant_may_reach_loopback_only(event, arguments):
    refuse_other_hosts(event, arguments("127.0.0.1"))
    with pytest.raises(OSError, match="stays on loopback"):
        refuse_other_hosts(event, arguments("elsewhere.invalid"))


@pytest.mark.slow
def test_sensor_follows_the_scene(tmp_path):
    with demo(tmp_path, "--once") as once:
        wait_for("the demo to end", lambda: not once.running(), timeout_s=280)
    assert "The sensor followed the scene." in once.output()


@pytest.mark.slow
def test_demo_stays_on_loopback_and_an_interrupt_stops_all_of_it(tmp_path):
    with demo(tmp_path) as endless:
        wait_for(
            "the sensor's state", lambda: endless.running() and "Home Assistant: " in endless.output(), timeout_s=200
        )
        programs = psutil.Process(endless.popen.pid).children(recursive=True)
        sockets = [connection for program in programs for connection in program.net_connections()]
        assert len(programs) == 3
        assert sum(connection.status == psutil.CONN_LISTEN for connection in sockets) == 2
        assert all(ip_address(connection.laddr.ip).is_loopback for connection in sockets)

        endless.popen.send_signal(signal.SIGINT)
        endless.popen.wait(90)
    assert not [program for program in programs if program.is_running()]
    assert "Traceback" not in endless.output()
