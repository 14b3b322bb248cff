"""`learn`: a room profile from recordings."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import boards, config
from ..contract import RoomPhase, Settings
from ..errors import AgentError, ConfigError
from . import options
from .batch import for_each_file

_REFUSALS = {
    RoomPhase.TOO_QUIET: "there is too little sound; record about two minutes of TV at its usual volume",
    RoomPhase.NOT_A_LOUDSPEAKER: (
        "it does not sound like a loudspeaker that stays in one place; "
        "if it is one, add a minute of talk in the same room with --no-tv, and if that is refused too, --insist"
    ),
    RoomPhase.NO_BETTER: "it does no better on the stretches that were held out; check that no --no-tv file has the TV",
    RoomPhase.CHANNELS_CHANGED: "it has another number of working microphones than the other files",
}


def learn(
    tv: Annotated[list[str], Option(metavar="FILE", help="A recording of the TV; two minutes are enough. Repeatable.")],
    out: Annotated[Path, Option(metavar="PROFILE", help="The profile to write, or to add to.")],
    no_tv: Annotated[
        list[str] | None, Option(metavar="FILE", help="A recording of the room without the TV. Repeatable.")
    ] = None,
    insist: Annotated[
        bool, Option("--insist", help="With --no-tv, learn a loudspeaker that sounds like a person to the detector.")
    ] = False,
    board: options.Board = None,
) -> None:
    """Learn a room from recordings made by the satellite's microphones, at their usual place."""
    from ..pipeline import Pipeline
    from ..room import recorded, store, teaching
    from ..room.profile import Profile
    from ..sources.files import Recording

    preset = config.parse("board", board or boards.NONE, "--board")
    files = dict.fromkeys([*tv, *(no_tv or [])])
    if both := {Path(file).resolve() for file in tv} & {Path(file).resolve() for file in no_tv or []}:
        raise ConfigError(f"{both.pop()} is given as both --tv and --no-tv")
    if out.resolve() in {Path(file).resolve() for file in files} or (out.exists() and not out.is_file()):
        raise ConfigError(f"--out takes the name of a profile to write, not {out}")
    notebook = recorded.Notebook()
    pipeline, examples = Pipeline(Settings(), notebook), {}

    def listen(file: str) -> None:
        pipeline.reset()
        for block in Recording(file, preset):
            pipeline.feed(block.microphones, block.playback)
        examples[file] = notebook.examples

    for_each_file(files, listen)
    not_tv = [example for file in no_tv or [] for example in examples[file]]
    old = store.load_or_set_aside(out)[0] if out.exists() and out.stat().st_size else Profile()
    teacher = teaching.INSISTENT_USER if insist else teaching.USER
    profile, phases = recorded.teach(old, {file: examples[file] for file in tv}, not_tv, teacher)
    if old.sources and set(phases.values()) == {RoomPhase.NO_BETTER}:
        print(f"Kept {out}: the recordings do not improve on it. Delete it to start afresh.")
        return
    refusals = [f"{file}: {_REFUSALS[phase]}" for file, phase in phases.items() if phase in _REFUSALS]
    if profile is old:
        raise AgentError("\n".join(["nothing was learned", *refusals]))
    for file in no_tv or []:
        if examples[file] and all(example.microphones != profile.microphones for example in examples[file]):
            refusals.append(f"{file}: {_REFUSALS[RoomPhase.CHANNELS_CHANGED]}")
    for refusal in refusals:
        print(f"Left out {refusal}", file=sys.stderr)
    store.save(out, profile)
    seconds = sum(source.seconds for source in profile.sources)
    print(f"Wrote {out}. Sources: {len(profile.sources)}; microphones: {profile.microphones}; TV heard: {seconds} s.")
    if not profile.can_attribute:
        print("To tell who spoke, it needs two microphones and half a minute of TV at least.")
