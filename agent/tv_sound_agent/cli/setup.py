"""`setup`: writes the config and starts the service. It changes nothing until microphone and broker both work."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import config
from ..config import PROGRAM, Config
from ..errors import AgentError, BrokerError, ConfigError, InputError
from ..storage import write_atomically
from . import devices, options

_USUAL_BROKER = "mqtt://homeassistant.local:1883"


def setup(
    context: typer.Context,
    input: options.Input = None,
    board: options.Board = None,
    exclusive: options.Exclusive = None,
    channels: options.Channels = None,
    stream_ca_file: options.StreamCaFile = None,
    stream_verify: options.StreamVerify = None,
    name: options.Name = None,
    mqtt: options.Mqtt = None,
    mqtt_username: options.Username = None,
    mqtt_password_file: options.PasswordFile = None,
    mqtt_ca_file: options.CaFile = None,
    state_dir: options.StateDir = None,
    config_file: options.ConfigFile = None,
    service: Annotated[bool, typer.Option(help="Install and start the systemd user service.")] = True,
    yes: Annotated[
        bool, typer.Option("--yes", help="Ask nothing: use the flags, the config and the defaults.")
    ] = False,
) -> None:
    """Choose a microphone and a broker, test both, write the config, and start the service."""
    from ..service import systemd

    path = config_file or config.default_path()
    chosen = config.load(path, context.params, required=False)
    if chosen.input or not chosen.microphones:
        chosen = _microphone(chosen, ask=not yes and input is None)
        if not yes and name is None:
            chosen = replace(chosen, name=_ask("name", "Name in Home Assistant", chosen.name))
    for microphone in chosen.each_microphone():
        if microphone.in_table:
            print(f"{microphone.name}:")
            _listen(microphone)
    chosen, password = _broker(chosen, ask=not yes and mqtt is None, retry=not yes and sys.stdin.isatty())
    try:
        if password is not None:
            chosen = replace(chosen, mqtt_password_file=path.absolute().with_suffix(".password"))
            write_atomically(path.with_suffix(".password"), os.fsencode(password))
        config.save(chosen, path)
        print(f"Wrote {path}")
        if service:
            systemd.install(path)
    except OSError as error:
        raise AgentError(f"{error.filename or path}: {error.strerror}") from error
    print("The service runs." if service else f"Start the agent with: {PROGRAM} run --config {path}")
    print("Home Assistant then offers it under Settings > Devices & services.")


def _microphone(chosen: Config, *, ask: bool) -> Config:
    from ..sources import choose
    from ..sources.devices import microphones

    while True:
        if ask:
            chosen = _pick(chosen)
        if chosen.input == config.STANDARD_INPUT:
            raise ConfigError("a service has no standard input; choose a microphone or a URL")
        if chosen.input is None:
            chosen = replace(chosen, input=microphones.find(None).name)
        elif choose.is_file(chosen.input):
            chosen = replace(chosen, input=str(Path(chosen.input).absolute()))
        try:
            _listen(chosen)
        except InputError as error:
            if not ask:
                raise
            print(error, file=sys.stderr)
            continue
        if not ask or typer.confirm("Use this microphone?", default=True):
            return chosen


def _listen(chosen: Config) -> None:
    from .sound_check import check_sound

    print("Listening; say something.")
    check = check_sound(chosen)
    print(f"Heard {', '.join(check.channels)}" + (f"\nNote: {check.advice}" if check.advice else ""))


def _pick(chosen: Config) -> Config:
    found = devices.available()
    numbered = {str(number): device for number, device in enumerate(found, 1)}
    for number, device in numbered.items():
        print(f"{number}. {devices.describe(device)}")
    answer = next((number for number, device in numbered.items() if device.name == chosen.input), "1")
    while (number := typer.prompt("Microphone", default=answer).strip()) not in numbered:
        print(f"Enter a number from 1 to {len(found)}.", file=sys.stderr)
    device = numbered[number]
    question = "No other program, such as a voice satellite, can record from it while the agent runs. Go on?"
    exclusive = device.exclusive and (chosen.exclusive or typer.confirm(question))
    return replace(chosen, input=device.name, exclusive=exclusive)


def _broker(chosen: Config, *, ask: bool, retry: bool) -> tuple[Config, str | None]:
    """Return the config with a working broker, and the password if it still has to be stored."""
    from ..service.folders import state_folders
    from ..service.mqtt import probe
    from ..service.state_dir import StateDir

    password = os.environ.get(config.PASSWORD_VARIABLE) or None
    while True:
        if ask:
            address = _ask("mqtt", "MQTT broker", chosen.mqtt or _USUAL_BROKER)
            user = typer.prompt("User name, or - for none", default=chosen.mqtt_username or "-")
            chosen = replace(chosen, mqtt=address, mqtt_username=None if user == "-" else user)
            if not chosen.mqtt_username:
                chosen, password = replace(chosen, mqtt_password_file=None), None
            else:
                question = "Password" + (" (Enter keeps it)" if password or chosen.mqtt_password_file else "")
                password = typer.prompt(question, default="", show_default=False, hide_input=True) or password
        if not chosen.mqtt:
            raise ConfigError("no broker is set; pass --mqtt mqtt://HOST:PORT")
        agent_id = StateDir(state_folders(chosen.each_microphone(), claim=False)[0]).identity()
        try:
            probe(chosen, password or config.password_of(chosen), agent_id)
        except (BrokerError, ConfigError) as error:
            if not (ask := ask or retry):
                raise
            print(error, file=sys.stderr)
        else:
            print(f"{chosen.mqtt} accepts agent {agent_id}")
            return chosen, password


def _ask(key: str, question: str, default: str) -> Any:
    while True:
        try:
            return config.parse(key, typer.prompt(question, default=default).strip(), "It")
        except ConfigError as error:
            print(error, file=sys.stderr)
