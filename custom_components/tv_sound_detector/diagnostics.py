"""Diagnostics that are safe to paste into a public issue: no names, ids or wake words."""

from dataclasses import asdict
from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import ATTR_NAME
from homeassistant.core import HomeAssistant

from . import contract
from .const import CONF_SATELLITES, CONF_TV_ENTITY
from .entity import DetectorEntry
from .entity_refs import state_of


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: DetectorEntry) -> dict[str, Any]:
    """Return what the detector last said, how well it agrees with the linked entity, and each satellite's gate."""
    runtime = entry.runtime_data
    return {
        "contract_version": contract.VERSION,
        "contract_revision": contract.REVISION,
        "agent" if runtime.agent else "tv_entity": async_redact_data(asdict(runtime.coordinator.data), {ATTR_NAME}),
        "agreement_hours": runtime.agreement.hours if runtime.agreement else None,
        "options": async_redact_data(entry.options, {CONF_TV_ENTITY, CONF_SATELLITES}),
        "satellites": [
            {
                "reason": reason,
                "activity": gate.satellite.activity,
                "busy": gate.satellite.busy,
                "detectors": len(gate.detectors),
                "controls": [
                    {
                        "domain": state.domain if (state := state_of(hass, control)) else None,
                        "held": control in gate.muter.writer.held.originals,
                    }
                    for control in runtime.gate.controls[gate.satellite.reference]
                ],
            }
            for gate, reason in runtime.gate.reasons.items()
        ],
    }
