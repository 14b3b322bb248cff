"""Generates the recordings that the demo and the tests play: `python -m tv_sound_training.fixtures FOLDER`.

They are plain cases from one simulated living room, in Piper voices that training never hears.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr
import typer
from huggingface_hub import hf_hub_download
from numpy.random import Generator
from piper import PiperVoice

from tv_sound_agent.features import RATE, Floats

from .simulator import dsp, rooms
from .simulator.hardware import Loudspeaker, Microphones
from .simulator.home import Home
from .simulator.people import Person
from .simulator.voices import Voice

SEED = 1
VOICES = (
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
)
ARRAY_M = np.array([2.4, 0.6, 1.0])
LEVEL_DBFS, ROOM_TONE_DB = -36, -32
WAKE_WORD = "Okay Nabu."
TALK = (
    "Did you remember to water the tomatoes?",
    "I did, but the ones by the wall look rather sad.",
    "They get no sun over there. We could move them on Saturday.",
    "Saturday is no good, my sister is coming for lunch.",
    "Then she can help us carry the pots!",
    "You ask her. I am making the soup.",
    "All right, but only if there is bread as well.",
)
NEWS = (
    "Good evening, and welcome to the news at seven.",
    "The old harbour bridge opened again this morning, after two years of repairs.",
    "Crowds gathered at dawn to watch the first tram cross the river.",
    "In sport, the visitors won the final with a goal in the last minute.",
    "Tomorrow will be bright and cold, with snow on the hills by evening.",
)
COOKING = (
    "Today we are baking a lemon cake that anyone can make at home.",
    "Start by beating the butter and sugar until they are pale and light.",
    "How do I know when it is ready for the eggs?",
    "It should fall softly from the spoon, just like this.",
    "Now fold in the flour, and be gentle, because we want to keep the air.",
    "That smells wonderful already. How long does it need in the oven?",
    "About forty minutes, which gives us time to make the syrup.",
    "Squeeze three lemons into a small pan, and warm them slowly.",
    "After the break, we visit a farm where the hens lay blue eggs.",
    "Stay with us, there is plenty more to come.",
)


@dataclass(frozen=True)
class Cast:
    """The Piper voices."""

    voices: Sequence[PiperVoice]

    @classmethod
    def download(cls) -> Cast:
        """Load the voices from Hugging Face."""
        files = ([hf_hub_download("rhasspy/piper-voices", f"{v}.onnx{end}") for end in ("", ".json")] for v in VOICES)
        return cls([PiperVoice.load(model, config) for model, config in files])

    def say(self, speaker: int, text: str) -> Floats:
        """Return mono speech at 0 dB."""
        voice = self.voices[speaker]
        speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
        return dsp.at_level(soxr.resample(speech, voice.config.sample_rate, RATE), 0)


def living_room(rng: Generator) -> Home:
    """Return a room with two microphones 58 mm apart on a shelf, and a TV with small loudspeakers."""
    room = rooms.ShoeboxRoom(np.array([5.2, 4.1, 2.6]), 0.35, 0.8, rooms.array(2, 0.058) + ARRAY_M)
    capsules = np.stack([dsp.filter_of(dsp.high_pass(30, 1) + dsp.ripple(rng, 0.5, 0.5)) for _ in range(2)])
    cone = dsp.high_pass(330, 4) + dsp.peak(420, 4, 0.3) + dsp.ripple(rng, 3, 1.2) + dsp.ripple(rng, 2.5, 5)
    loudspeaker = Loudspeaker("tv", dsp.filter_of(cone), drive=0.2, width_m=0.7)
    return Home(room, Microphones("pair", capsules, -90), loudspeaker, _spot(rng, [4.4, 2.6, 1.0]), 0)


def music(rng: Generator, size: int) -> Floats:
    """Return (2, size) at 0 dB: a bass line, chords, a plucked tune and a hi-hat, over four chords."""
    track, beat = np.zeros((2, size), np.float32), int(rng.uniform(0.24, 0.3) * RATE)

    def note(start: int, semitones: int, beats: int, level_db: float) -> None:
        time, pitch_hz = np.arange(beats * beat) / RATE, 110 * 2 ** (semitones / 12)
        harmonics = np.arange(1, 7000 // pitch_hz)[:, None]
        decay = np.exp(-time * (2 + harmonics / 2) * RATE / (beats * beat) / 2)
        tone = (np.sin(2 * np.pi * pitch_hz * harmonics * time) * decay / harmonics).sum(axis=0)
        note = dsp.faded(tone, 0.005) * dsp.gain(level_db) * rng.uniform(0.4, 1, (2, 1))
        dsp.add(track, note.astype(np.float32), start)

    chords = cycle([(0, 3, 7), (-4, 0, 3), (3, 7, 10), (-2, 2, 5)])
    for bar, chord in zip(range(0, size, 8 * beat), chords, strict=False):
        for semitones in chord:
            note(bar, semitones + 12, 8, -5)
        for step in range(8):
            note(bar + step * beat, chord[0] - 12 * (step % 2), 1, -3)
            note(bar + step * beat, int(rng.choice(chord)) + 24, 2, -4)
            hat = dsp.noise(rng, dsp.high_pass(5000, 2), 2, beat) * np.exp(-np.arange(beat) / 300)
            dsp.add(track, hat * dsp.gain(-12), bar + step * beat)
    return dsp.at_level(track, 0)


def programme(rng: Generator, cast: Cast, lines: Sequence[str], seconds: int) -> Floats:
    """Return stereo at 0 dB: compressed dialogue over a music bed."""
    phrases = [cast.say(2 * (turn % 2), line)[None] for turn, line in enumerate(lines)]
    mixed = _in_turn(rng, phrases, seconds) + music(rng, seconds * RATE) * dsp.gain(-9)
    return dsp.at_level(dsp.compress(mixed, ratio=4, depth_db=14, release_s=0.15), 0)


def main(folder: Path) -> None:
    """Write the recordings into FOLDER."""
    onnxruntime.set_seed(SEED)
    rng, cast = np.random.default_rng(SEED), Cast.download()
    home = living_room(rng)
    seats = [_spot(rng, place) for place in ([1.3, 1.5, 1.1], [2.3, 2.0, 1.2])]
    couple = [Person.draw(rng, Voice(np.zeros(0), 1), home.room, seat) for seat in seats]
    talk = [couple[turn % 2].utter(rng, cast.say(turn % 2, line)) for turn, line in enumerate(TALK)]
    sounds = {
        "talk": _in_turn(rng, talk, 20),
        "tv": home.play(programme(rng, cast, NEWS, 20)),
        "tv_lesson": home.play(programme(rng, cast, COOKING, 40)),
        "wake_tv": home.play(np.tile(cast.say(0, WAKE_WORD), (2, 1))),
        "wake_person": couple[0].utter(rng, cast.say(0, WAKE_WORD))[:, :RATE],
    }
    for name, sound in sounds.items():
        recording = home.record(rng, dsp.faded(dsp.at_level(sound, 0)), LEVEL_DBFS, ROOM_TONE_DB)
        soundfile.write(folder / f"{name}.flac", recording.T, RATE, "PCM_16", compression_level=1)


def _spot(rng: Generator, place_m: list[float]) -> rooms.Spot:
    distance_m = float(np.linalg.norm(np.subtract(place_m, ARRAY_M)))
    return rooms.Spot(np.array(place_m), distance_m, int(rng.integers(2**62)))


def _in_turn(rng: Generator, phrases: Sequence[Floats], seconds: int) -> Floats:
    """Return (channels, samples) with one phrase after another."""
    track, start = np.zeros((len(phrases[0]), seconds * RATE), np.float32), RATE // 10
    for phrase in phrases:
        dsp.add(track, phrase, start)
        start += phrase.shape[1] + int(rng.uniform(0, 0.25) * RATE)
    return track


if __name__ == "__main__":
    typer.run(main)
