"""Simulates homes, trains the detectors and evaluates them. Not part of the wheel."""
