"""Cameras and other streams, through the real ffmpeg."""

import io
import subprocess
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from testbed import LOOPBACK
from testbed.process import free_port, wait_for
from tests.agent import sounds
from tests.agent.cameras import RtspCamera, WebCamera, certificate, serving
from tests.agent.listening import fault_of, listen
from tv_sound_agent.contract import Topic
from tv_sound_agent.features import RATE
from tv_sound_agent.sources import ffmpeg
from tv_sound_agent.sources.streams import address


def flac(seconds):
    soundfile.write(content := io.BytesIO(), sounds.tones(seconds, 2, 48_000), 48_000, format="FLAC")
    return content.getvalue()


def hears_the_tone(stream):
    return 0 in listen(stream)[0]


@pytest.fixture
def camera(enter):
    return enter(serving(WebCamera, login="me:hunter2", pieces=[flac(4)]))


def test_a_stream_is_heard_and_joined_again_and_its_password_shows_nowhere(camera, start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url, "--input", f"http://me:hunter2@{camera}/it's?token=hunter2")
    watcher.until(Topic.STATE, microphone="ok", level_dbfs=-23.8)
    wait_for("the end of the stream", lambda: watcher.all(Topic.STATUS)[-1:] == ["offline"])
    watcher.until_status("online")
    assert f"No sound from http://{camera}: the stream ended" in agent.output()
    stored = "".join(path.read_text() for path in agent.folder.iterdir())
    assert "hunter2" not in stored + str(watcher.messages)


@pytest.mark.parametrize(
    "habits",
    [{}, {"tcp": "refused"}, {"tcp": "silent"}, pytest.param({"wakes_after_s": 12}, marks=pytest.mark.slow)],
    ids=str,
)
def test_an_rtsp_camera_that_needs_its_video_asked_for(habits, enter, microphone):
    assert hears_the_tone(microphone(f"rtsp://{enter(serving(RtspCamera, **habits))}/stream"))


@pytest.mark.parametrize(
    ("password", "typed"), [("a#b", "a#b"), ("a#b", "a%23b"), ("a%23b", "a%23b"), ("1/?@ %'\\+ü:[", None)]
)
@pytest.mark.parametrize(("scheme", "kind"), [("http", WebCamera), ("rtsp", RtspCamera)])
def test_a_password_works_as_typed_or_escaped(password, typed, scheme, kind, enter, microphone):
    host = enter(serving(kind, login=f"me:{password}", pieces=[flac(3)]))
    assert hears_the_tone(microphone(f"{scheme}://me:{typed or password}@{host}/stream"))


@given(st.text("a1#/?@:%+ []'&=ü", max_size=8), st.sampled_from(["camera", "10.0.0.2:554", "[::1]", "nvr.local"]))
def test_any_password_reaches_the_right_host(password, host):
    parts = urlsplit(address.interpretations(f" RTSP://me:{password}@{host}/live?channel=1 ")[-1])
    assert (parts.netloc.rpartition("@")[2], unquote(parts.password), parts.query) == (host, password, "channel=1")


@pytest.mark.parametrize(
    "url",
    [
        "http://nvr:8080/live?user=me@example.org",
        "http://me:secret@10.0.0.2/live/@main",
        "https://radio/@station/live",
        "rtsp://10.0.0.2:554/user=me&password=a@b#c&channel=1",
    ],
)
def test_an_at_sign_after_the_host_is_no_login(url):
    assert address.interpretations(url) == [url]


def test_a_hash_in_a_query_is_part_of_it():
    assert address.interpretations("http://camera/flv?password=a#b") == ["http://camera/flv?password=a%23b"]


def test_sound_that_starts_late_beside_the_video(enter, microphone):
    inputs = ["-f", "lavfi", "-i", "color=s=64x64:d=6", "-itsoffset", "3", "-f", "lavfi", "-i", "sine=500:d=3"]
    content = subprocess.check_output(["ffmpeg", "-v", "error", *inputs, "-c:a", "aac", "-f", "mpegts", "-"])
    assert hears_the_tone(microphone(f"http://{enter(serving(WebCamera, pieces=[content]))}/"))


def test_a_stream_without_sound_is_named(enter, microphone):
    content = subprocess.check_output(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=d=1", "-f", "mpegts", "-"])
    assert "no sound track" in fault_of(microphone(f"http://{enter(serving(WebCamera, pieces=[content]))}/"))


def test_a_file_on_a_server_plays_in_real_time(enter, microphone):
    stream, started, samples = (
        microphone(f"http://{enter(serving(WebCamera, pieces=[flac(30)]))}/"),
        time.monotonic(),
        0,
    )
    while samples < 2 * RATE:
        time.sleep(0.1)
        samples += block.length_s * RATE if (block := stream.read()) else 0
        assert samples / RATE < 1.1 * (time.monotonic() - started) + 0.1


@pytest.mark.slow
def test_sound_in_bursts_is_no_fault_and_a_frozen_stream_is(enter, microphone):
    soundfile.write(content := io.BytesIO(), sounds.tones(6, 1), RATE, format="AU")
    first = content.getvalue()[:8] + b"\xff" * 4 + content.getvalue()[12:]

    def pieces():
        yield from (first, first[24:], first[24:])
        time.sleep(30)

    stream, samples = microphone(f"http://{enter(serving(WebCamera, pieces=pieces(), pause_s=6))}/"), 0
    while samples < 17 * RATE:
        time.sleep(0.5)
        samples += block.length_s * RATE if (block := stream.read()) else 0
    since = time.monotonic()
    assert "no sound arrives" in fault_of(stream)
    assert time.monotonic() - since < 7


@pytest.mark.parametrize(("scheme", "kind"), [("https", WebCamera), ("rtsps", RtspCamera)])
def test_a_certificate_is_verified_unless_it_is_trusted_or_that_is_turned_off(
    scheme, kind, tmp_path, enter, microphone
):
    own = certificate(tmp_path)
    url = f"{scheme}://{enter(serving(kind, tls=own, pieces=[flac(3)]))}/stream"
    assert "certificate is not trusted" in fault_of(microphone(url))
    assert "certificate is not trusted" in fault_of(
        microphone(url.replace(LOOPBACK, "localhost"), stream_ca_file=own[0])
    )
    assert hears_the_tone(microphone(url, stream_ca_file=own[0]))
    assert hears_the_tone(microphone(url, stream_verify=False))


def test_the_certificate_of_rtmps_is_verified(tmp_path, enter, microphone):
    host = enter(serving(WebCamera, tls=certificate(tmp_path)))
    assert "certificate is not trusted" in fault_of(microphone(f"rtmps://{host}/live/stream"))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_certificate_is_verified_after_a_redirect(scheme, tmp_path, tmp_path_factory, enter, microphone):
    trusted, other = certificate(tmp_path), certificate(tmp_path_factory.mktemp("other"))
    target = f"https://{enter(serving(WebCamera, tls=other, pieces=[flac(3)]))}/"
    first = enter(serving(WebCamera, tls=trusted if scheme == "https" else None, moved_to=target))
    assert "certificate is not trusted" in fault_of(microphone(f"{scheme}://{first}/", stream_ca_file=trusted[0]))


def test_ffmpeg_does_not_show_the_url_in_the_process_list(camera):
    with closing(ffmpeg.receive(f"http://me:hunter2@{camera}/", {})) as child:
        command = wait_for("ffmpeg", Path(f"/proc/{child.pid}/cmdline").read_text)
    assert "ffmpeg" in command
    assert "hunter2" not in command


def test_failures_name_the_cause_and_not_the_password(camera, microphone):
    for url, cause in [
        (f" http://me:hunter2x@{camera}/", "401 Unauthorized"),
        (f"rtsp://me:hunter2@{LOOPBACK}:{free_port()}/hunter2", "Connection refused"),
    ]:
        fault = fault_of(microphone(url))
        assert cause in fault
        assert "hunter2" not in fault


@given(st.text("S/?#@:'% ", min_size=1), st.sampled_from(["me:S{}S@host/", "host/a?password=S{}S", "host/S{}S"]))
def test_no_part_of_a_secret_survives_redaction(secret, pattern):
    assert address.redact(f"rtsp://{pattern.format(secret)}") in ("rtsp://host", "rtsp://...")
