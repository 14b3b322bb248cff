"""Puts the smart gate in front of the speech-to-text engine of voice assistants, and takes it out again."""

import asyncio
import time
from collections.abc import Callable
from datetime import timedelta

from homeassistant.components import assist_pipeline, stt
from homeassistant.const import Platform
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import async_track_time_interval

from ...const import CONF_STT_ENGINES
from ...coordinator import DetectorCoordinator
from ...entity_refs import is_ours
from ...issues import Issue
from ..satellite import Satellite, all_assistants

# Nothing public announces a change to an assistant.
CHECK_INTERVAL = timedelta(seconds=2)
# Engines load one by one when Home Assistant starts, and are away for a moment when they reload.
REPAIR_AFTER_S = 60.0


def smart_gate_key(index: int) -> str:
    """Return the key of the smart gate entity for an entry's engine at this index."""
    return f"smart_gate_{index + 1}" if index else "smart_gate"


def loaded_engine(hass: HomeAssistant, entity_id: str | None) -> stt.SpeechToTextEntity | None:
    """Return a speech-to-text entity, while it is loaded."""
    return stt.async_get_speech_to_text_entity(hass, entity_id or "")


class AssistantRouter:
    """Keeps a detector's smart gate in the assistants of the satellites that it screens, and in no others.

    Each engine gets a smart gate entity of its own. Engines are known by entity id, as assistants know them, so one
    that is deleted and added again is found again.
    """

    def __init__(self, coordinator: DetectorCoordinator, get_satellites: Callable[[], list[Satellite]]) -> None:
        self._coordinator, self._hass, self._entry = coordinator, coordinator.hass, coordinator.config_entry
        self._get_satellites = get_satellites
        self._add_entity: Callable[[int], None] | None = None
        self._unsubscribes: list[CALLBACK_TYPE] = []
        self._lock = asyncio.Lock()
        self._all_screened_at = time.monotonic()

    @property
    def engines(self) -> list[str]:
        """The engines that have a smart gate entity. The list only grows, so that each entity keeps its engine."""
        return list(self._entry.data.get(CONF_STT_ENGINES, ()))

    def screens(self, satellite: Satellite) -> bool:
        """Return whether all of a satellite's speech goes through a smart gate, of this detector or another."""
        assistants = satellite.assistants
        return bool(assistants) and all(self._is_screened(assistant) for assistant in assistants)

    @callback
    def start(self, add_entity: Callable[[int], None]) -> None:
        """Start to keep the assistants up to date. `add_entity` adds the smart gate for the engine at an index."""
        self._add_entity = add_entity
        for index in range(len(self.engines)):
            add_entity(index)
        self._unsubscribes = [
            async_track_time_interval(self._hass, self.async_update, CHECK_INTERVAL, cancel_on_shutdown=True),
            self._hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._follow_renamed_engine),
        ]
        self._entry.async_create_task(self._hass, self.async_update())

    async def async_stop(self) -> None:
        """Give every assistant its own engine back, so that voice does not depend on this integration's next start."""
        if self._add_entity is None:
            return
        while self._unsubscribes:
            self._unsubscribes.pop()()
        await self.async_update()

    async def async_update(self, _now: object = None) -> None:
        """Make the changes that are due."""
        if (add_entity := self._add_entity) is None:
            return
        async with self._lock:
            screened = self._screened_assistants()
            for assistant in all_assistants(self._hass):
                if (engine := self._engine_for(assistant, assistant.id in screened, add_entity)) is not None:
                    await assist_pipeline.async_update_pipeline(self._hass, assistant, stt_engine=engine)
            self._update_repairs()

    async def async_take_out(self, smart_gate: str, index: int) -> None:
        """Point the assistants that use a smart gate entity at its engine, before it is disabled or renamed."""
        for assistant in all_assistants(self._hass):
            if assistant.stt_engine == smart_gate:
                await assist_pipeline.async_update_pipeline(self._hass, assistant, stt_engine=self.engines[index])

    def _screened_assistants(self) -> dict[str, assist_pipeline.Pipeline]:
        satellites = self._get_satellites() if self._unsubscribes else []
        return {assistant.id: assistant for satellite in satellites for assistant in satellite.assistants}

    def _smart_gates(self) -> dict[str, str | None]:
        """Return each engine's smart gate entity."""
        entity_id = self._coordinator.entity_id
        return {engine: entity_id(Platform.STT, smart_gate_key(index)) for index, engine in enumerate(self.engines)}

    def _engine_for(
        self, assistant: assist_pipeline.Pipeline, screened: bool, add_entity: Callable[[int], None]
    ) -> str | None:
        """Return the entity that an assistant should use in place of its present one, if that is to change."""
        present, smart_gates = assistant.stt_engine, self._smart_gates()
        if present is None:
            return None
        engine = next((engine for engine, smart_gate in smart_gates.items() if smart_gate == present), present)
        usable = screened and not is_ours(self._hass, engine) and loaded_engine(self._hass, engine) is not None
        if usable and engine not in smart_gates:
            self._store_engines([*self.engines, engine])
            add_entity(len(self.engines) - 1)
        smart_gate = smart_gates.get(engine)
        wanted = smart_gate if usable and loaded_engine(self._hass, smart_gate) else engine
        return None if wanted == present else wanted

    def _is_screened(self, assistant: assist_pipeline.Pipeline) -> bool:
        return is_ours(self._hass, assistant.stt_engine) and loaded_engine(self._hass, assistant.stt_engine) is not None

    def _update_repairs(self) -> None:
        missed = [each for each in self._screened_assistants().values() if not self._is_screened(each)]
        if not missed or not self._hass.is_running:
            self._all_screened_at = time.monotonic()
        lasting = missed if time.monotonic() - self._all_screened_at >= REPAIR_AFTER_S else []
        without_engine = [each for each in lasting if not loaded_engine(self._hass, each.stt_engine)]
        for issue, assistants in (
            (Issue.ENGINE_MISSING, without_engine),
            (Issue.NOT_IN_ASSISTANT, [each for each in lasting if each not in without_engine]),
        ):
            issue.report(
                self._hass,
                self._coordinator.detector_id,
                bool(assistants),
                assistants=", ".join(sorted(each.name for each in assistants)),
                detector=self._coordinator.device_name,
            )

    @callback
    def _follow_renamed_engine(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        old, new = event.data.get("old_entity_id"), event.data["entity_id"]
        if old in self.engines:
            self._store_engines([new if engine == old else engine for engine in self.engines])

    def _store_engines(self, engines: list[str]) -> None:
        self._hass.config_entries.async_update_entry(self._entry, data={**self._entry.data, CONF_STT_ENGINES: engines})
