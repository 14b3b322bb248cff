"""`learn`: a room profile from recordings."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import boards, config
from ..contract import LessonOutcome, Settings
from ..errors import AgentError, ConfigError
from . import options
from .batch import for_each_file

_REFUSALS = {
    LessonOutcome.TOO_QUIET: "there is too little sound; record about two minutes of TV at its usual volume",
    LessonOutcome.NOT_A_LOUDSPEAKER: (
        "it does not sound like a loudspeaker that stays in one place; if it is one, record longer or add --insist"
    ),
}


def learn(
    tv: Annotated[list[str], Option(metavar="FILE", help="A recording of the TV; two minutes are enough. Repeatable.")],
    out: Annotated[Path, Option(metavar="PROFILE", help="The profile to write, or to add to.")],
    no_tv: Annotated[
        list[str] | None, Option(metavar="FILE", help="A recording of the room without the TV. Repeatable.")
    ] = None,
    insist: Annotated[
        bool, Option("--insist", help="Learn a loudspeaker that sounds like a person to the detector.")
    ] = False,
    board: options.Board = None,
) -> None:
    """Learn a room from recordings made by the satellite's microphones, at their usual place."""
    from ..detectors.models import installed
    from ..pipeline import Pipeline
    from ..room import from_files, lessons, profile_file
    from ..room.profile import Profile
    from ..room.room import Room
    from ..sources.files import Recording

    preset = config.parse("board", board or boards.NONE, "--board")
    files = dict.fromkeys([*tv, *(no_tv or [])])
    if both := {Path(file).resolve() for file in tv} & {Path(file).resolve() for file in no_tv or []}:
        raise ConfigError(f"{both.pop()} is given as both --tv and --no-tv")
    if out.resolve() in {Path(file).resolve() for file in files} or (out.exists() and not out.is_file()):
        raise ConfigError(f"--out takes the name of a profile to write, not {out}")
    models, heard = installed(), {}

    def listen(file: str) -> None:
        collector = from_files.ObservationCollector()
        pipeline = Pipeline(Settings(), Room(models.default(), collector))
        for block in Recording(file, preset):
            pipeline.feed(block)
        heard[file] = collector.observations

    for_each_file(files, listen)
    old = profile_file.load_or_set_aside(out)[0] if out.exists() and out.stat().st_size else Profile()
    profile, outcomes = from_files.teach(old, {file: heard[file] for file in tv}, insist=insist)
    refusals = [f"{file}: {_REFUSALS[outcome]}" for file, outcome in outcomes.items() if outcome in _REFUSALS]
    if profile is old:
        raise AgentError("\n".join(["nothing was learned", *refusals]))
    for file in no_tv or []:
        outcome, marked = lessons.teach_not_tv(profile, heard[file], insist=True)
        if outcome is LessonOutcome.REMOVED:
            refusals.append(f"{file}: it is given as --no-tv, but a known loudspeaker plays in it")
        else:
            profile = marked
    for refusal in refusals:
        print(f"Left out {refusal}", file=sys.stderr)
    profile_file.save(out, profile)
    print(f"Wrote {out}. Loudspeakers: {len(profile.places)}.")
    if not profile.bearings:
        print("To tell who spoke, it needs two microphones and half a minute of TV at least.")
