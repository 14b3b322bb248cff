"""Errors whose text is meant for the user."""


class AgentError(Exception):
    """A fault that the user can mend. The text names what failed and what to change."""


class ModelError(AgentError):
    """A model cannot be loaded."""
