"""The triggers `started` and `stopped`."""

from homeassistant.const import STATE_OFF, STATE_ON
from homeassistant.core import HomeAssistant
from homeassistant.helpers.trigger import EntityTargetStateTriggerBase, Trigger

from .target import DOMAIN_SPECS, tv_sound_sensors


def _trigger_on(state: str) -> type[Trigger]:
    class SoundTrigger(EntityTargetStateTriggerBase):
        _domain_specs = DOMAIN_SPECS
        _to_states = {state}  # noqa: RUF012 - the base class declares it so

        def entity_filter(self, entities: set[str]) -> set[str]:
            return tv_sound_sensors(self._hass, entities)

    return SoundTrigger


_TRIGGERS = {"started": _trigger_on(STATE_ON), "stopped": _trigger_on(STATE_OFF)}


async def async_get_triggers(hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers."""
    return _TRIGGERS
