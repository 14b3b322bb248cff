"""Learns, unasked, a place from which speech keeps coming: a person cannot keep as still, and a machine cannot talk."""

from collections import deque
from typing import NamedTuple

from ..signature import correlation
from .observations import Observation, Stretch
from .profile import UNCHANGED, Place, Profile


class _Rule(NamedTuple):
    """What a new place must show. The numbers part real and simulated loudspeakers from all else, with a margin."""

    seconds: int
    """Of audible sound. A linked entity that says that the TV is on halves it."""
    stillness: float
    logit: float
    """The least median log odds from the default detector."""
    chores: float
    """The greatest median probability of household sound."""


_RULES = (_Rule(180, 0.65, 0.0, 1.0), _Rule(220, 0.75, -3.0, 0.3), _Rule(360, 0.85, -5.5, 0.3))
"""The less it sounds like a loudspeaker, the longer and the more exactly it must keep its place."""
_LEAST_SPEECH_S = 30
_SPEECH_STILLNESS_MARGIN = 0.1
"""The speech is fewer seconds than the whole, so it may seem this much less still."""
_LEAST_AUDIBLE_SHARE = 0.5
"""A programme goes on and on. The replies of a voice assistant are short, and far apart."""
_UPDATE_S, _UPDATE_STILLNESS = 60, 0.6
"""A known place is estimated again from this much sound, if it is this still."""
_LOOK_EVERY_S = 10
_REST_S = 900
"""While a known place plays as it always did, it is estimated again only this often."""
_PROMISING_STILLNESS, _PROMISING_LOGIT = 0.6, 0.0


class SelfTeacher:
    """Looks at the last minutes of sound, time and again."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, Observation]] = deque(maxlen=_RULES[-1].seconds)
        self._unseen_s = self._resting_until_s = 0
        self.promising = False
        """Whether the sound of late may be learned, so that its bearings are worth computing."""

    def is_resting(self, now_s: int) -> bool:
        """Tell whether it has no use for more sound from a known place."""
        return now_s < self._resting_until_s

    def step(self, profile: Profile, observation: Observation, now_s: int, *, linked_on: bool) -> Place | None:
        """Take the next audible second. Seldom, return a new place or a new estimate of a known one."""
        self._recent.append((now_s, observation))
        self._unseen_s += 1
        if self._unseen_s < _LOOK_EVERY_S:
            return None
        self._unseen_s = 0
        latest = Stretch([each for _, each in self._recent][-_UPDATE_S:])
        self.promising = latest.stillness > _PROMISING_STILLNESS or latest.judgement.logit > _PROMISING_LOGIT
        if known := profile.place_of(latest.mean):
            if len(latest) < _UPDATE_S or latest.stillness < _UPDATE_STILLNESS:
                return None
            place = latest.place(known, taught=False)
            settled = known.can_attribute or not place.bearings.any()
            if settled and correlation(known.ripple, place.ripple) > UNCHANGED:
                self._resting_until_s = now_s + _REST_S
        elif (stretch := self._loudspeaker(now_s, linked_on=linked_on)) and not profile.is_background(stretch.mean):
            place = stretch.place(profile.place_of(stretch.mean), taught=False)
        else:
            return None
        self._recent.clear()
        return place

    def _loudspeaker(self, now_s: int, *, linked_on: bool) -> Stretch | None:
        """Return the latest stretch, if one of the rules takes it for a loudspeaker."""
        for rule in _RULES:
            seconds = rule.seconds // 2 if linked_on else rule.seconds
            window = list(self._recent)[-seconds:]
            if not self.promising or len(window) < seconds or seconds < _LEAST_AUDIBLE_SHARE * (now_s - window[0][0]):
                return None
            stretch = Stretch([each for _, each in window])
            logit, _, chores = stretch.judgement
            if logit < rule.logit or chores > rule.chores or stretch.stillness < rule.stillness:
                continue
            if len(spoken := stretch.speech()) >= _LEAST_SPEECH_S:
                speech = Stretch(spoken)
                same_place = correlation(speech.mean, stretch.mean) > UNCHANGED
                if same_place and speech.stillness > rule.stillness - _SPEECH_STILLNESS_MARGIN:
                    return stretch
        return None
