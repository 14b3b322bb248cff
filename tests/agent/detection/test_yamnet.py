"""Finding, downloading and cutting YAMNet."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import soundfile
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.agent import sounds
from tv_sound_agent.detectors import models, yamnet
from tv_sound_agent.errors import ModelError
from tv_sound_agent.features import LEAD_IN, RATE, Second

CONTENT = b"a stand-in for the model" * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.wfile.write(self.server.reply)


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = 0, b"HTTP/1.0 200 OK\r\n\r\n" + CONTENT
        server.folder = tmp_path / "tv-sound-agent"
        monkeypatch.setattr(yamnet, "URL", f"http://127.0.0.1:{server.server_port}/yamnet")
        monkeypatch.setattr(yamnet, "SHA256", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv(yamnet.VARIABLE)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_is_downloaded_once(server):
    assert yamnet.locate().read_bytes() == CONTENT
    yamnet._fetch.cache_clear()
    assert yamnet.locate().read_bytes() == CONTENT
    assert server.requests == 1


def test_a_damaged_download_is_replaced(server):
    server.folder.mkdir()
    (server.folder / "yamnet.tflite").write_bytes(CONTENT[:-1])
    assert yamnet.locate().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\n<html>a portal", "SHA-256"),
        (b"HTTP/1.0 200 OK\r\nContent-Length: 2400\r\n\r\n" + CONTENT[:99], "SHA-256"),
        (b"HTTP/1.0 404 Not Found\r\n\r\n", "404"),
        (b"no HTTP\r\n", "BadStatusLine"),
    ],
)
def test_a_failed_download_leaves_nothing_and_the_default_runs(server, caplog, reply, cause):
    server.reply = reply
    models._warn_once.cache_clear()
    models.installed().default()
    models.installed().default()
    assert [cause in message for message in caplog.messages] == [True]
    assert server.requests == 1
    assert not server.folder.exists()


@pytest.mark.parametrize("model", models.NEED_YAMNET)
def test_a_model_that_needs_it_says_how_to_get_it(model):
    assert model not in models.installed().names()
    with pytest.raises(ModelError, match=r"download https://.* and set TV_SOUND_YAMNET"):
        models.installed().from_paper(model)


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("other", "not the expected YAMNet")])
def test_a_wrong_path_is_named(tmp_path, monkeypatch, name, cause):
    (tmp_path / "other").write_bytes(CONTENT)
    monkeypatch.setenv(yamnet.VARIABLE, str(tmp_path / name))
    with pytest.raises(ModelError, match=f"{name}.*{cause}"):
        models.installed().default()


def test_the_cut_graph_agrees_with_the_whole_one(yamnet_path):
    sound = soundfile.read(Path(__file__).parents[2] / "fixtures/tv.flac", dtype="float32")[0]
    second = Second(sound[RATE : 2 * RATE + LEAD_IN].T)
    whole = Interpreter(str(yamnet_path), experimental_preserve_all_tensors=True)
    whole.allocate_tensors()
    whole.set_tensor(0, second.samples[0, -15_600:] * 10 ** ((-28 - second.level_dbfs) / 20))
    whole.invoke()
    assert np.allclose(yamnet.patch(second), whole.get_tensor(27)[0], atol=0.01)
    embedding, tv_logits = yamnet.Yamnet(yamnet_path).run(second)
    assert np.corrcoef(embedding, whole.get_tensor(yamnet.EMBEDDING).ravel())[0, 1] > 0.98
    scale, zero = whole.get_tensor_details()[118]["quantization"]
    logits = (whole.get_tensor(118).ravel().astype(float) - zero) * scale
    assert tv_logits == pytest.approx(logits[518:520], abs=0.7)


@pytest.mark.parametrize("resolver", [OpResolverType.AUTO, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES])
def test_the_files_weights_are_freed_only_where_litert_has_copied_them(yamnet_path, tmp_path, monkeypatch, resolver):
    second = Second(soundfile.read(sounds.TV, RATE + LEAD_IN, RATE, dtype="float32")[0].T)
    expected, contents = yamnet.Yamnet(yamnet_path).run(second).embedding, []

    def interpreter(model_content, **options):
        contents.append(model_content)
        return Interpreter(model_content=model_content, experimental_op_resolver_type=resolver, **options)

    monkeypatch.setattr("ai_edge_litert.interpreter.Interpreter", interpreter)
    embedding = yamnet.Yamnet(yamnet_path.copy_into(tmp_path)).run(second).embedding
    assert np.corrcoef(embedding, expected)[0, 1] > 0.99
    assert (contents[-1].count(0) > 3_400_000) == (resolver is OpResolverType.AUTO)
