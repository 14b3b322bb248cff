"""What can wake a detection loop before the next second is due."""

from enum import Enum, auto
from queue import SimpleQueue

from ..contract import Command


class Signal(Enum):
    """An event that carries no data."""

    STOP = auto()
    CONNECTED = auto()
    """The broker answers, for the first time or again."""
    INVALID_COMMAND = auto()
    FOREIGN_STATE = auto()
    """Another agent publishes under our id."""
    WRONG_STATUS = auto()
    """The broker holds another status than the one we last sent, such as an earlier run's last will."""


Event = Signal | Command
EventQueue = SimpleQueue[Event]
