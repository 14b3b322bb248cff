"""Memory, threads, descriptors and the room profile over many reconnects. `scripts/soak` runs the long form."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from testbed.process import Process, wait_for
from tests.agent import sounds
from tests.agent.running import ID
from tv_sound_agent.contract import Action, Topic
from tv_sound_agent.features import RATE

HOURS, RECONNECTS = map(float, os.environ.get("SOAK", "0.5 15").split())
WARM_UP_ROUNDS = 3
MAX_GROWTH_MB = 5
PATIENCE_S = 600


def usage(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    # Not VmRSS: when the kernel takes back the pages of libraries, that would hide a leak.
    memory_kb, threads = (int(re.search(rf"{field}:\s*(\d+)", status)[1]) for field in ("RssAnon", "Threads"))
    return np.array([round(memory_kb / 1024, 2), threads, len(list(Path(f"/proc/{pid}/fd").iterdir()))])


@pytest.mark.timeout(300 + 60 * HOURS)
def test_soak(tmp_path, broker, watcher, enter, monkeypatch, profile):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    if yamnet := os.environ.get("SOAK_YAMNET"):
        monkeypatch.setenv("TV_SOUND_YAMNET", yamnet)
    os.mkfifo(fifo := tmp_path / "microphone")
    (tmp_path / "identity.json").write_text(f'{{"version": 1, "id": "{ID}"}}')
    stored = shutil.copy(profile, tmp_path / "room.json")
    command = [sys.executable, Path(__file__).with_name("flood.py"), fifo, broker.url, tmp_path]
    agent = enter(Process(command, tmp_path / "agent.log"))
    evening = np.vstack([sounds.read(sounds.TALK), sounds.read(sounds.TV), sounds.hiss(20)])
    repeats = int(np.ceil(HOURS * 3600 * RATE / RECONNECTS / len(evening)))
    rounds, measured = WARM_UP_ROUNDS + int(RECONNECTS), []
    profile_kb = []
    for index in range(rounds):
        # Opening waits for the agent's next recorder, so every round is measured at the same point.
        with fifo.open("wb") as microphone:
            broker.kill()
            watcher.messages.clear()
            broker.start()
            watcher.until(Topic.INFO, PATIENCE_S)
            measured.append(usage(agent.popen.pid))
            profile_kb.append(stored.stat().st_size // 1000)
            if index % 20 == WARM_UP_ROUNDS - 1:
                print(f"round {index + 1} of {rounds}: {measured[-1]}, profile {profile_kb[-1]} kB", flush=True)
            watcher.command(Action.REFERENCE_ON if index % 2 else Action.REFERENCE_OFF)
            for _ in range(repeats):
                microphone.write(evening)
        wait_for("the source's end", lambda ends=index + 1: agent.output().count("No sound") == ends, PATIENCE_S)
    agent.stop()
    start, end = measured[WARM_UP_ROUNDS - 1], np.max(measured[WARM_UP_ROUNDS:], axis=0)
    heard_s = int(re.search(r"Heard (\d+) s", agent.output())[1])
    print(f"\n{heard_s / 3600:.1f} h, {rounds} reconnects of each; MB, threads and descriptors: {start} -> {end}")
    print(f"The room profile took up to {max(profile_kb)} kB")
    assert max(profile_kb) <= 1.5 * max(profile_kb[: rounds // 2])
    assert heard_s == rounds * repeats * len(evening) // RATE
    assert end[0] - start[0] <= MAX_GROWTH_MB
    assert end[1:].tolist() == start[1:].tolist()
