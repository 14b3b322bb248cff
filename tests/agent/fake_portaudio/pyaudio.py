"""Stands in for PyAudio, with the sound cards in the JSON file that FAKE_CARDS names. A test may change that file."""

import json
import os
import time
from pathlib import Path

paALSA = paInt16 = 8  # noqa: N816


def _cards():
    return json.loads(Path(os.environ["FAKE_CARDS"]).read_text())


class PyAudio:
    def __init__(self):
        self._cards = _cards()

    def get_device_count(self):
        return len(self._cards)

    def get_host_api_info_by_index(self, _):
        return {"type": paALSA, "defaultInputDevice": 0}

    def get_device_info_by_index(self, index):
        card = self._cards[index]
        name = card["name"] if card.get("plugin") else f"{card['name']} (hw:{index},0)"
        channels = 128 if card.get("plugin") else card["channels"]
        return {
            "index": index,
            "name": name,
            "hostApi": 0,
            "maxInputChannels": channels,
            "defaultSampleRate": card["rate"],
        }

    def open(self, rate, channels, _format, *, input_device_index, **_):
        card = self._cards[input_device_index]
        if card.get("busy"):
            raise OSError(-9985, "Device unavailable")
        if (rate, channels) != (card["rate"], card["channels"]):
            raise OSError(-9997, "Invalid sample rate")
        return _Stream(card)


class _Stream:
    def __init__(self, card):
        self._card = card

    def read(self, frames, **_):
        if self._card not in _cards():
            time.sleep(600)  # As PortAudio can, when a device is unplugged.
        time.sleep(frames / self._card["rate"])
        return Path(self._card["sound"]).read_bytes()[: frames * self._card["channels"] * 2]
