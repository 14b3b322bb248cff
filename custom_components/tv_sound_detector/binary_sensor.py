"""Whether a TV plays, and whether the voice gate is closed."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.target import TargetSelection

from .const import DOMAIN
from .coordinator import DetectorCoordinator
from .entity import DataEntity, DetectorEntity, DetectorEntry, GateEntity
from .gate.detector_gate import GATE_KEY

PARALLEL_UPDATES = 0

_SOUND = BinarySensorEntityDescription(key="tv_sound", device_class=BinarySensorDeviceClass.SOUND)
_GATE = BinarySensorEntityDescription(key=GATE_KEY)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the binary sensors."""
    async_add_entities([SoundSensor(entry, entry.runtime_data.coordinator, _SOUND)])
    if entry.runtime_data.gate.satellite_gates:
        async_add_entities([GateSensor(entry, _GATE)])


async def async_open_gate(sensor: DetectorEntity, call: ServiceCall) -> None:
    """Perform the action `open_gate`. A detector without satellites is an error only where it is named itself."""
    if sensor.gate.satellite_gates:
        sensor.gate.pause(call.data["minutes"])
        return
    target = TargetSelection(call.data)
    if sensor.entity_id in target.entity_ids or (sensor.device_entry and sensor.device_entry.id in target.device_ids):
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="no_gate")


class SoundSensor(DataEntity[DetectorCoordinator], BinarySensorEntity):
    """On while a TV plays. It has no attributes that change, so it is recorded only with its state."""

    @property
    def is_on(self) -> bool | None:
        """Whether a TV plays; unknown until the agent has heard enough."""
        return self.coordinator.data.playing


class GateSensor(GateEntity, BinarySensorEntity):
    """On while this detector holds back the TV's wake words on all its satellites."""

    @property
    def is_on(self) -> bool:
        """Whether the gate is closed."""
        return self.gate.reason.closed

    @property
    def extra_state_attributes(self) -> dict[str, str]:
        """Why it is so."""
        return {"reason": self.gate.reason.value}
