"""What Home Assistant knows of one Assist satellite."""

from typing import TYPE_CHECKING, cast

from homeassistant.components.intent.const import TIMER_DATA
from homeassistant.const import STATE_BUFFERING, STATE_PLAYING, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_component import DATA_INSTANCES

from ..gate.wakes import Activity
from ..registry import entity_id_of, known, name_of, siblings, state_of

if TYPE_CHECKING:
    from homeassistant.components.assist_satellite.entity import AssistSatelliteEntity


class Satellite:
    """A view of a satellite's entity, its media players and its timers."""

    def __init__(self, hass: HomeAssistant, reference: str) -> None:
        self._hass = hass
        self.reference = reference

    @property
    def entity_id(self) -> str | None:
        """The satellite's entity id, or None once it has been deleted."""
        return entity_id_of(self._hass, self.reference)

    @property
    def name(self) -> str:
        """What the user calls it."""
        return name_of(self._hass, self.reference)

    @property
    def activity(self) -> str | None:
        """Its state, or None while it is offline."""
        return known(state_of(self._hass, self.reference))

    @property
    def players(self) -> list[str]:
        """The media players on its device."""
        return [entry.entity_id for entry in siblings(self._hass, self.reference, Platform.MEDIA_PLAYER)]

    @property
    def busy(self) -> bool:
        """Whether it is in a request or makes sound. It may report idle before its reply has played."""
        return self.activity not in (None, Activity.IDLE) or any(
            known(self._hass.states.get(player)) in (STATE_PLAYING, STATE_BUFFERING) for player in self.players
        )

    @property
    def timers(self) -> dict[str, float]:
        """The seconds left on each timer that will ring on it.

        Read from the timer manager: a device has room for one timer handler, and that is the satellite's own.
        """
        manager, entry = self._hass.data.get(TIMER_DATA), er.async_get(self._hass).async_get(self.reference)
        if manager is None or entry is None:
            return {}
        return {
            timer.id: timer.seconds_left
            for timer in manager.timers.values()
            if timer.device_id == entry.device_id and timer.is_active and not timer.conversation_command
        }

    @property
    def entity(self) -> AssistSatelliteEntity | None:
        """Its entity object, while it is connected."""
        component = self._hass.data.get(DATA_INSTANCES, {}).get(Platform.ASSIST_SATELLITE)
        return cast("AssistSatelliteEntity | None", component and component.get_entity(self.entity_id or ""))

    @property
    def has_wake_word(self) -> bool:
        """Whether the device itself last reported an active wake word, whatever its selects show."""
        if (entity := self.entity) is None:
            return False
        configuration = entity.async_get_configuration()
        return any(word.id in configuration.active_wake_words for word in configuration.available_wake_words)
