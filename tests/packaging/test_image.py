"""The container image, as the Compose file runs it and as the Home Assistant app does."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from testbed import RECORDINGS, REPOSITORY
from testbed.broker import Broker
from testbed.home_assistant import home_assistant
from testbed.process import Process, wait_for
from tests.agent.cameras import RtspCamera, serving
from tests.agent.running import Watcher
from tests.packaging.commands import run
from tests.packaging.image import Container, Images, compose_service
from tests.packaging.supervisor import mosquitto_service, supervisor
from tv_sound_agent import __version__
from tv_sound_agent.contract import Topic

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

LOGIN = ("tv-sound", "hunter2 #ü")
NO_DOWNLOAD = {"TV_SOUND_YAMNET": "none"}
# Not the image's own, as on a machine where Linux Voice Assistant's user is not the first.
USER_ID = 1234


@pytest.fixture(scope="module")
def images(clone, tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, ["buildah", "mmdebstrap", "pulseaudio"])):
        pytest.skip("needs root, buildah, mmdebstrap and pulseaudio")
    images = Images(folder := tmp_path_factory.mktemp("images"))
    images.make_base("base")
    images.build(clone, f"agent:{__version__}", BASE="localhost/base")
    images.build(clone / "app", "app", IMAGE="localhost/agent", BUILD_VERSION=__version__)
    yield images
    shutil.rmtree(folder)


@pytest.fixture
def enter():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def folder(enter):
    """A folder that other users can enter, unlike pytest's."""
    path = Path(enter(tempfile.TemporaryDirectory()))
    path.chmod(0o755)
    return path


@pytest.fixture
def broker(tmp_path, enter):
    """It checks the password of whoever gives a user name."""
    run("mosquitto_passwd", "-b", "-c", tmp_path / "passwords", *LOGIN)
    return enter(Broker(tmp_path, f"allow_anonymous true\npassword_file {tmp_path}/passwords"))


@pytest.fixture
def sound_server(folder, tmp_path, enter):
    """PulseAudio, with a TV playing into its one microphone."""
    (runtime := folder / "runtime/pulse").mkdir(parents=True)
    modules = [
        f"module-native-protocol-unix auth-anonymous=1 socket={runtime}/native",
        "module-null-sink sink_name=room channels=2 rate=16000 norewinds=1",
        "module-remap-source master=room.monitor source_name=mic",
    ]
    alone = ["env", f"HOME={tmp_path}", f"XDG_RUNTIME_DIR={tmp_path}", f"PULSE_SERVER=unix:{runtime}/native"]
    server = [*alone, "pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
    enter(Process(server, tmp_path / "pulseaudio.log"))
    wait_for("the microphone", lambda: b"mic" in subprocess.run([*alone, "pactl", "list"], capture_output=True).stdout)
    tv = soundfile.read(RECORDINGS / "tv_lesson.flac", dtype="int16")[0]
    (tmp_path / "tv.raw").write_bytes(np.tile(tv, (20, 1)).tobytes())
    play = [*alone, "pacat", "--device=room", "--rate=16000", "--latency-msec=300", tmp_path / "tv.raw"]
    player = enter(Process(play, tmp_path / "pacat.log"))
    return SimpleNamespace(runtime=runtime.parent, client=alone, player=player)


def test_compose_shares_the_microphone_reaches_home_assistant_and_keeps_its_state(
    images, sound_server, broker, folder, tmp_path, enter
):
    dot_env = {
        "LVA_USER_ID": USER_ID,
        "LVA_XDG_RUNTIME_DIR": sound_server.runtime,
        "LVA_PULSE_SERVER": sound_server.runtime / "pulse/native",
        "TV_SOUND_NAME": "Lounge",
        "TV_SOUND_MQTT": broker.url,
        "TV_SOUND_MQTT_USERNAME": LOGIN[0],
    }
    service, secrets = compose_service(REPOSITORY / "docker/docker-compose.override.yml", dot_env)
    (secret,) = service["secrets"]
    (password := folder / secrets[secret]["file"]).write_text(f"{LOGIN[1]}\n")
    password.chmod(0o444)
    (data := folder / "tv_sound_data").mkdir()
    volumes = [*(folder / volume for volume in service["volumes"]), f"{password}:/run/secrets/{secret}:ro"]

    def new_container():
        environment = service["environment"] | NO_DOWNLOAD
        return Container(images, f"agent:{__version__}", tmp_path / "agent.log", environment, volumes, service["user"])

    api = enter(home_assistant(tmp_path / "hass", broker)).api
    satellite = [*sound_server.client, "parec", "--device=mic", "--latency-msec=100"]
    enter(Process(satellite, recorded := tmp_path / "satellite.raw"))
    watcher = enter(Watcher(broker.port, agent_id="+"))
    container = new_container()
    assert container.config["User"] == "1000:1000"
    # Docker gives a new volume the mode of the image's folder.
    shutil.copymode(container.files / "data", data)
    shutil.copy(RECORDINGS / "tv_lesson.flac", data)
    container.execute("tv-sound-agent", "learn", "--tv", "/data/tv_lesson.flac", "--out", "/data/state/room.json")
    with container:
        entry = api.accept_agent(container)
        sensor, off_delay = api.entity(entry, "binary_sensor"), api.entity(entry, "number", "off_delay_s")
        api.wait_for_state(sensor, "on")
        before = recorded.stat().st_size
        assert container.agent_process().uids().real == USER_ID
        assert container.health_check() == "Lounge is listening\n"
        identity = (data / "state/identity.json").read_text()
        api.call("number.set_value", off_delay, value=9)
        watcher.until(Topic.SETTINGS, off_delay_s=9)
        assert np.fromfile(recorded, np.int16, offset=before - before % 2).any(), "the other recorder still hears"
    assert container.popen.returncode == 0
    api.wait_for_state(sensor, "unavailable")
    watcher.messages.clear()
    with new_container() as container:
        assert watcher.until(Topic.ROOM)["sources"] == 1
        assert watcher.until(Topic.SETTINGS)["off_delay_s"] == 9
        api.wait_for_state(sensor, "on")
        assert (data / "state/identity.json").read_text() == identity
        sound_server.player.stop()
        with pytest.raises(subprocess.CalledProcessError):
            wait_for("the health check to fail", lambda: not container.health_check())


@pytest.mark.parametrize("cameras", [False, True], ids=["nothing typed", "a microphone and a camera"])
def test_the_app(cameras, images, sound_server, broker, folder, tmp_path, enter):
    camera = f"rtsp://me:a#b@{enter(serving(RtspCamera, login='me:a#b'))}/stream"
    listed = [{"name": "Den"}, {"name": "Porch", "input": camera}] if cameras else []
    api = enter(supervisor(folder / "data", {"microphones": listed}))
    (folder / "client.conf").write_text("default-server = unix:///run/audio/pulse/native\nautospawn = no\n")
    volumes = [
        f"{folder}/data:/data",
        f"{sound_server.runtime}:/run/audio:ro",
        f"{folder}/client.conf:/etc/pulse/client.conf:ro",
    ]
    watcher = enter(Watcher(broker.port, agent_id="+"))
    app = enter(Container(images, "app", tmp_path / "app.log", api.environment | NO_DOWNLOAD, volumes))
    wait_for("the wait for a broker", lambda: app.running() and "offers no MQTT broker" in app.output())
    api.mqtt = mosquitto_service(broker.port, *LOGIN)
    names = ["Den", "Porch"] if cameras else ["TV Sound Detector"]
    wait_for("each device", lambda: app.running() and watcher.all(Topic.STATUS).count("online") == len(names))
    wait_for("the TV", lambda: any(state["playing"] for state in watcher.all(Topic.STATE)))
    assert {info["name"] for info in watcher.all(Topic.INFO)} == set(names)
    assert f"u'{LOGIN[0]}'" in broker.output()
    assert app.health_check().splitlines() == [f"{name} is listening" for name in names]
    assert app.agent_process().uids() == (1000, 1000, 1000)
    assert "hunter2" not in app.output()
