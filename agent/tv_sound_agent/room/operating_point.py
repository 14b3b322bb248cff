"""Where one model's scores for the TV and for other sound part, in this room and with this microphone."""

from dataclasses import dataclass, replace

_LEAST_S, _MEMORY_S = 60, 1800
_APART = 4.0
"""Log odds. The usual scores of the two classes are set this far apart, unless they are less than 1 apart."""


@dataclass(frozen=True)
class OperatingPoint:
    """A model's mean log odds for each class, and the seconds that each mean comes from."""

    tv: float = 0.0
    tv_s: int = 0
    other: float = 0.0
    other_s: int = 0

    def with_second(self, logit: float, *, tv: bool) -> "OperatingPoint":
        """Take the model's log odds for a second whose class is known."""
        if tv:
            seconds = min(self.tv_s + 1, _MEMORY_S)
            return replace(self, tv=self.tv + (logit - self.tv) / seconds, tv_s=seconds)
        seconds = min(self.other_s + 1, _MEMORY_S)
        return replace(self, other=self.other + (logit - self.other) / seconds, other_s=seconds)

    def apply(self, logit: float) -> float:
        """Return log odds that are 0 midway between the classes. Until both have been heard, they stay as they are."""
        if min(self.tv_s, self.other_s) < _LEAST_S:
            return logit
        gap = self.tv - self.other
        return (logit - (self.tv + self.other) / 2) * _APART * gap / max(gap * gap, 1)
