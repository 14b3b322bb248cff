"""The benchmark's sound: simulated homes, from the part of the corpus on which no model is trained."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from tv_sound_agent.features import RATE, Floats

MINUTES = 30
_SCENE_S = 30
_SCENES = MINUTES * 60 // _SCENE_S
_LESSON_SCENES = 8
_UNKNOWN_HOMES = 5
_TV_EVENING = ("tv", "tv", "tv", "tv_talk")
_ANY_EVENING = ("tv", "tv", "far_talk", "near_talk", "tv", "tv_talk", "chores", "far_talk")
# A usual listening level, and room tone that is above the agent's minimum level, so that it has to be judged.
_SOUND_DBFS, _ROOM_TONE_DBFS = -35.0, -62.0


class Inputs:
    """16-bit WAV files, each made when first asked for and then kept in a folder."""

    def __init__(self, folder: Path, corpus: Path) -> None:
        self._folder, self._corpus = folder, corpus
        folder.mkdir(parents=True, exist_ok=True)

    def tv(self) -> Path:
        """Return programme after programme in one home, a quarter of it with talk over it."""
        return self._keep("tv", self._scenes(1, [0], _TV_EVENING, _SCENES))

    def lesson(self) -> Path:
        """Return four minutes of other programmes in that home."""
        return self._keep("lesson", self._scenes(2, [0], ("tv",), _LESSON_SCENES))

    def unknown(self) -> Path:
        """Return TV, talk and chores in other homes, one after the other."""
        return self._keep("unknown", self._scenes(3, range(1, 1 + _UNKNOWN_HOMES), _ANY_EVENING, _SCENES))

    def quiet(self) -> Path:
        """Return the first home's room tone."""
        return self._keep("quiet", self._room_tone())

    def six_channels(self, pair: Path) -> Path:
        """Return a file at 48 kHz, with four more channels that are delayed and have noise of their own."""
        return self._keep(f"six-{pair.stem}", _with_six_channels(pair), rate=48_000, channels=6)

    def _keep(self, name: str, blocks: Iterator[Floats], rate: int = RATE, channels: int = 2) -> Path:
        if not (path := self._folder / f"{name}.wav").exists():
            with soundfile.SoundFile(draft := self._folder / "draft.wav", "w", rate, channels, "PCM_16") as file:
                for block in blocks:
                    file.write(np.clip(block, -1, 1))
            draft.rename(path)
        return path

    def _scenes(self, seed: int, homes: Any, scenarios: tuple[str, ...], count: int) -> Iterator[Floats]:
        from tv_sound_training.simulator.scenes import scene

        rng, sounds = np.random.default_rng(seed), _sounds(self._corpus, self._folder)
        for home in (_home(self._corpus, self._folder, number) for number in homes):
            for number in range(count // len(homes)):
                made = scene(rng, sounds, home, scenarios[number % len(scenarios)], _SCENE_S)
                yield _at_level(made.samples.T, _SOUND_DBFS)

    def _room_tone(self) -> Iterator[Floats]:
        rng, home = np.random.default_rng(4), _home(self._corpus, self._folder, 0)
        for _ in range(_SCENES):
            silence = np.zeros((2, _SCENE_S * RATE), np.float32)
            yield _at_level(home.record(rng, silence, _ROOM_TONE_DBFS, 0).T, _ROOM_TONE_DBFS)


def resized(source: Path, target: Path, seconds: int, start_s: int = 0) -> Path:
    """Write a file that is cut or repeated to a length."""
    samples, rate = soundfile.read(source, dtype="int16", start=start_s * RATE)
    with soundfile.SoundFile(target, "w", rate, samples.shape[1], "PCM_16") as file:
        while (missing := seconds * rate - file.frames) > 0:
            file.write(samples[:missing])
    return target


@cache
def _sounds(corpus: Path, work: Path) -> Any:
    from tv_sound_training.corpus import load

    return load(corpus, work, "test")


def _home(corpus: Path, work: Path, number: int) -> Any:
    from tv_sound_training.simulator.home import Home

    return Home.draw(np.random.default_rng(100 + number), _sounds(corpus, work), "pair")


def _at_level(samples: Floats, level_dbfs: float) -> Floats:
    return np.asarray(samples * 10 ** (level_dbfs / 20) / samples[:, 0].std(), np.float32)


def _with_six_channels(pair: Path) -> Iterator[Floats]:
    rng, resampler = np.random.default_rng(5), soxr.ResampleStream(RATE, 48_000, 2)
    for block in soundfile.blocks(pair, _SCENE_S * RATE, dtype="float32"):
        fast = resampler.resample_chunk(block)
        noise = rng.standard_normal((len(fast), 4), np.float32) * 10 ** (_ROOM_TONE_DBFS / 20)
        yield np.hstack([fast, np.roll(fast, 3, axis=0) + noise[:, :2], np.roll(fast, 7, axis=0) + noise[:, 2:]])
