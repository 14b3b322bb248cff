"""Writes quantised weights with their manifests."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras
import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

from tv_sound_agent.detectors.network import FRONT_END, MANIFEST_VERSION

from ..files import Arrays
from ..work_dir import WorkDir


def write_manifest(work: WorkDir, out: Path, name: str, **facts: Any) -> None:
    """Record what a model was trained for and from."""
    manifest = {"version": MANIFEST_VERSION, "front_end": FRONT_END, "seed": work.seed, **facts}
    (out / f"{name}.json").write_text(json.dumps(manifest) + "\n")


def write_network(
    work: WorkDir, out: Path, name: str, step: keras.Model, calibration: Iterable[Arrays] | None = None
) -> None:
    """Export a model of one step with int8 weights, and with int8 activations if given calibration inputs.

    An unquantised copy stays in the work folder, for the evaluation to compare with.
    """
    with TemporaryDirectory() as saved:
        archive = keras.export.ExportArchive()
        archive.track(step)
        signature = {key: tf.TensorSpec((1, *value.shape[1:]), name=key) for key, value in step.input.items()}
        archive.add_endpoint("serve", lambda inputs: step(inputs, training=False), [signature])
        archive.write_out(saved, verbose=False)

        def converter() -> Any:
            return tf.lite.TFLiteConverter.from_saved_model(saved, ["serve"])

        quantising = converter()
        quantising.optimizations = [tf.lite.Optimize.DEFAULT]
        if calibration is not None:
            quantising.representative_dataset = lambda: iter(calibration)
            quantising.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        quantisation = "int8 weights" if calibration is None else "int8 weights and activations"
        for folder, content, kind in (
            (work.float_models, converter().convert(), "none"),
            (out, quantising.convert(), quantisation),
        ):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.tflite").write_bytes(_without_names(content))
            write_manifest(work, folder, name, parameters=step.count_params(), quantisation=kind)


def _without_names(content: bytes) -> bytes:
    """Drop the tensors' names, which are much of an unrolled network. The signature names the inputs and outputs."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(content))
    for tensor in model.subgraphs[0].tensors:
        tensor.name = ""
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
