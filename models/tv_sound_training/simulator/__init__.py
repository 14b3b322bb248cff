"""A simulator of homes.

Both classes share voices, rooms, distances and levels, so that a model can learn only what truly differs:
the loudspeaker, the production of the programme, and a source that stays exactly in place.

A sound "at 0 dB" has an RMS of 1 in its active part (see `dsp.at_level`). `size` is a length in samples.
The order of the random draws decides every scene, so changing it changes the training data and the reported figures.
"""
