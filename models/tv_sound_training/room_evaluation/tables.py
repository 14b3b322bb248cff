"""The figures of all homes, as the Markdown tables of the manual."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .measures import Figures
from .recordings import EVENINGS

_SENSOR_ROWS = (
    ("Two microphones, before learning", "pair", "before"),
    ("Two microphones, the TV button only", "pair", "after"),
    ("Two microphones, both buttons", "pair", "both"),
    ("Two microphones, taught again if refused", "pair", "again"),
    ("Two microphones, 4 hours with a linked entity", "pair", "linked"),
    ("One microphone, before learning", "pair", "mono/before"),
    ("One microphone, both buttons", "pair", "mono/after"),
    ("Four microphones, taught again if refused", "square", "again"),
    ("Image-source rooms, taught again if refused", "mirror", "again"),
    ("Measured rooms, taught again if refused", "measured", "again"),
)
_KINDS = {
    "pair": "Two microphones",
    "square": "Four microphones",
    "mirror": "Image-source rooms",
    "measured": "Measured rooms",
}
_WAKE_ROWS = {
    "wake_tv": "The TV",
    "wake_above": "A person 6 dB above the TV",
    "wake_level": "A person as loud as the TV",
    "wake_below": "A person 6 dB under the TV",
    "wake_in_line": "A person as loud, in line with the TV",
    "wake_alone": "A person, with the TV silent",
}
_MISHAP_ROWS = {
    "learned": "Homes in which the TV button alone is accepted",
    "both/learned": "Homes in which it is accepted after the other button",
    "again/learned": "Homes in which it is accepted by the second time",
    "seated/before": "Time on for a seated talker, before learning",
    "seated/linked": "... after the 4 hours with a linked entity",
    "seated/talked_over": "... after they talked all through the lesson, as loud as the TV",
    "seated/mistaken": "... after they were taught as the TV",
    "seated/mistaken_both": "... after they were taught as the TV, and others as not the TV",
    "moved/noticed": "Homes in which a moved TV is noticed within two minutes",
    "moved/false": "Recordings in which a move is reported, and there was none",
    "two/new": "Time on for a second source",
    "two/old": "Time on for the first, once the second is learned",
}


def tables(homes: Mapping[str, Sequence[Figures]]) -> str:
    """Return the tables, for the figures of each kind's homes."""

    def percent(kind: str, figure: str) -> str:
        return f"{100 * np.mean([home[figure] for home in homes[kind]]):.1f}%" if homes[kind] else "-"

    sensor = ([title, *(percent(kind, f"{stage}/{name}") for name in EVENINGS)] for title, kind, stage in _SENSOR_ROWS)
    wakes = ([title, *(percent(kind, name) for kind in _KINDS)] for name, title in _WAKE_ROWS.items())
    mishaps = ([title, percent("pair", name)] for name, title in _MISHAP_ROWS.items())
    return "\n".join(
        [
            _table(["Time that the sensor is right", "TV only", "TV with talk", "Far talk", "Near talk"], sensor),
            _table(["Wake words blocked", *(f"{title} ({len(homes[kind])})" for kind, title in _KINDS.items())], wakes),
            _table(["Lessons and changes, two microphones", "Share"], mishaps),
        ]
    )


def _table(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *rows))
