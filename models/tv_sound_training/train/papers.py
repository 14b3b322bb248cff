"""The scenes on which all the papers' detectors are trained."""

from .. import datasets
from ..datasets import Workshop
from ..files import Arrays, load_arrays

_SHARDS, _SHARD_SIZE = 8, 200


def scenes(workshop: Workshop, *features: str) -> tuple[Arrays, Arrays]:
    """Return the training and the validation scenes: each feature as (scenes, seconds, ...), and `media`."""
    training, validation = (
        load_arrays(workshop.shards(datasets.paper_scene, split, count, _SHARD_SIZE), "media", *features)
        for split, count in (("train", _SHARDS), ("validation", 1))
    )
    return training, validation
