"""A camera's microphone, or any other stream that ffmpeg can play."""

import time
from itertools import product
from urllib.parse import urlsplit

from ...config import Config
from ...errors import ConfigError, InputError
from ...features import RATE
from .. import ffmpeg, pcm
from ..pipes.recorder import Recorder, StallError
from . import address

# A camera that is back is heard within this time, and one that is away costs an ffmpeg start only this often.
LONGEST_RETRY_S = 8.0
# Sound that is this late counts as missing, so that the gate opens.
_STALL_S = 3.5
# Longer than a camera needs to wake up, plus ffmpeg's 5 s of probing and its 10 s of waiting for UDP.
_RECONNECT_AFTER_S = 30
# HLS and some cameras send sound in bursts. Apple's guide advises segments of 6 s; 10 s were usual before.
_LONGEST_BURST_S = 12
# Sound is taken this much faster than real time, so that a camera whose clock is fast builds no backlog.
_PACE = 1.02
# The most sound in one read. Older sound waits in the pipe.
_BLOCK_S = 15
# ffmpeg's own order is UDP first. TCP loses nothing and passes a container's network, so it gets the first try.
_RTSP_TRANSPORTS: tuple[dict[str, str], ...] = ({"rtsp_flags": "prefer_tcp"}, {})
_RTSPS_PORT = 322
# With http, since it can redirect to https.
_TLS_SCHEMES = ("http", "https", "rtmps", "rtmpts", "rtsps", "tls")
_UNTRUSTED = (
    "its certificate is not trusted; set stream_ca_file to the camera's own certificate, "
    "or stream_verify to false if that does not name this address"
)


class StreamOpener:
    """Connects to one stream again and again. After a connection that gave no sound it tries the next way there is."""

    def __init__(self, url: str, config: Config) -> None:
        self._config = config
        self._scheme = url.partition("://")[0].strip().lower()
        if config.stream_ca_file and not config.stream_ca_file.is_file():
            raise ConfigError(f"{config.stream_ca_file}: there is no such file; check stream_ca_file")
        transports = _RTSP_TRANSPORTS if self._scheme == "rtsp" else ({},)
        self._ways = list(product(transports, address.interpretations(url)))
        self._recorder: StreamRecorder | None = None

    def start(self) -> Recorder:
        """Start receiving."""
        if self._recorder and not self._recorder.pipe.received_s:
            self._ways.append(self._ways.pop(0))
        options, url = self._ways[0]
        if self._scheme in _TLS_SCHEMES:
            options = options | {"tls_verify": str(int(self._config.stream_verify))}
            if self._config.stream_ca_file:
                options["ca_file"] = str(self._config.stream_ca_file)
        if self._scheme == "rtsps" and self._config.stream_verify:
            self._check_certificate(url)
        self._recorder = StreamRecorder(url, options, self._config.board)
        return self._recorder

    def _check_certificate(self, url: str) -> None:
        """Verify on a connection of our own, since ffmpeg 5 takes no TLS options for RTSP."""
        import socket
        import ssl

        try:
            parts = urlsplit(url)
            context = ssl.create_default_context(cafile=self._config.stream_ca_file)
            with socket.create_connection((parts.hostname or "", parts.port or _RTSPS_PORT), _STALL_S) as connection:
                context.wrap_socket(connection, server_hostname=parts.hostname).close()
        except ssl.SSLCertVerificationError as error:
            raise InputError(_UNTRUSTED) from error
        except (OSError, ValueError) as error:
            raise InputError(f"the stream failed ({getattr(error, 'strerror', None) or 'no TLS answer'})") from error


class StreamRecorder(Recorder):
    """One connection. It takes no more sound than time has passed, so a file on a web server plays in real time."""

    def __init__(self, url: str, options: dict[str, str], board: str) -> None:
        super().__init__(ffmpeg.receive(url, options), pcm.Format(RATE, 1), board)
        self._started_at = time.monotonic()
        self._next_burst_at: float | None = None

    def _receive(self) -> None:
        pipe, now = self.pipe, time.monotonic()
        before_s, polled_at = pipe.received_s, pipe.polled_at
        pipe.receive(min(_PACE * (now - self._started_at) - before_s, _BLOCK_S))
        if new_s := pipe.received_s - before_s:
            self._next_burst_at = max(self._next_burst_at or now, polled_at + min(new_s, _LONGEST_BURST_S))
        elif now - pipe.received_at > _RECONNECT_AFTER_S:
            raise InputError("no sound arrives")
        elif self._next_burst_at and now > self._next_burst_at + _STALL_S and not pipe.ended:
            raise StallError("no sound arrives")

    def _explain(self, errors: str) -> str:
        if self._child.succeeded():
            return "the stream ended"
        return _UNTRUSTED if "certificate" in errors.lower() else f"the stream failed ({ffmpeg.reason(errors)})"
