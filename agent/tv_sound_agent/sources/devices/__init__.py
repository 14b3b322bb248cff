"""Microphones on this machine, through PipeWire, PulseAudio or ALSA."""
