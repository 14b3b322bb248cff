"""Hears whether a TV or another loudspeaker is playing."""

__version__ = "0.2.0"
