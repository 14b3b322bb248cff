"""The demo: a scene plays to the agent, and Home Assistant reports what it hears."""

import shutil
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
import typer

from tv_sound_agent.features import RATE

from . import RECORDINGS
from .agent import Agent
from .api import Api, ApiError
from .broker import Broker
from .home_assistant import home_assistant

TV_STARTS_S, TV_STOPS_S, SCENE_S = 20, 40, 60
CAPTIONS = {0: "People talk.", TV_STARTS_S: "The TV starts.", TV_STOPS_S: "The TV stops, and people talk again."}

Changes = list[tuple[float, str]]
"""Each state of the sensor, with the second at which it was reported."""


def write_scene(path: Path) -> Path:
    """Join the bundled recordings into the scene."""
    talk, tv = (soundfile.read(RECORDINGS / f"{name}.flac")[0] for name in ("talk", "tv"))
    soundfile.write(path, np.concatenate([talk, tv, talk]), RATE)
    return path


def followed_scene(changes: Changes) -> bool:
    """Return whether the sensor went on once, while the TV played, and off after it."""
    match [change for change in changes if change[1] in ("on", "off")]:
        case [(_, "off"), (on_s, "on"), (off_s, "off")]:
            return TV_STARTS_S <= on_s < TV_STOPS_S <= off_s
    return False


def narrate(api: Api, agent: Agent, captions: dict[int, str], *, once: bool) -> Changes:
    """Accept the agent in Home Assistant, and print the sensor's changes between the captions until the agent ends."""
    started, captioned = time.monotonic(), None
    sensor = api.entity(api.accept_agent(agent), "binary_sensor")
    changes: Changes = []
    with api.subscribe("render_template", template=f"{{{{ states('{sensor}') }}}}") as states:
        while agent.running():
            laps, into_s = divmod(int(time.monotonic() - started), SCENE_S)
            cue_s = max((at_s for at_s in captions if at_s <= into_s), default=None)
            if cue_s is not None and cue_s != captioned and not (once and laps):
                captioned = cue_s
                typer.echo(f"{laps * SCENE_S + cue_s:4d} s  {captions[cue_s]}")
            with suppress(TimeoutError):
                state = states.next_event(timeout_s=0.25)["result"]
                changes.append((time.monotonic() - started, state))
                typer.secho(f"{changes[-1][0]:4.0f} s    Home Assistant: {sensor} is {state}", bold=True)
    return changes


def run(folder: Path, source: str | None, *, once: bool) -> Changes:
    """Start everything in a scratch folder, and stop it all on the way out."""
    typer.echo("Starting mosquitto and Home Assistant...")
    with Broker(folder) as broker, home_assistant(folder / "hass", broker) as hass:
        typer.echo(f"Home Assistant is at {hass.url} (user {hass.username}, password {hass.password}).")
        typer.echo(f"The broker is at {broker.url}, and the logs are in {folder}. Ctrl-C stops everything.\n")
        sound = source or str(write_scene(folder / "scene.wav"))
        options = ["--input", sound, *(["--loop"] if Path(sound).is_file() and not once else [])]
        with Agent(folder / "agent", broker, *options) as agent:
            return narrate(hass.api, agent, {} if source else CAPTIONS, once=once)


def _stop(*_: object) -> None:
    typer.echo("\nStopping...")
    raise KeyboardInterrupt


def main(
    source: Annotated[
        str | None, typer.Option("--input", help="A sound file, or a name from `tv-sound-agent devices`, to listen to.")
    ] = None,
    once: Annotated[
        bool, typer.Option("--once", help="Play once and end. With the scene, fail unless the sensor followed it.")
    ] = False,
) -> None:
    """Start mosquitto, Home Assistant and the agent on a scene in which people talk, a TV starts, and it stops."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, _stop)
    folder = Path(tempfile.mkdtemp(prefix="tv-sound-demo-"))
    try:
        changes = run(folder, source, once=once)
    except (ApiError, ChildProcessError, TimeoutError) as error:
        raise SystemExit(f"The demo failed: {error}\nThe logs are in {folder}.") from error
    except KeyboardInterrupt:
        shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)
    if once and not source:
        if not followed_scene(changes):
            raise SystemExit("The sensor did not follow the scene.")
        typer.echo("The sensor followed the scene.")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(main)
    app(prog_name="scripts/demo")
