"""What every detector has, whether it listens through an agent or follows a TV entity: a device, and its data."""

from dataclasses import dataclass

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

from .const import CONF_AGENT_ID, DOMAIN, LOGGER
from .contract import REVISION, Info, MicrophoneHealth, RoomStatus, Settings, State


@dataclass(frozen=True)
class DetectorData:
    """What is known of a detector. `state` is live and fresh, or None. Only an agent fills the fields after it."""

    available: bool = False
    state: State | None = None
    info: Info | None = None
    settings: Settings | None = None
    room: RoomStatus | None = None
    microphone: MicrophoneHealth | None = None

    @property
    def playing(self) -> bool | None:
        """Whether a TV plays, or None if that is not known."""
        return self.state.playing if self.available and self.state and self.state.known else None

    @property
    def outdated(self) -> bool:
        """Whether the agent is too old for this integration."""
        return self.info is not None and self.info.revision < REVISION

    @property
    def can_screen(self) -> bool:
        """Whether the agent can tell a person from the TV."""
        return self.room is not None and self.room.can_attribute

    @property
    def has_one_microphone(self) -> bool:
        """Whether the agent has too few microphones for the smart gate. One that has lost them reports none."""
        return self.room is not None and self.room.microphones == 1


def detector_id_of(entry: ConfigEntry) -> str:
    """Return the id of an entry's device, with which the unique ids of its entities begin."""
    return str(entry.data.get(CONF_AGENT_ID, entry.entry_id))


def device_of(hass: HomeAssistant, entry: ConfigEntry) -> dr.DeviceEntry | None:
    """Return an entry's one device."""
    return next(iter(dr.async_entries_for_config_entry(dr.async_get(hass), entry.entry_id)), None)


def detector_name_of(hass: HomeAssistant, entry: ConfigEntry) -> str:
    """Return what the user calls an entry's detector."""
    device = device_of(hass, entry)
    return (device and (device.name_by_user or device.name)) or entry.title


class DetectorCoordinator(DataUpdateCoordinator[DetectorData]):
    """Holds the data that is pushed to it; it never polls."""

    config_entry: ConfigEntry

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, model: str) -> None:
        super().__init__(hass, LOGGER, config_entry=entry, name=entry.title)
        self.data = DetectorData()
        self.detector_id = detector_id_of(entry)
        device = dr.async_get(hass).async_get_or_create(
            config_entry_id=entry.entry_id,
            identifiers={(DOMAIN, self.detector_id)},
            manufacturer="TV Sound Detector",
            model=model,
            name=known_device.name if (known_device := device_of(hass, entry)) else entry.title,
        )
        self.device_id = device.id

    @property
    def device_name(self) -> str:
        """What the user calls the detector."""
        return detector_name_of(self.hass, self.config_entry)

    def unique_id(self, key: str) -> str:
        """Return the unique id of one of the detector's entities."""
        return f"{self.detector_id}_{key}"

    def entity_id(self, domain: str, key: str) -> str | None:
        """Return the entity id of one of the detector's entities."""
        return er.async_get(self.hass).async_get_entity_id(domain, DOMAIN, self.unique_id(key))

    async def _async_update_data(self) -> DetectorData:
        """Answer the action `homeassistant.update_entity`, for which there is nothing to fetch."""
        return self.data
