"""The options of an agent: one TOML file, overridden by the environment and then by flags."""

import json
import os
import socket
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import boards
from .contract import MAX_TEXT_LENGTH
from .errors import ConfigError
from .storage import write_atomically

VERSION = 1
PROGRAM = "tv-sound-agent"
PASSWORD_VARIABLE = "TV_SOUND_MQTT_PASSWORD"
LOWEST_RATE, HIGHEST_RATE = 16_000, 384_000
MOST_CHANNELS = 32


def config_home() -> Path:
    """Return the folder of the user's configuration files."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / PROGRAM


@dataclass(frozen=True)
class Config:
    """Everything that is set on the satellite. Thresholds and delays are set from Home Assistant instead."""

    name: str = field(default_factory=socket.gethostname)
    input: str | None = None
    board: str = boards.AUTO
    exclusive: bool = False
    rate: int = LOWEST_RATE
    channels: int | None = None
    state_dir: Path = field(default_factory=_state_dir)
    mqtt: str | None = None
    mqtt_username: str | None = None
    mqtt_password_file: Path | None = None
    mqtt_ca_file: Path | None = None


def _text(value: Any, longest: int = 4096) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= longest or any(c < " " or c == "\x7f" for c in value):
        raise ValueError
    return value


def _name(value: Any) -> str:
    return _text(value, MAX_TEXT_LENGTH).encode().decode()


def _path(value: Any) -> Path:
    return Path(_text(value)).expanduser()


def _choice(choices: Mapping[str, object]) -> Callable[[Any], object]:
    return lambda value: choices[str(value).lower()]


def _whole(lowest: int, highest: int) -> tuple[str, Callable[[Any], int]]:
    def parse(value: Any) -> int:
        if not lowest <= (number := int(str(value))) <= highest:
            raise ValueError
        return number

    return f"a whole number from {lowest} to {highest}", parse


def _broker(value: Any) -> str:
    url = urlsplit(text if "://" in (text := _text(value)) else f"mqtt://{text}")
    if url.scheme not in ("mqtt", "mqtts") or "@" in text or url.path.strip("/") or url.port == 0:
        raise ValueError
    if not (url.hostname or "").encode("idna") or " " in text:
        raise ValueError
    return url.geturl()


_KEYS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "name": (f"one line of 1 to {MAX_TEXT_LENGTH} characters", _name),
    "input": ("a device name, a file, a URL or -", _text),
    "board": (f"one of {', '.join(boards.CHOICES)}", _choice({board: board for board in boards.CHOICES})),
    "exclusive": ("true or false", _choice({"true": True, "1": True, "false": False, "0": False})),
    "rate": _whole(LOWEST_RATE, HIGHEST_RATE),
    "channels": _whole(1, MOST_CHANNELS),
    "state_dir": ("the path of a folder", _path),
    "mqtt": (
        "mqtt://HOST[:PORT] or mqtts://HOST[:PORT]; the login goes in mqtt_username, "
        f"and in mqtt_password_file or {PASSWORD_VARIABLE}",
        _broker,
    ),
    "mqtt_username": (f"one line of 1 to {MAX_TEXT_LENGTH} characters", _name),
    "mqtt_password_file": ("the path of a file", _path),
    "mqtt_ca_file": ("the path of a file", _path),
}


def parse(key: str, value: object, origin: str, folder: Path = Path()) -> Any:
    """Return one option's value. The error never quotes it, since it may be a misplaced password."""
    allowed, convert = _KEYS[key]
    try:
        result = convert(value)
    except (ValueError, KeyError, RuntimeError):
        raise ConfigError(f"{origin} must be {allowed}") from None
    return folder.absolute() / result if isinstance(result, Path) else result


def default_path() -> Path:
    """Return where the config file is when none is named."""
    return config_home() / PROGRAM / "config.toml"


def load(path: Path | None, flags: Mapping[str, object], *, required: bool = True) -> Config:
    """Return the options in force. A file that was named is `required` to exist; a flag of `None` was not given."""
    file = path or default_path()
    values = _read(file) if (path and required) or file.exists() else {}
    for key in _KEYS:
        if value := os.environ.get(variable := f"TV_SOUND_{key.upper()}"):
            values[key] = parse(key, value, variable)
        if flags.get(key) is not None:
            values[key] = parse(key, flags[key], f"--{key.replace('_', '-')}")
    return Config(**values)


def save(config: Config, path: Path) -> None:
    """Write a config file that only its owner can read. Raises `OSError`."""
    values = {"version": VERSION} | {key: value for key, value in asdict(config).items() if value is not None}
    # JSON's strings, whole numbers and booleans are valid TOML.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}\n" for key, value in values.items()]
    write_atomically(path, "".join(lines).encode())


def password_of(config: Config) -> str | None:
    """Return the broker's password from the environment, or else from its private file."""
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if (path := config.mqtt_password_file) is None:
        return None
    password = _read_text(path).rstrip("\n")
    if path.stat().st_mode & 0o077:
        raise ConfigError(f"{path}: other users can read this password; run: chmod 600 {path}")
    return password


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: save this file as UTF-8") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(_read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f'{path}: {error}; each line must read like name = "Living room"') from error
    if table.pop("version", VERSION) != VERSION:
        raise ConfigError(f"{path}: version must be {VERSION}")
    if unknown := sorted(table.keys() - _KEYS.keys()):
        raise ConfigError(f"{path}: {unknown[0]} is not a key; the keys are {', '.join(_KEYS)}")
    return {key: parse(key, value, f"{path}: {key}", path.parent) for key, value in table.items()}
