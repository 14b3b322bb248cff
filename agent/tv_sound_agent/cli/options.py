"""Options that several commands share. Config keys are `None` when not given, and `config` checks them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import boards


def _option(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text, show_default=False)


Files = Annotated[list[str], Argument(metavar="FILE...", help="WAV, FLAC, Ogg, MP3, or anything that ffmpeg reads.")]
Json = Annotated[bool, Option("--json", help="Print one line of JSON for each file.")]
Room = Annotated[Path | None, _option("--room", "PROFILE", "A room profile made by `learn`.")]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", envvar="TV_SOUND_CONFIG", help="The config file to use.")
]
Name = Annotated[str | None, _option("--name", "NAME", "The device's name in Home Assistant.")]
Input = Annotated[str | None, _option("--input", "DEVICE|FILE|URL|-", "What to listen to.")]
Board = Annotated[str | None, _option("--board", "BOARD", f"Channel preset: {', '.join(boards.CHOICES)}.")]
Exclusive = Annotated[
    bool | None, Option("--exclusive/--shared", help="Whether the agent may shut others out of the microphone.")
]
Rate = Annotated[str | None, _option("--rate", "HZ", "Sample rate of raw standard input.")]
Channels = Annotated[str | None, _option("--channels", "N", "Channels of raw standard input or of an ALSA plugin.")]
StreamCaFile = Annotated[str | None, _option("--stream-ca-file", "FILE", "A camera's own certificate, to trust it.")]
StreamVerify = Annotated[
    bool | None, Option("--stream-verify/--no-stream-verify", help="Whether to verify a stream's TLS certificate.")
]
StateDir = Annotated[str | None, _option("--state-dir", "DIR", "Where identity, settings and room profile are kept.")]
Mqtt = Annotated[str | None, _option("--mqtt", "mqtt://HOST:PORT", "The broker; mqtts:// for TLS.")]
Username = Annotated[str | None, _option("--mqtt-username", "USER", "The broker's user name.")]
PasswordFile = Annotated[str | None, _option("--mqtt-password-file", "FILE", "A private file with the password.")]
CaFile = Annotated[str | None, _option("--mqtt-ca-file", "FILE", "The certificate that signed the broker's.")]
