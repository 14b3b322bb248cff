"""Lets the test plugin, whose last release is for Home Assistant 2026.10, load on a newer one.

Pass it to pytest with `-p`, so that Home Assistant is imported before any plugin imports httpx, which it replaces.
"""

from importlib import import_module

from homeassistant.components import logger, mqtt
from homeassistant.components.logger.helpers import _clear_logger_overwrites

logger._clear_logger_overwrites = _clear_logger_overwrites
# The plugin still uses these names.
mqtt.CONF_PROTOCOL = "protocol"
import_module("habluetooth.util").recover_adapter = None
