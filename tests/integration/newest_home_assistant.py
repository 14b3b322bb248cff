"""Lets the test plugin, whose last release is for Home Assistant 2026.10, load on a newer one.

Pass it to pytest with `-p`, so that Home Assistant is imported before any plugin imports httpx, which it replaces.
"""

from homeassistant.components import logger
from homeassistant.components.logger.helpers import _clear_logger_overwrites

logger._clear_logger_overwrites = _clear_logger_overwrites
