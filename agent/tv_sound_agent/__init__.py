"""Hears whether a TV or another loudspeaker is playing."""
