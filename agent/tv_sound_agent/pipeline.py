"""From blocks of sound to the sensor's state. Files and microphones both go through here."""

import numpy as np

from .channels import ChannelSelector
from .contract import MicrophoneHealth, Reason, Settings, State
from .decision import Decision
from .detectors.models import PaperModel
from .detectors.network import sigmoid
from .features import LEAD_IN, SILENCE_DBFS, Floats, Second, Seconds
from .room.room import Room

_OWN_SOUND_DBFS = -60.0
"""Above this level on its playback channel, the satellite itself is speaking."""


class Pipeline:
    """Takes one stream as 16 kHz blocks of any size, and gives a state for each finished second."""

    def __init__(self, settings: Settings, room: Room, model: PaperModel | None = None) -> None:
        """`room` always runs the default detector. `model` is the paper model that the settings name, if any."""
        self.settings, self.model = settings, model
        self.microphones: list[int] = []
        """The channels that were used in the last second."""
        self._room, self._selector, self._decision = room, ChannelSelector(), Decision()
        self._seconds: Seconds | None = None

    def feed(self, block: Floats, playback: Floats | None = None) -> list[State]:
        """Take (samples, microphones), widest pair first, and the satellite's own (samples,) if the board gives it."""
        if playback is not None:
            block = np.column_stack([block, playback])
        if self._seconds is None or self._seconds.channels != block.shape[1]:
            self._seconds = Seconds(block.shape[1])
        if playback is None:
            return [self._judge(rows, own_sound=False) for rows in self._seconds.feed(block)]
        return [
            self._judge(rows[:-1], own_sound=Second(rows[-1:]).level_dbfs > _OWN_SOUND_DBFS)
            for rows in self._seconds.feed(block)
        ]

    def miss(self) -> State:
        """Let one second pass without audio, so that the off delay still runs."""
        self._seconds, self.microphones = None, []
        return self._unheard(Reason.NO_AUDIO, SILENCE_DBFS, MicrophoneHealth.MISSING)

    def _judge(self, rows: Floats, *, own_sound: bool) -> State:
        self.microphones, health = self._selector.select(rows[:, LEAD_IN:])
        second = Second(rows if len(self.microphones) == len(rows) else rows[self.microphones])
        level = round(second.level_dbfs, 1)
        if own_sound or level < self.settings.min_level_dbfs:
            return self._unheard(Reason.OWN_SOUND if own_sound else Reason.TOO_QUIET, level, health)
        score = agreement = sigmoid(self._room.hear(second))
        if self.model:
            score = sigmoid(self._room.adjust(self.settings.model, self.model.logit(second)))
        # The papers' models often take people for a loudspeaker, so the place or the default detector must agree.
        reason = self._decision.step(min(score, agreement), self.settings)
        if reason is Reason.NO_MEDIA and score >= self.settings.on_threshold:
            reason = Reason.UNCONFIRMED
        return State(self._decision.playing, round(score, 7), level, reason, health, self._decision.known)

    def _unheard(self, reason: Reason, level_dbfs: float, health: MicrophoneHealth) -> State:
        self._room.hear_nothing()
        if self.model and not self._decision.playing:
            self.model.reset()
        self._decision.step(0.0, self.settings, no_signal=health in (MicrophoneHealth.MISSING, MicrophoneHealth.SILENT))
        return State(self._decision.playing, 0.0, level_dbfs, reason, health, self._decision.known)
