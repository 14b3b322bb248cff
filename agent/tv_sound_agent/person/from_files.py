"""Who spoke in a recording."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..blocks import Block, Seconds
from ..channels import ChannelSelector
from ..contract import WakeOrigin
from ..features import Floats
from .detector import PersonDetector


def attribute(
    blocks: Iterable[Block], summaries: Sequence[Floats], weights: Path
) -> tuple[WakeOrigin, list[tuple[float, float]]]:
    """Return who said the wake word at the end of some blocks, and a person's spans in seconds."""
    detector = PersonDetector(summaries, weights) if summaries else None
    length_s, has_pair = 0.0, False
    for block, pair in _with_pairs(blocks):
        length_s, has_pair = length_s + block.length_s, len(pair) == 2
        if detector:
            # Where there is no pair, the time passes in silence.
            detector.feed(block.only(pair) if has_pair else replace(block, samples=0 * block.samples[:, [0, 0]]))
    if not detector:
        return WakeOrigin.UNKNOWN, []
    detector.finish()
    spans = [(round(span.start_s, 2), round(min(span.end_s, length_s), 2)) for span in detector.spans]
    return detector.who_said_wake_word() if has_pair else WakeOrigin.UNKNOWN, spans


def _with_pairs(blocks: Iterable[Block]) -> Iterator[tuple[Block, tuple[int, ...]]]:
    """Yield all the sound, with the channels to use. A file of under a second has no pair."""
    seconds, selector = Seconds(), ChannelSelector()
    for block in blocks:
        yield from ((second, selector.step(second).pair) for second in seconds.feed(block))
    yield from ((block, selector.choice.pair) for block in seconds.rest)
