"""Where training and evaluation keep their intermediate results, so that an interrupted run can resume."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from . import corpus
from .files import save_arrays
from .simulator.sounds import Sounds

Example = dict[str, Any]


@dataclass(frozen=True)
class WorkDir:
    """The corpus, the folder of intermediate results, and the seed of all that is random."""

    corpus: Path
    path: Path
    seed: int = 0

    @property
    def folder(self) -> Path:
        """All that depends on the seed."""
        return self.path / f"seed-{self.seed}"

    @property
    def float_models(self) -> Path:
        """The exported networks before quantisation."""
        return self.folder / "float"

    def rng(self, *purpose: object) -> Generator:
        """Return a generator that depends on the seed and the purpose alone."""
        return np.random.default_rng([self.seed, zlib.crc32(" ".join(map(str, purpose)).encode())])

    @cache  # noqa: B019  It lives as long as the program.
    def sounds(self, split: str) -> Sounds:
        """Return one split of the corpus."""
        return corpus.load(self.corpus, self.path, split)

    def shards(self, make: Callable[[Generator, Sounds], Example], split: str, count: int, size: int) -> list[Path]:
        """Return the folders of `count` shards of `size` examples, and simulate those that are missing.

        The name of `make` is part of the seed, so renaming that function changes the data.
        """
        folders = [self.folder / make.__name__ / f"{split}-{index}" for index in range(count)]
        for folder in folders:
            if not folder.exists():
                print(f"Simulating {make.__name__} {folder.name}", flush=True)
                rng, sounds = self.rng(make.__name__, folder.name), self.sounds(split)
                examples = [make(rng, sounds) for _ in range(size)]
                save_arrays(folder, {name: np.stack([each[name] for each in examples]) for name in examples[0]})
        return folders
