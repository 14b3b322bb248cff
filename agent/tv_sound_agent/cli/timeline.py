"""What `detect` found in one file."""

import json
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise

from ..contract import MicrophoneHealth, State
from ..decision import SCORE_DIGITS

_SCORES_AT_ONCE = 1000


@dataclass
class Timeline:
    """Scores, and the spans in which the sensor would be on."""

    file: str
    seconds: float = 0.0
    channels: int = 0
    scores: array[float] = field(default_factory=lambda: array("f"))
    faults: dict[MicrophoneHealth, int] = field(default_factory=dict)
    _switches: list[float] = field(default_factory=list)

    def add(self, state: State) -> None:
        """Take the next second."""
        self.scores.append(state.score)
        if state.playing != len(self._switches) % 2:
            self._switches.append(float(len(self.scores)))
        if state.microphone not in (None, MicrophoneHealth.OK):
            self.faults[state.microphone] = self.faults.get(state.microphone, 0) + 1

    @property
    def playing(self) -> list[tuple[float, float]]:
        """The spans, as start and end in seconds."""
        spans = zip(self._switches[::2], [*self._switches[1::2], self.seconds], strict=False)
        return [(start, end) for start, end in spans if start < end]

    def as_json(self) -> Iterator[str]:
        """Yield one line for scripts, in pieces: as a whole, the scores of ten hours would take megabytes."""
        facts = {"file": self.file, "seconds": self.seconds, "channels": self.channels}
        before, _, after = json.dumps(facts | {"scores": None, "playing": self.playing}).rpartition("null")
        yield f"{before}["
        for start in range(0, len(self.scores), _SCORES_AT_ONCE):
            scores = [round(score, SCORE_DIGITS) for score in self.scores[start : start + _SCORES_AT_ONCE]]
            yield ", " * bool(start) + json.dumps(scores)[1:-1]
        yield f"]{after}"

    def as_text(self) -> str:
        """Return a few lines for people."""
        share = sum(end - start for start, end in self.playing) / self.seconds
        lines = [f"{self.file}: {_clock(self.seconds)}, {self.channels} channel(s), playing {share:.0%} of the time"]
        edges = [0.0, *(edge for span in self.playing for edge in span), self.seconds]
        for index, (start, end) in enumerate(pairwise(edges)):
            if scores := self.scores[int(start) : int(end)]:
                state = "playing" if index % 2 else "not playing"
                lines.append(
                    f"  {_clock(start)} - {_clock(end)}  {state:11}  mean score {sum(scores) / len(scores):.2f}"
                )
        if not self.scores:
            lines.append("  too short to judge: a score takes one second")
        lines += [f"  note: {fault.replace('_', ' ')} for {seconds} s" for fault, seconds in self.faults.items()]
        return "\n".join(lines)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds)))
