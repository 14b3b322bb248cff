"""Starts Home Assistant so that it can reach loopback only.

Even without `default_config` it announces itself by mDNS, and fetches icons and map tiles for the browser.
"""

import errno
import sys
from typing import Any

LOCAL_HOSTS = (None, "localhost", "127.0.0.1", "::1")


def refuse_other_hosts(event: str, arguments: tuple[Any, ...]) -> None:
    """Make a look-up, connection or datagram fail, as it does on a machine with no network."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOCAL_HOSTS:
        raise OSError(errno.ENETUNREACH, f"This Home Assistant stays on loopback, and may not reach {host}")


def main() -> int:
    """Run Home Assistant's own command line."""
    sys.addaudithook(refuse_other_hosts)

    from aiohttp import ThreadedResolver
    from homeassistant import __main__ as command_line
    from homeassistant.helpers import aiohttp_client

    class AuditedResolver(ThreadedResolver):
        """Looks names up through Python. Home Assistant's own resolver does so in C, unseen by the hook."""

        real_close = ThreadedResolver.close

    vars(aiohttp_client)["_async_make_resolver"] = lambda hass: AuditedResolver()
    return command_line.main()


if __name__ == "__main__":
    sys.exit(main())
