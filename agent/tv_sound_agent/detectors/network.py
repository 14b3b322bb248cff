"""Bundled weights and their manifests, run on LiteRT."""

import json
import math
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

from ..errors import ModelError
from ..features import FFT_SIZE, HOP, RATE, Floats

MANIFEST_VERSION = 1
FRONT_END = {"rate": RATE, "fft_size": FFT_SIZE, "hop": HOP}
BUNDLE = resources.files("tv_sound_models")


def manifest(name: str, weights: Traversable) -> dict[str, Any]:
    """Return the facts stored with a bundled model, if they agree with this code."""
    facts: dict[str, Any] = json.loads((weights / f"{name}.json").read_bytes())
    if (facts["version"], facts["front_end"]) != (MANIFEST_VERSION, FRONT_END):
        raise ModelError(f"The weights of {name} were trained for another front end. Install the agent again.")
    return facts


def interpreter(content: bytes) -> Any:
    """Return a model ready to run on one thread."""
    from ai_edge_litert.interpreter import Interpreter  # Slow to import, and some commands run no model.

    model = Interpreter(model_content=content, num_threads=1)
    model.allocate_tensors()
    return model


def sigmoid(logit: float) -> float:
    """Return the probability for a log of odds."""
    return 0.5 + 0.5 * math.tanh(logit / 2)


class Network:
    """A bundled network that takes one second a call. One with a `state` input carries it from call to call."""

    def __init__(self, name: str, weights: Traversable) -> None:
        manifest(name, weights)
        self._model = interpreter((weights / f"{name}.tflite").read_bytes())
        signature = self._model.get_signature_runner()
        inputs = signature.get_input_details()
        self._inputs = {key: tensor["index"] for key, tensor in inputs.items()}
        self._outputs = {key: tensor["index"] for key, tensor in signature.get_output_details().items()}
        self._state = np.zeros(inputs["state"]["shape"], np.float32) if "state" in inputs else None

    def run(self, **inputs: Floats) -> Floats:
        """Return the flat output for one second of named inputs."""
        for key, values in inputs.items():
            self._model.set_tensor(self._inputs[key], values[None, None])
        if self._state is not None:
            self._model.set_tensor(self._inputs["state"], self._state)
        self._model.invoke()
        if self._state is not None:
            self._state = self._model.get_tensor(self._outputs["next_state"])
        output: Floats = self._model.get_tensor(self._outputs["output"]).ravel()
        return output

    def reset(self) -> None:
        """Clear the state."""
        if self._state is not None:
            self._state.fill(0)
