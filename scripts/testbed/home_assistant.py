"""A real Home Assistant that has been given the integration's folder and nothing else, as HACS gives it."""

import json
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import LOOPBACK, REPOSITORY
from .api import DOMAIN, Api
from .broker import Broker
from .process import Process, free_port, wait_for

_PYTHON = Path(sys.prefix).with_name("ha") / "bin" / "python"
_CONFIGURATION = """\
logger:
  logs:
    homeassistant.components.camera.img_util: critical  # It misses a library that only cameras need.
history:
logbook:
automation: !include automations.yaml
"""


class HomeAssistant(Process):
    """The process, its address and its owner's login."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self.username, self.password = "demo", secrets.token_hex(4)
        self.api = Api(self.url)
        self._storage = folder / ".storage"
        # The ESPHome integration loads Bluetooth, which would take over this machine's adapter through D-Bus.
        no_bus = {"DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder / 'no-bus'}"}
        launcher = Path(__file__).with_name("hass") / "offline.py"
        command: list[str | Path] = [_PYTHON, "-I", launcher, "--skip-pip", "--config", folder]
        super().__init__(command, folder / "hass.log", port, no_bus)

        integration = Path("custom_components", DOMAIN)
        shutil.copytree(REPOSITORY / integration, folder / integration, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / "configuration.yaml").write_text(_CONFIGURATION)
        (folder / "automations.yaml").write_text("[]\n")
        self._storage.mkdir()
        # An `http:` block in YAML would be undone after five minutes, which opens the port to every network.
        self._store("http", 1, {"server_host": [LOOPBACK], "server_port": port})
        self._store("core.network", 1, {"configured_adapters": ["lo"]})
        # Finishing `core_config` sets up weather, radio and speech services on the internet.
        self._store("onboarding", 4, {"done": ["core_config", "analytics", "integration"]})

    def stored(self, key: str) -> str:
        """Return what would survive a crash under that key. Home Assistant saves some seconds after a change."""
        path = self._storage / key
        return path.read_text() if path.exists() else ""

    def _store(self, key: str, version: int, data: dict[str, Any]) -> None:
        (self._storage / key).write_text(json.dumps({"key": key, "version": version, "data": data}))


@contextmanager
def home_assistant(folder: Path, broker: Broker) -> Iterator[HomeAssistant]:
    """Run an onboarded Home Assistant that is connected to the broker."""
    with HomeAssistant(folder) as hass, hass.api:
        wait_for("onboarding", lambda: hass.running() and hass.api.can_onboard(), timeout_s=180)
        hass.api.onboard(hass.username, hass.password)
        wait_for("Home Assistant to start", hass.api.has_started, timeout_s=180)
        # Without a country it opens with a repair, and without its address it cannot answer a satellite.
        hass.api.command("config/core/update", country="GB", internal_url=hass.url)
        plain_tcp = {"set_client_cert": False, "set_ca_cert": "off"}
        hass.api.add_integration("mqtt", {"broker": LOOPBACK, "port": broker.port, "other_settings": plain_tcp})
        yield hass
