"""Logs the faults of an audio input."""

from ..contract import MicrophoneHealth
from ..errors import InputError
from ..faults import LastingFault

ADVICE = {
    MicrophoneHealth.SILENT: "gives only zeros; check its mute switch, its capture volume and the board's firmware",
    MicrophoneHealth.DEAD_CHANNEL: "has a dead channel; going on without it, in mono if one is left",
    MicrophoneHealth.DUPLICATED_CHANNEL: "has one signal on two channels; dropping the copy, in mono if one is left",
    MicrophoneHealth.CLIPPING: "is clipping; lower its capture volume",
}


class InputLog:
    """Logs each fault when it starts and when it ends."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._missing = LastingFault("Sound arrives again")
        self._unhealthy = LastingFault("The microphone is healthy again", settle_s=60)

    def missing(self, error: InputError) -> None:
        """Note that the input gives no sound."""
        self._missing.report(f"No sound from {error}")

    def heard(self, health: MicrophoneHealth | None) -> None:
        """Note a whole second of sound."""
        self._missing.clear()
        if health in ADVICE:
            self._unhealthy.report(f"{self._label} {ADVICE[health]}")
        else:
            self._unhealthy.clear()
