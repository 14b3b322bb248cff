"""A simulator of homes.

Both classes share voices, rooms, distances and levels, so that a model can learn only what truly differs:
the loudspeaker, the production of the programme, and a source that stays exactly in place.
"""
