"""The agent's model, and the mode of the voice gate."""

from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .contract import MODELS
from .entity import AgentEntity, DetectorEntry, GateEntity
from .gate.policy import Mode

PARALLEL_UPDATES = 0

_MODEL = SelectEntityDescription(key="model", entity_category=EntityCategory.CONFIG)
_MODE = SelectEntityDescription(key="gate_mode")


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the selects."""
    async_add_entities([ModelSelect(entry, _MODEL)])
    if entry.runtime_data.gate.keepers:
        async_add_entities([ModeSelect(entry, _MODE)])


class ModelSelect(AgentEntity, SelectEntity):
    """Shows the model that the agent has confirmed."""

    @property
    def options(self) -> list[str]:
        """The models that both sides know and that the agent can run."""
        info = self.coordinator.data.info
        return [model for model in MODELS if info is None or model in (*info.models, self.current_option)]

    @property
    def current_option(self) -> str | None:
        """The model in force."""
        settings = self.coordinator.data.settings
        return settings.model if settings else None

    async def async_select_option(self, option: str) -> None:
        """Ask the agent to change it."""
        await self.coordinator.async_configure(model=option)


class ModeSelect(GateEntity, SelectEntity):
    """Sets what the gate does while the TV plays."""

    @property
    def options(self) -> list[str]:
        """The modes. Smart needs a speech-to-text engine, chosen in the options."""
        return [mode.value for mode in Mode if mode is not Mode.SMART or self.gate.can_be_smart]

    @property
    def current_option(self) -> str:
        """The present mode."""
        return self.gate.mode.value

    async def async_select_option(self, option: str) -> None:
        """Change the mode."""
        self.gate.set_mode(Mode(option))
