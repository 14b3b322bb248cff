"""How still the source of a sound stands. A loudspeaker never moves, and a head always does.

Reflections print a fine ripple on the spectrum, which a move of a few centimetres changes in the treble, and a move
of a step in the bass. Each second's ripple is compared with that of earlier seconds. That needs no geometry, and one
microphone is enough. Two give a second view, of what differs between them, in which the programme cancels out.
"""

import numpy as np

from ..features import FFT_SIZE, FRAMES, LEAD_IN, RATE, Floats, Second, band_means, without_trend

_FINE_FFT_SIZE = 16_384
_GROUPS, _CELLS, _CELL_BINS = 56, 16, 8
"""250-7,250 Hz in groups of 125 Hz, each of cells of 8 Hz."""
_GROUP_FRAME_BINS = _CELLS * _CELL_BINS * FFT_SIZE // _FINE_FFT_SIZE
_FINE_BINS = slice(2 * _CELLS * _CELL_BINS, (2 + _GROUPS) * _CELLS * _CELL_BINS)
_FRAME_BINS = slice(2 * _GROUP_FRAME_BINS, (2 + _GROUPS) * _GROUP_FRAME_BINS)
_BAND_GROUPS = np.array([3, 4, 6, 9, 14, 20])
BANDS = len(_BAND_GROUPS)
_TO_BANDS = np.repeat(np.diag(1 / _BAND_GROUPS), _BAND_GROUPS, axis=0).astype(np.float32)

_FROM_EDGE = np.minimum(np.arange(LEAD_IN + RATE), np.arange(LEAD_IN + RATE)[::-1])
_WINDOW = np.square(np.sin(np.pi / 2 * np.minimum(_FROM_EDGE / (RATE / 10), 1)), dtype=np.float32)
_WITHOUT_TREND = without_trend(_CELLS, 1)
_VIEWS = np.array([[1, 0, 0, 0], [0, 1, 1, 1]], np.float32)
"""Which of the four ripples make the view of one microphone, and which that of the pair."""

_AGEING = np.array([[0, 0, 0], [0.4, 0.6, 0], [0, 0.15, 0.85]], np.float32)
"""Three memories, each fed by the one before: of the last second, of about 3 s ago, and of about 10 s ago."""
LAGS = len(_AGEING)
_FLOOR_RISE, _OVER_FLOOR = 1.5, 2.0
"""The noise floor follows the quietest eighth of a second, which in steady noise has about half the mean power."""
_EIGHTHS = np.repeat(np.eye(8, dtype=np.float32), FRAMES // 8, axis=1)

VIEW = LAGS * BANDS
"""The cues of one view: its likeness to each memory in each band, from about 0 for another place up to 1."""
_LEAST_SUPPORT = 0.02
"""Pulls the likeness to 0 where there was little to compare."""


class Stillness:
    """Follows one stream."""

    def __init__(self) -> None:
        self._floor = np.full(_GROUPS, 1e9, np.float32)
        self._ripples = np.zeros((LAGS, _VIEWS.shape[1], _GROUPS, _CELLS), np.float32)
        self._weights = np.zeros((LAGS, _GROUPS), np.float32)

    def step(self, second: Second) -> Floats:
        """Take the next second, and return the `VIEW` of one microphone, and of two."""
        weights, ripples = self._liveliness(second.powers), _ripples(second.samples[:2])
        energies = _VIEWS @ np.vecdot(ripples, ripples) + 1e-6
        ripples *= (_VIEWS.T @ (weights / np.sqrt(energies)))[..., None]
        support = (weights * self._weights) @ _TO_BANDS + _LEAST_SUPPORT
        likeness: Floats = _VIEWS @ np.vecdot(self._ripples, ripples) @ _TO_BANDS / support[:, None]

        self._ripples = (_AGEING @ self._ripples.reshape(LAGS, -1)).reshape(self._ripples.shape)
        self._weights = _AGEING @ self._weights
        self._ripples[0], self._weights[0] = ripples, weights
        return likeness.swapaxes(0, 1).ravel()

    def _liveliness(self, powers: Floats) -> Floats:
        """Return each group's share of sound that is not steady, since a fan stands as still as a TV."""
        eighths = band_means(_EIGHTHS @ powers[:, _FRAME_BINS], _GROUPS)
        self._floor = np.minimum(eighths.min(axis=0), _FLOOR_RISE * self._floor + 2.5e-13)
        weights: Floats = np.maximum(1 - 8 * _OVER_FLOOR * self._floor / (eighths.sum(axis=0) + 1e-20), 0)
        return weights


def _ripples(samples: Floats) -> Floats:
    """Return (4, groups, cells): the first microphone's level, and a pair's difference of level and its coherence."""
    bins = np.fft.rfft(samples * _WINDOW, _FINE_FFT_SIZE, norm="ortho")[:, _FINE_BINS]
    cells = bins.reshape(len(samples), -1, _CELL_BINS)
    levels = np.log(np.vecdot(cells, cells).real + 1e-20)
    ripples = np.zeros((_VIEWS.shape[1], _GROUPS * _CELLS), np.float32)
    ripples[0] = levels[0]
    if len(samples) > 1:
        coherence = np.vecdot(cells[0], cells[1]) * np.exp(-0.5 * (levels[0] + levels[1]))
        ripples[1], ripples[2], ripples[3] = 0.5 * (levels[0] - levels[1]), coherence.real, coherence.imag
    return (ripples.reshape(-1, _CELLS) @ _WITHOUT_TREND).reshape(len(ripples), _GROUPS, _CELLS)
