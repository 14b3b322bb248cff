"""Repairs, and the escaping of the names in them."""

import re
import string
from enum import StrEnum

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def as_text(name: str) -> str:
    """Return a name that Markdown shows as it is, with no link, image or HTML."""
    return _PUNCTUATION.sub(r"\\\g<0>", name)


class Issue(StrEnum):
    """A kind of repair. Each goes away by itself when its cause does."""

    VERSION_MISMATCH = "version_mismatch"
    CONTROL_MISSING = "control_missing"
    NOT_CONFIRMED = "not_confirmed"
    NOT_RESTORED = "not_restored"
    CONTROL_DELETED = "control_deleted"
    NOT_STORED = "not_stored"
    NOT_IN_ASSISTANT = "not_in_assistant"
    ENGINE_MISSING = "engine_missing"
    ONE_MICROPHONE = "one_microphone"

    @callback
    def report(self, hass: HomeAssistant, subject: str, present: bool = True, **names: str) -> None:
        """Raise this repair for one detector or satellite, or clear it if its cause is not present."""
        if not present:
            self.clear(hass, subject)
            return
        # These must outlive the integration: they may be all that is left to explain a muted satellite.
        lasting = self in (Issue.NOT_RESTORED, Issue.CONTROL_DELETED)
        ir.async_create_issue(
            hass,
            DOMAIN,
            f"{self}_{subject}",
            is_fixable=self is Issue.CONTROL_DELETED,
            is_persistent=lasting,
            severity=ir.IssueSeverity.ERROR if lasting else ir.IssueSeverity.WARNING,
            translation_key=self.value,
            translation_placeholders={key: as_text(name) for key, name in names.items()},
        )

    def is_raised(self, hass: HomeAssistant, subject: str) -> bool:
        """Whether this repair is there."""
        return ir.async_get(hass).async_get_issue(DOMAIN, f"{self}_{subject}") is not None

    @callback
    def clear(self, hass: HomeAssistant, subject: str) -> None:
        """Take this repair away, if it is there."""
        ir.async_delete_issue(hass, DOMAIN, f"{self}_{subject}")
