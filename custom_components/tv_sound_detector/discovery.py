"""Finds agents on the broker by their retained `info`, and takes them off it."""

import asyncio
from contextlib import ExitStack

from homeassistant.components import mqtt
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey

from . import contract
from .const import DOMAIN, LOGGER
from .contract import Info, Topic
from .issues import Issue

# Home Assistant batches subscriptions, and a broker does not say when it has replayed the last retained message.
SCAN_S = 2.0


def name_in(info: Info, agent_id: str) -> str:
    """Return the name to show for an agent."""
    return info.name.strip() or agent_id


def report_mismatch(hass: HomeAssistant, agent_id: str, name: str, version: int) -> None:
    """Raise the repair for an agent that does not match, given the version of the contract that it speaks."""
    older = "integration" if version > contract.VERSION else "agent"
    Issue.VERSION_MISMATCH.report(hass, agent_id, agent=name, older=older)


def read_announcement(hass: HomeAssistant, topic: str, payload: bytes | bytearray | str) -> tuple[str, str] | None:
    """Return the id and name of the agent that an `info` message announces, if it is valid."""
    try:
        agent_id = contract.agent_id_of(topic)
        info = contract.decode(Info, payload) if payload else None
        if info is None or info.revision >= contract.REVISION:
            Issue.VERSION_MISMATCH.clear(hass, agent_id)
        return (agent_id, name_in(info, agent_id)) if info else None
    except contract.ContractError as error:
        if isinstance(error, contract.VersionError):
            report_mismatch(hass, agent_id, error.name or agent_id, error.version)
        LOGGER.warning("Dropped a message on %.100r: %s", topic, error)
        return None


async def async_find_agents(hass: HomeAssistant) -> dict[str, str]:
    """Return the name of each agent on the broker, by id. Those that have stopped are left out."""
    found: dict[str, str] = {}
    stopped: set[str] = set()

    @callback
    def on_info(message: mqtt.ReceiveMessage) -> None:
        if announced := read_announcement(hass, message.topic, message.payload):
            found.update([announced])

    @callback
    def on_status(message: mqtt.ReceiveMessage) -> None:
        (stopped.add if message.payload == contract.OFFLINE.encode() else stopped.discard)(message.topic)

    with ExitStack() as subscriptions:
        for topic, on_message in ((Topic.INFO, on_info), (Topic.STATUS, on_status)):
            subscriptions.callback(await mqtt.async_subscribe(hass, topic.of("+"), on_message, encoding=None))
        await asyncio.sleep(SCAN_S)
    return {agent_id: name for agent_id, name in found.items() if Topic.STATUS.of(agent_id) not in stopped}


class RemovedAgents:
    """Clears the retained topics of removed agents. While the broker is away, it keeps their ids on disk."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._store = Store[list[str]](hass, 1, f"{DOMAIN}.removed_agents")
        self.pending: set[str] = set()

    async def async_start(self) -> None:
        """Load the ids, and clear their topics whenever the broker connects."""
        self.pending = set(await self._store.async_load() or ())
        mqtt.async_subscribe_connection_status(self._hass, self._on_connection)

    async def async_add(self, agent_id: str) -> None:
        """Clear an agent's topics, now or later, and its repair."""
        Issue.VERSION_MISMATCH.clear(self._hass, agent_id)
        self.pending.add(agent_id)
        await self.async_clear()

    async def async_clear(self) -> None:
        """Clear the topics that are still on the broker, if it can be reached."""
        try:
            for agent_id in list(self.pending):
                for topic in contract.RETAINED:
                    await mqtt.async_publish(self._hass, topic.of(agent_id), "", retain=True)
                self.pending.discard(agent_id)
        except HomeAssistantError as error:
            LOGGER.info("The topics of a removed agent will be cleared when the broker is back: %s", error)
        await self._store.async_save(list(self.pending))

    @callback
    def _on_connection(self, connected: bool) -> None:
        if connected and self.pending:
            self._hass.async_create_task(self.async_clear())


@singleton(HassKey[RemovedAgents](f"{DOMAIN}_removed_agents"), async_=True)
async def async_get_removed_agents(hass: HomeAssistant) -> RemovedAgents:
    """Return the one list of removed agents. A discovery flow needs it before the integration is set up."""
    removed = RemovedAgents(hass)
    await removed.async_start()
    return removed
