"""Identity, settings and the room profile on a disk that cannot be trusted."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from tv_sound_agent import contract
from tv_sound_agent.contract import Settings
from tv_sound_agent.room import profile_file as profiles
from tv_sound_agent.service.state_dir import StateDir


def test_the_identity_is_stored_and_owes_nothing_to_the_machine(tmp_path):
    first = StateDir(tmp_path / "a").identity()
    (tmp_path / "a").rename(tmp_path / "moved")
    assert StateDir(tmp_path / "moved").identity() == first
    assert StateDir(tmp_path / "a").identity() != first
    assert contract.AGENT_ID.fullmatch(first)


@pytest.mark.parametrize("content", [b"", b"\0\0\xff", b"[]", b'{"id": "a/#", "model": 1}'])
def test_damaged_files_are_named_and_replaced(tmp_path, caplog, content):
    for name in ("identity.json", "settings.json"):
        (tmp_path / name).write_bytes(content)
    store = StateDir(tmp_path)
    assert store.settings() == Settings()
    assert store.identity() == store.identity()
    assert [message.split()[0] for message in caplog.messages] == [
        str(tmp_path / "settings.json"),
        str(store.identity_path),
    ]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failing_disk_keeps_the_old_settings_and_a_steady_identity(tmp_path, monkeypatch, caplog, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    store = StateDir(tmp_path)
    store.save_settings(Settings(on_delay_s=9))
    monkeypatch.setattr(os, "fsync", fail)
    store.save_settings(Settings(on_delay_s=1))
    assert store.settings().on_delay_s == 9
    assert store.identity() == store.identity()
    assert [path.name for path in tmp_path.iterdir()] == ["settings.json"]
    assert len(caplog.messages) == 1


def test_kill_9_never_leaves_a_file_that_fails_to_load(tmp_path, profile, caplog):
    # Forking spares each of the 100 writers the start of Python.
    writers = """
import itertools, os, random, signal, sys, time
from pathlib import Path
from tv_sound_agent.contract import Settings
from tv_sound_agent.room import profile_file as profiles
from tv_sound_agent.service.state_dir import StateDir

store, profile, chance = StateDir(Path(sys.argv[1])), profiles.load(Path(sys.argv[2])), random.Random(0)

def write(turn):
    store.save_settings(Settings(on_delay_s=9 + turn % 100))
    profiles.save(store.room_path, profile)

write(0)
for _ in sys.stdin:
    if not (writer := os.fork()):
        for turn in itertools.count():
            write(turn)
    time.sleep(chance.uniform(0.002, 0.04))
    os.kill(writer, signal.SIGKILL)
    print(os.waitpid(writer, 0)[1], flush=True)
"""
    store = StateDir(tmp_path / "state")
    command = [sys.executable, "-c", writers, store.folder, profile]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as killer:
        for _ in range(100):
            killer.stdin.write(b"\n")
            assert int(killer.stdout.readline()) == signal.SIGKILL
            assert store.settings().on_delay_s >= 9
            assert profiles.load(store.room_path).places
    assert not caplog.messages
    assert len(list(store.folder.iterdir())) > 2, "some kills came in the middle of a write"
    store.remove_temporary_files()
    assert sorted(path.name for path in store.folder.iterdir()) == ["room.json", "settings.json"]
