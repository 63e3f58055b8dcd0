"""Commands that tell a memory who is who, take that back, or erase someone."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output, counted, note

if TYPE_CHECKING:
    from fusiform.results import Correction, Erasure

Who = Annotated[str, Argument(metavar="WHO", help="A name, a group's label or a face's id.")]
FaceIds = Annotated[list[int], Argument(metavar="FACE...", help="Ids, as scan prints them.")]


def name(
    who: Who,
    name: Annotated[str, Argument(metavar="NAME", help="A name already in use merges the two.")],
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """Name a group or a face, rename someone, or merge."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        opened.name(who, name)
        output.say({"who": who, "person": name}, f"{who} is now {name}")


def reject(
    faces: FaceIds, memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False
) -> None:
    """Say that faces are not who they were taken for."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        _report(output, "rejected", faces, opened.reject(*faces))


def dismiss(
    faces: FaceIds, memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False
) -> None:
    """Hide what is not a face, or is nobody you want to see."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        _report(output, "dismissed", faces, opened.dismiss(*faces))


def _report(output: Output, done: str, faces: list[int], correction: "Correction") -> None:
    for face in faces:
        output.say({done: face}, f"{done.capitalize()} face {face}")
    for person in correction.dropped:
        note(f"{person} has no confirmed face left, and is no longer known; `undo` reverses this")


def undo(memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False) -> None:
    """Take back the latest enroll, name, reject or dismiss."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        summary = opened.undo()
        output.say({"undone": summary}, f"Took back: {summary}")


def redo(memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False) -> None:
    """Do again what undo took back."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        summary = opened.redo()
        output.say({"redone": summary}, f"Did again: {summary}")


def forget(
    who: Who,
    yes: Annotated[bool, Option("--yes", help="Do not ask, even at a terminal.")] = False,
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """Erase someone for good. This cannot be undone."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        _announce(who, erasure := opened.preview_forget(who))
        if asks := not yes and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            typer.confirm("Erase for good?", abort=True, err=True)
        faces = opened.forget(who, expected=erasure if asks else None)
        output.say({"forgotten": who, "faces": faces}, f"Forgot {who}: {counted(faces, 'face')}")


def _announce(who: str, erasure: "Erasure") -> None:
    faces = f"{counted(erasure.faces, 'face')} ({erasure.confirmed:,} confirmed)"
    names = "".join(f"the name {name}, " for name in erasure.names)
    photos = counted(erasure.photos, "photo")
    note(f"Forgetting {who} erases {names}{faces} in {photos}, and the undo history.")
    if erasure.sidecars:
        note(f"What fusiform wrote of them is taken out of {counted(erasure.sidecars, 'sidecar')}.")
    if erasure.out_of_reach:
        note(
            f"Out of reach: {counted(len(erasure.out_of_reach), 'photo')}, such as "
            f"{erasure.out_of_reach[0]}. To clean sidecars there later, run "
            "`fusiform export --format xmp --remove NAME --photos DIR`."
        )
    if erasure.unsure:
        unsure = counted(erasure.unsure, "doubtful guess", "doubtful guesses")
        note(f"A scan will find {unsure} again, in case that is someone else.")
    note("A new, cropped or retouched photo of them will show a stranger, and be stored.")
