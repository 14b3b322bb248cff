"""Judges and records each request that one satellite starts while the TV plays."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant

from ...const import DOMAIN
from ..satellite import Activity, Satellite
from ..states import Mode, Wake, WakeOutcome, WakeReason
from .request import FollowedRequest

if TYPE_CHECKING:
    from ..detector_gate import DetectorGate

# Linux Voice Assistant is idle for 0.5 s between a reply and its follow-up turn. A wake word takes longer than this.
FOLLOW_UP_S = 1.0
# A verdict can be there before the pipeline has called its engine, which takes a few turns of the event loop.
_TAKEN_WITHIN_S = 0.1


@dataclass
class Screening:
    """A request and its verdict. `taken` is set when a smart gate entity holds the request back to wait for that."""

    satellite: Satellite
    request: FollowedRequest
    taken: asyncio.Event = field(default_factory=asyncio.Event)
    verdict: asyncio.Task[WakeReason] = field(init=False)


class Screener:
    """Asks the agents in every mode, so that Observe can say what the smart gate would have done."""

    def __init__(self, hass: HomeAssistant, satellite: Satellite) -> None:
        self._hass, self._satellite = hass, satellite
        self._replied_at = -math.inf
        self._waiting: Screening | None = None

    def on_activity(
        self, before: str | None, activity: str | None, detectors: Sequence[DetectorGate], *, paused: bool
    ) -> None:
        """Take a change of the satellite's state. `detectors` are those for which the TV plays."""
        now, self._waiting = time.monotonic(), None
        if before == Activity.RESPONDING:
            self._replied_at = now
        if activity != Activity.LISTENING or not detectors:
            return
        smart = [detector for detector in detectors if detector.mode is Mode.SMART]
        agents = [each.agent for each in smart or detectors if each.agent and each.agent.data.can_screen]
        screening = Screening(self._satellite, FollowedRequest([] if paused else agents))
        not_asked = WakeReason.PAUSED if paused else None if agents else WakeReason.NOT_READY
        job = self._async_judge(screening, detectors, not_asked, follow_up=now - self._replied_at < FOLLOW_UP_S)
        # Not eager, since it reads what is set below.
        screening.verdict = self._hass.async_create_background_task(job, f"{DOMAIN} screening", eager_start=False)
        self._waiting = screening if smart else None

    def take_screening(self) -> Screening | None:
        """Return the request that has just started, if the smart gate is to screen it. The taker closes it."""
        screening, self._waiting = self._waiting, None
        if screening:
            screening.taken.set()
        return screening

    async def _async_judge(
        self, screening: Screening, detectors: Sequence[DetectorGate], not_asked: WakeReason | None, *, follow_up: bool
    ) -> WakeReason:
        try:
            verdict = not_asked or await screening.request.async_judge()
            if self._waiting is screening:
                with suppress(TimeoutError):
                    await asyncio.wait_for(screening.taken.wait(), _TAKEN_WITHIN_S)
        finally:
            if self._waiting is screening:
                self._waiting = None
            if not screening.taken.is_set():
                screening.request.close()
        applied = verdict if screening.taken.is_set() else WakeReason.NOT_SCREENED
        # A follow-up turn is no wake, so it is recorded only when it is blocked.
        if not follow_up or applied is WakeReason.TV_ONLY:
            for detector in detectors:
                satellite = self._satellite.entity_id, self._satellite.name
                if detector.mode is Mode.SMART:
                    detector.record(Wake(*satellite, applied.outcome, applied))
                else:
                    detector.record(Wake(*satellite, WakeOutcome.OBSERVED, verdict if detector.agent else None))
        return verdict
