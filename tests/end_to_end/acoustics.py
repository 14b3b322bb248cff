"""A simulated living room with two microphones, a TV and a sofa. It shares no code with the training's simulator."""

from functools import cache
from pathlib import Path

import numpy as np
import pyroomacoustics
import soundfile
from scipy import signal

from tv_sound_agent.features import RATE

SPEECH = Path(__file__).with_name("speech")
COMMANDS = (SPEECH / "commands.txt").read_text().splitlines()
TV, SOFA = (4.3, 2.9, 1.0), (1.3, 2.0, 1.2)
"""Places in metres: 3.0 m and 1.8 m from the microphones. From both, LVA hears its wake word with a wide margin."""
_SIZE_M, _REVERBERATION_S = (5.0, 4.2, 2.6), 0.35
_MICROPHONES = ((2.371, 0.6, 1.0), (2.429, 0.6, 1.0))
"""58 mm apart, as on a ReSpeaker 2-Mic HAT."""
_LEVEL_DBFS = {TV: -36, SOFA: -30}
_NOISE_DBFS = -68
_TV_LOUDSPEAKER = signal.butter(4, 250, "highpass", fs=RATE, output="sos")
_LESSON_S = 45


@cache
def _impulse_responses(place):
    absorption, order = pyroomacoustics.inverse_sabine(_REVERBERATION_S, _SIZE_M)
    room = pyroomacoustics.ShoeBox(_SIZE_M, RATE, materials=pyroomacoustics.Material(absorption), max_order=order)
    room.add_source(place)
    room.add_microphone_array(np.transpose(_MICROPHONES))
    room.compute_rir()
    return np.stack([response[: int(_REVERBERATION_S * RATE)] for (response,) in room.rir], axis=1)


def heard_from(place, speech):
    """Return (samples, 2): mono speech as the microphones get it from that place."""
    if place == TV:
        speech = signal.sosfilt(_TV_LOUDSPEAKER, speech)
    heard = signal.fftconvolve(speech[:, None], _impulse_responses(place), axes=0)
    return heard * 10 ** (_LEVEL_DBFS[place] / 20) / heard[: len(speech)].std()


def quiet(samples=10 * RATE):
    return np.random.default_rng(0).normal(0, 10 ** (_NOISE_DBFS / 20), (samples, 2))


@cache
def _dialogue():
    heard = heard_from(TV, soundfile.read(SPEECH / "dialogue.ogg")[0])
    return heard + quiet(len(heard))


def lesson():
    """Return the part of the TV's dialogue that the room is learned from."""
    return _dialogue()[: _LESSON_S * RATE]


def programme():
    """Return the rest of it."""
    return _dialogue()[_LESSON_S * RATE :]


def reply():
    """Return 16-bit speech for the satellite's own speaker, which makes it louder than the sofa and the TV."""
    return (soundfile.read(SPEECH / "command-03.ogg", dtype="int16")[0] // 2).tobytes()


def command(number):
    return heard_from(SOFA, soundfile.read(SPEECH / f"command-{number:02}.ogg")[0])
