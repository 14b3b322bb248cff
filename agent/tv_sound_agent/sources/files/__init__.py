"""Sound files, read at full speed or played in real time."""

from .recording import Recording

__all__ = ["Recording"]
