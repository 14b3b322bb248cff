"""Finds the spans in which a person speaks, in a stream from a pair of microphones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..blocks import Block, Resampler
from ..contract import WakeOrigin
from ..detectors.network import Network
from ..features import Floats
from .cues import STEP_S, CueExtractor

NAME = "person"
DELAY_STEPS = 2
"""The network judges a step this much later, when it has heard what followed."""
WAKE_WORD_S = 2.5
"""How far back a wake word may have begun: it lasts up to a second, and ended up to 1.5 s ago."""
LATE_WAKE_WORD_S = 5.2
"""The same when a long wake sound or a slow network makes the request 4 s late."""
_PIECE_S = 6 * STEP_S
"""The most sound to work on at once. Each second of it takes about 3 MB."""

# Log odds, chosen on simulated validation homes and on the real array.
_STARTS = -0.2
"""Of a person, above which a span starts."""
_GOES_ON = -1.5
"""Of a person, above which a span continues."""
_CLEAR = 2.5
"""Of a person, above which a step counts towards `clear_s`."""
_TV_HEARD = 1.0
"""Of the TV, above which it counts as heard."""
_LONGEST_GAP_S = 0.6
"""Within this time of a span's end, fainter evidence carries it on."""
_FADE_S = 0.15
"""The TV masks the end of a word, so a span lasts this much longer than its evidence."""
_OWN_SOUND_TAIL_S = 1.1
"""Linux Voice Assistant reports the end of a reply up to 0.8 s before it has been played."""


@dataclass
class Span:
    """A stretch of a person's speech, in seconds since the stream began."""

    start_s: float
    end_s: float


class PersonDetector:
    """Runs the network on one stream, in blocks of any size, and collects the spans."""

    def __init__(self, summaries: Sequence[Floats], weights: Path) -> None:
        """Take the `bearings.summary` of each known loudspeaker."""
        self._cues, self._network = CueExtractor(summaries), Network(NAME, weights)
        self._resampler = Resampler()
        self._steps, self._tv_at_s, self._own_sound_until_s = 0, -math.inf, 0.0
        self._faint: Span | None = None
        self.spans: list[Span] = []
        self.clear_s = 0.0
        """The total time for which a person was clearly heard."""

    @property
    def judged_s(self) -> float:
        """The time up to which the stream is judged."""
        return max(0, self._steps - DELAY_STEPS) * STEP_S

    @property
    def quiet_s(self) -> float:
        """The time since the last span ended, or since the start if there is none."""
        return max(0.0, self.judged_s - (self.spans[-1].end_s if self.spans else 0))

    def feed(self, pair: Block) -> None:
        """Take the next block of two channels."""
        size = round(_PIECE_S * pair.rate)
        for start in range(0, len(pair.samples), size):
            self._run(self._resampler.feed(pair.cut(start, start + size)))

    def finish(self) -> None:
        """Note the end of the stream."""
        self._run(self._resampler.flush())

    def end_own_sound(self) -> None:
        """Discard the speech heard so far, and up to its next gap: it was the satellite's own reply."""
        self.spans, self._faint, self._own_sound_until_s = [], None, self.judged_s + _OWN_SOUND_TAIL_S

    def origin(self, since_s: float) -> WakeOrigin:
        """Tell who was heard since some time. It is the TV only if no person was."""
        if self.spans and self.spans[-1].end_s > since_s:
            return WakeOrigin.PERSON
        return WakeOrigin.TV if self._tv_at_s > since_s else WakeOrigin.UNKNOWN

    def who_said_wake_word(self) -> WakeOrigin:
        """Tell who said a word that has just ended. A person who spoke a little earlier leaves it in doubt."""
        lately, earlier = (self.origin(self._steps * STEP_S - span_s) for span_s in (WAKE_WORD_S, LATE_WAKE_WORD_S))
        return lately if lately is earlier else WakeOrigin.UNKNOWN

    def _run(self, pair: Floats) -> None:
        for cues in self._cues.feed(pair):
            person, tv = self._network.run(cues=cues).tolist()
            self._steps += 1
            if self.judged_s:
                self._judge(person, tv)

    def _judge(self, person: float, tv: float) -> None:
        now_s = self.judged_s
        if tv > _TV_HEARD:
            self._tv_at_s = now_s
        if person < _GOES_ON:
            self._faint, self._own_sound_until_s = None, 0.0
            return
        if now_s < self._own_sound_until_s:
            return
        self.clear_s += STEP_S * (person > _CLEAR)
        self._faint = self._faint or Span(now_s - STEP_S, now_s)
        if self.spans and self._faint.start_s < self.spans[-1].end_s + _LONGEST_GAP_S:
            self.spans[-1].end_s = now_s + _FADE_S
        elif person > _STARTS:
            self.spans.append(Span(self._faint.start_s, now_s + _FADE_S))
