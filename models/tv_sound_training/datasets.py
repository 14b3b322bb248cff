"""Simulated scenes, turned into features by the agent's own front end and kept in seeded shards."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from rich.progress import track

from tv_sound_agent import channels
from tv_sound_agent.detectors import cues
from tv_sound_agent.features import Floats, Second, Seconds

from . import corpus
from .files import save_arrays
from .simulator import dsp, scenes
from .simulator.home import Home
from .simulator.sounds import Sounds

CLIP_S = 5
Example = dict[str, Any]


@dataclass(frozen=True)
class Workshop:
    """Where the corpus and the intermediate results are, and the seed of all that is random."""

    corpus: Path
    work: Path
    seed: int = 0

    def rng(self, *purpose: object) -> Generator:
        """Return a generator that depends on the seed and the purpose alone."""
        return np.random.default_rng([self.seed, zlib.crc32(" ".join(map(str, purpose)).encode())])

    @cache  # noqa: B019  A workshop lives as long as the program.
    def sounds(self, split: str) -> Sounds:
        """Return one split of the corpus."""
        return corpus.load(self.corpus, self.work, split)

    def shards(self, make: Callable[[Generator, Sounds], Example], split: str, count: int, size: int) -> list[Path]:
        """Return the folders of `count` shards of `size` examples, and simulate those that are missing."""
        folders = [self.work / f"seed-{self.seed}" / make.__name__ / f"{split}-{index}" for index in range(count)]
        for folder in folders:
            if not folder.exists():
                rng, sounds = self.rng(make.__name__, folder.name), self.sounds(split)
                examples = [make(rng, sounds) for _ in track(range(size), f"Simulating {make.__name__} {folder.name}")]
                save_arrays(folder, {name: np.stack([each[name] for each in examples]) for name in examples[0]})
        return folders


def seconds_of(samples: Floats) -> list[Second]:
    """Cut (microphones, samples) as the agent does."""
    return [Second(channels.usable(rows)[0]) for rows in Seconds(len(samples)).feed(samples.T)]


def clip(rng: Generator, sounds: Sounds) -> Example:
    """Return a short mono scene for the encoder, which gains more from many homes than from long scenes."""
    home = Home.draw(rng, sounds, dsp.choose(rng, {"mono": 0.85, "processed": 0.15}))
    scene = scenes.scene(rng, sounds, home, dsp.choose(rng, scenes.SCENARIOS), CLIP_S)
    bands = np.stack([cues.band_powers(second) for second in seconds_of(scene.samples)])
    return {"log_bands": np.log(bands + 1e-20).astype(np.float16), "media": scene.playing[0], "audible": scene.audible}
