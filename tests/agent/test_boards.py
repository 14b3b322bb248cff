"""Channel presets, and samples from a pipe."""

import io
import logging
import os
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tests.agent import sounds
from tests.agent.pipelines import pipeline
from tv_sound_agent import boards
from tv_sound_agent.blocks import Seconds
from tv_sound_agent.channels import ChannelSelector
from tv_sound_agent.contract import Reason
from tv_sound_agent.errors import InputError
from tv_sound_agent.features import RATE
from tv_sound_agent.sources import pcm
from tv_sound_agent.sources.block_maker import BlockMaker
from tv_sound_agent.sources.pipes import pipe
from tv_sound_agent.sources.pipes.recorder import BACKLOG_S, Recorder


@pytest.mark.parametrize(
    ("board", "channels", "microphones"),
    [
        ("none", 3, [0, 1, 2]),
        ("none", 4, [0, 2, 1, 3]),
        ("none", 6, [0, 1, 2, 3, 4, 5]),
        ("respeaker-2mic", 2, [0, 1]),
        ("respeaker-4mic", 4, [0, 2, 1, 3]),
        ("respeaker-usb", 6, [1, 3, 2, 4]),
        ("respeaker-usb", 1, [0]),
        ("xvf3800", 6, [2, 4, 3, 5]),
        ("xvf3800", 2, [1]),
        ("respeaker-lite", 2, [0]),
        ("satellite1", 2, [0]),
    ],
)
@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_presets_pick_and_never_mix(board, channels, microphones, rate):
    block = BlockMaker(rate, channels, board).make(sounds.tones(1, channels, rate))
    assert block.layout.microphones == tuple(microphones)
    (second,) = Seconds().feed(block)
    pair = second.prepared(ChannelSelector().step(second).pair)
    assert sounds.tones_in(pair.samples.T) == [{channel} for channel in microphones[:2]]


@pytest.mark.parametrize(
    ("name", "board"),
    [
        ("alsa_input.usb-SEEED_ReSpeaker_4_Mic_Array__UAC1.0_-00.multichannel-input", "respeaker-usb"),
        ("reSpeaker XVF3800 4-Mic Array: USB Audio", "xvf3800"),
        ("seeed-4mic-voicecard: bcm2835-i2s-ac10x-codec0", "respeaker-4mic"),
        ("Built-in Audio (seeed2micvoicec)", "respeaker-2mic"),
        ("ReSpeaker Lite Analog Stereo", "respeaker-lite"),
        ("USB PnP Sound Device", "none"),
    ],
)
def test_boards_are_known_by_name(name, board):
    assert boards.recognise(name) == board


def test_a_card_profile_that_mixes_the_channels_is_refused():
    with pytest.raises(InputError, match="multichannel profile"):
        BlockMaker(RATE, 3, "respeaker-usb")


def test_silent_raw_channels_fall_back_to_the_processed_one(caplog):
    samples = sounds.tones(1, 6)
    samples[:, 2:] = 0
    assert sounds.tones_in(sounds.microphones_of([BlockMaker(RATE, 6, "xvf3800").make(samples)])) == [{1}]
    assert "raw channels are all zeros" in caplog.text


def test_the_satellites_own_sound_is_not_tv():
    tv = sounds.read(sounds.TV)
    board = tv[:, [0, 0, 0, 1, 1, 0]]

    def states():
        return pipeline().feed(BlockMaker(RATE, 6, "respeaker-usb").make(board))

    assert {(state.playing, state.reason) for state in states()} == {(False, Reason.OWN_SOUND)}
    board[:, 5] = 0
    assert states()[-1].playing


@given(st.lists(st.integers(1, 400), max_size=12), st.sampled_from(["RAW", "WAV", "WAVEX"]), st.booleans())
def test_a_pipe_gives_the_same_samples_however_they_are_cut(cuts, container, deep):
    samples, content = sounds.hiss(0.02, 6, steps=3000), io.BytesIO()
    soundfile.write(content, samples, RATE, "PCM_24" if deep and container != "RAW" else "PCM_16", format=container)
    content.seek(0)
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"), os.fdopen(writing, "wb", 0) as writer:
        source, blocks = pipe.Pipe(reading, pcm.Format(RATE, 6 if container == "RAW" else 1), "none"), []
        for size in [*cuts, -1]:
            writer.write(content.read(size))
            source.receive(1)
            blocks.append(source.take())
    np.testing.assert_array_equal(sounds.microphones_of(blocks), samples / 32768)


def test_overruns_drop_the_oldest_and_are_logged_at_their_start_and_end(caplog, monkeypatch, enter):
    caplog.set_level(logging.INFO)
    reading, writing = os.pipe()
    enter(os.fdopen(reading, "rb"))
    writer = enter(os.fdopen(writing, "wb", 0))
    source = Recorder(SimpleNamespace(output=reading, read_errors=str), pcm.Format(RATE, 1), "none")
    samples = sounds.hiss(BACKLOG_S + 2, 1, steps=3000)
    for _ in range(50):
        writer.write(samples.tobytes())
        np.testing.assert_array_equal(source.read().samples, samples[2 * RATE :])
    monkeypatch.setattr("tv_sound_agent.faults.time", type("Later", (), {"monotonic": lambda: float("inf")}))
    source.read()
    assert len(caplog.messages) == 2
    assert "100 s of sound were dropped" in caplog.messages[1]
