"""Connects the decisions in `gate` to Home Assistant's satellites, controls, storage and pipelines."""
