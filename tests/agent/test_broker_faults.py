"""A broker that is late, forgetful, strict or frozen."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from testbed import LOOPBACK
from testbed.broker import Broker
from testbed.process import wait_for
from tests.agent import cameras
from tests.agent.running import ID, Watcher
from tv_sound_agent import config, contract
from tv_sound_agent.config import Config
from tv_sound_agent.contract import Action, Topic
from tv_sound_agent.errors import BrokerError
from tv_sound_agent.service.mqtt import STALE_AFTER_S, probe

RECOVERY_S = 15
PASSWORD = "hunter2 ü$"


def come_and_go(agent):
    """A TV that starts and stops, which nobody may hear of later."""
    agent.play_tv()
    agent.says("PLAYING")
    agent.quieten()
    agent.says("not playing")


def assert_true_state(watcher, since):
    watcher.until(Topic.STATE, RECOVERY_S)
    watcher.until_status("online", RECOVERY_S)
    took_s = time.monotonic() - since
    print(f"true state after {took_s:.1f} s")
    assert took_s < RECOVERY_S
    assert {level for level, _ in watcher.messages} == {*contract.RETAINED, Topic.STATE}
    assert not any(state["playing"] for state in watcher.all(Topic.STATE))


def set_password(folder, password):
    subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "passwords", "tv-sound", password], check=True)


def test_a_broker_that_starts_late(start_agent, broker, enter):
    broker.stop()
    agent = start_agent("--mqtt", broker.url)
    come_and_go(agent)
    broker.start()
    assert_true_state(enter(Watcher(broker.port)), time.monotonic())
    assert agent.output().count("Connection refused") == 1


def test_a_broker_that_restarts_empty(start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url)
    watcher.until(Topic.STATE)
    broker.kill()
    come_and_go(agent)
    watcher.messages.clear()
    broker.start()
    assert_true_state(watcher, time.monotonic())


def test_a_broker_that_refuses_the_password(start_agent, tmp_path, enter, monkeypatch):
    set_password(tmp_path, "another")
    broker = enter(Broker(tmp_path, f"password_file {tmp_path}/passwords"))
    monkeypatch.setenv(config.PASSWORD_VARIABLE, PASSWORD)
    agent = start_agent("--mqtt", broker.url, "--mqtt-username", "tv-sound")
    agent.says("refused the login")
    come_and_go(agent)
    assert agent.output().count(broker.url) == 1
    set_password(tmp_path, PASSWORD)
    broker.popen.send_signal(signal.SIGHUP)
    since = time.monotonic()
    wait_for("the new password", lambda: "Reloading config" in broker.output())
    watcher = enter(Watcher(broker.port, ("tv-sound", PASSWORD)))
    assert_true_state(watcher, since)
    assert "hunter2" not in agent.output() + Path(f"/proc/{agent.popen.pid}/cmdline").read_text()


@pytest.mark.parametrize("noticed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_frozen_link(start_agent, broker, watcher, noticed):
    agent = start_agent("--mqtt", broker.url)
    watcher.until(Topic.STATE)
    broker.popen.send_signal(signal.SIGSTOP)
    try:
        come_and_go(agent)
        time.sleep(STALE_AFTER_S)
        if noticed:
            agent.says("the connection was lost")
            time.sleep(8)
        watcher.messages.clear()
    finally:
        broker.popen.send_signal(signal.SIGCONT)
    assert_true_state(watcher, time.monotonic())


def test_a_bridge_that_sends_our_messages_back(start_agent, tmp_path, enter):
    (tmp_path / "far").mkdir()
    far = enter(Broker(tmp_path / "far"))
    bridge = f"connection far\naddress {LOOPBACK}:{far.port}\ntopic # both\ntry_private false"
    near = enter(Broker(tmp_path, f"allow_anonymous true\n{bridge}"))
    watcher = enter(Watcher(near.port))
    agent = start_agent("--mqtt", near.url)
    watcher.until_status("online")
    watcher.command(Action.LIVE_ON)
    wait_for("states", lambda: len(watcher.all(Topic.STATE)) > 8)
    assert len(watcher.all(Topic.INFO)) == 2, "the bridge echoes"
    assert set(watcher.all(Topic.STATUS)) == {"online"}
    assert "clash" not in agent.output()


def test_a_broker_without_retained_messages_is_named(start_agent, tmp_path, enter):
    broker = enter(Broker(tmp_path, "allow_anonymous true\nretain_available false"))
    start_agent("--mqtt", broker.url).says("retain_available")
    with pytest.raises(BrokerError, match="retain_available"):
        probe(Config(mqtt=broker.url), None, ID)


def test_a_broker_that_allows_only_qos_0(start_agent, tmp_path, enter):
    broker = enter(Broker(tmp_path, "allow_anonymous true\nmax_qos 0"))
    probe(Config(mqtt=broker.url), None, ID)
    start_agent("--mqtt", broker.url)
    enter(Watcher(broker.port)).until_status("online")


def test_tls_checks_the_certificate_and_the_name(tmp_path, enter):
    certificate, key = cameras.certificate(tmp_path)
    port = enter(broker := Broker(tmp_path, f"allow_anonymous true\nkeyfile {key}\ncertfile {certificate}")).port
    probe(Config(mqtt=f"mqtts://{LOOPBACK}:{port}", mqtt_ca_file=certificate), None, ID)
    for host, trusted in [(LOOPBACK, None), ("localhost", certificate)]:
        with pytest.raises(BrokerError, match="certificate is not trusted"):
            probe(Config(mqtt=f"mqtts://{host}:{port}", mqtt_ca_file=trusted), None, ID)
    assert broker.output().count("New client connected") == 1


def test_the_documented_acl_is_enough_and_no_more(start_agent, tmp_path, enter, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/mqtt.md").read_text()
    acl = page[page.index("user tv-sound\n") :].partition("```")[0].replace("3f9c2a71b0de", ID)
    (tmp_path / "acl").write_text(f"topic readwrite #\n{acl}")
    set_password(tmp_path, PASSWORD)
    broker = enter(
        Broker(tmp_path, f"allow_anonymous true\npassword_file {tmp_path}/passwords\nacl_file {tmp_path}/acl")
    )
    watcher = enter(Watcher(broker.port))
    monkeypatch.setenv(config.PASSWORD_VARIABLE, PASSWORD)
    start_agent("--mqtt", broker.url, "--mqtt-username", "tv-sound")
    watcher.until(Topic.STATE)
    watcher.command(Action.WHO_SPOKE, request="a")
    watcher.until(Topic.ANSWER, request="a")
    assert {level for level, _ in watcher.messages} == set(Topic) - {Topic.COMMAND}
    with pytest.raises(BrokerError, match="fix the ACL"):
        probe(Config(mqtt=broker.url, mqtt_username="tv-sound"), PASSWORD, "another-agent")
