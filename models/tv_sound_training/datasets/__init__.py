"""Simulated scenes, turned into features by the agent's own front end."""
