"""`detect`: files through the same pipeline as a microphone."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import boards, config
from ..contract import MODELS, Settings
from ..errors import AgentError, ConfigError
from . import options
from .batch import for_each_file
from .timeline import Timeline

_MAX_PLOTS = 20


def detect(
    files: options.Files,
    model: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(MODELS)}.")] = Settings().model,
    room: options.Room = None,
    board: options.Board = None,
    as_json: options.Json = False,
    plot: Annotated[Path | None, Option(metavar="PNG", help="Draw spectrogram, score and state.")] = None,
) -> None:
    """Tell when a TV or another loudspeaker plays in sound files."""
    if model not in MODELS:
        raise ConfigError(f"--model must be one of {', '.join(MODELS)}")
    preset = config.parse("board", board or boards.NONE, "--board")
    if plot:
        _check_plot(plot, len(files))
        from .plot import Spectrogram, draw
    from ..detectors.models import installed
    from ..pipeline import Pipeline
    from ..room import profile_file
    from ..room.learning import Learning
    from ..room.profile import Profile
    from ..room.room import Room
    from ..sources.files import Recording

    settings, models = Settings(model=model), installed()
    profile = profile_file.load(room) if room else Profile()
    pictures = []

    def judge(file: str) -> None:
        pipeline = Pipeline(settings, Room(models.default(), Learning(profile)), models.from_paper(model))
        recording, timeline, spectrogram = Recording(file, preset), Timeline(file), Spectrogram() if plot else None
        for block in recording:
            for state in pipeline.feed(block):
                timeline.add(state)
            if spectrogram:
                spectrogram.feed(block)
        timeline.seconds, timeline.channels = recording.seconds, recording.channels
        sys.stdout.writelines(timeline.as_json() if as_json else [timeline.as_text()])
        print(flush=True)
        if spectrogram:
            pictures.append((timeline, spectrogram))

    try:
        for_each_file(files, judge)
    finally:
        if plot and pictures:
            draw(pictures, settings, plot)


def _check_plot(path: Path, files: int) -> None:
    # `--plot *.wav` would otherwise draw over the first recording.
    if path.suffix.lower() != ".png":
        raise ConfigError(f"--plot takes the name of a .png file to write, not {path}")
    if files > _MAX_PLOTS:
        raise ConfigError(f"--plot draws {_MAX_PLOTS} files at most")
    if not find_spec("matplotlib"):
        raise AgentError('--plot needs matplotlib; in the clone, run: pip install ".[plot]"')
