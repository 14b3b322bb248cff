"""Labelled examples -> a better profile, or the reason why there is none."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..contract import RoomPhase
from ..features import Floats
from .bins import STRETCHES
from .examples import Examples, Mask, one_place, usual_microphones
from .profile import MOST_BACKGROUNDS, MOST_SOURCES, Profile, Source
from .signature import SAME_PLACE, Example, correlation

LEAST_S = 12
"""Audible seconds below which nothing is learned."""
_AMONG_TWO_PLACES = 0.5
_LEAST_GAIN = 1.03
_FALSE_MATCHES = 0.05
_LEAST_SHARE, _NEARLY_ALL = 0.5, 0.8


class Teacher(NamedTuple):
    """Who says that it is the TV, as the least mean score that the general detector must then give a new source."""

    alone: float
    with_both_classes: float


LINK, USER = Teacher(0.6, 0.3), Teacher(0.35, 0.25)
INSISTENT_USER = Teacher(0.35, 0)
"""A mistake is seldom made twice, and some loudspeakers sound like a person to the general detector."""


class Outcome(NamedTuple):
    """The profile to go on with, which is the old one unless the phase is `LEARNED`."""

    profile: Profile
    phase: RoomPhase


def teach_tv(old: Profile, tv: Sequence[Example], not_tv: Sequence[Example], teacher: Teacher) -> Outcome:
    """Add the loudspeaker that plays in `tv`, or refresh it if it is known. `not_tv` may be empty."""
    microphones = usual_microphones(tv)
    heard, others = Examples(tv, microphones), Examples(not_tv, microphones)
    if len(heard) < LEAST_S:
        return Outcome(old, RoomPhase.TOO_QUIET)
    base = old if microphones == old.microphones else Profile(microphones)
    own, linked = one_place(heard), teacher is LINK
    trial = heard.source(own & ~heard.held_out, 0, linked=linked)
    scores = heard.likeness(Profile(microphones, (trial,)))[heard.held_out, 0]
    share = float(np.mean(scores > trial.threshold))
    if share < _LEAST_SHARE or not (scores[own[heard.held_out]] > trial.threshold).any():
        return Outcome(old, RoomPhase.NOT_A_LOUDSPEAKER)
    trial = replace(trial, strength=float(np.median(scores[own[heard.held_out] & (scores > trial.threshold)])))
    known = _index_of(heard.mean(own), base)
    clean = _credible(others, Profile(microphones, (*base.sources, trial)))
    if known is None:
        dismissed = any(correlation(trial.signature, other) > SAME_PLACE for other in base.backgrounds)
        agreement = min(heard.general[own].mean(), heard.general.mean())
        both_classes = clean.sum() >= LEAST_S and share >= _NEARLY_ALL
        if both_classes and teacher is not INSISTENT_USER:
            both_classes = agreement > others.general[clean].mean() and not dismissed
        least = teacher.with_both_classes if both_classes else teacher.alone
        if not own.all() and teacher is not INSISTENT_USER:
            # Of two places the wrong one may have been chosen. A link can wait for a stretch in which nobody talks.
            least = math.inf if linked else _AMONG_TWO_PLACES
        if agreement < least or (linked and dismissed):
            return Outcome(old, RoomPhase.NOT_A_LOUDSPEAKER)
    candidate = _with_background(_with_source(base, trial, known), others, clean & ~others.held_out)
    if not _does_better(candidate, base, heard, others, clean & others.held_out):
        return Outcome(old, RoomPhase.NO_BETTER)
    source = heard.source(own, trial.strength, linked=linked)
    return Outcome(_with_background(_with_source(base, source, known), others, clean), RoomPhase.LEARNED)


def teach_not_tv(old: Profile, not_tv: Sequence[Example]) -> Outcome:
    """Remember the room's own sound, and forget a source that made most of it."""
    microphones = usual_microphones(not_tv)
    others = Examples(not_tv, microphones)
    if len(others) < LEAST_S:
        return Outcome(old, RoomPhase.TOO_QUIET)
    if microphones != old.microphones and old.sources:
        return Outcome(old, RoomPhase.CHANNELS_CHANGED)
    base = old if microphones == old.microphones else Profile(microphones)
    matches = others.matches(base)
    kept = matches.mean(axis=0) < _LEAST_SHARE
    base = replace(base, sources=tuple(source for source, keep in zip(base.sources, kept, strict=True) if keep))
    # A short stretch of a source that stays must not become background; single false matches should.
    clean = matches[:, kept & (matches.mean(axis=0) > _FALSE_MATCHES)].sum(axis=1) == 0
    return Outcome(_with_background(base, others, clean), RoomPhase.LEARNED)


def dismiss(old: Profile, source: Source) -> Profile:
    """Return the profile with one of its sources turned into a background."""
    sources = tuple(other for other in old.sources if other is not source)
    return Profile(old.microphones, sources, (*old.backgrounds, source.signature)[-MOST_BACKGROUNDS:])


def _credible(others: Examples, profile: Profile) -> Mask:
    """Leave out what was called "not the TV" although it came from a source's place and sounded like a loudspeaker."""
    credible = np.ones(len(others), bool)
    for matched in others.matches(profile).T:
        if matched.any() and others.general[matched].mean() >= USER.alone:
            credible &= ~matched
    return credible


def _index_of(signature: Floats, profile: Profile) -> int | None:
    if not profile.sources:
        return None
    alike = [correlation(signature, pattern) for pattern in profile.patterns]
    return int(np.argmax(alike)) // len(STRETCHES) if max(alike) > SAME_PLACE else None


def _with_source(profile: Profile, source: Source, known: int | None) -> Profile:
    sources = list(profile.sources)
    if known is not None:
        source = _blended(sources.pop(known), source)
    backgrounds = tuple(other for other in profile.backgrounds if correlation(other, source.signature) < SAME_PLACE)
    return Profile(profile.microphones, (*sources, source)[-MOST_SOURCES:], backgrounds)


def _blended(old: Source, new: Source) -> Source:
    """Let the old count for twice the new at most, so that the source follows a drift."""
    old_s = min(old.seconds, 2 * new.seconds)
    share = old_s / (old_s + new.seconds)
    return Source(
        share * old.signature + (1 - share) * new.signature,
        old.bearings * (old_s / old.seconds) + new.bearings,
        old_s + new.seconds,
        share * old.strength + (1 - share) * new.strength,
        old.linked and new.linked,
    )


def _with_background(profile: Profile, others: Examples, chosen: Mask) -> Profile:
    if chosen.sum() < LEAST_S / 2:
        return profile
    new = others.mean(chosen)
    if any(correlation(new, source.signature) > SAME_PLACE for source in profile.sources):
        return profile
    different = (other for other in profile.backgrounds if correlation(other, new) < SAME_PLACE)
    return replace(profile, backgrounds=(*different, new)[-MOST_BACKGROUNDS:])


def _does_better(new: Profile, old: Profile, heard: Examples, others: Examples, held_out: Mask) -> bool:
    """Tell from held-out examples whether it is better on one class, and no worse on the other."""
    fit_new, fit_old = (heard.likeness(each)[heard.held_out].max(axis=1, initial=0).mean() for each in (new, old))
    false_new, false_old = (others.matches(each)[held_out].any(axis=1).sum() for each in (new, old))
    slack = _FALSE_MATCHES * held_out.sum()
    if false_new < false_old - slack:
        return bool(fit_new * _LEAST_GAIN > fit_old)
    return bool(fit_new > fit_old * _LEAST_GAIN and false_new <= false_old + slack)
