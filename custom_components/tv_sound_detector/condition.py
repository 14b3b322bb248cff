"""The conditions `is_playing` and `is_not_playing`. A detector that is gone counts as not playing."""

from homeassistant.const import STATE_ON
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.condition import Condition, EntityConditionBase

from .target import DOMAIN_SPECS, tv_sound_sensors


class _SoundCondition(EntityConditionBase):
    _domain_specs = DOMAIN_SPECS

    def entity_filter(self, entities: set[str]) -> set[str]:
        """Keep our sound sensors."""
        return tv_sound_sensors(self._hass, entities)

    def _should_include(self, _state: State) -> bool:
        """Keep unavailable sensors. Without them, "all are playing" would be true of a lost agent."""
        return True


class IsPlaying(_SoundCondition):
    """True when a TV is certainly heard."""

    def is_valid_state(self, entity_state: State) -> bool:
        """Whether this sensor hears a TV."""
        return entity_state.state == STATE_ON

    def _check_all_match_state(self, states: list[State]) -> bool:
        return bool(states) and super()._check_all_match_state(states)


class IsNotPlaying(_SoundCondition):
    """True when no TV is heard, or nothing is known."""

    def is_valid_state(self, entity_state: State) -> bool:
        """Whether this sensor does not hear a TV."""
        return entity_state.state != STATE_ON

    def _check_any_match_state(self, states: list[State]) -> bool:
        return not states or super()._check_any_match_state(states)


async def async_get_conditions(hass: HomeAssistant) -> dict[str, type[Condition]]:
    """Return the conditions."""
    return {"is_playing": IsPlaying, "is_not_playing": IsNotPlaying}
