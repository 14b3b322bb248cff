"""Diagnostics that are safe to paste into a public issue: no names, ids or wake words."""

from dataclasses import asdict
from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import ATTR_NAME
from homeassistant.core import HomeAssistant

from . import contract
from .const import CONF_REFERENCE_ENTITY, CONF_SATELLITES, CONF_STT_ENGINE
from .entity import DetectorEntry
from .registry import state_of


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: DetectorEntry) -> dict[str, Any]:
    """Return what the agent last said, the options, and the gate of each satellite."""
    coordinator, gate = entry.runtime_data.coordinator, entry.runtime_data.gate
    return {
        "contract_version": contract.VERSION,
        "agent": async_redact_data(asdict(coordinator.data), {ATTR_NAME}),
        "options": async_redact_data(entry.options, {CONF_REFERENCE_ENTITY, CONF_SATELLITES, CONF_STT_ENGINE}),
        "satellites": [
            {
                "reason": why,
                "activity": keeper.satellite.activity,
                "busy": keeper.satellite.busy,
                "detectors": len(keeper.detectors),
                "controls": [
                    {
                        "domain": state.domain if (state := state_of(hass, control)) else None,
                        "held": control in keeper.actuator.ledger.originals,
                    }
                    for control in gate.controls(keeper.satellite.reference)
                ],
            }
            for keeper, why in gate.reasons.items()
        ],
    }
