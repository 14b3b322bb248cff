"""A six-channel virtual microphone on a real PulseAudio and a real PipeWire."""

import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from testbed.process import Process, wait_for
from tests.agent import sounds
from tests.agent.listening import fault_of, listen
from tests.agent.running import cli
from tv_sound_agent.contract import Topic
from tv_sound_agent.features import RATE

pytestmark = pytest.mark.slow

ARRAY = "ReSpeaker_4_Mic_Array"
USB_MAP = "front-left,front-right,front-center,lfe,rear-left,rear-right"
ALSA_MAP = "front-left,front-right,rear-left,rear-right,front-center,lfe"


def pactl(*words):
    return subprocess.run(["pactl", *words], capture_output=True, text=True, timeout=30).stdout.strip()


def without_hardware(folder):
    """Return the options that keep WirePlumber to its policy: a profile from 0.5, and before that a file."""
    if not (old := Path("/usr/share/wireplumber/policy.conf")).exists():
        return ["-p", "policy"]
    components = "wireplumber.components = ["
    modules = (f"{{ name = libwireplumber-module-{name}, type = module }}" for name in ("metadata", "default-nodes"))
    defaults = " ".join([components, *modules])
    (folder / old.name).write_text(old.read_text().replace(components, defaults))
    return ["-c", folder / old.name]


class VirtualMicrophone:
    """Each channel carries its own tone."""

    def __init__(self, folder, name, channel_map):
        self._folder, self._name, self._map = folder, name, channel_map
        self._channels = channel_map.count(",") + 1

    def __enter__(self):
        name, layout = self._name, [f"channels={self._channels}", f"channel_map={self._map}"]
        self._stack = ExitStack()
        sink = pactl("load-module", "module-null-sink", f"sink_name=feed{len(name)}", f"rate={RATE}", *layout)
        self._stack.callback(pactl, "unload-module", sink)
        remap = [f"master=feed{len(name)}.monitor", f"master_channel_map={self._map}", "remix=no", *layout]
        described = f"source_properties=device.description=Büro-{name}"
        self._source = pactl("load-module", "module-remap-source", f"source_name={name}", described, *remap)
        (sound := self._folder / f"{name}.raw").write_bytes(sounds.tones(90, self._channels).tobytes())
        play = [f"--device=feed{len(name)}", f"--rate={RATE}", f"--channels={self._channels}", "--latency-msec=300"]
        wait_for(name, lambda: f"\t{name}\t" in pactl("list", "short", "sources"))
        self._stack.enter_context(Process(["pacat", *play, f"--channel-map={self._map}", sound], sound.with_suffix("")))
        return self

    def __exit__(self, *_):
        pactl("unload-module", self._source)
        self._stack.close()


@pytest.fixture(params=["pulseaudio", "pipewire"])
def server(request, tmp_path, monkeypatch, enter):
    """A server of the test's own, which touches no sound card. Its default source is another microphone."""
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    run = Path(enter(tempfile.TemporaryDirectory()))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(run))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{run}/pulse/native")
    if request.param == "pulseaudio":
        modules = ["-L", "module-native-protocol-unix", "-L", "module-stream-restore"]
        enter(Process(["pulseaudio", "-n", "--exit-idle-time=-1", *modules], tmp_path / "server.log"))
    else:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={run}/bus")
        enter(Process(["dbus-daemon", "--session", f"--address=unix:path={run}/bus"], tmp_path / "bus.log"))
        enter(Process(["pipewire"], tmp_path / "server.log"))
        wait_for("PipeWire", lambda: (run / "pipewire-0").exists() and (run / "bus").exists())
        enter(Process(["wireplumber", *without_hardware(tmp_path)], tmp_path / "policy.log"))
        enter(Process(["pipewire-pulse"], tmp_path / "pulse.log"))
    wait_for("the sound server", lambda: pactl("info"))
    enter(VirtualMicrophone(tmp_path, "webcam", "front-left,front-right"))
    pactl("set-default-source", "webcam")
    wait_for("the default source", lambda: pactl("get-default-source") == "webcam", 10)


def test_shared_removed_and_back(server, tmp_path, microphone, start_agent, broker, watcher):
    satellite = ["parec", f"--device={ARRAY}", "--channels=1", "--latency-msec=100"]
    with VirtualMicrophone(tmp_path, ARRAY, USB_MAP), Process(satellite, recorded := tmp_path / "satellite.raw"):
        listing = cli("devices").stdout
        assert "6 channel(s)" in listing
        assert "shared, board respeaker-usb" in listing
        agent = start_agent("--mqtt", broker.url, "--input", ARRAY)
        watcher.until_status("online")
        watcher.until(Topic.STATE, reason="own_sound")
        before = recorded.stat().st_size
        source = microphone(ARRAY)
        assert listen(source)[:2] == [{1}, {3}]
        assert np.fromfile(recorded, np.int16, offset=before - before % 2).any(), "the other recorder still hears"
        removed = time.monotonic()
    watcher.until_status("offline")
    print(f"offline after {(gone_s := time.monotonic() - removed):.1f} s")
    assert ARRAY in fault_of(source)
    agent.says("is it plugged in?")
    assert watcher.latest(Topic.STATUS) == "offline", "the webcam is not taken in its place"
    returned = time.monotonic()
    with VirtualMicrophone(tmp_path, ARRAY, ALSA_MAP):
        watcher.until_status("online")
        print(f"online after {(back_s := time.monotonic() - returned):.1f} s")
        assert listen(source)[:2] == [{1}, {3}], "the channel map is read at every open"
    assert gone_s < 5
    assert back_s < 10


def test_the_default_microphone_stays_the_same_one(server, tmp_path, microphone):
    source = microphone(None)
    assert listen(source) == [{0}, {1}]
    with VirtualMicrophone(tmp_path, ARRAY, USB_MAP):
        pactl("set-default-source", ARRAY)
        for _ in range(3):
            heard = listen(source)
        assert heard == [{0}, {1}]
