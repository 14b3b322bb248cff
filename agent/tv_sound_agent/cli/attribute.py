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
    room: Annotated[Path, Option(metavar="PROFILE", help="A room profile from `learn` or `run`.")],
    board: options.Board = None,
    as_json: options.Json = False,
) -> None:
    """Tell who said the wake word that ended up to 1.5 s before each file's end, and when a person speaks."""
    from ..detectors.network import BUNDLE
    from ..person import from_files
    from ..room import profile_file
    from ..sources.files import Recording

    preset = config.parse("board", board or boards.NONE, "--board")
    bearings = profile_file.load(room).bearings

    def judge(file: str) -> None:
        source, spans = from_files.attribute(Recording(file, preset), bearings, BUNDLE)
        if as_json:
            print(json.dumps({"file": file, "source": source, "person": spans}), flush=True)
        else:
            print(f"{file}: {source}", *(f"  person from {start} to {end} s" for start, end in spans), sep="\n")

    for_each_file(files, judge)
