"""The ffmpeg program, for containers such as m4a and for network streams."""

import re
from urllib.parse import urlsplit

from .pipes.child import Child

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_START = ["ffmpeg", "-nostdin", "-loglevel", "repeat+error"]
_PROTOCOLS = "pipe,fd,crypto,http,https,rtmp,rtmps,rtp,rtsp,rtsps,srt,srtp,tcp,tls,udp"


def is_url(text: str) -> bool:
    """Return whether an input names a network stream."""
    return _URL.match(text) is not None


def redact(url: str) -> str:
    """Return a URL's scheme and host. Cameras take credentials before the host, in the path and in the query."""
    scheme, _, rest = url.partition("://")
    authority = re.split(r"[/?#]", rest)[0]
    # An @ further on may end a password that has a slash in it, and then no part is known to be the host.
    return f"{scheme}://{'...' if '@' in rest[len(authority) :] else authority.rpartition('@')[2]}"


def decode_file(path: str) -> Child:
    """Start decoding a file's first sound track to AU, whose header can say that the length is unknown."""
    return Child([*_START, "-xerror", "-i", f"file:{path}", "-map", "0:a:0", "-c:a", "pcm_f32be", "-f", "au", "-"])


def receive(url: str) -> Child:
    """Start decoding a stream to WAV. The URL goes in a script on standard input, to stay out of the process list."""
    quoted = url.replace("'", r"'\''")
    script = f"file '{quoted}'\n"
    if urlsplit(redact(url)).scheme.startswith("rtsp"):
        script += "option rtsp_transport tcp\noption allowed_media_types audio\n"
    # The pace keeps a finished file from arriving at once, and lets a camera whose clock is fast catch up.
    source = ["-readrate", "1.02", "-f", "concat", "-safe", "0", "-protocol_whitelist", _PROTOCOLS, "-i", "pipe:0"]
    sink = ["-map", "0:a:0", "-c:a", "pcm_s16le", "-f", "wav", "-flush_packets", "1", "-"]
    return Child([*_START, *source, *sink], f"{script}option analyzeduration 500000\n".encode(errors="surrogateescape"))


def reason(last_error: str) -> str:
    """Return the cause in ffmpeg's last message, without the name or URL that it may quote."""
    if "'0:a:0'" in last_error or "trailing '?'" in last_error or "map" in last_error.partition(":")[0]:
        return "no sound track"
    cause = last_error.rpartition(": ")[2]
    return cause if re.fullmatch(r"[\w ,()'/-]+", cause) else "no cause given"
