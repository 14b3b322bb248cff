"""Scenes of a minute for the default detector's head, in which the TV may start, pause or stop."""

import numpy as np
from numpy.random import Generator

from tv_sound_agent.signature import BINS, SignatureExtractor

from ..files import Arrays, load_arrays
from ..simulator import dsp, scenes
from ..simulator.hardware import as_two_copies
from ..simulator.home import Home
from ..simulator.sounds import Sounds
from ..work_dir import Example, WorkDir
from .front_end import log_bands, seconds_of

EPISODE_S = 60
_SHARD_SIZE = 100
_SHARDS = {"train": 28, "validation": 4}
_MICROPHONES = {"mono": 0.33, "processed": 0.3, "pair": 0.32, "processed_pair": 0.05}
_SCENARIOS = {
    "tv": 0.29,
    "tv_talk": 0.12,
    "far_talk": 0.17,
    "near_talk": 0.14,
    "still_talk": 0.12,
    "chores": 0.12,
    "live_music": 0.03,
    "quiet": 0.01,
}


def load(work: WorkDir, *features: str) -> tuple[Arrays, Arrays]:
    """Return the training and the validation episodes: each feature as (episodes, seconds, ...)."""
    training, validation = (
        load_arrays(work.shards(episode, split, count, _SHARD_SIZE), *features) for split, count in _SHARDS.items()
    )
    return training, validation


def episode(rng: Generator, sounds: Sounds) -> Example:
    """Return a scene's bands, signatures and truth. A second of steady noise has an activity of -1."""
    home = Home.draw(rng, sounds, dsp.choose(rng, _MICROPHONES))
    scenario, change_s = dsp.choose(rng, _SCENARIOS), int(rng.integers(8, EPISODE_S - 15))
    span_s = dsp.choose(rng, {(0, EPISODE_S): 0.65, (change_s, EPISODE_S): 0.15, (0, change_s): 0.2})
    pause_at_s = change_s if span_s == (0, EPISODE_S) and rng.random() < 0.25 else None
    scene = scenes.scene(rng, sounds, home, scenario, EPISODE_S, span_s, pause_at_s)
    seconds = seconds_of(
        as_two_copies(rng, scene.samples) if len(scene.samples) == 1 and rng.random() < 0.1 else scene.samples
    )
    extractor = SignatureExtractor()
    ripples, activity = np.zeros((EPISODE_S, 4, BINS), np.float16), np.full(EPISODE_S, -1, np.float32)
    for index, second in enumerate(seconds):
        if signature := extractor.extract(second):
            ripples[index, : len(signature.ripple)], activity[index] = signature.ripple, signature.activity
    if pause_at_s:
        # The off delay bridges a pause. The score must fall in it, or the sensor would linger after a real stop.
        scene.playing[pause_at_s + 1 : pause_at_s + 5] = 0
    return {
        "log_bands": log_bands(seconds),
        "ripples": ripples,
        "activity": activity,
        "pair": np.median([len(second.samples) for second in seconds]) > 1,
        "playing": scene.playing,
        "audible": scene.audible,
    }
