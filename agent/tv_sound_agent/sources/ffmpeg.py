"""The ffmpeg program, for containers such as m4a and for network streams."""

import re
from collections.abc import Mapping

from .pipes.child import Child

_START = ["ffmpeg", "-nostdin", "-loglevel", "repeat+error"]
# All of ffmpeg's network protocols. Not `file`, so that a server's playlist cannot name a file on this machine.
_PROTOCOLS = (
    "pipe,fd,crypto,data,ffrtmpcrypt,ffrtmphttp,ftp,gopher,gophers,hls,http,httpproxy,https,mmsh,mmst,rist,rtmp,"
    "rtmpe,rtmps,rtmpt,rtmpte,rtmpts,rtp,rtsp,rtsps,sctp,sftp,srt,srtp,tcp,tls,udp,udplite,zmq"
)


def decode_file(path: str, part: range, *, strict: bool) -> Child:
    """Start decoding the first sound track in a range of a file's bytes. With `strict`, any damage is a failure.

    The output is AU, whose header can say that the length is unknown.
    """
    source = ["-i", f"subfile,,start,{part.start},end,{part.stop},,:file:{path}"]
    return Child([*_START, *["-xerror"] * strict, *source, "-map", "0:a:0", "-c:a", "pcm_f32be", "-f", "au", "-"])


def receive(url: str, options: Mapping[str, str]) -> Child:
    """Start decoding a stream to WAV. The URL goes in a script on standard input, to stay out of the process list.

    Nothing is asked of the stream beyond `options`. In particular its video is requested too, and then dropped
    undecoded, since some cameras send no sound without it.
    """
    script = f"file {_quoted(url)}\n" + "".join(f"option {key} {_quoted(value)}\n" for key, value in options.items())
    # The stream is probed when the script opens it, so the script itself needs no probing.
    source = ["-f", "concat", "-safe", "0", "-auto_convert", "0", "-nofind_stream_info"]
    sink = ["-vn", "-sn", "-dn", "-c:a", "pcm_s16le", "-f", "wav", "-flush_packets", "1", "-"]
    command = [*_START, *source, "-protocol_whitelist", _PROTOCOLS, "-i", "pipe:0", *sink]
    return Child(command, script.encode(errors="surrogateescape"))


def reason(errors: str) -> str:
    """Return the cause in ffmpeg's last message, without the name or URL that it may quote."""
    if "matches no streams" in errors or "does not contain any stream" in errors:
        return "no sound track"
    cause = errors.rpartition("\n")[2].rpartition(": ")[2]
    return cause if re.fullmatch(r"[\w ,()'/-]+", cause) else "no cause given"


def _quoted(text: str) -> str:
    escaped = text.replace("'", r"'\''")
    return f"'{escaped}'"
