"""Whether a voice timer may be ringing. Home Assistant has no state for that, so it is inferred."""

import math
import time

from homeassistant.core import HomeAssistant

from ..internals import VoiceTimers
from ..satellite import Activity, Satellite

# Time to restore the controls before the first ring.
LEAD_S = 10.0
# Linux Voice Assistant and Voice PE both stop ringing by themselves after 15 minutes.
LONGEST_RING_S = 15 * 60.0
# A media player that rings is idle for about a second between two rings.
RING_GAP_S = 5.0


class TimerWatcher:
    """Follows the timers of one satellite."""

    def __init__(self, hass: HomeAssistant, satellite: Satellite) -> None:
        self._satellite = satellite
        self._timers = VoiceTimers(hass, self._on_finished)
        self._ringing_until = -math.inf
        self._was_listening = self._was_making_sound = self._silent_before_ringing = False

    def may_ring(self, now: float) -> bool:
        """Return whether a timer is about to ring, or rings as far as can be known. Call it every second."""
        satellite = self._satellite
        due_in_s = self._timers.seconds_to_next(satellite.device_id, satellite.timer_lists)
        listening, making_sound = satellite.activity == Activity.LISTENING, satellite.making_sound
        idle = satellite.activity == Activity.IDLE
        if listening and not self._was_listening:
            # A wake word or the button stops the ringing before it starts a request.
            self.assume_stopped()
        elif now < self._ringing_until and self._silent_before_ringing and making_sound and idle:
            # This satellite rings through its media player, so the ringing ends when that does.
            self._ringing_until = now + RING_GAP_S
        self._was_listening, self._was_making_sound = listening, making_sound
        return now < self._ringing_until or due_in_s <= LEAD_S

    def assume_stopped(self) -> None:
        """Take any ringing as stopped."""
        self._ringing_until = -math.inf

    def _on_finished(self) -> None:
        self._ringing_until = time.monotonic() + LONGEST_RING_S
        self._silent_before_ringing = not self._was_making_sound
