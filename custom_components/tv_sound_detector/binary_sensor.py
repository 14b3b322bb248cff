"""Whether a TV plays, and whether the voice gate is closed."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .entity import AgentEntity, DetectorEntity, DetectorEntry, GateEntity
from .voice.detector import GATE_KEY

PARALLEL_UPDATES = 0

_SOUND = BinarySensorEntityDescription(key="tv_sound", device_class=BinarySensorDeviceClass.SOUND)
_GATE = BinarySensorEntityDescription(key=GATE_KEY)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the binary sensors."""
    async_add_entities([SoundSensor(entry, _SOUND)])
    if entry.runtime_data.gate.keepers:
        async_add_entities([GateSensor(entry, _GATE)])


class _ActionTarget(DetectorEntity, BinarySensorEntity):
    """Either sensor stands for its detector in the `open_gate` action."""

    async def async_open_gate(self, minutes: float) -> None:
        """Give the voice back for some minutes."""
        if not self.gate.keepers:
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="no_gate")
        self.gate.pause(minutes)


class SoundSensor(AgentEntity, _ActionTarget):
    """On while the agent hears a TV. It has no attributes that change, so it is recorded only with its state."""

    @property
    def is_on(self) -> bool | None:
        """Whether a TV plays; unknown until the first live state."""
        state = self.coordinator.data.state
        return state.playing if state else None


class GateSensor(GateEntity, _ActionTarget):
    """On while this detector holds back the wake word of any of its satellites."""

    @property
    def is_on(self) -> bool:
        """Whether the gate is closed."""
        return self.gate.why.closed

    @property
    def extra_state_attributes(self) -> dict[str, str]:
        """Why it is so."""
        return {"reason": self.gate.why.value}
