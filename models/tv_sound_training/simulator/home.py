"""A room with its microphones and its loudspeaker."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import Floats

from . import dsp, household, rooms
from .hardware import MICROPHONES, Loudspeaker, Microphones
from .rooms import MeasuredRoom, RoomAcoustics, ShoeboxRoom, Spot
from .sounds import Sounds, pick

NEAR_M, FAR_M = (0.2, 1.5), (1.5, 6.0)
"""Ranges of distance from the microphones."""


@dataclass(frozen=True)
class Home:
    """All that stays the same from one evening to the next."""

    room: RoomAcoustics
    microphones: Microphones
    loudspeaker: Loudspeaker
    tv_spot: Spot
    tv_turn_rad: float

    @classmethod
    def draw(cls, rng: Generator, sounds: Sounds, microphones: str, loudspeaker: str | None = None) -> Home:
        """Draw a home for one kind of `MICROPHONES`. A quarter of those with one microphone get a measured room."""
        count = MICROPHONES[microphones]
        room: RoomAcoustics
        if count == 1 and sounds.rooms and rng.random() < 0.25:
            room = MeasuredRoom(pick(rng, sounds.rooms), count)
        else:
            room = ShoeboxRoom.draw(rng, rooms.array(count, rng.uniform(0.04, 0.1)))
        player = Loudspeaker.draw(rng, sounds, loudspeaker)
        near = rng.random() < (0.2 if player.width_m > 0.4 else 0.6)
        spot = room.spot(rng, dsp.log_uniform(rng, *((0.25 + player.width_m / 2, 1.5) if near else FAR_M)))
        return cls(room, Microphones.draw(rng, sounds, microphones), player, spot, rng.normal(0, 1))

    def play(self, programme: Floats) -> Floats:
        """Return a stereo programme as it reaches the microphones, (microphones, samples) at 0 dB."""
        if not self.loudspeaker.width_m:
            drivers = [(self.loudspeaker.play(programme.mean(axis=0)), np.zeros(3))]
        else:
            half = np.roll([self.loudspeaker.width_m / 2, 0, 0], self.tv_spot.seed % 2)
            drivers = list(zip(self.loudspeaker.play(programme), (half, -half), strict=True))
        heard = [dsp.filtered(sound, self.room.response(self.tv_spot, at, self.tv_turn_rad)) for sound, at in drivers]
        return dsp.at_level(np.sum(heard, axis=0), 0)

    def record(self, rng: Generator, sound: Floats, level_dbfs: float, noise_db: float) -> Floats:
        """Return the recording of a sound whose 0 dB lands at `level_dbfs`, over room tone at `noise_db`."""
        tone = household.room_tone(rng, *sound.shape) * dsp.gain(noise_db)
        tone += sound
        return self.microphones.record(rng, tone * dsp.gain(level_dbfs))
