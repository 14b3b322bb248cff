"""A camera's microphone, or any other stream that ffmpeg can play."""

from ...features import RATE
from .. import ffmpeg, pcm
from ..pipes.recorder import Recorder


class NetworkRecorder(Recorder):
    """One connection to a stream."""

    def __init__(self, url: str, board: str) -> None:
        super().__init__(ffmpeg.receive(url), pcm.Format(RATE, 1), board)

    def _explain(self, last_error: str) -> str:
        return "the stream ended" if self._child.succeeded() else f"the stream failed ({ffmpeg.reason(last_error)})"
