"""What Home Assistant tells an agent to help it learn. A hint never switches the sensor."""

import math
import time

from homeassistant.core import callback

from .agent import AgentCoordinator
from .contract import REFERENCE_REPEAT_S, Action
from .tv_entity import TvEntity


class _Hint:
    """Sends a command at each change, and repeats it before it lapses in the agent."""

    def __init__(self, agent: AgentCoordinator) -> None:
        self._agent = agent
        self._sent: Action | None = None
        self._sent_at = -math.inf

    def _send(self, action: Action | None) -> None:
        now = time.monotonic()
        action = action if self._agent.data.available else None
        if action and (action is not self._sent or now - self._sent_at >= REFERENCE_REPEAT_S):
            self._sent_at = now
            self._agent.notify(action)
        self._sent = action


class TvEntityHint(_Hint):
    """Says whether the linked entity has the TV on."""

    def __init__(self, agent: AgentCoordinator, entity: TvEntity) -> None:
        super().__init__(agent)
        self._entity = entity

    @callback
    def start(self) -> None:
        """Follow the entity until the entry is unloaded. The agent's heartbeats lead to the repeats."""
        self._entity.watch(self._update)
        self._agent.config_entry.async_on_unload(self._agent.async_add_listener(self._update))

    @callback
    def _update(self) -> None:
        self._send({True: Action.REFERENCE_ON, False: Action.REFERENCE_OFF, None: None}[self._entity.playing])


class OwnSoundHint(_Hint):
    """Says when a satellite plays sound itself, so that its speaker is not learned as a TV."""

    def update(self, making_sound: bool) -> None:
        """Take the present state. Call it often."""
        just_stopped = self._sent is Action.OWN_SOUND_ON
        self._send(Action.OWN_SOUND_ON if making_sound else Action.OWN_SOUND_OFF if just_stopped else None)
