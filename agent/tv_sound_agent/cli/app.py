"""The table of commands."""

from typing import Annotated

import typer

from .. import __version__
from .attribute import attribute
from .detect import detect
from .devices import devices
from .doctor import doctor
from .health import health
from .home_assistant_app import home_assistant_app
from .learn import learn
from .run import run
from .setup import setup

# Plain tracebacks: a pretty one could show a local variable that holds the password.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (setup, run, doctor, health, devices, detect, learn, attribute):
    app.command()(command)
app.command(hidden=True)(home_assistant_app)


@app.callback(invoke_without_command=True)
def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Hears whether a TV or another loudspeaker is playing, and tells Home Assistant over MQTT."""
    if version:
        print(__version__)
        raise typer.Exit
