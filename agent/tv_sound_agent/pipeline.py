"""Chains features, detector, room and decision. Files and microphones both go through here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from . import channels, detectors
from .contract import MicrophoneHealth, Reason, Settings, State, WakeOrigin
from .decision import Decision
from .features import SILENCE_DBFS, Floats, Second, Seconds

if TYPE_CHECKING:  # Slow to import, and `detect` seldom has a room.
    from .room import Room

_OWN_SOUND_DBFS = -60.0
_FORGET_AFTER_S = 8
"""Unheard seconds after which the detector starts afresh, so that old evidence cannot meet a new voice."""


@dataclass(frozen=True)
class Reading:
    """The outcome of one second."""

    state: State
    microphones: int


class Pipeline:
    """Takes 16 kHz blocks of any size, and gives one reading for each finished second."""

    def __init__(self, settings: Settings, room: "Room | None" = None) -> None:
        self._settings = settings
        self._room = room
        self._detector = detectors.load(settings.model)
        self._decision = Decision()
        self._seconds: Seconds | None = None
        self._unheard_s = 0

    def configure(self, settings: Settings) -> None:
        """Use new settings from the next second on. On a `ModelError` the old ones stay."""
        if settings.model != self._settings.model:
            self._detector = detectors.load(settings.model)
        self._settings = settings

    def reset(self) -> None:
        """Forget all sound, as before another file."""
        self._detector.reset()
        if self._room:
            self._room.reset()
        self._decision, self._seconds, self._unheard_s = Decision(), None, 0

    def feed(self, block: Floats, playback: Floats | None = None) -> list[Reading]:
        """Take (samples, microphones), widest pair first, and the satellite's own (samples,) if the board gives it."""
        if self._room:
            self._room.recent.add(block)
        if playback is not None:
            block = np.column_stack([block, playback])
        if self._seconds is None or self._seconds.channels != block.shape[1]:
            self._seconds = Seconds(block.shape[1])
        if playback is None:
            return [self._read(rows, own_sound=False) for rows in self._seconds.feed(block)]
        return [
            self._read(rows[:-1], own_sound=Second(rows[-1:]).level_dbfs > _OWN_SOUND_DBFS)
            for rows in self._seconds.feed(block)
        ]

    def miss(self) -> Reading:
        """Let one second pass without audio, so that the off delay still runs."""
        self._seconds = None
        if self._room:
            self._room.recent.clear()
        return Reading(self._unheard(Reason.NO_AUDIO, SILENCE_DBFS, MicrophoneHealth.MISSING), 0)

    def who_spoke(self) -> WakeOrigin:
        """Tell who said the wake word that ended up to 1.5 s before the last block's end."""
        return self._room.who_spoke() if self._room else WakeOrigin.UNKNOWN

    def _read(self, rows: Floats, *, own_sound: bool) -> Reading:
        rows, health = channels.usable(rows)
        if self._room and health is not MicrophoneHealth.SILENT:
            self._room.count(len(rows))
        second = Second(rows)
        level = round(second.level_dbfs, 1)
        if own_sound or level < self._settings.min_level_dbfs:
            return Reading(self._unheard(Reason.OWN_SOUND if own_sound else Reason.TOO_QUIET, level, health), len(rows))
        self._unheard_s = 0
        score = self._detector.score(second)
        if self._room:
            # The room learns under any model, but the papers' detectors keep their own score.
            in_room = self._room.hear(second, score)
            score = in_room if self._settings.model == "default" else score
        reason = self._decision.step(score, self._settings)
        return Reading(State(self._decision.playing, round(score, 5), level, reason, health), len(rows))

    def _unheard(self, reason: Reason, level_dbfs: float, health: MicrophoneHealth) -> State:
        self._unheard_s += 1
        if self._unheard_s == _FORGET_AFTER_S:
            self._detector.reset()
        if self._room:
            self._room.take(None)
        self._decision.step(0.0, self._settings)
        return State(self._decision.playing, 0.0, level_dbfs, reason, health)
