"""Learns where the loudspeakers of one room stand, and recognises them by their place."""
