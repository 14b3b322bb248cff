"""The options of an agent: one TOML file, overridden by the environment and then by flags."""

import json
import os
import socket
import stat
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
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
DEFAULT_INPUT, STANDARD_INPUT = "default", "-"
# In Hz: the telephone's rate, which most cameras use, and the highest that sound cards offer.
LOWEST_RATE, HIGHEST_RATE = 8_000, 384_000
MAX_CHANNELS = 32
_TABLES = "microphones"
_MICROPHONE_KEYS = ("name", "input", "board", "exclusive", "rate", "channels", "stream_ca_file", "stream_verify")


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
    rate: int = 16_000
    channels: int | None = None
    stream_ca_file: Path | None = None
    stream_verify: bool = True
    state_dir: Path = field(default_factory=_state_dir)
    mqtt: str | None = None
    mqtt_username: str | None = None
    mqtt_password_file: Path | None = None
    mqtt_ca_file: Path | None = None
    microphones: tuple[dict[str, Any], ...] = ()
    """The `[[microphones]]` tables."""
    in_table: bool = False
    """Whether these are the options of one of those tables."""

    def each_microphone(self) -> list[Config]:
        """Return the options of each microphone.

        The keys above the tables are one more microphone if they have an `input`, and otherwise the tables' defaults.
        """
        own = replace(self, microphones=())
        if not self.microphones:
            return [own]
        defaults = {key: getattr(Config(), key) for key in _MICROPHONE_KEYS} if self.input else {}
        tables = [replace(own, **defaults | table, in_table=True) for table in self.microphones]
        found = [own, *tables] if self.input else tables
        names = [each.name for each in found]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ConfigError(f"two microphones are called {repeated[0]}; give each its own name")
        if sum(each.input == STANDARD_INPUT for each in found) > 1:
            raise ConfigError("only one microphone can be standard input")
        return found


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


def _whole_number(lowest: int, highest: int) -> tuple[str, Callable[[Any], int]]:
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


_BOOLEAN = ("true or false", _choice({"true": True, "1": True, "false": False, "0": False}))
_KEYS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "name": (f"one line of 1 to {MAX_TEXT_LENGTH} characters", _name),
    "input": ("a device name, a file, a URL or -", _text),
    "board": (f"one of {', '.join(boards.CHOICES)}", _choice({board: board for board in boards.CHOICES})),
    "exclusive": _BOOLEAN,
    "rate": _whole_number(LOWEST_RATE, HIGHEST_RATE),
    "channels": _whole_number(1, MAX_CHANNELS),
    "stream_ca_file": ("the path of a file", _path),
    "stream_verify": _BOOLEAN,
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
    except ValueError, KeyError, RuntimeError:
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


def microphones_to_use(path: Path | None, flags: Mapping[str, object]) -> list[Config]:
    """Return the options of each microphone. An input given as a flag is the only one."""
    config = load(path, flags)
    return (replace(config, microphones=()) if flags.get("input") else config).each_microphone()


def save(config: Config, path: Path) -> None:
    """Write a config file that only its owner can read. Raises `OSError`."""
    top = {"version": VERSION} | {key: value for key, value in asdict(config).items() if key in _KEYS}
    text = f"\n[[{_TABLES}]]\n".join(_toml(table) for table in (top, *config.microphones))
    write_atomically(path, text.encode())


def _toml(table: Mapping[str, object]) -> str:
    # JSON's strings, whole numbers and booleans are valid TOML.
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}\n"
        for key, value in table.items()
        if value is not None
    )


def password_of(config: Config) -> str | None:
    """Return the broker's password from the environment, or else from its file."""
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if (path := config.mqtt_password_file) is None:
        return None
    password = _read_text(path).rstrip("\n")
    status = path.stat()
    # A container's secret is read-only or another user's, so its mode cannot be changed from here.
    ours_to_change = status.st_uid == os.geteuid() and status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)
    if ours_to_change and status.st_mode & (stat.S_IRGRP | stat.S_IROTH):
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
    return from_table(table, str(path), path.parent)


def from_table(table: dict[str, Any], origin: str, folder: Path) -> dict[str, Any]:
    """Return the checked fields of a `Config`, from the keys of a config file. Relative paths start at `folder`."""
    tables = table.get(_TABLES, [])
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise ConfigError(f"{origin}: write [[{_TABLES}]], with two brackets, above the keys of each microphone")
    values = _parse_keys({key: value for key, value in table.items() if key != _TABLES}, _KEYS, origin, folder)
    microphones = []
    for number, each in enumerate(tables, 1):
        where = f"{origin}: microphone {number}"
        if misplaced := sorted(each.keys() & _KEYS.keys() - {*_MICROPHONE_KEYS}):
            raise ConfigError(f"{where}: {misplaced[0]} is for all microphones; move it above the first [[{_TABLES}]]")
        microphones.append(_parse_keys(each, _MICROPHONE_KEYS, where, folder))
        if not {"name", "input"} <= each.keys():
            raise ConfigError(f"{where} needs a name and an input")
    return values | {_TABLES: tuple(microphones)}


def _parse_keys(table: dict[str, Any], allowed: Collection[str], origin: str, folder: Path) -> dict[str, Any]:
    if unknown := sorted(table.keys() - {*allowed}):
        raise ConfigError(f"{origin}: {unknown[0]} is not a key; the keys are {', '.join(allowed)}")
    return {key: parse(key, value, f"{origin}: {key}", folder) for key, value in table.items()}
