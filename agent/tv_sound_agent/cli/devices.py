"""`devices`: the inputs that the agent can use."""

from typing import TYPE_CHECKING

from .. import boards
from ..errors import InputError

if TYPE_CHECKING:
    from ..sources.devices.device import Device


def devices() -> None:
    """List the microphones. Give `--input` a name from this list."""
    for device in available():
        print(describe(device))


def available() -> list[Device]:
    """Return the inputs, microphones before the monitors of outputs, or raise `InputError` if there are none."""
    from ..sources.devices import microphones

    if not (found := microphones.devices()):
        raise InputError(microphones.why_none())
    return sorted(found, key=lambda device: (not device.default, device.monitor))


def describe(device: Device) -> str:
    """Return a device's name, and on a second line what it is."""
    facts = [
        device.description,
        f"{device.channels} channel(s) at {device.rate} Hz",
        "exclusive" if device.exclusive else "shared" if device.channel_map else "shared if it leads to dsnoop",
        f"board {device.board()}" if device.board() != boards.NONE else "",
        "default" if device.default else "",
        "not a microphone" if device.monitor else "",
    ]
    return f"{device.name}\n    {', '.join(filter(None, facts))}"
