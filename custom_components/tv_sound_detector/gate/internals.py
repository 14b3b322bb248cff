"""All that the gate uses of Home Assistant beyond its public API. Check this file first after a new release."""

import asyncio
import math
from collections.abc import AsyncIterable, Callable, Iterator
from typing import Any

from homeassistant.components import assist_pipeline, stt
from homeassistant.components.intent.const import TIMER_DATA
from homeassistant.components.intent.timers import TimerEventType, TimerInfo
from homeassistant.components.stt.models import SpeechAudioProcessing
from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.restore_state import RestoreStateData
from homeassistant.util import dt as dt_util


def is_current_run_of(satellite_id: str | None) -> bool:
    """Return whether the calling code is part of this satellite's pipeline run.

    A speech-to-text entity is not told its caller, but a satellite names the run's task after itself.
    From 2027.1 that task waits for another one, which calls the entity.
    """
    return f"{satellite_id}_pipeline" in _task_names(asyncio.capture_call_graph(limit=0))


def has_active_wake_word(hass: HomeAssistant, satellite_id: str | None) -> bool:
    """Return whether the device itself last reported an active wake word, whatever its selects show."""
    if (satellite := _entity_object(hass, satellite_id)) is None:
        return False
    configuration = satellite.async_get_configuration()
    return any(word.id in configuration.active_wake_words for word in configuration.available_wake_words)


def finished_speaking_s(hass: HomeAssistant, satellite_id: str | None) -> float:
    """Return the silence after which the satellite's own setting ends a command."""
    seconds: float = _entity_object(hass, satellite_id)._resolve_vad_sensitivity()
    return seconds


def announce_end_of_speech(hass: HomeAssistant, satellite_id: str | None, audio_s: float) -> None:
    """Tell a satellite to stop its microphone. The pipeline does so only when it finds the end of speech itself."""
    if satellite := _entity_object(hass, satellite_id):
        kind = assist_pipeline.PipelineEventType.STT_VAD_END
        satellite.on_pipeline_event(assist_pipeline.PipelineEvent(kind, {"timestamp": round(audio_s * 1000)}))


async def async_transcribe(
    engine: stt.SpeechToTextEntity, metadata: stt.SpeechMetadata, audio: AsyncIterable[bytes]
) -> stt.SpeechResult:
    """Call an engine as Home Assistant does. From 2026.12 an engine need not have `async_process_audio_stream`."""
    return await engine.internal_async_process_audio_stream(metadata, audio)


def audio_processing_of(engine: Any, metadata: stt.SpeechMetadata) -> SpeechAudioProcessing:
    """Return what an engine wants done to the audio of one request. Only 2026.12 and later ask this."""
    wanted: SpeechAudioProcessing = engine.async_get_audio_processing(metadata)
    return wanted


async def async_save_entity_states(hass: HomeAssistant) -> None:
    """Save now the states that Home Assistant restores at a start. It does so itself every 15 minutes."""
    await RestoreStateData.async_save_persistent_states(hass)


class VoiceTimers:
    """Reads one device's voice timers. No entity shows them, and no event says that one has finished."""

    def __init__(self, hass: HomeAssistant, on_finished: Callable[[], None]) -> None:
        self._hass, self._on_finished = hass, on_finished
        self._unfinished_in_lists: set[str] = set()

    def seconds_to_next(self, device_id: str | None, timer_lists: list[str]) -> float:
        """Return the time until a timer rings, or infinity. Call it often: it also watches for finished timers."""
        return min([*self._in_manager(device_id), *self._in_lists(timer_lists)], default=math.inf)

    def _in_manager(self, device_id: str | None) -> list[float]:
        manager = self._hass.data.get(TIMER_DATA)
        if manager is None or device_id is None or device_id not in manager.handlers:
            return []
        # A device has room for one handler, which is the satellite's own. So ours wraps it.
        if not isinstance(handler := manager.handlers[device_id], _WatchedHandler):
            handler = manager.handlers[device_id] = _WatchedHandler(handler)
        handler.on_finished = self._on_finished
        return [
            timer.seconds_left
            for timer in manager.timers.values()
            if timer.device_id == device_id and timer.is_active and not timer.conversation_command
        ]

    def _in_lists(self, entity_ids: list[str]) -> list[float]:
        """From 2026.12, ESPHome keeps its timers in a `timer_list` entity."""
        timers = [timer for each in entity_ids for timer in getattr(_entity_object(self._hass, each), "timers", ())]
        if any(timer.status == "finished" and timer.timer_id in self._unfinished_in_lists for timer in timers):
            self._on_finished()
        self._unfinished_in_lists = {timer.timer_id for timer in timers if timer.status != "finished"}
        return [(timer.finishes_at - dt_util.utcnow()).total_seconds() for timer in timers if timer.status == "active"]


class _WatchedHandler:
    """Passes each timer event to the satellite's handler, and reports a finished timer."""

    on_finished: Callable[[], None]

    def __init__(self, handler: Callable[[TimerEventType, TimerInfo], None]) -> None:
        self._handler = handler

    def __call__(self, event: TimerEventType, timer: TimerInfo) -> None:
        self._handler(event, timer)
        if event == TimerEventType.FINISHED:
            self.on_finished()


def _task_names(graph: asyncio.FutureCallGraph | None) -> Iterator[str]:
    """Yield the name of a task, and those of all that wait for it."""
    if graph:
        if isinstance(graph.future, asyncio.Task):
            yield graph.future.get_name()
        for waiting in graph.awaited_by:
            yield from _task_names(waiting)


def _entity_object(hass: HomeAssistant, entity_id: str | None) -> Any:
    component = hass.data.get(DATA_INSTANCES, {}).get(split_entity_id(entity_id)[0]) if entity_id else None
    return component.get_entity(entity_id) if component and entity_id else None
