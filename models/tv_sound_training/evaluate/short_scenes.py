"""Measures every model on short simulated scenes, each in a home of its own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.detectors.models import Models

from ..simulator import dsp, scenes
from ..simulator.home import Home
from ..work_dir import WorkDir
from . import metrics
from .recordings import score_row
from .runs import WITHOUT_YAMNET, Run, every_model, play
from .tables import Row, table

_SCENARIOS = ("tv", "far_talk", "tv_talk", "near_talk", "tv", "chores")
_SCENE_S = 15
_MICROPHONES = {"mono": 0.2, "processed": 0.25, "pair": 0.45, "square": 0.1}
_PAPERS_F1 = {"slst-mono": "0.61", "slst-xcorr": "0.67", "slst": "0.71"}
"""From the SLST paper's Table 1."""
_THESIS_ACCURACY = {"ebm": "60.3%", "yamnet-tv": "71.5%", "yamnet-lstm": "88.4% to 99.8%", "ensemble": "93.9% to 99.8%"}
"""On SINS. A range is over the sets that the model was trained on."""
_NO_NETWORK = ("ebm", "yamnet-tv", WITHOUT_YAMNET)


def sections(work: WorkDir, split: str, models: Models, count: int) -> Iterator[str]:
    """Yield the tables. If the work folder has the networks before quantisation, they are compared."""
    names = every_model(models)
    unquantised = replace(models, weights=work.float_models)
    networks = [name for name in names if name not in _NO_NETWORK] if work.float_models.exists() else []
    runs, float_runs = [], []
    for index in range(count):
        rng, scenario = work.rng("scene", index), _SCENARIOS[index % len(_SCENARIOS)]
        home = Home.draw(rng, work.sounds(split), dsp.choose(rng, _MICROPHONES))
        sound = scenes.scene(rng, work.sounds(split), home, scenario, _SCENE_S).samples
        seconds = list(Seconds().feed(Block.of(sound.T)))
        truth = scenario in scenes.MEDIA_SCENARIOS, {"scenario": scenario, "microphone": home.microphones.kind}
        runs.append(play(models, names, seconds, *truth))
        float_runs.append(play(unquantised, networks, seconds, *truth))
    rows = {}
    for name in names:
        rows[name] = dict(score_row(runs, name, "scenario"))
        if name in networks:
            rows[name]["EER before quantisation"] = metrics.equal_error_rate(float_runs, name, "scenario")
        if name in _THESIS_ACCURACY:
            rows[name]["accuracy in the thesis"] = _THESIS_ACCURACY[name]
    yield table("The score, second by second", "Model", rows)
    arrays = [run for run in runs if run.facts["microphone"] in ("pair", "square")]
    yield table("Utterances of 5 s from an array", "Model", {name: _utterances(arrays, name) for name in _PAPERS_F1})


def _utterances(runs: list[Run], name: str) -> Row:
    media, scores = np.array([run.media for run in runs], bool), np.array([run.scores[name][4] for run in runs])
    found = metrics.classification(media, scores)
    return {
        **{key: f"{found[key]:.2f}" for key in ("F1", "precision", "sensitivity")},
        "F1 in the paper": _PAPERS_F1[name],
    }
