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
from tv_sound_agent.detectors import cues, slst, svm, yamnet
from tv_sound_agent.features import FRAMES, Floats, Second, Seconds

from . import corpus
from .files import save_arrays
from .simulator import dsp, scenes
from .simulator.devices import twinned
from .simulator.home import Home
from .simulator.rooms import spatialised
from .simulator.sounds import Sounds

CLIP_S, EPISODE_S, PAPER_SCENE_S = 5, 30, 15
_EPISODE_SCENARIOS = {"tv": 0.3, "tv_talk": 0.17, "far_talk": 0.19, "near_talk": 0.16, "chores": 0.14, "quiet": 0.04}
Example = dict[str, Any]


@dataclass(frozen=True)
class Workshop:
    """Where the corpus and the intermediate results are, and the seed of all that is random."""

    corpus: Path
    work: Path
    seed: int = 0

    @property
    def folder(self) -> Path:
        """All that depends on the seed."""
        return self.work / f"seed-{self.seed}"

    @property
    def float_models(self) -> Path:
        """The unquantised twins of the exported networks."""
        return self.folder / "float"

    def rng(self, *purpose: object) -> Generator:
        """Return a generator that depends on the seed and the purpose alone."""
        return np.random.default_rng([self.seed, zlib.crc32(" ".join(map(str, purpose)).encode())])

    @cache  # noqa: B019  A workshop lives as long as the program.
    def sounds(self, split: str) -> Sounds:
        """Return one split of the corpus."""
        return corpus.load(self.corpus, self.work, split)

    def shards(self, make: Callable[[Generator, Sounds], Example], split: str, count: int, size: int) -> list[Path]:
        """Return the folders of `count` shards of `size` examples, and simulate those that are missing."""
        folders = [self.folder / make.__name__ / f"{split}-{index}" for index in range(count)]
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
    return {"log_bands": _stored(bands), "media": scene.playing[0], "audible": scene.audible}


def episode(rng: Generator, sounds: Sounds) -> Example:
    """Return a longer scene for the default's head, in which the TV may start, pause or stop."""
    home = Home.draw(rng, sounds, dsp.choose(rng, {"mono": 0.3, "processed": 0.15, "pair": 0.55}))
    scenario, change_s = dsp.choose(rng, _EPISODE_SCENARIOS), int(rng.integers(5, EPISODE_S - 8))
    span_s = dsp.choose(rng, {(0, EPISODE_S): 0.6, (change_s, EPISODE_S): 0.2, (0, change_s): 0.2})
    pause_at_s = change_s if span_s == (0, EPISODE_S) and rng.random() < 0.25 else None
    scene = scenes.scene(rng, sounds, home, scenario, EPISODE_S, span_s, pause_at_s)
    samples = twinned(rng, scene.samples) if len(scene.samples) == 1 and rng.random() < 0.2 else scene.samples
    listener = cues.Listener(_yamnet(yamnet.LOGITS))
    heard = [listener.step(second) for second in seconds_of(samples)]
    bands = np.stack(
        [np.ones((FRAMES, cues.BANDS), np.float32) if each.bands is None else each.bands for each in heard]
    )
    if pause_at_s:
        # The off delay bridges a pause. The score must fall in it, or the sensor would linger after a real stop.
        scene.playing[pause_at_s + 1 : pause_at_s + 5] = 0
    return {
        "log_bands": _stored(bands),
        "context": np.stack([each.context for each in heard]),
        "playing": scene.playing,
        "audible": scene.audible,
    }


def paper_scene(rng: Generator, sounds: Sounds) -> Example:
    """Return a scene with the inputs of all the papers' detectors.

    A quarter are mono recordings spatialised as in the SLST paper, in both classes alike.
    """
    kind = dsp.choose(rng, {"pair": 0.6, "mono": 0.3, "processed": 0.1})
    scenario, home = dsp.choose(rng, scenes.SCENARIOS), Home.draw(rng, sounds, kind)
    scene = scenes.scene(rng, sounds, home, scenario, PAPER_SCENE_S)
    seconds = seconds_of(spatialised(rng, scene.samples) if kind != "pair" and rng.random() < 0.625 else scene.samples)
    features = [
        {
            **slst.inputs(second, ("first", "second", "correlation")),
            "embedding": _yamnet(yamnet.EMBEDDING).hear(second),
            "tv_logits": _yamnet(yamnet.LOGITS).hear(second)[[yamnet.TELEVISION, yamnet.RADIO]],
            "balances": svm.energy_balances(second),
        }
        for second in seconds
    ]
    stacked = {name: np.stack([each[name] for each in features]).astype(np.float16) for name in features[0]}
    return {**stacked, "media": scene.playing[0]}


def bands_of(log_bands: Floats) -> Floats:
    """Return stored bands as power."""
    return np.exp(log_bands.astype(np.float32))


def _stored(bands: Floats) -> Any:
    return np.log(bands + 1e-20).astype(np.float16)


_yamnet = cache(yamnet.Yamnet)
