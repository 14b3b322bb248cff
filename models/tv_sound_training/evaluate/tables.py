"""Figures as Markdown."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Row = Mapping[str, float | str]
"""By column. Numbers are shares."""


def table(title: str, heading: str, rows: Mapping[str, Row]) -> str:
    """Return a section with one table."""
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    cells = ([name, *(_cell(row.get(column, "-")) for column in columns)] for name, row in rows.items())
    return f"### {title}\n\n" + markdown([heading, *columns], cells)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table of ready-made cells."""
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *rows))


def median_s(times_s: Iterable[float]) -> str:
    """Return the median of times, of which some may be infinite."""
    median = np.median(list(times_s))
    return f"{median:g} s" if np.isfinite(median) else "never"


def _cell(value: float | str) -> str:
    return value if isinstance(value, str) else "-" if np.isnan(value) else f"{value:.1%}"
