"""Bundled weights and their manifests, run on LiteRT. Each file is loaded once, and shared by all microphones."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

import tv_sound_models

from ..errors import ModelError
from ..features import FFT_SIZE, HOP, RATE, Floats

MANIFEST_VERSION = 1
FRONT_END = {"rate": RATE, "fft_size": FFT_SIZE, "hop": HOP}
BUNDLE = Path(tv_sound_models.__file__).parent
LOADING = Lock()
"""Held around each cached loader, so that two threads cannot both load one file."""
_STANDARD_ERROR = 2


def manifest(name: str, weights: Path) -> dict[str, Any]:
    """Return the facts stored with a bundled model, if they agree with this code."""
    facts: dict[str, Any] = json.loads((weights / f"{name}.json").read_bytes())
    if (facts["version"], facts["front_end"]) != (MANIFEST_VERSION, FRONT_END):
        raise ModelError(f"The weights of {name} were trained for another front end. Install the agent again.")
    return facts


def sigmoid(logit: float) -> float:
    """Return the probability for a log of odds."""
    return 0.5 + 0.5 * math.tanh(logit / 2)


def logit_of(probability: float) -> float:
    """Return the log of the odds, which is about 14 for certainty."""
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


class Graph:
    """A LiteRT model that runs on one thread, for one caller at a time."""

    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter  # Slow to import, and some commands run no model.

        self.interpreter = Interpreter(model_content=content, num_threads=1)
        self._lock = Lock()
        # LiteRT's C++ announces XNNPACK on standard error here, and has no setting to stop that.
        saved, null = os.dup(_STANDARD_ERROR), os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, _STANDARD_ERROR)
        try:
            self.interpreter.allocate_tensors()
        finally:
            os.dup2(saved, _STANDARD_ERROR)
            os.close(saved)
            os.close(null)

    def run(self, inputs: Mapping[int, Floats], outputs: Sequence[int]) -> list[Any]:
        """Set some tensors by index, and return others."""
        with self._lock:
            for index, values in inputs.items():
                self.interpreter.set_tensor(index, values)
            self.interpreter.invoke()
            return [self.interpreter.get_tensor(index) for index in outputs]


@cache
def _load(name: str, weights: Path) -> tuple[Graph, dict[str, Any], dict[str, Any]]:
    """Return a graph, and the details of its inputs and of its outputs by name."""
    manifest(name, weights)
    graph = Graph((weights / f"{name}.tflite").read_bytes())
    signature = graph.interpreter.get_signature_runner()
    return graph, signature.get_input_details(), signature.get_output_details()


class Network:
    """A bundled network that takes one step a call. One with a `state` input carries it from call to call."""

    def __init__(self, name: str, weights: Path) -> None:
        with LOADING:
            self._graph, inputs, outputs = _load(name, weights)
        self._inputs = {key: tensor["index"] for key, tensor in inputs.items()}
        self._outputs = [outputs[key]["index"] for key in ("output", "next_state") if key in outputs]
        self._first_state = [np.zeros(inputs["state"]["shape"], np.float32)] if "state" in inputs else []
        self._state: list[Floats] = self._first_state

    def run(self, **inputs: Floats) -> Floats:
        """Return the flat output for one step of named inputs."""
        tensors = {self._inputs[key]: values[None, None] for key, values in inputs.items()}
        if self._state:
            tensors[self._inputs["state"]] = self._state[0]
        output, *self._state = self._graph.run(tensors, self._outputs)
        return np.ravel(output)

    def reset(self) -> None:
        """Clear the state."""
        self._state = self._first_state
