"""`run`: listen, and publish."""

from contextlib import closing
from typing import Annotated

from typer import Context, Option

from .. import config
from . import options
from .view import state_view


def run(
    context: Context,
    input: options.Input = None,
    loop: Annotated[bool, Option("--loop", help="Play a file again and again.")] = False,
    mqtt: options.Mqtt = None,
    name: options.Name = None,
    state_dir: options.StateDir = None,
    config_file: options.ConfigFile = None,
    board: options.Board = None,
    exclusive: options.Exclusive = None,
    rate: options.Rate = None,
    channels: options.Channels = None,
    mqtt_username: options.Username = None,
    mqtt_password_file: options.PasswordFile = None,
    mqtt_ca_file: options.CaFile = None,
) -> None:
    """Listen to a microphone, a file or a stream. With a broker, tell Home Assistant."""
    chosen = config.load(config_file, context.params)
    from ..service.launch import serve
    from ..sources.choose import open_source

    with closing(open_source(chosen, loop=loop)) as sound, state_view(publishing=bool(chosen.mqtt)) as show:
        serve(chosen, sound, show)
