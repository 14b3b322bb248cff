"""Reads a source as the agent does."""

import numpy as np
import pytest

from testbed.process import wait_for
from tests.agent import sounds
from tv_sound_agent.errors import InputError
from tv_sound_agent.features import RATE


def listen(source):
    """Return which channels reach the pipeline."""
    blocks = []

    def enough():
        try:
            blocks.extend(filter(None, [source.read()]))
        except InputError as error:
            print(error)
        return sum(len(block.microphones) for block in blocks) > RATE

    wait_for("sound", enough)
    return sounds.tones_in(np.concatenate([block.microphones for block in blocks]))


def fault_of(source):
    with pytest.raises(InputError) as error:
        wait_for("a fault", lambda: source.read() and None)
    return str(error.value)
