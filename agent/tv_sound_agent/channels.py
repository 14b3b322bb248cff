"""Finds the channels that are microphones of their own."""

import numpy as np

from .contract import MicrophoneHealth
from .features import LEAD_IN, Floats

_DEAD_BELOW_LOUDEST = 10 ** (-30 / 10)
_SILENT_ENERGY = 1e-9
# Two real microphones differ by their own noise at least; a copy differs by rounding or by a codec's error.
_COPY_RESIDUE = 10 ** (-45 / 10)
_CLIPPED_LEVEL, _CLIPPED_SHARE = 0.98, 0.01


def usable(second: Floats) -> tuple[Floats, MicrophoneHealth]:
    """Return the rows of (channels, samples) that are neither dead nor copies, at least one, and the input's health."""
    heard = second[:, LEAD_IN:]
    energies = [float(row @ row) for row in heard]
    loudest = max(energies)
    if loudest < _SILENT_ENERGY:
        return second[:1], MicrophoneHealth.SILENT
    health = MicrophoneHealth.OK
    kept: list[int] = []
    for channel, energy in enumerate(energies):
        if energy < _DEAD_BELOW_LOUDEST * loudest:
            health = MicrophoneHealth.DEAD_CHANNEL
        elif any(_is_copy(heard[channel], heard[other], energy * energies[other]) for other in kept):
            health = MicrophoneHealth.DUPLICATED_CHANNEL
        else:
            kept.append(channel)
    least_clipped = _CLIPPED_SHARE * heard.shape[1]
    if energies[kept[0]] > least_clipped and np.count_nonzero(np.abs(heard[kept[0]]) > _CLIPPED_LEVEL) > least_clipped:
        health = MicrophoneHealth.CLIPPING
    return (second if len(kept) == len(second) else second[kept]), health


def _is_copy(one: Floats, other: Floats, energy_product: float) -> bool:
    if float(one @ other) ** 2 < (1 - _COPY_RESIDUE) * energy_product:
        return False
    # A loud hum is alike at all microphones. The first difference takes it out.
    one, other = np.diff(one), np.diff(other)
    return float(one @ other) ** 2 > (1 - 10 * _COPY_RESIDUE) * float(one @ one) * float(other @ other)
