"""The input and the output of the default detector's encoder, which judges one second by its timbre."""

import numpy as np

from ..features import Floats, Second, mel_filters

BANDS = 64
FILTERS = mel_filters(BANDS, 50, 7400)
_FIRST_VOICE_BAND = 6
"""About 240 Hz. Hum and rumble below it do not set the level."""

MEDIA, WEIGHT, TV, PERSON, CHORES, MUSIC, SPEECH = range(7)
"""Indices into the encoder's logits: media, this second's weight in a mean of that, and each kind of sound."""
OUTPUTS = SPEECH + 1


def band_powers(second: Second) -> Floats:
    """Return (FRAMES, BANDS) of mel power at the first microphone."""
    bands: Floats = second.powers[0] @ FILTERS
    return bands


def voice_power(bands: Floats) -> Floats:
    """Return the mean power in the voice bands of (..., FRAMES, BANDS), as (..., 1, 1)."""
    voiced = bands[..., _FIRST_VOICE_BAND:]
    mean: Floats = voiced.sum(axis=(-2, -1), keepdims=True) / (voiced.shape[-2] * voiced.shape[-1]) + 1e-20
    return mean


def log_mel(bands: Floats) -> Floats:
    """Return the encoder's input for (..., FRAMES, BANDS): about -3 to 3, whatever the gain of the microphone."""
    return np.asarray(np.log(bands / voice_power(bands) + 3e-6) / 4 + 1, np.float32)
