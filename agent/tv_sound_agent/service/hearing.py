"""Feeds a source to the pipeline, and keeps the pipeline's time running while the source is gone."""

import time

from ..contract import MicrophoneHealth
from ..errors import InputError
from ..faults import LastingFault
from ..features import RATE
from ..pipeline import Pipeline, Reading
from ..sources.live import Source

# Recorders deliver in pieces, so a second is complete a little after it is due.
_DELIVERY_S = 0.15
_IDLE_POLL_S = 0.5
ADVICE = {
    MicrophoneHealth.SILENT: "gives only zeros; check its mute switch, its capture volume and the board's firmware",
    MicrophoneHealth.DEAD_CHANNEL: "has a dead channel; going on with the others, in mono if one is left",
    MicrophoneHealth.DUPLICATED_CHANNEL: "has one signal on two channels; going on without the copy",
    MicrophoneHealth.CLIPPING: "is clipping; lower its capture volume",
}


class Hearing:
    """Gives one reading for each second that passes, heard or not."""

    def __init__(self, source: Source, pipeline: Pipeline) -> None:
        self._source, self._pipeline = source, pipeline
        self._samples_into_second = 0
        self._flowing = False
        self._accounted_until: float | None = None
        self._missing = LastingFault("Sound arrives again")
        self._unhealthy = LastingFault("The microphone is healthy again", settle_s=60)

    @property
    def wait_s(self) -> float:
        """How long to sleep until there is another reading to make."""
        second_due_s = 1 - self._samples_into_second / RATE + _DELIVERY_S
        return min(second_due_s if self._flowing else _IDLE_POLL_S, self._source.longest_wait_s)

    def catch_up(self) -> list[Reading]:
        """Feed all the sound up to now, and return the readings of the seconds that it finished."""
        self._flowing = False
        try:
            block = self._source.read()
        except InputError as error:
            return self._miss(error)
        if block is None:
            return []
        self._flowing = True
        self._missing.clear()
        self._accounted_until = time.monotonic()
        self._samples_into_second = (self._samples_into_second + len(block.microphones)) % RATE
        readings = self._pipeline.feed(block.microphones, block.playback)
        for reading in readings:
            if reading.state.microphone in ADVICE:
                self._unhealthy.report(f"{self._source.label} {ADVICE[reading.state.microphone]}")
            else:
                self._unhealthy.clear()
        return readings

    def _miss(self, error: InputError) -> list[Reading]:
        now = time.monotonic()
        since = self._accounted_until or now
        # The first missed second is told at once, so that the fault is too.
        seconds = max(int(now - since), 0 if self._missing.active else 1)
        self._accounted_until = min(since + seconds, now)
        self._samples_into_second = 0
        self._missing.report(f"No sound from {error}")
        return [self._pipeline.miss() for _ in range(seconds)]
