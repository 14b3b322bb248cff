"""The voice gate's decisions. Plain Python: time is an argument, and nothing here knows Home Assistant."""
