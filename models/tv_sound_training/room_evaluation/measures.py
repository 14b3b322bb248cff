"""What is measured in one home. Every figure is a share from 0 to 1."""

from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tv_sound_agent.contract import REFERENCE_REPEAT_S, Action, RoomPhase, WakeOrigin
from tv_sound_agent.features import RATE, Floats
from tv_sound_agent.room import Room
from tv_sound_agent.room.profile import Profile

from .recordings import EVENINGS, WAKES, read
from .replay import Heard, Listener, press, states, time_on

Figures = dict[str, float]
_LINKED_MINUTES, _WRONG_MINUTES = 240, 36
_TEST_S = 50
"""The end of a recording that is kept out of all teaching."""


def measure(rng: Generator, listen: Listener, folder: Path) -> Figures:
    """Return the figures of one home; more of them if it has the extra recordings."""
    heard = {name: listen(read(folder, name)) for name in ("lesson", "not_tv", *EVENINGS)}
    tv_only, both = _taught(heard["lesson"]), _taught(heard["lesson"], heard["not_tv"])
    again = both if both.sources else _taught(heard["lesson"][:60], heard["not_tv"], heard["lesson"][60:])
    figures = _right("before", Profile(), heard) | _right("after", tv_only, heard) | _right("both", both, heard)
    figures |= _right("again", again, heard)
    figures |= {"learned": len(tv_only.sources), "both/learned": len(both.sources), "again/learned": len(again.sources)}
    figures |= {name: _blocked(again, read(folder, name)) for name in WAKES}
    talk = (clip for name in ("far_talk", "near_talk") for clip in np.split(read(folder, name), 10, axis=1))
    figures["wake_alone"] = _blocked(again, talk)
    if (folder / "seated.npy").exists():
        mono = {name: listen(read(folder, name)[:1]) for name in heard}
        figures |= _right("mono/before", Profile(), mono) | _right(
            "mono/after", _taught(mono["lesson"], mono["not_tv"]), mono
        )
        heard |= {name: listen(read(folder, name)) for name in ("more_tv", "seated", "moved")}
        tv, seated = read(folder, "lesson"), read(folder, "seated")[:, : 120 * RATE]
        heard["talked_over"] = listen(tv + seated * (tv.std() / seated.std()))
        linked = _linked(rng, heard)
        figures |= _right("linked", linked, heard) | _mistakes(heard, linked) | _moves(both, heard)
    return figures


def _taught(tv: Heard, not_tv: Heard | None = None, tv_again: Heard | None = None) -> Profile:
    room = Room()
    if not_tv:
        press(room, Action.TEACH_NOT_TV, not_tv)
    press(room, Action.TEACH_TV, tv)
    if tv_again:
        press(room, Action.TEACH_TV, tv_again)
    return room.profile


def _right(prefix: str, profile: Profile, heard: dict[str, Heard]) -> Figures:
    on = {name: time_on(profile, heard[name]) for name in EVENINGS}
    return {f"{prefix}/{name}": share if name.startswith("tv") else 1 - share for name, share in on.items()}


def _blocked(profile: Profile, clips: Iterable[Floats]) -> float:
    room, answers = Room(profile), []
    for clip in clips:
        room.reset()
        room.recent.add(clip.T)
        answers.append(room.who_spoke() is WakeOrigin.TV)
    return float(np.mean(answers))


def _linked(rng: Generator, heard: dict[str, Heard]) -> Profile:
    """Live through four hours, made of a few minutes of each kind of sound in a loop."""
    tv = cycle(heard["more_tv"] + heard["lesson"] + heard["talked_over"])
    seated = cycle(heard["seated"][:-_TEST_S])
    life = cycle([*heard["not_tv"], *heard["seated"][:-_TEST_S], *[(None, 0.0)] * 240])
    first = int(rng.integers(10, _WRONG_MINUTES - 9))
    wrong = [(True, seated, first), (True, seated, _WRONG_MINUTES - first)]
    if rng.random() < 0.3:
        wrong[1] = (False, tv, _WRONG_MINUTES - first)
    right_minutes = (_LINKED_MINUTES - _WRONG_MINUTES) // 6
    blocks = [*wrong, *[(True, tv, right_minutes), (False, life, right_minutes)] * 3]
    room = Room()
    for on, sound, minutes in (blocks[index] for index in rng.permutation(len(blocks))):
        for _ in range(minutes * 60 // REFERENCE_REPEAT_S):
            room.obey(Action.REFERENCE_ON if on else Action.REFERENCE_OFF)
            for second in islice(sound, REFERENCE_REPEAT_S):
                room.take(*second)
    return room.profile


def _mistakes(heard: dict[str, Heard], linked: Profile) -> Figures:
    """Give the seated talker every chance to be learned, and see whether the sensor then turns on for them."""
    talk, later = heard["seated"][:-_TEST_S], heard["seated"][-_TEST_S:]
    profiles = {
        "before": Profile(),
        "linked": linked,
        "talked_over": _taught(heard["talked_over"]),
        "mistaken": _taught(talk),
        "mistaken_both": _taught(talk, heard["not_tv"]),
    }
    return {f"seated/{name}": time_on(profile, later) for name, profile in profiles.items()}


def _moves(profile: Profile, heard: dict[str, Heard]) -> Figures:
    def noticed(name: str) -> bool:
        room = Room(profile)
        states(room, heard[name][:120])
        return room.status.phase is RoomPhase.MOVED

    room = Room(profile)
    press(room, Action.TEACH_TV, heard["moved"][:-_TEST_S])
    return {
        "moved/noticed": noticed("moved"),
        "moved/false": float(np.mean([noticed(name) for name in EVENINGS])),
        "two/new": time_on(room.profile, heard["moved"][-_TEST_S:]),
        "two/old": time_on(room.profile, heard["tv"]),
    }
