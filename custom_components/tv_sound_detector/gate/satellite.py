"""What Home Assistant knows of one Assist satellite."""

from enum import StrEnum

from homeassistant.components import assist_pipeline
from homeassistant.const import STATE_BUFFERING, STATE_PLAYING, STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..entity_refs import area_id_of, entity_id_of, known_value, name_of, siblings, state_of

# An ESPHome satellite has one assistant for each of its two wake words.
_ASSISTANT_SELECT_KEYS = ("pipeline", "pipeline_n")


class Activity(StrEnum):
    """The states of an Assist satellite that the gate tells apart."""

    IDLE = "idle"
    LISTENING = "listening"
    RESPONDING = "responding"


def all_assistants(hass: HomeAssistant) -> list[assist_pipeline.Pipeline]:
    """Return every voice assistant. Home Assistant's code calls them pipelines."""
    return assist_pipeline.async_get_pipelines(hass) if assist_pipeline.DOMAIN in hass.config.components else []


class Satellite:
    """A view of a satellite's entity, its media players and its assistants."""

    def __init__(self, hass: HomeAssistant, reference: str) -> None:
        self._hass = hass
        self.reference = reference

    @property
    def entity_id(self) -> str | None:
        """The satellite's entity id, or None once it has been deleted."""
        return entity_id_of(self._hass, self.reference)

    @property
    def device_id(self) -> str | None:
        """The device that it belongs to."""
        entry = er.async_get(self._hass).async_get(self.reference)
        return entry.device_id if entry else None

    @property
    def name(self) -> str:
        """What the user calls it. That is its device's name, unless they have named the entity."""
        entry = er.async_get(self._hass).async_get(self.reference)
        device = dr.async_get(self._hass).async_get(entry.device_id or "") if entry and not entry.name else None
        return (device and (device.name_by_user or device.name)) or name_of(self._hass, self.reference)

    @property
    def area_id(self) -> str | None:
        """The area that it is in."""
        return area_id_of(self._hass, self.reference)

    @property
    def activity(self) -> str | None:
        """Its state, or None while it is offline."""
        return known_value(state_of(self._hass, self.reference))

    @property
    def players(self) -> list[str]:
        """The media players on its device."""
        return [entry.entity_id for entry in siblings(self._hass, self.reference, Platform.MEDIA_PLAYER)]

    @property
    def timer_lists(self) -> list[str]:
        """The entities on its device that hold voice timers."""
        return [entry.entity_id for entry in siblings(self._hass, self.reference, "timer_list")]

    @property
    def making_sound(self) -> bool:
        """Whether it replies or plays sound. It may report idle before its reply has played."""
        return self.activity == Activity.RESPONDING or any(
            known_value(self._hass.states.get(player)) in (STATE_PLAYING, STATE_BUFFERING) for player in self.players
        )

    @property
    def busy(self) -> bool:
        """Whether it is in a request or makes sound."""
        return self.activity not in (None, Activity.IDLE) or self.making_sound

    @property
    def assistants(self) -> list[assist_pipeline.Pipeline]:
        """The assistants that take speech from it, found by name as the satellite itself finds them."""
        if state_of(self._hass, self.reference) is None or not (assistants := all_assistants(self._hass)):
            return []
        names = [
            state.state
            for entry in siblings(self._hass, self.reference, Platform.SELECT)
            if entry.translation_key in _ASSISTANT_SELECT_KEYS and (state := self._hass.states.get(entry.entity_id))
        ]
        preferred = assist_pipeline.async_get_pipeline(self._hass)
        chosen = (
            next((assistant for assistant in assistants if assistant.name == name), preferred)
            for name in names or [preferred.name]
            if name != STATE_UNAVAILABLE
        )
        return list({assistant.id: assistant for assistant in chosen if assistant.stt_engine}.values())
