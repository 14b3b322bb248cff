"""Errors whose text is meant for the user."""


class AgentError(Exception):
    """A fault that the user can fix. The text names what failed and what to change."""


class ModelError(AgentError):
    """A model cannot be loaded."""


class InputError(AgentError):
    """A file, microphone or stream gives no usable sound."""


class ConfigError(AgentError):
    """An option has a value that is not allowed."""


class BrokerError(AgentError):
    """The MQTT broker cannot be used."""
