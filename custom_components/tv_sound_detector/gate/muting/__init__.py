"""Mute mode: moves a satellite's controls while the TV plays, and restores them afterwards."""
