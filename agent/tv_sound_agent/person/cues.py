"""How well each moment of sound fits the bearings of a known loudspeaker, band by band."""

from collections.abc import Sequence

import numpy as np

from .. import spectra
from ..features import RATE, Floats, band_means
from ..room import bearings
from ..room.bearings import BAND_BINS, BANDS, BINS, EARLIER_FRAMES, FRAME, HOP
from ..spectra import TINY

_STEP_FRAMES, _HALVES = 4, 2
STEP_SAMPLES = _STEP_FRAMES * HOP
STEP_S = STEP_SAMPLES / RATE
CUES = 2 * 11 + 2
"""For each band and step: eleven cues for each half of the step, and two on the loudspeaker's own bearings."""
_LEAD_IN = FRAME - HOP + EARLIER_FRAMES * HOP
_FLOOR_RISE = 1.04
"""How fast the noise floor may rise, as a power ratio per step: 2.7 dB a second."""
_LEVEL_MEMORY = 0.97
"""The decay per step of the mean level: a time constant of 2 s."""
_CHOICE_MEMORY = 0.98
"""The decay per step of each candidate's fit: a time constant of 3 s."""
_SHARPNESS = np.linspace(1e-3, 0.98, 500)
_MEAN_LENGTH = 1 / _SHARPNESS - (1 / _SHARPNESS**2 - 1) * np.arctanh(_SHARPNESS)
"""The length of the mean bearing, for each sharpness of the angular central Gaussian distribution."""


class CueExtractor:
    """Turns one stream, in blocks of any size, into the inputs of the person detector's network."""

    def __init__(self, summaries: Sequence[Floats]) -> None:
        """Take the `bearings.summary` of each known loudspeaker."""
        means = [spectra.at_each_scale(bearings.means(sums), bearings.FIRST_BIN) for sums in summaries]
        self._means = np.concatenate(means)
        """(candidates, 3, BINS): each loudspeaker at each temperature."""
        self._lengths = np.linalg.norm(self._means, axis=1).clip(1e-6, 1)
        # Any other place shares the broad trend of the bearings at most, and none of their ripple.
        self._here, self._elsewhere = _peaks(self._means), _peaks(0.9 * spectra.smoothed(self._means, 15))
        self._samples = np.zeros((2, 0), np.float32)
        self._floor, self._level = np.full(BANDS, np.inf, np.float32), 0.0
        self._fits = np.zeros(len(self._means), np.float32)

    def feed(self, pair: Floats) -> Floats:
        """Take (2, samples), and return (steps, BANDS, CUES) for the steps that they finish."""
        if not self._samples.size and pair.size:
            self._samples = np.repeat(pair[:, :1], _LEAD_IN, axis=1)
        samples = np.hstack([self._samples, pair])
        steps = max(0, samples.shape[1] - _LEAD_IN) // STEP_SAMPLES
        self._samples = samples[:, steps * STEP_SAMPLES :]
        if not steps:
            return np.zeros((0, BANDS, CUES), np.float32)
        return self._cues(bearings.products(samples[:, : _LEAD_IN + steps * STEP_SAMPLES]), steps)

    def _cues(self, products: Floats, steps: int) -> Floats:
        shape = (steps, _STEP_FRAMES, BINS)
        power = products[0, EARLIER_FRAMES:].reshape(shape)
        bearing = products[1:, EARLIER_FRAMES:].reshape(3, *shape) / power
        floor, level = self._follow_levels(_halves(power).mean(axis=1))
        heard = bearings.above_floor(power, floor)
        onset = bearings.onsets(products[0]).reshape(shape) * heard
        chosen = self._choose(onset, bearing)
        lengths = self._lengths[chosen, None]

        # The share of each bin's power that is left when the loudspeaker's bearing is cancelled.
        stray = (0.5 - 0.5 * _along(self._means[chosen], bearing) / lengths).clip(1e-4, 1)
        ratio = _log_density(self._here[chosen], bearing) - _log_density(self._elsewhere[chosen], bearing)
        ratio = np.tanh(ratio / 3)
        rest, usual = power * stray, 0.503 - 0.5 * lengths
        fine = np.log(products[0])
        fine -= np.repeat(band_means(fine, BINS // 8), 8, axis=1)
        total, rest_total = _halves(power), _halves(rest) + TINY
        # The factors and offsets only scale each cue for the network, whose weights depend on them.
        cues = [
            np.log(total / level + 1e-6) / 4,
            np.log(rest_total / level + 1e-6) / 4,
            np.log(_halves(rest / usual) / total + 1e-3),
            np.log(rest_total) - _halves(np.log(rest + TINY)) - 1,  # high for a tone
            _halves((fine[EARLIER_FRAMES:] * fine[1:-_STEP_FRAMES]).reshape(shape)).clip(-2, 8) / 2,  # for a long tone
            2 * _halves(heard),
            4 * _halves(heard * ratio),
            6 * _halves(heard * (stray - usual)),
            6 * _halves(onset),
            12 * _halves(onset * np.maximum(ratio, 0)),
            20 * _halves(onset * np.minimum(ratio, 0)),
        ]
        ripple = np.square(self._here - self._elsewhere).sum(axis=1)[chosen]
        fixed = [np.log(band_means(each, BANDS) + 1e-3)[:, None] / 2 + 1 for each in (usual[:, 0], ripple)]
        return np.concatenate([*cues, *fixed], axis=1, dtype=np.float32).swapaxes(1, 2)

    def _follow_levels(self, bands: Floats) -> tuple[Floats, Floats]:
        """Return for (steps, BANDS) the steady noise in each band, and the usual power of all bands."""
        floors, levels = np.empty_like(bands), bands.mean(axis=1)
        for index, step in enumerate(bands):
            floors[index] = self._floor = np.minimum(step, _FLOOR_RISE * self._floor + 1e-13)
            now = float(levels[index])
            levels[index] = self._level = _LEVEL_MEMORY * (self._level or now) + (1 - _LEVEL_MEMORY) * now
        return floors[:, None], levels[:, None, None]

    def _choose(self, onset: Floats, bearing: Floats) -> list[int]:
        """Return for each step the candidate that lies nearest to the latest onsets."""
        sums = np.einsum("sfb,rsfb->srb", onset, bearing).reshape(len(onset), -1)
        chosen = []
        for fit in 2 * sums @ self._means.reshape(len(self._means), -1).T - onset.sum(axis=1) @ self._lengths.T**2:
            self._fits = _CHOICE_MEMORY * self._fits + fit
            chosen.append(int(self._fits.argmax()))
        return chosen


def _halves(values: Floats) -> Floats:
    """Return the means of (steps, frames, BINS) as (steps, halves, BANDS)."""
    bands = band_means(values.reshape(-1, BINS), BANDS).reshape(len(values), _HALVES, -1, BINS // BAND_BINS)
    means: Floats = bands.mean(axis=2)
    return means


def _peaks(means: Floats) -> Floats:
    """Return the mean bearings, each scaled so that its length is the sharpness of its distribution."""
    lengths = np.linalg.norm(means, axis=1, keepdims=True) + 1e-9
    return np.asarray(means / lengths * np.interp(lengths, _MEAN_LENGTH, _SHARPNESS), np.float32)


def _along(vectors: Floats, bearing: Floats) -> Floats:
    products: Floats = np.einsum("srb,rsfb->sfb", vectors, bearing)
    return products


def _log_density(peaks: Floats, bearing: Floats) -> Floats:
    density: Floats = np.log1p(-np.square(peaks).sum(axis=1))[:, None] - 2 * np.log1p(-_along(peaks, bearing))
    return density
