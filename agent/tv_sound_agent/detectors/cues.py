"""What the default detector listens to: the sound's bands, its level, and how still its source stands."""

import numpy as np

from ..features import BINS, Floats, Second, mel_filters, power

BANDS = 64
_FIRST_VOICE_BAND = 6
"""About 240 Hz. Hum and rumble below it do not set the level."""
_PLACE_EDGES = np.array([8, 24, 48, 96, 160, 232])
"""Bins that bound the bands in which place is compared."""
_PLACE_MEMORY = np.array([0.3, 0.85], np.float32)[:, None]
_PEAK_FALL_DB = 1.0
CONTEXT = 2 + (1 + len(_PLACE_MEMORY)) * (len(_PLACE_EDGES) - 1)


def band_powers(second: Second) -> Floats:
    """Return (FRAMES, BANDS) of mel power at the first microphone."""
    return power(second.spectrum[0]) @ mel_filters(BANDS, 50, 7400)


def voice_power(bands: Floats) -> Floats:
    """Return the mean of each (..., FRAMES, BANDS), keeping its axes."""
    voiced = bands[..., _FIRST_VOICE_BAND:]
    mean: Floats = voiced.sum(axis=(-2, -1), keepdims=True) / (voiced.shape[-2] * voiced.shape[-1]) + 1e-20
    return mean


def picture(bands: Floats) -> Floats:
    """Return the encoder's input for (..., FRAMES, BANDS): about -3 to 3, whatever the gain of the microphone."""
    return np.log(bands / voice_power(bands) + 3e-6) / 4 + 1


class Context:
    """Compares each second with the ones before it. Nothing here depends on gain or on the array's geometry."""

    def __init__(self) -> None:
        self._peak_db = -np.inf
        self._places = np.zeros((len(_PLACE_MEMORY), BINS), np.complex64)

    def step(self, second: Second, bands: Floats) -> Floats:
        """Return (CONTEXT,): the level under the recent peak, then with two microphones a 1 and the place cues."""
        level_db = 10 * np.log10(voice_power(bands).item())
        self._peak_db = max(level_db, self._peak_db - _PEAK_FALL_DB)
        cues = np.zeros(CONTEXT, np.float32)
        cues[0] = max(level_db - self._peak_db, -40) / 20
        if len(second.samples) > 1:
            cues[1] = 1
            cues[2:] = self._place(second).ravel()
        return cues

    def _place(self, second: Second) -> Floats:
        """For each band: how far from coherent the pair is, and how far its coherence is from the recent ones."""
        left, right = second.spectrum
        coherence = np.vecdot(right, left, axis=0)
        coherence /= np.sqrt(np.vecdot(left, left, axis=0).real * np.vecdot(right, right, axis=0).real) + 1e-20
        if not self._places.any():
            self._places[:] = coherence
        change = coherence - self._places
        self._places += (1 - _PLACE_MEMORY) * change
        distances = np.vstack([1 - power(coherence), power(change)])
        means = np.add.reduceat(distances, _PLACE_EDGES, axis=1)[:, :-1] / np.diff(_PLACE_EDGES)
        cues: Floats = np.log10(np.maximum(means, 1e-3)) + 1
        return cues
