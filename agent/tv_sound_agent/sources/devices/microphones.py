"""Finds a microphone by its name, afresh at every open, and never takes another one in its place."""

from ...config import DEFAULT_INPUT, PROGRAM, Config
from ...errors import InputError
from ..pipes.recorder import Recorder
from . import portaudio, pulse
from .device import Device

_SEE_DEVICES = f"`{PROGRAM} devices` lists the inputs"


def devices() -> list[Device]:
    """Return the sound server's sources, or without a server PortAudio's inputs."""
    sources = pulse.devices()
    return portaudio.devices() if sources is None else sources


def why_none() -> str:
    """Return what to do when no input is listed."""
    if pulse.devices() is not None:
        return "the sound server has no microphone; plug one in"
    if portaudio.holders():
        return f"the microphone is busy: {portaudio.busy_advice()}"
    alsa = "ALSA lists no input" if portaudio.installed() else "PyAudio is not installed (scripts/install --alsa)"
    return f"no PipeWire or PulseAudio answers `pactl info` for this user, and {alsa}"


def find(name: str | None) -> Device:
    """Return the input with this name or description, or the system's default."""
    listed = devices()
    matches = [device for device in listed if name in (device.name, device.description)]
    if not matches and name in (None, DEFAULT_INPUT):
        # A server without a microphone at its start keeps the monitor of an output as its default.
        served = [device for device in listed if device.channel_map and not device.monitor]
        matches = [device for device in listed if device.default] or (served if len(served) == 1 else [])
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{len(matches)} inputs have this name; {_SEE_DEVICES}")
    if not listed:
        raise InputError(f"not found: {why_none()}")
    if name in (None, DEFAULT_INPUT):
        raise InputError(f"there is none; choose one as the input ({_SEE_DEVICES})")
    if listed[0].channel_map is None and portaudio.holders():
        raise InputError(f"it is unplugged, or busy: {portaudio.busy_advice()}")
    raise InputError(f"no input or file has this name; is it plugged in? {_SEE_DEVICES}")


class MicrophoneOpener:
    """Opens one microphone again and again. Without a name, that is whichever was the default at first."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._name = config.input

    def start(self) -> Recorder:
        """Start recording."""
        device = find(self._name)
        self._name = device.name
        board = device.board(self._config.board)
        if device.channel_map is not None:
            return pulse.PulseRecorder(device, board)
        if device.exclusive and not self._config.exclusive:
            raise InputError(
                "recording from this hardware would shut the voice satellite out; share it through "
                "PipeWire, PulseAudio or dsnoop, or pass --exclusive if nothing else needs it"
            )
        return portaudio.PortAudioRecorder(device, board, self._config.channels)
