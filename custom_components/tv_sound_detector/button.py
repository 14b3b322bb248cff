"""Buttons that teach the room, and those that pause the voice gate."""

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import AgentCoordinator
from .const import DEFAULT_PAUSE_MINUTES, DOMAIN
from .contract import Action, Command, RoomPhase, RoomStatus
from .entity import DataEntity, DetectorEntity, DetectorEntry

PARALLEL_UPDATES = 0

_COMMANDS = tuple(
    ButtonEntityDescription(key=action.value, entity_category=EntityCategory.CONFIG)
    for action in (Action.TEACH_TV, Action.TEACH_NOT_TV, Action.CANCEL_LESSON, Action.UNDO, Action.FORGET_ROOM)
)
_PAUSE_MINUTES = {"open_gate": DEFAULT_PAUSE_MINUTES, "end_pause": 0}


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the buttons."""
    if agent := entry.runtime_data.agent:
        async_add_entities(CommandButton(entry, agent, description) for description in _COMMANDS)
    if entry.runtime_data.gate.satellite_gates:
        async_add_entities(PauseButton(entry, ButtonEntityDescription(key=key)) for key in _PAUSE_MINUTES)


class CommandButton(DataEntity[AgentCoordinator], ButtonEntity):
    """Sends the agent the command that it is named for."""

    @property
    def suggested_object_id(self) -> str | None:
        """Keep the entity id that automations use for `teach_tv`. Its name is shorter, to fit the device page."""
        teach_tv = self.entity_description.key == Action.TEACH_TV
        return "Teach: the TV is playing now" if teach_tv else super().suggested_object_id

    async def async_press(self) -> None:
        """Send it, or say why it would do nothing."""
        action, room = Action(self.entity_description.key), self.coordinator.data.room or RoomStatus()
        if action is Action.UNDO and not room.can_undo:
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="nothing_to_undo")
        if action is Action.CANCEL_LESSON and room.phase not in (RoomPhase.LEARNING_TV, RoomPhase.LEARNING_NOT_TV):
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="no_lesson")
        await self.coordinator.async_send(Command(action))


class PauseButton(DetectorEntity, ButtonEntity):
    """Starts a pause of the gate, or ends it."""

    async def async_press(self) -> None:
        """Set the pause."""
        self.gate.pause(_PAUSE_MINUTES[self.entity_description.key])
