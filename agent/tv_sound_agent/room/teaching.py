"""Labelled examples -> a better profile, or the reason why there is none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import RoomPhase
from ..features import Floats
from .bins import BINS, STRETCHES
from .profile import MOST_BACKGROUNDS, MOST_SOURCES, Profile, Source
from .signature import SAME_PLACE, Example, correlation, likeness

LEAST_S = 12
"""Audible seconds below which nothing is learned."""
_BLOCK_S = 15
_LEAST_GAIN = 1.03
_FALSE_MATCHES = 0.05
_LEAST_SHARE, _NEARLY_ALL = 0.5, 0.8

_Mask = NDArray[np.bool_]


class _Agreement(NamedTuple):
    """The least mean score of the general detector for a new source."""

    alone: float
    with_both_classes: float


_BY_HAND, _BY_LINK = _Agreement(0.35, 0.05), _Agreement(0.6, 0.3)


class Outcome(NamedTuple):
    """The profile to go on with, which is the old one unless the phase is `LEARNED`."""

    profile: Profile
    phase: RoomPhase


class _Examples:
    """The audible examples that a given number of microphones heard, as arrays."""

    def __init__(self, examples: Sequence[Example], microphones: int) -> None:
        self.all = [example for example in examples if example.audible and example.microphones == microphones]
        self.shape = (1 if microphones == 1 else 4, BINS)
        self.signatures = np.array([each.signature for each in self.all], np.float32).reshape(-1, self.shape[0] * BINS)
        self.general = np.array([example.general for example in self.all])
        self.held_out = np.arange(len(self)) // max(1, min(_BLOCK_S, len(self) // 4)) % 2 == 1

    def __len__(self) -> int:
        return len(self.all)

    def mean(self, chosen: _Mask) -> Floats:
        mean: Floats = self.signatures[chosen].sum(axis=0).reshape(self.shape) / max(1, int(chosen.sum()))
        return mean

    def source(self, chosen: _Mask, strength: float, *, linked: bool) -> Source:
        sums = [
            each.bearings for each, kept in zip(self.all, chosen, strict=True) if kept and each.bearings is not None
        ]
        return Source(
            self.mean(chosen), sum(sums, np.zeros((4, BINS), np.float32)), int(chosen.sum()), strength, linked
        )

    def likeness(self, profile: Profile) -> Floats:
        """Return (examples, sources), each source at the stretch that suits these examples best."""
        if not profile.sources:
            return np.zeros((len(self), 0), np.float32)
        scores = likeness(self.signatures, profile.patterns).reshape(len(self), len(profile.sources), len(STRETCHES))
        return scores[:, np.arange(len(profile.sources)), scores.sum(axis=0).argmax(axis=1)]

    def matches(self, profile: Profile) -> _Mask:
        """Return (examples, sources)."""
        return self.likeness(profile) > [source.threshold for source in profile.sources]


def teach_tv(old: Profile, tv: Sequence[Example], not_tv: Sequence[Example], *, linked: bool = False) -> Outcome:
    """Add the loudspeaker that plays in `tv`, or refresh it if it is known. `not_tv` may be empty."""
    microphones = _microphones(tv)
    heard, others = _Examples(tv, microphones), _Examples(not_tv, microphones)
    if len(heard) < LEAST_S:
        return Outcome(old, RoomPhase.TOO_QUIET)
    base = old if microphones == old.microphones else Profile(microphones)
    own = _one_place(heard)
    trial = heard.source(own & ~heard.held_out, 0, linked=linked)
    alone = Profile(microphones, (trial,))
    scores = heard.likeness(alone)[:, 0]
    share = float(np.mean(scores[heard.held_out] > trial.threshold))
    if share < _LEAST_SHARE:
        return Outcome(old, RoomPhase.NOT_A_LOUDSPEAKER)
    strength = float(np.median(scores[heard.held_out & (scores > trial.threshold)]))
    trial = replace(trial, strength=strength)
    # "Not the TV" is sometimes said while it plays. Such seconds must not teach that its place is harmless.
    mislabelled = others.matches(Profile(microphones, (*base.sources, trial)))
    known = _index_of(heard.mean(own), base)
    if known is None:
        contradicted = len(others) >= LEAST_S and mislabelled[:, -1].mean() > 0.25
        dismissed = any(correlation(trial.signature, other) > SAME_PLACE for other in base.backgrounds)
        agreement, needed = heard.general[own].mean(), _BY_LINK if linked else _BY_HAND
        both_classes = len(others) >= LEAST_S and share >= _NEARLY_ALL and agreement > others.general.mean()
        least = needed.with_both_classes if both_classes and not (contradicted or dismissed) else needed.alone
        if agreement < least or (linked and dismissed):
            return Outcome(old, RoomPhase.NOT_A_LOUDSPEAKER)
    clean = ~mislabelled.any(axis=1)
    candidate = _with_background(_with_source(base, trial, known), others, clean & ~others.held_out)
    if not _does_better(candidate, base, heard, others, clean & others.held_out):
        return Outcome(old, RoomPhase.NO_BETTER)
    source = heard.source(own, strength, linked=linked)
    return Outcome(_with_background(_with_source(base, source, known), others, clean), RoomPhase.LEARNED)


def teach_not_tv(old: Profile, not_tv: Sequence[Example]) -> Outcome:
    """Remember the room's own sound, and forget a source that made most of it."""
    microphones = _microphones(not_tv)
    others = _Examples(not_tv, microphones)
    if len(others) < LEAST_S:
        return Outcome(old, RoomPhase.TOO_QUIET)
    if microphones != old.microphones and old.sources:
        return Outcome(old, RoomPhase.CHANNELS_CHANGED)
    base = old if microphones == old.microphones else Profile(microphones)
    matches = others.matches(base)
    kept = matches.mean(axis=0) < _LEAST_SHARE
    base = replace(base, sources=tuple(source for source, keep in zip(base.sources, kept, strict=True) if keep))
    # A short stretch of a source that stays must not become background; single false matches should.
    playing = matches[:, kept & (matches.mean(axis=0) > _FALSE_MATCHES)].any(axis=1)
    return Outcome(_with_background(base, others, ~playing), RoomPhase.LEARNED)


def dismiss(old: Profile, source: Source) -> Profile:
    """Return the profile with one of its sources turned into a background."""
    sources = tuple(other for other in old.sources if other is not source)
    return Profile(old.microphones, sources, (*old.backgrounds, source.signature)[-MOST_BACKGROUNDS:])


def _microphones(examples: Sequence[Example]) -> int:
    return Counter(example.microphones for example in examples).most_common(1)[0][0] if examples else 1


def _one_place(heard: _Examples) -> _Mask:
    """Choose the examples of one place, since someone may have talked from a chair all through the lesson."""
    chosen = np.ones(len(heard), bool)
    while chosen.sum() >= LEAST_S:
        centred = heard.signatures[chosen] - heard.signatures[chosen].mean(axis=0)
        # A few rounds of power iteration find the axis along which the examples differ most.
        along = centred @ centred[np.vecdot(centred, centred).argmax()]
        for _ in range(8):
            along = centred @ (along @ centred) / (np.linalg.norm(along) + 1e-9)
        first = chosen.copy()
        first[chosen] = along > 0
        halves = [first, chosen & ~first]
        if correlation(*map(heard.mean, halves)) > SAME_PLACE or not all(half.any() for half in halves):
            break
        # A TV is heard behind the talk too, so its signature fits more of the lesson than a talker's.
        fits = [likeness(heard.signatures, heard.mean(half).reshape(1, -1)).clip(0, 4).mean() for half in halves]
        chosen = halves[
            int(np.argmax([fit * heard.general[half].mean() for fit, half in zip(fits, halves, strict=True)]))
        ]
    return chosen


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


def _with_background(profile: Profile, others: _Examples, chosen: _Mask) -> Profile:
    if chosen.sum() < LEAST_S / 2:
        return profile
    new = others.mean(chosen)
    if any(correlation(new, source.signature) > SAME_PLACE for source in profile.sources):
        return profile
    different = (other for other in profile.backgrounds if correlation(other, new) < SAME_PLACE)
    return replace(profile, backgrounds=(*different, new)[-MOST_BACKGROUNDS:])


def _does_better(new: Profile, old: Profile, heard: _Examples, others: _Examples, held_out: _Mask) -> bool:
    """Tell from held-out examples whether it is better on one class, and no worse on the other."""
    fit_new, fit_old = (heard.likeness(each)[heard.held_out].max(axis=1, initial=0).mean() for each in (new, old))
    false_new, false_old = (others.matches(each)[held_out].any(axis=1).sum() for each in (new, old))
    slack = _FALSE_MATCHES * held_out.sum()
    if false_new < false_old - slack:
        return bool(fit_new * _LEAST_GAIN > fit_old)
    return bool(fit_new > fit_old * _LEAST_GAIN and false_new <= false_old + slack)
