"""Tables and plots, as a Markdown report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from . import metrics
from .runs import Run
from .simulated import PAUSE_S, TV_OFF_S, TV_ON_S

Row = Mapping[str, float | str]
_TABLE_1 = {"slst-mono": "0.61", "slst-xcorr": "0.67", "slst": "0.71"}
"""The SLST paper's F1 on its own recordings."""


def table(title: str, models: Sequence[str], row: Callable[[str], Row]) -> str:
    """Return a section with one row a model. Numbers are shares."""
    rows = {model: row(model) for model in models}
    columns = list(rows[models[0]])
    lines = [["Model", *columns], ["---"] * (len(columns) + 1)]
    lines += [[model, *(_cell(values[column]) for column in columns)] for model, values in rows.items()]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def overall(runs: Sequence[Run], models: Sequence[str], fact: str, picture: Path) -> list[str]:
    """Return the measures of the score, and draw its errors and its calibration."""

    def row(model: str) -> Row:
        media, scores = metrics.scored(runs, model)
        stated, true, weight = metrics.calibration(media, scores)
        return {
            **metrics.classification(media, scores),
            "equal error rate": metrics.equal_error_rate(runs, model, fact),
            "calibration error": float(weight @ np.abs(stated - true)),
        }

    figure = Figure((12, 5), layout="constrained")
    errors, reliability = figure.subplots(1, 2)
    for model in models:
        errors.plot(*metrics.error_curve(runs, model, fact), label=model)
        reliability.plot(*metrics.calibration(*metrics.scored(runs, model))[:2], marker=".")
    reliability.plot([0, 1], [0, 1], "k:")
    errors.set(xlabel="false alarms", ylabel="misses", xlim=(0, 0.6), ylim=(0, 0.6), title="Errors")
    reliability.set(xlabel="score", ylabel="share that was media", title="Calibration")
    errors.legend()
    figure.savefig(picture, dpi=90)
    return [table("The score, second by second", models, row), f"![Errors and calibration]({picture.name})\n"]


def breakdown(runs: Sequence[Run], models: Sequence[str], fact: str) -> str:
    """Return the time for which the sensor is right, by one fact."""
    groups = metrics.grouped(runs, fact)
    return table(
        f"Sensor right, by {fact}",
        models,
        lambda model: {name: metrics.time_right(group, model) for name, group in groups.items()},
    )


def time_on(runs: Sequence[Run], models: Sequence[str]) -> str:
    """Return the time for which the sensor is on, by kind of recording."""
    groups = metrics.grouped(runs, "kind")
    return table("Sensor on", models, lambda model: {kind: metrics.time_on(groups[kind], model) for kind in groups})


def slst_table(runs: Sequence[Run]) -> str:
    """Return the SLST paper's Table 1: utterances of 5 s from an array."""
    arrays = [run for run in runs if run.facts["microphone"] in ("pair", "square")]

    def row(model: str) -> Row:
        found = metrics.classification(
            np.array([run.media for run in arrays], bool), np.array([run.scores[model][4] for run in arrays])
        )
        measures = {"F1": "F1", "precision": "precision", "recall": "sensitivity", "accuracy": "accuracy"}
        return {**{name: f"{found[key]:.2f}" for name, key in measures.items()}, "the paper's F1": _TABLE_1[model]}

    return table("The SLST paper's Table 1", list(_TABLE_1), row)


def quantisation(runs: Sequence[Run], models: Sequence[str]) -> str:
    """Return each network beside its unquantised twin."""

    def row(model: str) -> Row:
        names = {kind: f"{model} {kind}" for kind in ("int8", "float")}
        quantised, exact = (metrics.scored(runs, name)[1] for name in names.values())
        rates = {f"EER, {kind}": metrics.equal_error_rate(runs, name, "scenario") for kind, name in names.items()}
        return {**rates, "mean difference of scores": f"{np.abs(quantised - exact).mean():.3f}"}

    return table("Quantised against float", models, row)


def stream(evenings: Sequence[Run], day: Sequence[Run], models: Sequence[str]) -> str:
    """Return the delays, the drops in a pause, and the false alarms."""

    def row(model: str) -> Row:
        states = [run.playing[model] for run in evenings]
        to_on = [metrics.delay_s(each[:TV_OFF_S], TV_ON_S, True) for each in states]
        to_off = [metrics.delay_s(each, TV_OFF_S, False) for each in states if each[TV_OFF_S - 1]]
        held = [all(each[PAUSE_S : PAUSE_S + 8]) for each in states if each[PAUSE_S - 1]]
        heard = [run.playing[model] for run in day if model in run.playing]
        hours, alarms = sum(map(len, heard)) / 3600, sum(map(metrics.alarms, heard))
        return {
            "median delay to on": _median_s(to_on),
            "median delay to off": _median_s(to_off),
            "drops in a 5 s pause": f"{held.count(False)} of {len(held)}",
            "false alarms": f"{alarms} in {hours:.3g} h",
            "a day": f"{24 * alarms / hours:.0f}" if hours else "-",
            "time on without TV": metrics.time_on([run for run in day if model in run.playing], model),
        }

    return table("As a stream", models, row)


def _median_s(delays_s: Sequence[float]) -> str:
    return f"{np.median(delays_s):g} s" if delays_s and np.isfinite(np.median(delays_s)) else "never"


def _cell(value: float | str) -> str:
    return value if isinstance(value, str) else "-" if np.isnan(value) else f"{value:.1%}"
