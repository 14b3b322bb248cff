"""Buttons that teach the room, and the one that gives the voice back."""

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DEFAULT_PAUSE_MINUTES
from .contract import Action, Command
from .entity import AgentEntity, DetectorEntity, DetectorEntry

PARALLEL_UPDATES = 0

_COMMANDS = tuple(
    ButtonEntityDescription(key=action.value, entity_category=EntityCategory.CONFIG)
    for action in (Action.TEACH_TV, Action.TEACH_NOT_TV, Action.FORGET_ROOM)
)
_PAUSE = ButtonEntityDescription(key="open_gate")


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the buttons."""
    async_add_entities(CommandButton(entry, description) for description in _COMMANDS)
    if entry.runtime_data.gate.keepers:
        async_add_entities([PauseButton(entry, _PAUSE)])


class CommandButton(AgentEntity, ButtonEntity):
    """Sends the agent the command that it is named for."""

    async def async_press(self) -> None:
        """Send it."""
        await self.coordinator.async_send(Command(Action(self.entity_description.key)))


class PauseButton(DetectorEntity, ButtonEntity):
    """Opens the gate for ten minutes."""

    async def async_press(self) -> None:
        """Open it."""
        self.gate.pause(DEFAULT_PAUSE_MINUTES)
