"""Measures the smart gate on the real Linux Voice Assistant. It runs only when named: see smart-gate-figures.md."""

import numpy as np
import pytest
import soundfile

from tv_sound_agent.features import RATE

from .acoustics import COMMANDS, TV, programme

TV_WAKES = 20


def ask_all(home, speech, folder):
    """Say every command, and save what the engine got. Return its seconds, and the milliseconds until it began."""
    folder.mkdir()
    seconds, delays_ms = [], []
    for number, text in enumerate(COMMANDS):
        passed = "stt-end" in (run := home.ask(number))
        audio = np.frombuffer(speech.requests[-1] if passed else b"", "<i2")
        soundfile.write(folder / f"{number:02}.wav", audio, RATE)
        (folder / f"{number:02}.txt").write_text(text)
        seconds.append(len(audio) / RATE)
        delays_ms += [1000 * (speech.first_audio_at - run["run-start"]["at"])] * passed
    print(f"{folder.name}: {len(delays_ms)} of {len(COMMANDS)} commands passed, with audio of {np.round(seconds, 1)} s")
    return np.array(seconds), np.array(delays_ms)


def summary(values):
    return "median {:.2f}, 95th percentile {:.2f}, most {:.2f}".format(*np.percentile(values, [50, 95, 100]))


@pytest.mark.timeout(3600)
def test_measure(api, home, speech, tmp_path):
    quiet_s, _ = ask_all(home, speech, tmp_path / "quiet")
    home.sound.repeat(programme())
    ungated_s, ungated_ms = ask_all(home, speech, tmp_path / "tv-without-gate")
    home.set_up({"mode": "smart"}, {}, {})
    home.start_tv()
    api.wait_for_state(home.gate_reason, "screening")
    gated_s, gated_ms = ask_all(home, speech, tmp_path / "tv-with-gate")

    refused_after_s = []
    for _ in range(TV_WAKES):
        home.wake(TV)
        if "stt-end" not in (run := home.finished_run()):
            refused_after_s.append(run["run-end"]["at"] - run["run-start"]["at"])

    for name, seconds in (("without", ungated_s), ("with", gated_s)):
        near = np.sum((seconds > 0) & (seconds - quiet_s <= 2))
        print(f"Audio beyond the quiet room's {name} the gate, in s: {summary(seconds - quiet_s)}; {near} within 2 s")
    print(f"Delay added to a person's request, in ms: {summary(gated_ms - np.median(ungated_ms))}")
    print(f"TV wakes refused: {len(refused_after_s)} of {TV_WAKES}; over after, in s: {summary(refused_after_s)}")
