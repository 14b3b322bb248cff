"""A stream through ffmpeg."""

import base64
import io
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from testbed import LOOPBACK
from testbed.process import free_port, wait_for
from tests.agent import sounds
from tv_sound_agent.contract import Topic
from tv_sound_agent.sources import ffmpeg


class Camera(BaseHTTPRequestHandler):
    def do_GET(self):
        allowed = self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:hunter2').decode()}"
        self.send_response(200 if allowed else 401)
        self.send_header("WWW-Authenticate", 'Basic realm="camera"')
        self.end_headers()
        if allowed:
            soundfile.write(sound := io.BytesIO(), sounds.tones(4, 2, 48_000), 48_000, format="FLAC")
            self.wfile.write(sound.getvalue())


@pytest.fixture
def camera(enter):
    server = enter(ThreadingHTTPServer((LOOPBACK, 0), Camera))
    threading.Thread(target=server.serve_forever).start()
    yield f"{LOOPBACK}:{server.server_port}"
    server.shutdown()


@pytest.mark.slow
def test_a_stream_is_heard_and_joined_again_and_its_password_shows_nowhere(camera, start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url, "--input", f"http://me:hunter2@{camera}/it's?token=hunter2")
    watcher.until(Topic.STATE, microphone="ok", level_dbfs=-23.8)
    wait_for("the end of the stream", lambda: watcher.all(Topic.STATUS)[-1:] == ["offline"])
    watcher.until_status("online")
    assert f"No sound from http://{camera}: the stream ended" in agent.output()
    assert "hunter2" not in agent.output() + str(watcher.messages)


def test_ffmpeg_does_not_show_the_url_in_the_process_list(camera):
    with closing(ffmpeg.receive(f"http://me:hunter2@{camera}/")) as child:
        command = wait_for("ffmpeg", Path(f"/proc/{child.pid}/cmdline").read_text)
    assert "ffmpeg" in command
    assert "hunter2" not in command


def test_failures_name_the_cause_and_not_the_password(camera, start_agent):
    for folder, url, cause in [
        ("refused", f"http://me:hunter2x@{camera}/", "401 Unauthorized"),
        ("absent", f"rtsp://me:hunter2@{LOOPBACK}:{free_port()}/hunter2", "Connection refused"),
    ]:
        agent = start_agent("--input", url, folder=folder)
        agent.says(cause)
        assert "hunter2" not in agent.output()


@given(st.text("S/?#@:'% ", min_size=1), st.sampled_from(["me:S{}S@host/", "host/a?password=S{}S", "host/S{}S"]))
def test_no_part_of_a_secret_survives_redaction(secret, pattern):
    assert ffmpeg.redact(f"rtsp://{pattern.format(secret)}") in ("rtsp://host", "rtsp://...")
