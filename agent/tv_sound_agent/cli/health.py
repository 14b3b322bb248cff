"""`health`: asks the running agent whether it works. A container's health check runs this."""

import typer

from .. import config
from ..errors import AgentError
from . import options


def health(context: typer.Context, config_file: options.ConfigFile = None, state_dir: options.StateDir = None) -> None:
    """Succeed if the running agent is judging sound from at least one microphone, and is stuck on none."""
    from ..service.health import ask

    folder = config.load(config_file, context.params).state_dir
    if (microphones := ask(folder)) is None:
        raise AgentError(f"no agent is running with the state folder {folder}")
    for microphone in microphones:
        print(microphone)
    # A restart does not bring back a missing camera, and would disturb the other rooms.
    if any(each.stuck for each in microphones) or not any(each.hearing for each in microphones):
        raise typer.Exit(1)
