"""Parses stream addresses, in which a password may be unescaped, and redacts them for the log."""

import re
from urllib.parse import quote, unquote_to_bytes

_SCHEME = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]*://")
_HOST_AND_PATH = re.compile(r"(?P<host>\[[0-9A-Fa-f:.%\w]+\]|[\w.-]+)(:\d{1,5})?(?P<path>[/?].*)?")
# An IP address, a name with a domain, or this machine.
_CERTAIN_HOST = re.compile(r"\[.*|(\d+\.){3}\d+|.+\.[A-Za-z]{2,}|localhost")
# Characters that ffmpeg leaves alone in a login. Its RTSP client has room for only 127, so no more is escaped.
_PLAIN_IN_LOGIN = ":!$&'()*,;=<>^{|}\"`"


def is_url(text: str) -> bool:
    """Return whether an input names a network stream."""
    return _SCHEME.match(text) is not None


def redact(url: str) -> str:
    """Return a URL's scheme and host. Cameras take credentials before the host, in the path and in the query."""
    scheme, _, rest = url.strip().partition("://")
    authority = re.split(r"[/?#]", rest)[0]
    # An @ further on may end a password that has a slash in it, and then no part is known to be the host.
    return f"{scheme}://{'...' if '@' in rest[len(authority) :] else authority.rpartition('@')[2]}"


def interpretations(url: str) -> list[str]:
    """Return the valid URLs that the text can mean.

    There are two if the login holds something like %23, which is either an escaped # or those three characters.
    """
    scheme, _, rest = url.strip().partition("://")
    scheme, (login, location) = scheme.lower(), _split_login(rest)
    if scheme in ("http", "https"):
        # ffmpeg would cut a password in the query at its #.
        path, mark, query = location.partition("?")
        location = path + mark + query.replace("#", "%23")
    if login is None:
        return [f"{scheme}://{location}"]
    typed = login.encode(errors="surrogateescape")
    logins = dict.fromkeys(quote(each, _PLAIN_IN_LOGIN) for each in (unquote_to_bytes(typed), typed))
    return [f"{scheme}://{each}@{location}" for each in logins]


def _split_login(text: str) -> tuple[str | None, str]:
    """Split what follows the scheme into login and location. A password may hold any character, and a path an @."""
    for end in [-1, *(match.start() for match in re.finditer("@", text))]:
        login, location = text[:end] if end >= 0 else None, text[end + 1 :]
        if "@" not in location:
            break
        if found := _HOST_AND_PATH.fullmatch(location):
            could_be_password = ":" in text[: text.rindex("@")]
            has_query = re.match(r"/[^@]*\?\w+=", found["path"] or "")
            if has_query or not could_be_password or _CERTAIN_HOST.fullmatch(found["host"]):
                break
    return login, location
