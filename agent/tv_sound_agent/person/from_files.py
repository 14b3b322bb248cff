"""Who spoke in a recording."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..channels import ChannelSelector
from ..contract import WakeOrigin
from ..features import RATE, Floats
from .detector import PersonDetector

_MIN_SAMPLES = RATE
"""A shorter file cannot hold a whole wake word, and a shorter block says little about the channels."""


def attribute(
    blocks: Iterable[Floats], summaries: Sequence[Floats], weights: Path
) -> tuple[WakeOrigin, list[tuple[float, float]]]:
    """Return who said the wake word at the end of blocks of (samples, microphones), and a person's spans in seconds."""
    detector = PersonDetector(summaries, weights) if summaries else None
    selector, samples = ChannelSelector(), 0
    channels: list[int] = []
    for block in blocks:
        if len(block) >= _MIN_SAMPLES // 2 or not channels:
            channels = selector.select((block - block.mean(axis=0)).T)[0][:2]
        samples += len(block)
        if detector:
            # Where there is no pair, the time passes in silence.
            detector.feed(block.T[channels] if len(channels) == 2 else 0 * block.T[[0, 0]])
    if not detector:
        return WakeOrigin.UNKNOWN, []
    spans = [(round(span.start_s, 2), round(min(span.end_s, samples / RATE), 2)) for span in detector.spans]
    judged = len(channels) == 2 and samples >= _MIN_SAMPLES
    return detector.who_said_wake_word() if judged else WakeOrigin.UNKNOWN, spans
