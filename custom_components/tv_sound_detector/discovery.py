"""Finds agents on the broker by their retained `info`, and takes them off it."""

import asyncio

from homeassistant.components import mqtt
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from . import contract
from .const import LOGGER
from .contract import Info, Topic
from .issues import Issue

# Home Assistant batches subscriptions, and a broker does not say when it has replayed the last retained message.
SCAN_S = 2.0


def name_in(info: Info, agent_id: str) -> str:
    """Return the name to show for an agent."""
    return info.name.strip() or agent_id


def report_version(hass: HomeAssistant, agent_id: str, error: contract.VersionError) -> None:
    """Raise the repair for an agent that speaks another version of the contract."""
    Issue.VERSION_MISMATCH.report(hass, agent_id, agent=agent_id, theirs=str(error.version), ours=str(contract.VERSION))


def read_announcement(hass: HomeAssistant, topic: str, payload: bytes | bytearray | str) -> tuple[str, str] | None:
    """Return the id and name of the agent that an `info` message announces, if it is valid."""
    try:
        agent_id = contract.agent_id_of(topic)
        Issue.VERSION_MISMATCH.clear(hass, agent_id)
        return (agent_id, name_in(contract.decode(Info, payload), agent_id)) if payload else None
    except contract.ContractError as error:
        if isinstance(error, contract.VersionError):
            report_version(hass, agent_id, error)
        LOGGER.warning("Dropped a message on %.100r: %s", topic, error)
        return None


async def async_find_agents(hass: HomeAssistant) -> dict[str, str]:
    """Return the name of each agent on the broker, by id."""
    found: dict[str, str] = {}

    @callback
    def on_info(message: mqtt.ReceiveMessage) -> None:
        if announced := read_announcement(hass, message.topic, message.payload):
            found.update([announced])

    unsubscribe = await mqtt.async_subscribe(hass, Topic.INFO.of("+"), on_info, encoding=None)
    try:
        await asyncio.sleep(SCAN_S)
    finally:
        unsubscribe()
    return found


async def async_forget_agent(hass: HomeAssistant, agent_id: str) -> None:
    """Clear an agent's retained topics and its repair."""
    Issue.VERSION_MISMATCH.clear(hass, agent_id)
    try:
        for topic in contract.RETAINED:
            await mqtt.async_publish(hass, topic.of(agent_id), "", retain=True)
    except HomeAssistantError as error:
        LOGGER.warning("Could not clear the retained topics of %s: %s", agent_id, error)
