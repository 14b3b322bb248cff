"""Learns where the loudspeakers of one room stand, and tells them from people."""

from .room import Room

__all__ = ["Room"]
