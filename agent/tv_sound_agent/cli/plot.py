"""The picture that `detect --plot` draws: spectrogram, score and state."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..blocks import Block, Seconds
from ..contract import Settings
from ..errors import AgentError
from ..features import RATE, Floats
from .timeline import Timeline

# A few times the picture's width in pixels.
_MAX_COLUMNS = 4096
# Shown below the loudest point: about the range between a TV and a quiet room.
_RANGE_DB = 70


class Spectrogram:
    """Of the first microphone. It grows coarser as the file goes on, so its memory is bounded."""

    def __init__(self) -> None:
        self._seconds = Seconds()
        self._frames_per_column = 1
        self._frames = 0
        self.columns: list[Floats] = []

    def feed(self, block: Block) -> None:
        """Take the next block."""
        for second in self._seconds.feed(block):
            for frame in second.prepared(block.layout.microphones[:1]).powers[0]:
                if self._frames % self._frames_per_column:
                    self.columns[-1] += frame
                else:
                    if len(self.columns) == _MAX_COLUMNS:
                        self.columns = [a + b for a, b in zip(self.columns[::2], self.columns[1::2], strict=True)]
                        self._frames_per_column *= 2
                    self.columns.append(frame.copy())
                self._frames += 1


def draw(results: list[tuple[Timeline, Spectrogram]], settings: Settings, path: Path) -> None:
    """Write one PNG, with two panels for each file."""
    figure = Figure(figsize=(11, 4.5 * len(results)), layout="constrained")
    panels = figure.subfigures(len(results), squeeze=False)[:, 0]
    for panel, (timeline, spectrogram) in zip(panels, results, strict=True):
        sound, score = panel.subplots(2, sharex=True)
        sound.set_title(Path(timeline.file).name.encode(errors="replace").decode(), parse_math=False)
        sound.set_ylabel("Frequency (kHz)")
        if spectrogram.columns:
            decibels = 10 * np.log10(np.transpose(spectrogram.columns) + 1e-12)
            extent = (0, len(timeline.scores), 0, RATE / 2000)
            lowest = decibels.max() - _RANGE_DB
            sound.imshow(decibels, origin="lower", aspect="auto", extent=extent, cmap="magma", vmin=lowest)
        spans = [(start, end - start) for start, end in timeline.playing]
        score.broken_barh(spans, (0, 1), color="tab:orange", alpha=0.3, label="Playing")
        score.plot(np.arange(len(timeline.scores)) + 1, timeline.scores, label="Score")
        score.axhline(settings.on_threshold, color="gray", linestyle="--", label="On threshold")
        score.axhline(settings.off_threshold, color="gray", linestyle=":", label="Off threshold")
        score.set(xlabel="Time (s)", ylabel="Probability of media", xlim=(0, timeline.seconds), ylim=(-0.02, 1.02))
        panel.legend(loc="outside lower center", ncols=4, frameon=False)
    try:
        figure.savefig(path, format="png")
    except OSError as error:
        raise AgentError(f"{path}: {error.strerror}") from error
