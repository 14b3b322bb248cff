"""Names that several modules share."""

import logging
from typing import Final

DOMAIN: Final = "tv_sound_detector"
LOGGER = logging.getLogger(__package__)

CONF_AGENT_ID: Final = "agent_id"
CONF_MAX_CLOSURE_HOURS: Final = "max_closure_hours"
CONF_TV_ENTITY: Final = "reference_entity"
CONF_TV_WATTS: Final = "reference_watts"
CONF_SATELLITES: Final = "satellites"
CONF_STT_ENGINES: Final = "stt_engines"

# Longer than a long film.
DEFAULT_MAX_CLOSURE_HOURS: Final = 4
DEFAULT_PAUSE_MINUTES: Final = 10
# Above what a TV draws in networked standby, and below what a small one draws with its screen on.
DEFAULT_TV_WATTS: Final = 20

EVENT_GATE_MOVED: Final = f"{DOMAIN}_gate_moved"
EVENT_WAKE: Final = f"{DOMAIN}_wake"
