"""The smart gate: a speech-to-text entity that ends the TV's requests, and hands all others to the real engine."""

import asyncio
from collections.abc import AsyncIterable
from contextlib import AsyncExitStack, aclosing
from typing import Any

from homeassistant.components import stt
from homeassistant.components.stt.models import DEFAULT_AUDIO_PROCESSING, SpeechAudioProcessing
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .const import LOGGER
from .entity import DetectorEntity, DetectorEntry
from .gate import internals
from .gate.gate_registry import DATA_GATES
from .gate.screening.assistants import loaded_engine, smart_gate_key
from .gate.screening.screener import Screening
from .gate.states import WakeReason

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add an entity for each engine, now and when an assistant brings a new one."""
    runtime = entry.runtime_data
    if runtime.agent and runtime.gate.satellite_gates:
        runtime.gate.router.start(lambda index: async_add_entities([SmartGate(entry, index)]))


def _list_of_engine(name: str) -> Any:
    """Return a property that gives one of the real engine's lists, or an empty one while that is away."""
    return property(lambda self: getattr(self.engine, name, []))


class SmartGate(DetectorEntity, stt.SpeechToTextEntity):
    """Works as the real engine does, with or without the agent."""

    supported_languages = _list_of_engine("supported_languages")
    supported_formats = _list_of_engine("supported_formats")
    supported_codecs = _list_of_engine("supported_codecs")
    supported_bit_rates = _list_of_engine("supported_bit_rates")
    supported_sample_rates = _list_of_engine("supported_sample_rates")
    supported_channels = _list_of_engine("supported_channels")

    def __init__(self, entry: DetectorEntry, index: int) -> None:
        description = EntityDescription(
            key=smart_gate_key(index),
            translation_key="smart_gate_n" if index else None,
            translation_placeholders={"number": str(index + 1)},
            entity_category=EntityCategory.DIAGNOSTIC,
        )
        super().__init__(entry, description)
        self._entry, self._index = entry, index
        self._active_at = dt_util.utcnow()

    @property
    def engine(self) -> stt.SpeechToTextEntity | None:
        """The user's own engine, while it is loaded."""
        return loaded_engine(self.hass, self.gate.router.engines[self._index])

    @property  # type: ignore[misc]
    def state(self) -> str:
        """When it was last used, or else loaded. Before 2026.12, an assistant's use leaves the base state unknown."""
        return self._active_at.isoformat()

    @property
    def extra_state_attributes(self) -> dict[str, str]:
        """The engine behind it."""
        return {"engine": self.gate.router.engines[self._index]}

    @property
    def audio_processing(self) -> SpeechAudioProcessing:
        """What the real engine wants done to the audio."""
        return engine.audio_processing if (engine := self.engine) else DEFAULT_AUDIO_PROCESSING

    def async_get_audio_processing(self, metadata: stt.SpeechMetadata) -> SpeechAudioProcessing:
        """Return what the real engine wants done to the audio of one request."""
        return internals.audio_processing_of(engine, metadata) if (engine := self.engine) else DEFAULT_AUDIO_PROCESSING

    async def async_process_audio_stream(
        self, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> stt.SpeechResult:
        """Decide first, while the audio waits in its queue, so that the engine gets a request whole or not at all."""
        self._active_at = dt_util.utcnow()
        self.async_write_ha_state()
        async with AsyncExitStack() as cleanup:
            try:
                if screening := self.hass.data[DATA_GATES].take_current_screening():
                    cleanup.callback(screening.request.close)
                    verdict = await asyncio.shield(screening.verdict)
                    if verdict is WakeReason.TV_ONLY:
                        # Success without text ends the run quietly; an error would make the satellite complain.
                        return stt.SpeechResult("", stt.SpeechResultState.SUCCESS)
                    if verdict is WakeReason.PERSON:
                        stream = await cleanup.enter_async_context(self._until_finished(screening, metadata, stream))
            except Exception:
                LOGGER.exception("The smart gate failed, and lets the request through")
            if (engine := self.engine) is None:
                return stt.SpeechResult(None, stt.SpeechResultState.ERROR)
            return await internals.async_transcribe(engine, metadata, stream)

    async def async_added_to_hass(self) -> None:
        """Take its place in the assistants."""
        await super().async_added_to_hass()
        self._entry.async_create_task(self.hass, self.gate.router.async_update())

    async def async_will_remove_from_hass(self) -> None:
        """Leave no assistant without an engine."""
        await self.gate.router.async_take_out(self.entity_id, self._index)

    def _until_finished(
        self, screening: Screening, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> aclosing[Any]:
        satellite_id = screening.satellite.entity_id

        def announce_end(audio_s: float) -> None:
            try:
                internals.announce_end_of_speech(self.hass, satellite_id, audio_s)
            except Exception:
                LOGGER.exception("Could not tell %s that the command has ended", satellite_id)

        return aclosing(
            screening.request.until_finished(
                stream,
                bytes_per_s=metadata.sample_rate * metadata.channel * metadata.bit_rate / 8,
                silence_s=internals.finished_speaking_s(self.hass, satellite_id),
                on_finished=announce_end,
            )
        )
