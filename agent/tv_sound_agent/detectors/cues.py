"""What the default detector takes from a second: its bands, its level, how still its source stands, YAMNet's view."""

import math
from typing import NamedTuple

import numpy as np

from ..features import LEAD_IN, Floats, Second, mel_filters
from . import stillness
from .yamnet import RADIO, TELEVISION, Yamnet

BANDS = 64
FILTERS = mel_filters(BANDS, 50, 7400)
_FIRST_VOICE_BAND = 6
"""About 240 Hz. Hum and rumble below it do not set the level."""

_HUSH_DBFS, _HUSH_SWING = -50.0, 1.3
_PEAK_FALL_DB = 1.0

YAMNET_EVERY_S = 5
_YAMNET_UNDER_PEAK_DB = 6.0
_YAMNET_CLASSES = np.array([TELEVISION, RADIO, 0, 2, 3, 5, 13, 24, 63, 132, 133, 262, 500, 501])
"""Then Speech, Conversation, Narration, Speech synthesizer, Laughter, Singing, Chatter, Music, Musical instrument,
Background music, and Inside a small and a large room."""

HEARD, UNDER_PEAK, TWO_MICROPHONES = 0, 1, 2
STILLNESS = slice(3, 3 + 2 * stillness.VIEW)
STILLNESS_TO_TWO = slice(STILLNESS.stop - stillness.VIEW, STILLNESS.stop)
YAMNET = slice(STILLNESS.stop, STILLNESS.stop + 1 + len(_YAMNET_CLASSES))
CONTEXT = YAMNET.stop
"""The layout of the context. What is unknown is zeros, and `YAMNET` starts with a 1 when it is known."""


class Cues(NamedTuple):
    """One second, ready for the networks."""

    bands: Floats | None
    """(FRAMES, BANDS) of mel power, or None in a hush."""
    context: Floats


def band_powers(second: Second) -> Floats:
    """Return (FRAMES, BANDS) of mel power at the first microphone."""
    return second.powers @ FILTERS


def voice_power(bands: Floats) -> Floats:
    """Return the mean of each (..., FRAMES, BANDS), keeping its axes."""
    voiced = bands[..., _FIRST_VOICE_BAND:]
    mean: Floats = voiced.sum(axis=(-2, -1), keepdims=True) / (voiced.shape[-2] * voiced.shape[-1]) + 1e-20
    return mean


def picture(bands: Floats) -> Floats:
    """Return the encoder's input for (..., FRAMES, BANDS): about -3 to 3, whatever the gain of the microphone."""
    return np.asarray(np.log(bands / voice_power(bands) + 3e-6) / 4 + 1, np.float32)


def is_hush(second: Second) -> bool:
    """Tell faint, steady noise, which is most of a day and needs no spectrum."""
    if second.level_dbfs > _HUSH_DBFS:
        return False
    # The first difference takes out rumble, whose energy swings by chance.
    eighths = (second.samples[0, LEAD_IN:] - second.samples[0, LEAD_IN - 1 : -1]).reshape(8, -1)
    energies = np.vecdot(eighths, eighths).tolist()
    return bool(max(energies) <= _HUSH_SWING * min(energies))


class Listener:
    """Sets each second beside the ones before it. No cue depends on the array's geometry."""

    def __init__(self, yamnet: Yamnet | None) -> None:
        self._yamnet = yamnet
        self._since_yamnet_s = YAMNET_EVERY_S
        self._peak_db = -math.inf
        self._stillness = stillness.Stillness()

    def step(self, second: Second, yamnet_every_s: int = YAMNET_EVERY_S) -> Cues:
        """Return the cues of the next second. YAMNet waits for its turn, and then for one of the louder seconds."""
        context = np.zeros(CONTEXT, np.float32)
        self._peak_db -= _PEAK_FALL_DB
        self._since_yamnet_s += 1
        if is_hush(second):
            return Cues(None, context)
        bands = band_powers(second)
        level_db = 10 * math.log10(voice_power(bands).item())
        self._peak_db = max(level_db, self._peak_db)
        context[HEARD], context[UNDER_PEAK] = 1, min(self._peak_db - level_db, 40) / 20
        context[TWO_MICROPHONES] = len(second.samples) > 1
        context[STILLNESS] = self._stillness.step(second)
        if self._yamnet and self._since_yamnet_s >= yamnet_every_s and self._peak_db - level_db < _YAMNET_UNDER_PEAK_DB:
            self._since_yamnet_s = 0
            context[YAMNET] = [1, *(self._yamnet.hear(second)[_YAMNET_CLASSES].clip(-12) / 4 + 1.5)]
        return Cues(bands, context)
