"""Hears whether a TV or another loudspeaker is playing."""

__version__ = "0.1.0"
