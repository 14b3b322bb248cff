"""From blocks of sound to the sensor's state. Files and microphones both go through here."""

from .blocks import Block, RawSecond, Seconds
from .channels import ChannelSelector
from .contract import MicrophoneHealth, Reason, Settings, State
from .decision import SCORE_DIGITS, Decision
from .detectors.models import PaperModel
from .detectors.network import sigmoid
from .features import SILENCE_DBFS
from .room.room import Room

_OWN_SOUND_DBFS = -60.0
"""Above this level on its playback channel, the satellite itself is speaking."""


class Pipeline:
    """Takes one stream as blocks of any length, and gives a state for each finished second."""

    def __init__(self, settings: Settings, room: Room, model: PaperModel | None = None) -> None:
        """`room` always runs the default detector. `model` is the paper model that the settings name, if any."""
        self.settings, self.model = settings, model
        self.pair: tuple[int, ...] = ()
        """The channels that were used in the last second: two, one or none."""
        self._room, self._seconds, self._selector, self._decision = room, Seconds(), ChannelSelector(), Decision()

    @property
    def next_second_s(self) -> float:
        """How much more sound completes the next second."""
        return self._seconds.missing_s

    @property
    def soonest_change_s(self) -> int:
        """How many more seconds have to be completed before the sensor can change, whatever is heard."""
        return self._decision.soonest_change_s(self.settings)

    def feed(self, block: Block) -> list[State]:
        """Take the next block."""
        return [self._judge(second) for second in self._seconds.feed(block)]

    def miss(self) -> State:
        """Let one second pass without audio, so that the off delay still runs."""
        self._seconds, self.pair = Seconds(), ()
        return self._unheard(Reason.NO_AUDIO, SILENCE_DBFS, MicrophoneHealth.MISSING)

    def _judge(self, raw: RawSecond) -> State:
        choice = self._selector.step(raw)
        self.pair, health, level = choice.pair, choice.health, round(self._selector.level_dbfs, 1)
        if raw.layout.playback is not None and raw.level_dbfs(raw.layout.playback) > _OWN_SOUND_DBFS:
            return self._unheard(Reason.OWN_SOUND, level, health)
        if level < self.settings.min_level_dbfs:
            return self._unheard(Reason.TOO_QUIET, level, health)
        second = None
        if not self._room.try_to_skip(level):
            self._room.hear(second := raw.prepared(self.pair))
        score = agreement = sigmoid(self._room.logit)
        if self.model:
            logit = self.model.logit(second or raw.prepared(self.pair))
            score = sigmoid(self._room.adjust(self.settings.model, logit))
        # The papers' models often take people for a loudspeaker, so the place or the default detector must agree.
        reason = self._decision.step(min(score, agreement), self.settings)
        if reason is Reason.NO_MEDIA and score >= self.settings.on_threshold:
            reason = Reason.UNCONFIRMED
        return State(self._decision.playing, round(score, SCORE_DIGITS), level, reason, health, self._decision.known)

    def _unheard(self, reason: Reason, level_dbfs: float, health: MicrophoneHealth) -> State:
        self._room.hear_nothing()
        if self.model and not self._decision.playing:
            self.model.reset()
        self._decision.step(0.0, self.settings, no_signal=health in (MicrophoneHealth.MISSING, MicrophoneHealth.SILENT))
        return State(self._decision.playing, 0.0, level_dbfs, reason, health, self._decision.known)
