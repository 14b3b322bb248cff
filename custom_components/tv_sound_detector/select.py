"""The agent's model, and the mode of the voice gate."""

from homeassistant.components import persistent_notification
from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .contract import MODELS
from .entity import DetectorEntry, GateEntity, SettingEntity
from .gate.states import Mode
from .issues import as_text

PARALLEL_UPDATES = 0

_MODEL = SelectEntityDescription(key="model", entity_category=EntityCategory.CONFIG)
_MODE = SelectEntityDescription(key="gate_mode")


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the selects."""
    if agent := entry.runtime_data.agent:
        async_add_entities([ModelSelect(entry, agent, _MODEL)])
    if entry.runtime_data.gate.satellite_gates:
        async_add_entities([ModeSelect(entry, _MODE)])


class ModelSelect(SettingEntity, SelectEntity):
    """Shows the model that the agent has confirmed."""

    @property
    def options(self) -> list[str]:
        """The models that the agent can run, and the one in force."""
        info, settings = self.coordinator.data.info, self.coordinator.data.settings
        return list(dict.fromkeys([*(info.models if info else MODELS), *([settings.model] if settings else [])]))

    @property
    def current_option(self) -> str | None:
        """The model in force."""
        model: str | None = self.setting
        return model

    async def async_select_option(self, option: str) -> None:
        """Ask the agent to change it."""
        await self.async_change_setting(option)


class ModeSelect(GateEntity, SelectEntity):
    """Sets what the gate does while the TV plays."""

    @property
    def options(self) -> list[str]:
        """The modes. Smart needs an agent."""
        return [mode.value for mode in Mode if mode is not Mode.SMART or self.gate.agent]

    @property
    def current_option(self) -> str:
        """The present mode."""
        return self.gate.mode.value

    async def async_select_option(self, option: str) -> None:
        """Change the mode. The first time that Smart changes assistants, say so."""
        gate, mode = self.gate, Mode(option)
        if mode is Mode.SMART and gate.agent and gate.agent.data.has_one_microphone:
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="one_microphone")
        first_time = not gate.router.engines
        await gate.async_set_mode(mode)
        if first_time and gate.router.engines:
            assistants = (each for one in gate.satellite_gates for each in one.satellite.assistants)
            names = as_text(", ".join(sorted({assistant.name for assistant in assistants})))
            persistent_notification.async_create(
                self.hass,
                f"The smart gate now stands in front of the speech-to-text engine of {names}. "
                "Choose another gate mode to take it out again.",
                "The smart gate is in your voice assistants",
            )
