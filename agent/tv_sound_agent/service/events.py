"""What can wake the listening loop before the next second is due."""

from enum import Enum, auto
from queue import SimpleQueue

from ..contract import Command


class Signal(Enum):
    """News that carries no data."""

    CONNECTED = auto()
    """The broker is there, for the first time or again."""
    STOP = auto()
    REFUSED_COMMAND = auto()
    FOREIGN_STATE = auto()
    """Another agent publishes under our id."""
    FOREIGN_OFFLINE = auto()
    """The will of an earlier run of this agent has arrived late."""


Event = Signal | Command | Exception
"""An exception is one that ended another thread."""
Inbox = SimpleQueue[Event]
