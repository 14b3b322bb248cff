"""Reads whether the TV is on from another integration's entity, and the detector that does only that."""

from collections.abc import Callable

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_IDLE, Platform, UnitOfPower
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util.unit_conversion import PowerConverter

from .const import CONF_TV_ENTITY, CONF_TV_WATTS, DEFAULT_TV_WATTS
from .contract import State
from .coordinator import DetectorCoordinator, DetectorData
from .entity_refs import known_value, last_entity_id_of, state_of

_PLAYING = {"on": True, "playing": True, "buffering": True, "off": False, "standby": False, "paused": False}


class TvEntity:
    """The media player, switch, binary sensor or power sensor in an entry's options."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self._hass, self._entry = hass, entry
        self.reference: str = entry.options[CONF_TV_ENTITY]
        self._on_above_watts: float = entry.options.get(CONF_TV_WATTS, DEFAULT_TV_WATTS)

    @property
    def idle(self) -> bool:
        """Whether it is an idle media player. Some report that all through a film."""
        return known_value(state_of(self._hass, self.reference)) == STATE_IDLE

    @property
    def playing(self) -> bool | None:
        """Whether it says that the TV makes sound, or None if it does not say."""
        state = state_of(self._hass, self.reference)
        if state is None or known_value(state) is None:
            return None
        if state.domain != Platform.SENSOR:
            return False if state.attributes.get("is_volume_muted") else _PLAYING.get(state.state)
        if (unit := state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)) not in PowerConverter.VALID_UNITS:
            return None
        try:
            return PowerConverter.convert(float(state.state), unit, UnitOfPower.WATT) > self._on_above_watts
        except ValueError:
            return None

    @callback
    def watch(self, on_change: Callable[[], None]) -> None:
        """Call back now and at each change of its state, under whatever entity id, until the entry is unloaded."""
        watched: str | None = None
        unsubscribe: CALLBACK_TYPE = lambda: None  # noqa: E731 - it is replaced below

        @callback
        def on_state(_event: object = None) -> None:
            # A rename removes the state under the old id, which leads here.
            nonlocal watched, unsubscribe
            if (entity_id := last_entity_id_of(self._hass, self.reference)) and entity_id != watched:
                unsubscribe()
                watched, unsubscribe = entity_id, async_track_state_change_event(self._hass, entity_id, on_state)
            on_change()

        self._entry.async_on_unload(lambda: unsubscribe())
        on_state()


class TvEntityCoordinator(DetectorCoordinator):
    """A detector without an agent. An idle player counts as not playing, since doubt must not mute anyone."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(hass, entry, "TV entity")
        self._entity = TvEntity(hass, entry)
        self._entity.watch(self._update)

    def _update(self) -> None:
        playing = False if self._entity.idle else self._entity.playing
        data = DetectorData() if playing is None else DetectorData(True, State(playing, score=float(playing)))
        if data != self.data:
            self.async_set_updated_data(data)
