"""Cuts simulated sound as the agent does, and stores its bands compactly."""

from typing import Any

import numpy as np

from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.channels import ChannelSelector
from tv_sound_agent.detectors import timbre
from tv_sound_agent.features import Floats, Second


def seconds_of(samples: Floats) -> list[Second]:
    """Cut (microphones, samples) into seconds. The channels of each are chosen on their own."""
    return [raw.prepared(ChannelSelector().step(raw).pair) for raw in Seconds().feed(Block.of(samples.T))]


def log_bands(seconds: list[Second]) -> Any:
    """Return (seconds, frames, bands) to store."""
    return np.log(np.stack([timbre.band_powers(second) for second in seconds]) + 1e-20).astype(np.float16)


def band_powers(stored: Any) -> Floats:
    """Return stored bands as power."""
    powers: Floats = np.exp(stored.astype(np.float32))
    return powers
