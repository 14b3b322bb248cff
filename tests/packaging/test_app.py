"""The Home Assistant app's files against the developer docs ("App configuration"), and its options."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from testbed import REPOSITORY
from tests.packaging.commands import run
from tests.packaging.supervisor import mosquitto_service, supervisor
from tv_sound_agent import __version__, boards, config
from tv_sound_agent.cli import home_assistant_app
from tv_sound_agent.errors import ConfigError

APP = REPOSITORY / "app"
CONFIG = yaml.safe_load((APP / "config.yaml").read_text())
(FIELDS,) = CONFIG["schema"]["microphones"]
REQUIRED = {"name": str, "version": str, "slug": str, "description": str, "arch": list}
# Of the documented keys, those that grant no access to the host.
OPTIONAL = dict.fromkeys(["url", "homeassistant", "startup", "boot", "image"], str) | {
    "audio": bool,
    "services": list,
    "map": list,
    "ulimits": dict,
    "options": dict,
    "schema": dict,
}
SCHEMA_TYPE = re.compile(r"(bool|email|url|password|port|(str|int|float)(\(\d*,\d*\))?|(list|match)\(.+\))\??")


def test_config_has_documented_keys_and_types():
    assert REQUIRED.keys() <= CONFIG.keys()
    assert {key: type(value) for key, value in CONFIG.items()}.items() <= (REQUIRED | OPTIONAL).items()
    assert sorted(CONFIG["arch"]) == ["aarch64", "amd64"]
    assert re.fullmatch(r"[a-z_]+", CONFIG["slug"])
    assert (CONFIG["audio"], CONFIG["services"]) == (True, ["mqtt:need"])
    types = {key: kind for key, kind in CONFIG["schema"].items() if key != "microphones"}
    assert [kind for kind in (types | FIELDS).values() if not SCHEMA_TYPE.fullmatch(kind)] == []
    assert all(kind.endswith("?") for kind in types.values()), "an option without a default must be optional"
    assert FIELDS["board"] == f"list({'|'.join(boards.CHOICES)})?"


def test_the_supervisor_finds_this_app_and_no_other(clone):
    listed = run("git", "ls-files", cwd=clone).splitlines()
    assert [name for name in listed if re.search(r"(^|/)config\.(json|ya?ml)$", name)] == ["app/config.yaml"]
    assert yaml.safe_load((REPOSITORY / "repository.yaml").read_text())["name"]


def test_agent_app_and_integration_have_one_version():
    manifest = json.loads((REPOSITORY / "custom_components/tv_sound_detector/manifest.json").read_text())
    assert CONFIG["version"] == manifest["version"] == __version__


def test_every_option_has_its_texts():
    texts = yaml.safe_load((APP / "translations/en.yaml").read_text())["configuration"]
    for schema, described in [(CONFIG["schema"], texts), (FIELDS, texts["microphones"]["fields"])]:
        assert schema.keys() == described.keys()
        assert all(text["name"] and text["description"] for text in described.values())
        assert [key for key in schema if f"`{key}`" not in (APP / "DOCS.md").read_text()] == []


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs the app's command up to the start of the agent, and returns each microphone's options."""
    monkeypatch.setenv("PULSE_CLIENTCONFIG", str(tmp_path / "client.conf"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    started = []
    monkeypatch.setattr(os, "execv", lambda _, command: started.extend(command))

    def start(options):
        with supervisor(tmp_path, options) as api:
            api.mqtt = mosquitto_service(1883, "addons", "hunter2")
            for key, value in api.environment.items():
                monkeypatch.setenv(key, value)
            home_assistant_app.home_assistant_app(tmp_path)
        return config.microphones_to_use(Path(started[-1]), {})

    return start


def test_nothing_typed_gives_the_supervisors_broker_and_the_chosen_audio_input(start, tmp_path):
    (chosen,) = start(CONFIG["options"])
    assert (chosen.input, chosen.mqtt, chosen.mqtt_username) == ("default", "mqtt://127.0.0.1:1883", "addons")
    assert config.password_of(chosen) == "hunter2"
    (tmp_path / "client.conf").write_text("; default-sink =\ndefault-source = alsa_input.usb-mic\n")
    assert start(CONFIG["options"])[0].input == "alsa_input.usb-mic"


def test_every_option_reaches_the_agent(start):
    camera = {"name": 'Den "1"', "input": "https://a:b#@c/", "board": "none", "stream_ca_file": "c.pem"}
    broker = {"mqtt": "mqtts://broker", "mqtt_username": "me", "mqtt_password": "own", "mqtt_ca_file": "ca.pem"}
    options = {"microphones": [camera | {"stream_verify": False}, {"name": "Hall", "input": ""}], **broker}
    assert (options.keys(), options["microphones"][0].keys()) == (CONFIG["schema"].keys(), FIELDS.keys())
    den, hall = start(options)
    assert (den.name, den.input, den.board, den.stream_verify) == ('Den "1"', "https://a:b#@c/", "none", False)
    assert (str(den.stream_ca_file), str(den.mqtt_ca_file)) == ("/ssl/c.pem", "/ssl/ca.pem")
    assert (hall.input, hall.mqtt, hall.mqtt_username, config.password_of(hall)) == (
        "default",
        "mqtts://broker",
        "me",
        "own",
    )


def test_a_wrong_option_is_named(start):
    with pytest.raises(ConfigError, match="the app's options: mqtt must be"):
        start({"microphones": [], "mqtt": "http://broker"})
