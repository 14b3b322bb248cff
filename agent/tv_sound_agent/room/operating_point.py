"""Calibrates one of the papers' models to this room and microphone, from its mean scores with and without the TV."""

from dataclasses import dataclass, replace

_MIN_S = 60
"""Of each class, before the calibration applies."""
_MEMORY_S = 1800
"""The time constant of each mean."""
_CLASS_GAP = 4.0
"""Log odds. The means of the two classes are scaled to lie this far apart, or less if their gap is under 1."""


@dataclass(frozen=True)
class OperatingPoint:
    """A model's mean log odds for each class, and the seconds that each mean comes from."""

    tv: float = 0.0
    tv_s: int = 0
    other: float = 0.0
    other_s: int = 0

    def with_second(self, logit: float, *, tv: bool) -> OperatingPoint:
        """Take the model's log odds for a second whose class is known."""
        if tv:
            seconds = min(self.tv_s + 1, _MEMORY_S)
            return replace(self, tv=self.tv + (logit - self.tv) / seconds, tv_s=seconds)
        seconds = min(self.other_s + 1, _MEMORY_S)
        return replace(self, other=self.other + (logit - self.other) / seconds, other_s=seconds)

    def apply(self, logit: float) -> float:
        """Return log odds that are 0 midway between the classes. Until both have been heard, they stay as they are."""
        if min(self.tv_s, self.other_s) < _MIN_S:
            return logit
        gap = self.tv - self.other
        return (logit - (self.tv + self.other) / 2) * _CLASS_GAP * gap / max(gap * gap, 1)
