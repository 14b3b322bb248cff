"""The kinds of home in which a profile is measured."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyroomacoustics
import soundfile
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from ..simulator import dsp
from ..simulator.home import Home
from ..simulator.rooms import MeasuredRoom, Points, ShoeboxRoom, Spot, without_colour
from ..simulator.sounds import Sounds

SPACING_M = 0.058
WARMER_CELSIUS = 2.0
MEASURED_ARRAYS = (
    *(f"air/{room}-{array}-*" for room in ("booth", "lecture", "meeting", "office") for array in ("head", "nohead")),
    "air/stairway-head-*",
    "surrey/room-a-*",
)
"""Each is one pair of microphones in one room, with responses from three places or more."""
_PARTIALS: tuple[tuple[float, ...], ...] = ((1,), (1, 2, 3), (1, 2.76, 5.4), (1, 1.26, 1.5, 2))


@dataclass(frozen=True)
class MirrorRoom(ShoeboxRoom):
    """A second opinion on acoustics: image sources alone, and people who sit as still as a loudspeaker."""

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return (microphones, taps). Only a loudspeaker's drivers, which lie level with their spot, are offset."""
        driver = offset_m is not None and not offset_m[2]
        place = np.clip(spot.position + (offset_m if driver else 0), 0.05, self.size_m - 0.05)
        absorption, _ = pyroomacoustics.inverse_sabine(max(self.reverberation_s, 0.25), self.size_m)
        box = pyroomacoustics.ShoeBox(self.size_m, RATE, materials=pyroomacoustics.Material(absorption), max_order=17)
        box.set_sound_speed(331.3 + 0.606 * self.celsius)
        box.add_source(place).add_microphone_array(self.microphones.T).compute_rir()
        taps = min(len(response) for (response,) in box.rir)
        return np.array([response[:taps] for (response,) in box.rir], np.float32)


@dataclass(frozen=True)
class _MeasuredWithTv(MeasuredRoom):
    """A measured room whose first response is the TV's, so that nobody else is put there."""

    def spot(self, rng: Generator, distance_m: float) -> Spot:
        return Spot(np.zeros(3), float("nan"), int(rng.integers(1, len(self.responses))))

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return the response as it was measured: nothing moves."""
        return super().response(spot)


def draw(rng: Generator, sounds: Sounds, corpus: Path, kind: str, index: int) -> Home:
    """Draw a home with a stereo TV, of the kind `pair`, `square`, `mirror` or `measured`."""
    home = Home.draw(rng, sounds, "square" if kind == "square" else "pair", "tv", SPACING_M)
    assert isinstance(home.room, ShoeboxRoom)
    if kind == "mirror":
        return replace(home, room=MirrorRoom(**vars(home.room)))
    if kind == "measured":
        paths = sorted((corpus / "rir").glob(MEASURED_ARRAYS[index]))
        responses = [soundfile.read(paths[each], dtype="float32")[0].T for each in rng.permutation(len(paths))]
        room = _MeasuredWithTv([without_colour(response) for response in responses], 2)
        return replace(home, room=room, tv_spot=Spot(np.zeros(3), float("nan"), 0))
    return home


def warmer(home: Home) -> Home:
    """Return the home on a warmer day. Measured responses stay as they are."""
    if isinstance(home.room, ShoeboxRoom):
        return replace(home, room=replace(home.room, celsius=home.room.celsius + WARMER_CELSIUS))
    return home


def in_line(rng: Generator, home: Home) -> Spot:
    """Return a place between the microphones and the TV; in a measured room, any place but the TV's."""
    if not isinstance(home.room, ShoeboxRoom):
        return home.room.spot(rng, 1)
    array, share = home.room.microphones.mean(axis=0), rng.uniform(0.3, 0.8)
    position = array + share * (home.tv_spot.position - array)
    return Spot(position, share * home.tv_spot.distance_m, int(rng.integers(2**62)))


def chime(rng: Generator, home: Home, room_response: Floats) -> Floats:
    """Return a satellite's chime of 0.2 to 0.95 s at 0 dB: beeps, a bell or a glide, from right by the microphones."""
    size = int(rng.choice([0.95, rng.uniform(0.2, 0.95)]) * RATE)
    partials = _PARTIALS[rng.integers(4)]
    notes, decay_s = rng.integers(1, 4), dsp.log_uniform(rng, 0.08, 2)
    ringing, glide = rng.random() < 0.5, rng.uniform(-0.5, 1) * (rng.random() < 0.15)
    sound = np.zeros(size, np.float32)
    for start in np.arange(notes) * int(size / notes * (rng.uniform(0.3, 1) if ringing else 1)):
        time = np.arange(size - start if ringing else size // notes) / RATE
        pitch_hz = dsp.log_uniform(rng, 420, 1400)
        phase = 2 * np.pi * pitch_hz * time * (1 + glide * time / 2)
        note = sum(np.sin(phase * ratio) / rank for rank, ratio in enumerate(partials, 1)) * np.exp(-time / decay_s)
        dsp.add(sound, dsp.faded(note.astype(np.float32), dsp.log_uniform(rng, 0.001, 0.02)), int(start))
    response = room_response / np.linalg.norm(room_response[0]) * dsp.gain(rng.uniform(-25, -8))
    for row in response:
        row[rng.integers(3)] += rng.uniform(0.5, 1)
    return dsp.at_level(dsp.convolve(sound, response.astype(np.float32)), 0)
