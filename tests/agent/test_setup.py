"""`setup`, `doctor` and the systemd unit."""

import getpass
import shutil
import subprocess

import pytest

from testbed.broker import Broker
from tests.agent import sounds
from tests.agent.running import cli
from tv_sound_agent import config
from tv_sound_agent.service import systemd


@pytest.fixture
def calls(fake_program, tmp_path):
    """What systemd was asked to do."""
    for program in ("systemctl", "loginctl"):
        fake_program(program, f'echo "{program} $*" >> {tmp_path}/calls')
    (tmp_path / "calls").touch()
    return lambda: (tmp_path / "calls").read_text().splitlines()


@pytest.fixture
def strict_broker(tmp_path, enter):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "passwords", "me", "hunter2"], check=True)
    return enter(Broker(tmp_path, f"password_file {tmp_path}/passwords"))


@pytest.mark.slow
def test_setup_by_questions_then_doctor(plug, strict_broker, calls):
    plug({"name": "Hat", "rate": 48_000, "channels": 2})
    answers = ["7", "1", "y", "y", "Küche", "ftp://x", strict_broker.url, "me", "wrong", "", "", "hunter2"]
    result = cli("setup", input="\n".join(answers) + "\n", start_new_session=True)
    assert result.returncode == 0, result.stderr
    assert "Heard channel 0: -24 dBFS, channel 1: -24 dBFS" in result.stdout
    assert "refused the login" in result.stderr
    saved = config.load(None, {})
    assert (saved.name, saved.input, saved.exclusive, saved.mqtt) == ("Küche", "Hat", True, strict_broker.url)
    assert config.password_of(saved) == "hunter2"
    assert calls() == [
        f"loginctl enable-linger {getpass.getuser()} --no-ask-password",
        "systemctl --user daemon-reload",
        f"systemctl --user enable {systemd.UNIT}",
        f"systemctl --user restart {systemd.UNIT}",
    ]
    unit = (config.config_home() / "systemd/user" / systemd.UNIT).read_text()
    doctor = cli("doctor")
    assert {line.split()[1] for line in doctor.stdout.splitlines() if line.startswith("ok")} == {
        f"{title}:" for title in ("Microphone", "Models", "Processor", "Storage", "Broker")
    }
    assert "hunter2" not in result.stdout + doctor.stdout + doctor.stderr + unit + config.default_path().read_text()


@pytest.mark.slow
def test_setup_by_flags_replaces_nothing_until_all_works(strict_broker, calls, monkeypatch):
    flags = ["--yes", "--no-service", "--input", sounds.TV, "--mqtt", strict_broker.url, "--mqtt-username", "me"]
    monkeypatch.setenv(config.PASSWORD_VARIABLE, "hunter2")
    assert cli("setup", *flags, "--name", "First").returncode == 0
    monkeypatch.setenv(config.PASSWORD_VARIABLE, "wrong")
    assert cli("setup", *flags, "--name", "Second").returncode == 1
    monkeypatch.delenv(config.PASSWORD_VARIABLE)
    saved = config.load(None, {})
    assert (saved.name, config.password_of(saved), calls()) == ("First", "hunter2", [])


def test_doctor_names_each_fault_and_its_cure(plug, broker, calls, tmp_path):
    plug({"name": "Hat", "rate": 48_000, "channels": 2})
    broker.stop()
    (tmp_path / "file").touch()
    result = cli("doctor", "--input", "Array", "--mqtt", broker.url, "--state-dir", tmp_path / "file/state")
    microphone, storage, connection, agent = (line for line in result.stdout.splitlines() if line.startswith("FAULT"))
    assert "is it plugged in?" in microphone
    assert "set state_dir" in storage
    assert "check the address" in connection
    assert "not running" in agent
    assert result.returncode == 1


def test_systemd_accepts_the_unit(tmp_path, monkeypatch):
    python = tmp_path / "my $HOME 100%/python"
    python.parent.mkdir()
    shutil.copy("/bin/true", python)
    monkeypatch.setattr("sys.executable", str(python))
    (unit := tmp_path / systemd.UNIT).write_text(systemd.unit_text(tmp_path / 'a "b"\n%h $c.toml'))
    result = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True, text=True)
    assert (result.returncode, systemd.UNIT in result.stderr) == (0, False), result.stderr
    assert r'/a \"b\"\n%%h $$c.toml"' in unit.read_text()
