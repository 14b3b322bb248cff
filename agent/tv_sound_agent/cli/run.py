"""`run`: listen, and publish."""

from functools import partial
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
    stream_ca_file: options.StreamCaFile = None,
    stream_verify: options.StreamVerify = None,
    mqtt_username: options.Username = None,
    mqtt_password_file: options.PasswordFile = None,
    mqtt_ca_file: options.CaFile = None,
) -> None:
    """Listen to microphones, files or streams. With a broker, tell Home Assistant."""
    microphones = config.microphones_to_use(config_file, context.params)
    from ..service.launch import serve
    from ..sources.choose import open_input

    with state_view([each.name for each in microphones], publishing=bool(microphones[0].mqtt)) as show:
        serve(microphones, partial(open_input, loop=loop), show)
