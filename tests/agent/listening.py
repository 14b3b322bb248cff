"""Reads a source as the agent does."""

import pytest

from testbed.process import wait_for
from tests.agent import sounds
from tv_sound_agent.errors import InputError


def listen(source):
    """Return which channels reach the pipeline."""
    blocks = []

    def enough():
        try:
            blocks.extend(filter(None, [source.read()]))
        except InputError as error:
            print(error)
        return sum(block.length_s for block in blocks) > 1

    wait_for("sound", enough)
    return sounds.tones_in(sounds.microphones_of(blocks))


def fault_of(source):
    with pytest.raises(InputError) as error:
        wait_for("a fault", lambda: source.read() and None)
    return str(error.value)
