"""The config file, the environment and the flags."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.agent.running import cli
from tv_sound_agent import config
from tv_sound_agent.config import Config
from tv_sound_agent.errors import ConfigError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.toml"


def test_flags_beat_the_environment_which_beats_the_file(path, monkeypatch):
    path.write_text('name = "file"\ninput = "file"\nmqtt = "file"\nexclusive = true\nstate_dir = "state"')
    monkeypatch.setenv("TV_SOUND_INPUT", "environment")
    monkeypatch.setenv("TV_SOUND_MQTT", "environment")
    chosen = config.load(path, {"mqtt": "flag:1884", "name": None, "exclusive": False})
    assert chosen == Config("file", "environment", state_dir=path.parent / "state", mqtt="mqtt://flag:1884")


def test_a_file_as_windows_saves_it(path):
    path.write_bytes('\ufeff# Notepad\r\nname = "Küche"\r\nrate = 48000\r\n'.encode())
    assert config.load(path, {}) == Config("Küche", rate=48_000)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'board = "respeaker"', "board must be one of auto, none, respeaker-2mic"),
        (b"rate = 4000", "rate must be a whole number from 8000"),
        (b"channels = true", "channels must be a whole number"),
        (b"name = 3", "name must be one line"),
        (b'mqtt = "http://hunter2"', "mqtt must be mqtt://HOST"),
        (b'mqtt = "mqtt://me:hunter2@host"', "mqtt_password_file"),
        (b'mqtt = "mqtt://host:hunter2"', "mqtt must be"),
        (b'mqtt_password = "hunter2"', "mqtt_password is not a key; the keys are name, input"),
        (b"name = hunter2", "line 1"),
        (b"version = 2", "version must be 1"),
        ('name = "a"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(path, content, words):
    path.write_bytes(content + b"\n")
    with pytest.raises(ConfigError) as error:
        config.load(path, {})
    assert str(error.value).startswith(f"{path}: ")
    assert words in str(error.value)
    assert "hunter2" not in str(error.value)


def test_mistakes_elsewhere_name_their_origin(path, monkeypatch):
    assert cli("run", "--config", path).stderr == f"Error: {path}: No such file or directory\n"
    assert cli("run", "--rate", "fast").stderr.startswith("Error: --rate must be")
    monkeypatch.setenv("TV_SOUND_BOARD", "x")
    assert cli("run").stderr.startswith("Error: TV_SOUND_BOARD must be")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=100))
def test_any_name_survives_saving(path, name):
    config.save(saved := Config(name, name, exclusive=True, channels=6), path)
    assert config.load(path, {}) == saved


def test_the_password_file_must_be_private_or_read_only(path, monkeypatch):
    path.write_bytes(b"\xef\xbb\xbf hunter2 \r\n")
    path.chmod(0o640)
    with pytest.raises(ConfigError, match="chmod 600"):
        config.password_of(Config(mqtt_password_file=path))
    for mode in (0o600, 0o444):
        path.chmod(mode)
        assert config.password_of(Config(mqtt_password_file=path)) == " hunter2 "
    monkeypatch.setenv(config.PASSWORD_VARIABLE, "other")
    assert config.password_of(Config(mqtt_password_file=path)) == "other"
