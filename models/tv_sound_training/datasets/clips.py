"""Short scenes for the encoder and the papers' models. They gain more from many homes than from long scenes."""

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors import slst, svm, yamnet

from ..files import Arrays, load_arrays
from ..simulator import dsp, scenes
from ..simulator.home import Home
from ..simulator.rooms import spatialised
from ..simulator.sounds import Sounds
from ..work_dir import Example, WorkDir
from .front_end import log_bands, seconds_of

CLIP_S = 5
_SHARDS, _SHARD_SIZE = 18, 1000
_MICROPHONES = {"mono": 0.36, "processed": 0.34, "pair": 0.25, "processed_pair": 0.05}
"""Each kind with its share of the scenes."""
_SPATIALISED_SHARE = 0.1
"""Of the mono scenes of both classes, which become pairs as in the SLST paper."""


def load(work: WorkDir, *features: str) -> tuple[Arrays, Arrays]:
    """Return the training and the validation clips: each feature as (clips, seconds, ...), and `media`."""
    training, validation = (
        load_arrays(work.shards(clip, split, count, _SHARD_SIZE), "media", *features)
        for split, count in (("train", _SHARDS), ("validation", 1))
    )
    return training, validation


def clip(rng: Generator, sounds: Sounds) -> Example:
    """Return a scene with the inputs of the encoder and of all the papers' detectors."""
    home = Home.draw(rng, sounds, dsp.choose(rng, _MICROPHONES))
    scene = scenes.scene(rng, sounds, home, dsp.choose(rng, scenes.SCENARIOS), CLIP_S)
    spatialise = len(scene.samples) == 1 and rng.random() < _SPATIALISED_SHARE
    seconds = seconds_of(spatialised(rng, scene.samples) if spatialise else scene.samples)
    network = yamnet.Yamnet(yamnet.locate())
    features = [
        {
            **slst.inputs(second, ("first", "second", "correlation")),
            **network.run(second)._asdict(),
            "balances": svm.energy_balances(second),
        }
        for second in seconds
    ]
    stacked = {name: np.stack([each[name] for each in features]).astype(np.float16) for name in features[0]}
    return {**stacked, "log_bands": log_bands(seconds), "media": scene.playing[0], "audible": scene.audible}
