"""`attribute`: who said the wake word at the end of each file."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import boards, config
from . import options
from .batch import for_each_file


def attribute(
    files: options.Files,
    room: Annotated[Path, Option(metavar="PROFILE", help="A room profile made by `learn`.")],
    board: options.Board = None,
    as_json: options.Json = False,
) -> None:
    """Tell whether the TV or a person said the wake word that ended up to 1.5 s before each file's end."""
    from ..room import Room
    from ..sources.files import Recording

    preset = config.parse("board", board or boards.NONE, "--board")
    listener = Room.fixed(room)

    def judge(file: str) -> None:
        listener.reset()
        for block in Recording(file, preset):
            listener.recent.add(block.microphones)
        source = listener.who_spoke()
        print(json.dumps({"file": file, "source": source}) if as_json else f"{file}: {source}", flush=True)

    for_each_file(files, judge)
