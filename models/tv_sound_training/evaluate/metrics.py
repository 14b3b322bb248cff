"""Figures from runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .runs import Run

FIRST_SCORED_S = 5
"""The first second of a recording whose score counts."""
FIRST_STATE_S = 8
"""The first whose sensor state counts. It is later, because of the on delay."""
SETTLED_S = 21
"""The first that counts in the figures for a sensor that has had time to recognise the TV."""


def grouped(runs: Iterable[Run], fact: str) -> dict[str, list[Run]]:
    """Sort runs by one of their facts, leaving out those to which it does not apply."""
    groups = defaultdict(list)
    for run in runs:
        if run.facts.get(fact):
            groups[run.facts[fact]].append(run)
    return dict(sorted(groups.items()))


def scored(runs: Iterable[Run], model: str) -> tuple[Any, Any]:
    """Return the truth and the score of every scored second."""
    pairs = [(run.media, score) for run in runs for score in run.scores[model][FIRST_SCORED_S - 1 :]]
    return np.array([media for media, _ in pairs], bool), np.array([score for _, score in pairs])


def classification(media: Any, scores: Any) -> dict[str, float]:
    """Return the thesis's five measures for a threshold of 0.5."""
    said = scores > 0.5
    hits = np.sum(said & media)
    return {
        "sensitivity": _share(hits, media.sum()),
        "specificity": _share(np.sum(~said & ~media), np.sum(~media)),
        "precision": _share(hits, said.sum()),
        "F1": _share(2 * hits, said.sum() + media.sum()),
        "accuracy": _share(np.sum(said == media), len(media)),
    }


def error_curve(runs: Sequence[Run], model: str, fact: str) -> tuple[Any, Any]:
    """Return the shares of false alarms and of misses at each threshold. In a class, each group weighs the same."""
    thresholds = np.append(np.unique(scored(runs, model)[1]), np.inf)

    def share_below(media: bool) -> Any:
        groups = grouped((run for run in runs if run.media == media), fact).values()
        scores = [np.sort(scored(group, model)[1]) for group in groups]
        shares = [np.searchsorted(each, thresholds) / len(each) for each in scores if len(each)]
        return np.mean(shares, axis=0) if shares else np.full(len(thresholds), np.nan)

    return 1 - share_below(False), share_below(True)


def equal_error_rate(runs: Sequence[Run], model: str, fact: str) -> float:
    """Return the least that the larger of the two error rates can be."""
    return float(np.maximum(*error_curve(runs, model, fact)).min())


def time_on(runs: Iterable[Run], model: str, first_s: int = FIRST_STATE_S) -> float:
    """Return the share of time for which the sensor is on."""
    states = [state for run in runs for state in run.playing[model][first_s - 1 :]]
    return _share(sum(states), len(states))


def delay_s(playing: Sequence[bool], change_s: int, state: bool) -> float:
    """Return the time from a change until the sensor first shows it, which is infinite if it never does."""
    return next((index + 1.0 for index, each in enumerate(playing[change_s:]) if each == state), np.inf)


def alarms(playing: Sequence[bool]) -> int:
    """Count the times that the sensor turned on."""
    return int(np.sum(np.diff(np.array([False, *playing], int)) == 1))


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")
