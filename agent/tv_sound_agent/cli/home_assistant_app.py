"""`home-assistant-app`: turns the app's options and the Supervisor's broker into a config, and runs the agent."""

import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .. import config
from ..config import Config
from ..errors import ConfigError
from ..faults import LastingFault
from ..storage import write_atomically

# The image's own user and group.
_USER_ID = 1000
_DEFAULT_NAME = "TV Sound Detector"
_CERTIFICATES = Path("/ssl")
_PULSE_CLIENT_CONF = "/etc/pulse/client.conf"
# The Mosquitto app takes some seconds to start.
_RETRY_S = 3
_TIMEOUT_S = 10


def home_assistant_app(data: Annotated[Path, Option(help="The app's persistent folder.")] = Path("/data")) -> None:
    """Run as a Home Assistant app. The Supervisor starts this."""
    try:
        options = _without_blanks(json.loads((data / "options.json").read_bytes()))
    except (OSError, ValueError) as error:
        raise ConfigError(f"the Supervisor's options cannot be read: {error}") from error
    if "mqtt" not in options:
        options |= _supervisor_broker()
    password = options.pop("mqtt_password", None)
    microphones = options.get("microphones") or [{"name": _DEFAULT_NAME}]
    tables = [{"input": config.DEFAULT_INPUT} | _without_blanks(each) for each in microphones]
    for table in tables:
        if table["input"] == config.DEFAULT_INPUT:
            table["input"] = _chosen_audio_input()
    # With no list, the keys go at the top of the config, where a microphone stays the same device whatever its input.
    options |= {"microphones": tables} if options.get("microphones") else tables[0]
    options["state_dir"] = str(data / "state")
    if password:
        options["mqtt_password_file"] = str(data / "mqtt-password")
    chosen = Config(**config.from_table(options, "the app's options", _CERTIFICATES))
    config.save(chosen, path := data / "config.toml")
    write_atomically(data / "mqtt-password", (password or "").encode())
    _stop_being_root(data)
    os.environ.pop("SUPERVISOR_TOKEN", None)
    # A new process, which frees the memory that asking the Supervisor took.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "tv_sound_agent", "run", "--config", str(path)])


def _without_blanks(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out what the form's empty fields have stored."""
    return {key: value for key, value in options.items() if value not in (None, "")}


def _supervisor_broker() -> dict[str, Any]:
    """Return the address and login of the broker that another app provides, once there is one."""
    from urllib.request import Request, urlopen

    url = f"{os.environ.get('SUPERVISOR_API', 'http://supervisor')}/services/mqtt"
    request = Request(url, headers={"Authorization": f"Bearer {os.environ.get('SUPERVISOR_TOKEN')}"})
    absent = LastingFault("The Supervisor has a broker now")
    while True:
        try:
            with urlopen(request, timeout=_TIMEOUT_S) as response:
                broker = json.load(response)["data"]
        except OSError as error:
            absent.report(
                f"The Supervisor offers no MQTT broker ({error}). Install and start the Mosquitto broker app, "
                "or enter another broker in this app's configuration. Waiting"
            )
            time.sleep(_RETRY_S)
        else:
            absent.clear()
            address = f"{'mqtts' if broker.get('ssl') else 'mqtt'}://{broker['host']}:{broker['port']}"
            login = {"mqtt_username": broker.get("username"), "mqtt_password": broker.get("password")}
            return _without_blanks({"mqtt": address, **login})


def _chosen_audio_input() -> str:
    """Return the input chosen in the app's Audio panel, which the Supervisor writes into PulseAudio's client config."""
    path = Path(os.environ.get("PULSE_CLIENTCONFIG", _PULSE_CLIENT_CONF))
    chosen = re.search(r"^default-source *= *(\S+)", path.read_text(), re.MULTILINE) if path.exists() else None
    return chosen[1] if chosen else config.DEFAULT_INPUT


def _stop_being_root(data: Path) -> None:
    """Hand the folder to the image's user, and become that user. Only root can read what the Supervisor writes."""
    if os.geteuid() == 0:
        for path in (data, *data.rglob("*")):
            os.lchown(path, _USER_ID, _USER_ID)
        os.setgroups([])
        os.setgid(_USER_ID)
        os.setuid(_USER_ID)
