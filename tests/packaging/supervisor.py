"""A stand-in for Home Assistant's Supervisor, as its developer docs describe it under "App communication"."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from testbed import LOOPBACK

_TOKEN = "token-of-this-app"


@contextmanager
def supervisor(data, options):
    """Write the app's options. Set `mqtt` on the result to provide that service."""
    data.mkdir(exist_ok=True)
    (data / "options.json").write_text(json.dumps(options))
    (data / "options.json").chmod(0o600)
    state = SimpleNamespace(mqtt=None)

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Bearer {_TOKEN}":
                self.send_error(401)
            elif self.path != "/services/mqtt":
                self.send_error(403)
            else:
                self.send_response(200 if state.mqtt else 400)
                self.end_headers()
                failure = {"result": "error", "message": "Service not enabled"}
                self.wfile.write(json.dumps({"result": "ok", "data": state.mqtt} if state.mqtt else failure).encode())

    with HTTPServer((LOOPBACK, 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        state.environment = {"SUPERVISOR_TOKEN": _TOKEN, "SUPERVISOR_API": f"http://{LOOPBACK}:{server.server_port}"}
        try:
            yield state
        finally:
            server.shutdown()


def mosquitto_service(port, username, password):
    """Return what the Mosquitto app provides."""
    login = {"username": username, "password": password}
    return {"addon": "core_mosquitto", "host": LOOPBACK, "port": str(port), "ssl": False, "protocol": "3.1.1", **login}
