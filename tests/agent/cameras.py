"""Stand-ins for cameras, on loopback. The RTSP one follows RFC 2326, and sends G.711 at 8 kHz as most cameras do."""

import base64
import re
import socket
import ssl
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from itertools import count
from socketserver import StreamRequestHandler, ThreadingTCPServer

from testbed import LOOPBACK

_SDP = """v=0
o=- 0 0 IN IP4 127.0.0.1
s=Camera
t=0 0
m=video 0 RTP/AVP 96
a=rtpmap:96 H264/90000
a=control:video
m=audio 0 RTP/AVP 0
a=control:audio
""".replace("\n", "\r\n")
_PACKET_S = 0.02
# A square wave of 500 Hz in mu-law: the first channel of `sounds.tones`, with weak harmonics.
_PACKET = bytes([0xC0] * 8 + [0x40] * 8) * 10


def certificate(folder):
    """Make a self-signed certificate for the loopback address, and return it and its key."""
    key, public = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    names = ["-subj", f"/CN={LOOPBACK}", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    subprocess.run([*request, *names, "-keyout", key, "-out", public], check=True, capture_output=True)
    return public, key


@contextmanager
def serving(handler, tls=None, **habits):
    """Give the address of a server. Each habit replaces an attribute of the handler."""
    with ThreadingTCPServer((LOOPBACK, 0), type("Camera", (handler,), habits)) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"{LOOPBACK}:{server.server_address[1]}"
        finally:
            server.shutdown()


def _is_allowed(login, header):
    return login is None or header == f"Basic {base64.b64encode(login.encode()).decode()}"


class WebCamera(BaseHTTPRequestHandler):
    """Sends each of `pieces`, and waits `pause_s` after it. Or redirects."""

    login, pieces, pause_s, moved_to = None, (), 0, None

    def do_GET(self):
        if self.moved_to:
            self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {self.moved_to}\r\n\r\n".encode())
            return
        allowed = _is_allowed(self.login, self.headers["Authorization"])
        self.send_response(200 if allowed else 401)
        self.send_header("WWW-Authenticate", 'Basic realm="camera"')
        self.end_headers()
        for piece in self.pieces if allowed else ():
            self.wfile.write(piece)
            time.sleep(self.pause_s)

    def log_message(self, *_):
        pass


class RtspCamera(StreamRequestHandler):
    """Sends sound only once its video has been asked for too."""

    login, wakes_after_s = None, 0
    tcp = "works"
    """Or "refused", or "silent"."""

    def handle(self):
        self._transports = {}
        while request := self._request():
            method, url, headers = request
            status, extra, body = "200 OK", "Session: 1\r\n", ""
            if not _is_allowed(self.login, headers.get("Authorization")):
                status, extra = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n'
            elif method == "DESCRIBE":
                time.sleep(self.wakes_after_s)
                extra, body = f"Content-Type: application/sdp\r\nContent-Length: {len(_SDP)}\r\n", _SDP
            elif method == "SETUP" and "TCP" in headers["Transport"] and self.tcp == "refused":
                status = "461 Unsupported Transport"
            elif method == "SETUP":
                self._transports[url.rpartition("/")[2]] = headers["Transport"]
                extra += f"Transport: {headers['Transport']}\r\n"
            self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n{extra}\r\n{body}".encode())
            if method == "PLAY" and "video" in self._transports:
                self._play(self._transports["audio"])
                return

    def _request(self):
        lines = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        return lines and (*lines[0].split()[:2], dict(line.split(": ", 1) for line in lines[1:]))

    def _play(self, transport):
        started, target = time.monotonic(), int(re.search(r"(?:interleaved|client_port)=(\d+)", transport)[1])
        if "TCP" in transport and self.tcp == "silent":
            return
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as datagrams:
            datagrams.connect((LOOPBACK, target or 1))
            for number in count():
                time.sleep(max(0, started + number * _PACKET_S - time.monotonic()))
                packet = struct.pack(">BBHII", 0x80, 0, number % 65536, number * len(_PACKET), 1) + _PACKET
                if "TCP" in transport:
                    self.wfile.write(struct.pack(">cBH", b"$", target, len(packet)) + packet)
                else:
                    datagrams.send(packet)
