"""What Home Assistant knows of one Assist satellite."""

import math
from typing import TYPE_CHECKING, cast

from homeassistant.components.intent.const import TIMER_DATA
from homeassistant.const import STATE_BUFFERING, STATE_PLAYING, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.util import dt as dt_util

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
        """What the user calls it. That is its device's name, unless they have named the entity."""
        entry = er.async_get(self._hass).async_get(self.reference)
        device = dr.async_get(self._hass).async_get(entry.device_id or "") if entry and not entry.name else None
        return (device and (device.name_by_user or device.name)) or name_of(self._hass, self.reference)

    @property
    def area_id(self) -> str | None:
        """The area that it is in."""
        entry = er.async_get(self._hass).async_get(self.reference)
        device = dr.async_get(self._hass).async_get(entry.device_id or "") if entry else None
        return (entry and entry.area_id) or (device.area_id if device else None)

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
        """The seconds left on each timer that will ring on it; infinite for a paused one.

        The timers are read where they are kept: a device has room for one timer handler, which is the satellite's own.
        """
        manager, entry = self._hass.data.get(TIMER_DATA), er.async_get(self._hass).async_get(self.reference)
        left = {
            timer.id: timer.seconds_left if timer.is_active else math.inf
            for timer in (manager.timers.values() if manager else ())
            if entry and timer.device_id == entry.device_id and not timer.conversation_command
        }
        # In newer releases of Home Assistant, ESPHome keeps its timers in an entity instead.
        for sibling in siblings(self._hass, self.reference, "timer_list"):
            for timer in getattr(self._entity_object(sibling.entity_id), "timers", ()):
                if timer.status == "active":
                    left[timer.timer_id] = (timer.finishes_at - dt_util.utcnow()).total_seconds()
                elif timer.status == "paused":
                    left[timer.timer_id] = math.inf
        return left

    @property
    def entity(self) -> AssistSatelliteEntity | None:
        """Its entity object, while it is connected."""
        return cast("AssistSatelliteEntity | None", self._entity_object(self.entity_id or ""))

    @property
    def has_wake_word(self) -> bool:
        """Whether the device itself last reported an active wake word, whatever its selects show."""
        if (entity := self.entity) is None:
            return False
        configuration = entity.async_get_configuration()
        return any(word.id in configuration.active_wake_words for word in configuration.available_wake_words)

    def _entity_object(self, entity_id: str) -> Entity | None:
        component = self._hass.data.get(DATA_INSTANCES, {}).get(entity_id.partition(".")[0])
        return component.get_entity(entity_id) if component else None
