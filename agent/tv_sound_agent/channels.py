"""Finds the channels that carry the room's sound, each from a microphone of its own."""

from typing import NamedTuple

import numpy as np

from .blocks import RawSecond
from .contract import MicrophoneHealth
from .features import RATE, Floats, mean

# Powers are mean squares, with a full scale of 1.
_SILENT_POWER = 10 ** (-130 / 10)  # Far under one 16-bit step a second, so only digital silence.
_QUIET_POWER = 10 ** (-75 / 10)  # Below this, rounding alone can make one working microphone much weaker than another.
_DEAD_SHARE = 10 ** (-30 / 10)  # Of the loudest channel's power. Microphones on one board differ by a few dB.
# Two real microphones differ by their own noise at least; a copy differs by rounding or by a codec's error.
_COPY_RESIDUE = 10 ** (-45 / 10)
_CLIPPED_LEVEL = 0.98  # Of full scale, so within 0.2 dB of it.
_CLIPPED_SHARE = 0.01  # A channel clips if more than this share of its samples is above that level.

# A channel's swing is the ratio of its loudest to its faintest tenth of a second, which holds whole periods of any hum.
_PARTS = 10
_STEADY_SWING = 10 ** (2 / 10)  # Hiss and hum stay under 1.5 dB.
_CLEAR_SWING = 10 ** (6 / 10)  # Speech swings by 10 to 30 dB, and no working microphone nearby misses that.
_FAR_LOUDER = 10 ** (12 / 10)  # Dense music swings little, and then has to be this much louder than the hiss.
# A channel's credit rises by 1 for each second in which it swings, and falls by 1 for each in which only another does.
# Below 0 the channel is left out.
# So a microphone that has worked is left out after half a minute, and one that was left out is back in 3 checks.
_MIN_CREDIT, _MAX_CREDIT = -3, 30
# After a check that changed nothing, this many seconds go unchecked, unless the level jumps as it does at a fault.
_UNCHECKED_S, _JUMP_DB = 9, 20.0


class Choice(NamedTuple):
    """The channels to use."""

    usable: tuple[int, ...]
    """Channel numbers, widest pair first. Never empty."""
    health: MicrophoneHealth

    @property
    def pair(self) -> tuple[int, ...]:
        """The two that the detectors hear, or the only one."""
        return self.usable[:2]


class ChannelSelector:
    """Chooses among the channels of one input. A quiet second changes no credit, so the choice is steady."""

    def __init__(self) -> None:
        self._credit: list[int] = []
        self._microphones: tuple[int, ...] = ()
        self.choice = Choice((0,), MicrophoneHealth.MISSING)
        self.level_dbfs = 0.0
        """Of the first chosen channel, in the last second."""
        self._checked_dbfs, self._unchecked_s = 0.0, 0

    def step(self, second: RawSecond) -> Choice:
        """Take the next second, and return the choice for it."""
        microphones = second.layout.microphones
        if microphones != self._microphones:
            self._microphones, self._credit, self._unchecked_s = microphones, [0] * len(microphones), 0
        if self._unchecked_s:
            self._unchecked_s -= 1
            self.level_dbfs = second.level_dbfs(self.choice.usable[0])
            if abs(self.level_dbfs - self._checked_dbfs) < _JUMP_DB:
                return self.choice
        # Above 16 kHz samples are left out, with no filter: aliasing changes neither levels nor copies.
        heard = second.rows(microphones, max(1, second.rate // RATE))
        heard -= mean(heard)[:, None]
        before = self.choice, self._credit.copy()
        rows, health = self._select(heard)
        self.choice = Choice(tuple(microphones[row] for row in rows), health)
        settled = (self.choice, self._credit) == before and health is not MicrophoneHealth.SILENT
        self._unchecked_s = _UNCHECKED_S if settled else 0
        self.level_dbfs = self._checked_dbfs = second.level_dbfs(self.choice.usable[0])
        return self.choice

    def _select(self, heard: Floats) -> tuple[list[int], MicrophoneHealth]:
        """Return the usable rows of (channels, samples), and the health."""
        samples = heard.shape[1]
        powers = [float(row.dot(row)) / samples for row in heard]
        if max(powers) < _SILENT_POWER:
            return [0], MicrophoneHealth.SILENT
        if len(heard) > 1 and max(powers) > _QUIET_POWER:
            self._update_credit(heard, powers)
        needed = min(0, max(self._credit))
        working = [channel for channel, credit in enumerate(self._credit) if credit >= needed]
        loudest = max(powers[channel] for channel in working)
        health = MicrophoneHealth.OK
        kept: list[int] = []
        for channel, row in enumerate(heard):
            if channel not in working or (loudest > _QUIET_POWER and powers[channel] < _DEAD_SHARE * loudest):
                health = MicrophoneHealth.DEAD_CHANNEL
            elif any(_is_copy(row, heard[other], powers[channel] * powers[other] * samples**2) for other in kept):
                health = MicrophoneHealth.DUPLICATED_CHANNEL
            else:
                kept.append(channel)
        if powers[kept[0]] > _CLIPPED_SHARE and np.mean(np.abs(heard[kept[0]]) > _CLIPPED_LEVEL) > _CLIPPED_SHARE:
            health = MicrophoneHealth.CLIPPING
        return kept, health

    def _update_credit(self, heard: Floats, powers: list[float]) -> None:
        # The first difference takes out rumble, which swings by chance.
        parts = heard[:, : heard.shape[1] // _PARTS * _PARTS].reshape(len(heard), _PARTS, -1)
        steps = parts[..., 1:] - parts[..., :-1]
        energies = (np.vecdot(steps, steps) + _SILENT_POWER).tolist()
        swings = [max(each) / min(each) for each in energies]
        moving = [channel for channel, swing in enumerate(swings) if swing > _STEADY_SWING]
        for channel, credit in enumerate(self._credit):
            if channel in moving:
                self._credit[channel] = min(credit + 1, _MAX_CREDIT)
            elif any(swings[other] > _CLEAR_SWING or powers[other] > _FAR_LOUDER * powers[channel] for other in moving):
                self._credit[channel] = max(credit - 1, _MIN_CREDIT)


def _is_copy(one: Floats, other: Floats, energy_product: float) -> bool:
    if float(one @ other) ** 2 <= (1 - _COPY_RESIDUE) * energy_product:
        return False
    # A loud hum is alike at all microphones. The first difference takes it out.
    one, other = np.diff(one), np.diff(other)
    return float(one @ other) ** 2 > (1 - 10 * _COPY_RESIDUE) * float(one @ one) * float(other @ other)
