"""Learns, unasked, a place from which speech keeps coming: a person cannot keep as still, and a machine cannot talk."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from ..signature import correlation
from .observations import Observation, Stretch, median_judgement
from .profile import UNCHANGED, Place, Profile, similarity


class _Rule(NamedTuple):
    """The minimums for a new place. They separate real and simulated loudspeakers from other sound, with a margin."""

    seconds: int
    """Of audible sound. Two thirds are enough while a linked entity says that the TV is on."""
    stillness: float
    persistence: tuple[float, float]
    """With one microphone and with two. With one, neighbouring seconds are also alike by their voice or their note."""
    speech_share: float
    logit: float
    """The least median log odds from the default detector."""


_RULES = (
    _Rule(seconds=150, stillness=0.6, persistence=(0.42, 0.65), speech_share=0.2, logit=4.0),
    _Rule(seconds=210, stillness=0.7, persistence=(0.45, 0.7), speech_share=0.35, logit=-0.5),
    _Rule(seconds=300, stillness=0.95, persistence=(0.98, 0.98), speech_share=0.4, logit=-2.5),
)
"""The less it sounds like a loudspeaker, the longer and the more exactly it must keep its place."""
_SPEECH_STILLNESS_MARGIN = 0.1
"""The speech is fewer seconds than the whole, so it may seem this much less still."""
_MIN_AUDIBLE_SHARE = 0.5
"""Of the elapsed time. A programme is continuous. The replies of a voice assistant are short, and far apart."""
_UPDATE_S = 60
"""A known place is updated from this much sound. One that has been nudged too far for that is learned anew."""
_CHECK_EVERY_S = 15
_SETTLED = 0.87
"""The `similarity` to its last estimate above which a known place counts as settled."""
_UPDATE_EVERY_S = 900
"""A settled place is estimated again only this often."""
_PROMISING_STILLNESS = 0.6
_PROMISING_LOGIT = 0.0
"""The rules are tried only if the last minute of sound is above this, or above that stillness."""


class SelfTeacher:
    """Checks the last minutes of sound four times a minute."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, Observation]] = deque(maxlen=_RULES[-1].seconds)
        self._unchecked_s, self._next_update_s = 0, _UPDATE_EVERY_S // 3
        self.promising = False
        """Whether the recent sound may be learned, so that its bearings are worth computing."""

    def is_up_to_date(self, now_s: int) -> bool:
        """Tell whether it has no use for more sound from a known place."""
        return now_s < self._next_update_s

    def step(self, profile: Profile, observation: Observation, now_s: int, *, linked_on: bool) -> Place | None:
        """Take the next audible second. Return a new place, a new estimate of a known one, or usually None."""
        self._recent.append((now_s, observation))
        self._unchecked_s += 1
        if self._unchecked_s < _CHECK_EVERY_S:
            return None
        self._unchecked_s = 0
        latest = Stretch([each for _, each in self._recent][-_UPDATE_S:])
        self.promising = (
            latest.stillness > _PROMISING_STILLNESS or median_judgement(latest.observations).logit > _PROMISING_LOGIT
        )
        known = profile.place_of(latest.mean)
        update = latest.clearest(known).place(taught=False) if known else None
        if known and update and (fit := similarity(known.ripple, update.ripple)) > UNCHANGED:
            if len(latest) < _UPDATE_S:
                return None
            place = replace(update, strength=known.strength)
            if fit > _SETTLED and (known.can_attribute or not latest.has_pair):
                self._next_update_s = now_s + _UPDATE_EVERY_S
        elif (stretch := self._loudspeaker(now_s, linked_on=linked_on)) and not profile.is_background(stretch.mean):
            place = stretch.place(taught=False)
        else:
            return None
        self._recent.clear()
        return place

    def _loudspeaker(self, now_s: int, *, linked_on: bool) -> Stretch | None:
        """Return the latest stretch, if one of the rules takes it for a loudspeaker."""
        if not self.promising:
            return None
        recent = list(self._recent)
        for rule in _RULES:
            seconds = rule.seconds * 2 // 3 if linked_on else rule.seconds
            window = recent[-seconds:]
            if len(window) < seconds or seconds < _MIN_AUDIBLE_SHARE * (now_s - window[0][0]):
                return None
            observations = [each for _, each in window]
            if median_judgement(observations).logit < rule.logit:
                continue
            stretch = Stretch(observations)
            if stretch.stillness < rule.stillness or stretch.persistence < rule.persistence[stretch.has_pair]:
                continue
            if len(spoken := stretch.speech()) >= rule.speech_share * seconds:
                speech = Stretch(spoken)
                same_place = correlation(speech.mean, stretch.mean) > UNCHANGED
                if same_place and speech.stillness > rule.stillness - _SPEECH_STILLNESS_MARGIN:
                    return stretch
        return None
