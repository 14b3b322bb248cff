"""A real broker, Home Assistant and agent on loopback, for the demo and the tests."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
RECORDINGS = REPOSITORY / "tests" / "fixtures"
LOOPBACK = "127.0.0.1"
