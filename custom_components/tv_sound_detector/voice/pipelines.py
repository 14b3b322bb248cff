"""The smart gate's place in the Assist pipelines."""

from homeassistant.components import assist_pipeline
from homeassistant.components.assist_pipeline.const import DOMAIN as ASSIST_PIPELINE
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..registry import known
from .satellite import Satellite

# Config entry -> pipeline -> the engine that it was handed to.
_HANDED_BACK: HassKey[dict[str, dict[str, str]]] = HassKey(f"{DOMAIN}_handed_back")


def _pipelines(hass: HomeAssistant) -> list[assist_pipeline.Pipeline]:
    return assist_pipeline.async_get_pipelines(hass) if ASSIST_PIPELINE in hass.config.components else []


def unscreened_pipeline(hass: HomeAssistant, satellite: Satellite) -> str | None:
    """Return the name of a connected satellite's pipeline, if its speech goes through no smart gate."""
    if (entity := satellite.entity) is None:
        return None
    chosen = known(hass.states.get(entity.pipeline_entity_id)) if entity.pipeline_entity_id else None
    named = (pipeline for pipeline in _pipelines(hass) if pipeline.name == chosen)
    pipeline = next(named, None) or assist_pipeline.async_get_pipeline(hass)
    engine = er.async_get(hass).async_get(pipeline.stt_engine or "")
    return None if engine and engine.platform == DOMAIN else pipeline.name


async def async_hand_back(hass: HomeAssistant, entry_id: str, wrapper: str, engine: str) -> None:
    """Point the pipelines that use a departing wrapper at its engine, or they would understand nothing."""
    handed_back = hass.data.setdefault(_HANDED_BACK, {}).setdefault(entry_id, {})
    for pipeline in _pipelines(hass):
        if pipeline.stt_engine == wrapper:
            handed_back[pipeline.id] = engine
            await assist_pipeline.async_update_pipeline(hass, pipeline, stt_engine=engine)


async def async_take_again(hass: HomeAssistant, entry_id: str, wrapper: str) -> None:
    """Undo `async_hand_back` after a reload, except where the user has chosen another engine meanwhile."""
    handed_back = hass.data.get(_HANDED_BACK, {}).pop(entry_id, {})
    for pipeline in _pipelines(hass):
        if pipeline.id in handed_back and pipeline.stt_engine == handed_back[pipeline.id]:
            await assist_pipeline.async_update_pipeline(hass, pipeline, stt_engine=wrapper)
