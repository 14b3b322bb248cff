"""Plays sound to the agent's pipeline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tv_sound_agent.blocks import Block
from tv_sound_agent.contract import Settings, State
from tv_sound_agent.detectors.models import DEFAULT, Models, PaperModel
from tv_sound_agent.detectors.network import sigmoid
from tv_sound_agent.features import Floats, Second
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.room.learning import Learning
from tv_sound_agent.room.profile import Profile
from tv_sound_agent.room.room import Room

WITHOUT_YAMNET = "default, no YAMNet"


@dataclass(frozen=True)
class Run:
    """What some models made of one recording."""

    media: bool
    facts: dict[str, str]
    """The conditions by which results are broken down."""
    scores: dict[str, list[float]]
    """For the papers' models these are their own scores, before the room calibrates them."""
    playing: dict[str, list[bool]]


class _ModelWithScore:
    """Wraps a paper model, and keeps its last score."""

    def __init__(self, model: PaperModel) -> None:
        self._model, self.score = model, 0.0

    def logit(self, second: Second) -> float:
        logit = self._model.logit(second)
        self.score = sigmoid(logit)
        return logit

    def reset(self) -> None:
        self._model.reset()
        self.score = 0.0


class OfflineAgent:
    """The agent's pipeline without input or MQTT: one model at the default settings, in a room that it learns."""

    def __init__(self, models: Models, name: str = DEFAULT, profile: Profile | None = None) -> None:
        if name == WITHOUT_YAMNET:
            models, name = replace(models, yamnet_file=None), DEFAULT
        model = models.from_paper(name)
        self.learning, self.model = Learning(profile or Profile()), _ModelWithScore(model) if model else None
        self._pipeline = Pipeline(Settings(model=name), Room(models.default(), self.learning), self.model)

    def hear(self, block: Block) -> list[State]:
        """Take the next block."""
        return self._pipeline.feed(block)

    def playing(self, samples: Floats) -> list[bool]:
        """Take (microphones, samples), and return the sensor's state in each second."""
        return [state.playing for state in self.hear(Block.of(samples.T))]


def defaults(models: Models) -> list[str]:
    """Return the default and, if that has YAMNet, the one without."""
    return [DEFAULT, WITHOUT_YAMNET] if models.yamnet_file else [DEFAULT]


def every_model(models: Models) -> list[str]:
    """Return the names of all that can run."""
    return [*defaults(models), *models.names()[1:]]


def play(models: Models, names: Sequence[str], seconds: Iterable[Block], media: bool, facts: dict[str, str]) -> Run:
    """Stream blocks of a second at most to each model from a fresh start."""
    run = Run(media, facts, {name: [] for name in names}, {name: [] for name in names})
    agents = {name: OfflineAgent(models, name) for name in names}
    for second in seconds:
        for name, agent in agents.items():
            for state in agent.hear(second):
                run.scores[name].append(agent.model.score if agent.model else state.score)
                run.playing[name].append(state.playing)
    return run
