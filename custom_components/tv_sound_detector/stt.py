"""The smart gate: a speech-to-text entity that ends runs woken by the TV, and hands all others to the real engine."""

from collections.abc import AsyncIterable
from datetime import timedelta
from typing import Any

from homeassistant.components import stt
from homeassistant.components.stt.models import SpeechAudioProcessing
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.event import async_track_time_interval

from .const import CONF_STT_ENGINE, LOGGER
from .entity import DetectorEntity, DetectorEntry
from .gate.policy import Mode
from .issues import Issue
from .registry import entity_id_of, name_of
from .voice import pipelines
from .voice.hub import DATA_HUB

PARALLEL_UPDATES = 0

# Nothing public announces a change to a pipeline.
_PIPELINE_CHECK = timedelta(seconds=30)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the entity. This platform is loaded only when an engine has been chosen."""
    async_add_entities([SmartGate(entry)])


def _engines_list(name: str) -> Any:
    """Return a property that gives one of the real engine's lists, or an empty one while that is away."""
    return property(lambda self: getattr(self.engine, name, []))


class SmartGate(DetectorEntity, stt.SpeechToTextEntity):
    """Works as the real engine does, with or without the agent and in every mode."""

    supported_languages = _engines_list("supported_languages")
    supported_formats = _engines_list("supported_formats")
    supported_codecs = _engines_list("supported_codecs")
    supported_bit_rates = _engines_list("supported_bit_rates")
    supported_sample_rates = _engines_list("supported_sample_rates")
    supported_channels = _engines_list("supported_channels")

    def __init__(self, entry: DetectorEntry) -> None:
        super().__init__(entry, EntityDescription(key="smart_gate"))
        self._entry_id = entry.entry_id
        self._engine: str = entry.options[CONF_STT_ENGINE]

    @property
    def engine(self) -> stt.SpeechToTextEntity | None:
        """The user's own engine, while it is loaded."""
        return stt.async_get_speech_to_text_entity(self.hass, entity_id_of(self.hass, self._engine) or "")

    @property
    def audio_processing(self) -> SpeechAudioProcessing:
        """What the real engine wants done to the audio."""
        return engine.audio_processing if (engine := self.engine) else super().audio_processing

    async def async_process_audio_stream(
        self, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> stt.SpeechResult:
        """Decide first, while the audio waits unread in its queue, so that the engine gets all of it or none."""
        try:
            refused = await self.hass.data[DATA_HUB].async_refuses_current_run()
        except Exception:
            LOGGER.exception("The smart gate failed, and lets the request through")
            refused = False
        if refused:
            # Success without text ends the run quietly; an error would make the satellite complain.
            return stt.SpeechResult("", stt.SpeechResultState.SUCCESS)
        if (engine := self.engine) is None:
            return stt.SpeechResult(None, stt.SpeechResultState.ERROR)
        return await engine.async_process_audio_stream(metadata, stream)

    async def async_added_to_hass(self) -> None:
        """Return to the pipelines after a reload, and watch that each satellite's pipeline leads here."""
        await super().async_added_to_hass()
        await pipelines.async_take_again(self.hass, self._entry_id, self.entity_id)
        self.async_on_remove(self.gate.subscribe(self._check_pipelines))
        self.async_on_remove(
            async_track_time_interval(self.hass, self._check_pipelines, _PIPELINE_CHECK, cancel_on_shutdown=True)
        )

    async def async_will_remove_from_hass(self) -> None:
        """Leave no pipeline without an engine."""
        Issue.PIPELINE_NOT_CHOSEN.clear(self.hass, self.coordinator.agent_id)
        if engine := entity_id_of(self.hass, self._engine):
            await pipelines.async_hand_back(self.hass, self._entry_id, self.entity_id, engine)

    @callback
    def _check_pipelines(self, _now: object = None) -> None:
        keepers = self.gate.keepers if self.gate.mode is Mode.SMART else []
        missed = {name for keeper in keepers if (name := pipelines.unscreened_pipeline(self.hass, keeper.satellite))}
        Issue.PIPELINE_NOT_CHOSEN.report(
            self.hass,
            self.coordinator.agent_id,
            bool(missed),
            pipelines=", ".join(sorted(missed)),
            wrapper=name_of(self.hass, self.entity_id),
        )
