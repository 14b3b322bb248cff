"""What the detection loop needs from any input."""

from typing import Protocol

from ..blocks import Block


class EndOfInput(Exception):  # noqa: N818 - the end of a file is no error
    """A file or standard input has ended. The text, if any, is advice for the user."""


class AudioInput(Protocol):
    """Sound that arrives as time passes. It is polled, so that the agent sleeps until it needs the sound."""

    @property
    def label(self) -> str:
        """What to call it in a log. Never holds a credential."""

    @property
    def longest_wait_s(self) -> float:
        """How long it can go unread."""

    def read(self) -> Block | None:
        """Return what has arrived since the last call. Raises `InputError` for as long as there is a fault."""

    def close(self) -> None:
        """Release everything."""
