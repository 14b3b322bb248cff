"""A TCP server on loopback that can be switched off and on."""

import socket
import socketserver
import threading
from contextlib import suppress

from testbed import LOOPBACK
from testbed.process import free_port


class Device:
    """Calls `serve(reader, writer)` in a thread for each connection."""

    def __init__(self):
        self.port = free_port()
        self.address = {"host": LOOPBACK, "port": self.port}
        self._connections = []

    def __enter__(self):
        self.power_on()
        return self

    def __exit__(self, *_):
        self.power_off()

    def power_on(self):
        self._server = _Server((LOOPBACK, self.port), self._accept)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def power_off(self):
        self._server.shutdown()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._server.server_close()

    def _accept(self, connection, *_):
        self._connections.append(connection)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with suppress(ConnectionError), connection.makefile("rb") as reader, connection.makefile("wb") as writer:
            self.serve(reader, writer)


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
