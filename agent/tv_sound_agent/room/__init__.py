"""Learns where the loudspeakers of one room stand, and recognises them by their place.

Start at `room.py`. The model card, `models/README.md`, explains the terms: signature, ripple, place and bearing.
Most of the tuned numbers here were chosen on simulated validation homes and on real recordings.
"""
