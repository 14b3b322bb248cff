"""The agent's thresholds, delays and minimum level. Each key is a field of `Settings`."""

from homeassistant.components.number import NumberDeviceClass, NumberEntity, NumberEntityDescription, NumberMode
from homeassistant.const import EntityCategory, UnitOfTime
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import AgentCoordinator
from .contract import SETTING_RANGES
from .entity import DetectorEntry, SettingEntity

# The coordinator queues edits itself, together with those of the model select.
PARALLEL_UPDATES = 0

_NUMBERS = (
    *(NumberEntityDescription(key=key, native_step=0.01) for key in ("on_threshold", "off_threshold")),
    *(
        NumberEntityDescription(
            key=key,
            device_class=NumberDeviceClass.DURATION,
            native_step=1,
            native_unit_of_measurement=UnitOfTime.SECONDS,
        )
        for key in ("on_delay_s", "off_delay_s")
    ),
    NumberEntityDescription(key="min_level_dbfs", native_step=1, native_unit_of_measurement="dBFS"),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the numbers."""
    if agent := entry.runtime_data.agent:
        async_add_entities(SettingNumber(entry, agent, description) for description in _NUMBERS)


class SettingNumber(SettingEntity, NumberEntity):
    """Shows the value that the agent has confirmed."""

    _attr_entity_category = EntityCategory.CONFIG
    # A slider hides its value, which the user wants to compare with the score.
    _attr_mode = NumberMode.BOX

    def __init__(self, entry: DetectorEntry, agent: AgentCoordinator, description: NumberEntityDescription) -> None:
        super().__init__(entry, agent, description)
        self._attr_native_min_value, self._attr_native_max_value = SETTING_RANGES[description.key]

    @property
    def native_value(self) -> float | None:
        """The value in force."""
        value: float | None = self.setting
        return value

    async def async_set_native_value(self, value: float) -> None:
        """Ask the agent to change it."""
        await self.async_change_setting(value)
