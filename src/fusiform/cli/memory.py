"""Commands that work on a memory."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.find import listed, report_faces
from fusiform.cli.options import DEFAULT_MEMORY, Gate
from fusiform.cli.output import Output, counted, note, stages_shown, tracked

Who = Annotated[str, Argument(metavar="WHO", help="A name, a group's label or a face's id.")]


def enroll(
    name: Annotated[str | None, Argument(metavar="NAME", help="Who the photos show.")] = None,
    photos: Annotated[
        list[str] | None, Argument(metavar="PHOTO...", help="Photos whose main face is theirs.")
    ] = None,
    folders: Annotated[
        Path | None, Option(metavar="DIR", help="One subfolder per person, named for them.")
    ] = None,
    xmp: Annotated[
        Path | None, Option(metavar="DIR", help="Photos that carry named face regions in XMP.")
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Teach the memory people."""
    if [name, folders, xmp].count(None) != 2 or (name is not None and not photos):
        raise BadParameter("give one of NAME PHOTO..., --folders DIR or --xmp DIR")
    with (
        Output(json) as output,
        fusiform.Memory(
            memory, encoder=encoder, finder=finder, min_face=min_face, jobs=jobs
        ) as opened,
    ):
        if xmp:
            learned = fusiform.enroll_xmp(opened, listed([str(xmp)]))
            enrolments = list(learned.people)
            for error in learned.errors:
                output.fail(error)
            if not enrolments:
                note(f"{xmp} holds no names that the memory lacks")
        elif folders:
            enrolments = opened.enroll_folders(folders)
        else:
            enrolments = opened.enroll_many({name or "": listed(photos or [])})
        for enrolment in enrolments:
            for error in enrolment.errors:
                output.fail(error)
            if faces := len(enrolment.faces):
                record = {"person": enrolment.person, "familiar": True, "faces": faces}
                output.say(record, f"Enrolled {enrolment.person} from {counted(faces, 'face')}")


def identify(
    photos: options.Photos,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    gate: options.GateChoice = Gate.CALIBRATED,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Say who is in photos, changing nothing."""
    sources = listed(photos)
    with (
        Output(json) as output,
        fusiform.Memory(
            memory,
            encoder=encoder,
            finder=finder,
            gate=gate.value,
            min_face=min_face,
            jobs=jobs,
            create=False,
        ) as opened,
    ):
        for faces in output.successes(
            tracked(opened.identify_each(sources), "Identifying", len(sources))
        ):
            report_faces(output, faces)


def scan(
    photos: options.Photos,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    gate: options.GateChoice = Gate.CALIBRATED,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Name the familiar, group the strangers, and remember."""
    from fusiform.remote import connected

    sources = listed(photos)
    with (
        Output(json) as output,
        connected(cluster) as client,
        fusiform.Memory(
            memory, encoder=encoder, finder=finder, gate=gate.value, min_face=min_face, jobs=jobs
        ) as opened,
    ):
        scanned = tracked(opened.scan_each(sources, client=client), "Scanning", len(sources))
        tally: Counter[str] = Counter()
        for faces in output.successes(scanned):
            report_faces(output, faces)
            tally.update(photos=1, faces=len(faces), named=sum(face.familiar for face in faces))
        if not json and len(sources) > 1:
            note(_summary(tally, failures=len(sources) - tally["photos"]))


def _summary(tally: Counter[str], failures: int) -> str:
    """A long scan's own lines, and its errors among them, have scrolled away by its end."""
    found = f"{counted(tally['faces'], 'face')} in {counted(tally['photos'], 'photo')}"
    summary = f"Found {found}, and knew {tally['named']:,}."
    if failures:
        summary += f" {counted(failures, 'photo')} could not be read."
    if tally["faces"] > tally["named"]:
        summary += " To name the strangers, run `fusiform sleep` and then `fusiform review`."
    return summary


def people(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME...]", help="Names or group labels.")
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """List everyone or, with names, the photos they share."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        if names:
            for faces in opened.photos_of(*names):
                report_faces(output, faces)
            return
        everyone = opened.people()
        rows = ([one.person, "yes" if one.familiar else "no", str(one.faces)] for one in everyone)
        output.table(map(asdict, everyone), rows, "Person", "Familiar", "Faces")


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
    faces: Annotated[list[int], Argument(metavar="FACE...", help="Ids, as scan prints them.")],
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """Say that faces are not who they were taken for."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        opened.reject(*faces)
        for face in faces:
            output.say({"rejected": face}, f"Rejected face {face}")


def undo(memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False) -> None:
    """Take back the latest enroll, name or reject."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        summary = opened.undo()
        output.say({"undone": summary}, f"Took back: {summary}")


def sleep(
    memory: options.Memory = DEFAULT_MEMORY,
    gate: options.GateChoice = Gate.CALIBRATED,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Learn the newly named and regroup the strangers."""
    with Output(json) as output, fusiform.Memory(memory, gate=gate.value, create=False) as opened:
        result = opened.sleep(seed=seed)
        output.say(
            asdict(result),
            f"Knows {counted(result.people, 'person', 'people')} ({result.learned} learned now) "
            f"and {counted(result.groups, 'group')} of strangers",
        )


def forget(who: Who, memory: options.Memory = DEFAULT_MEMORY, json: options.Json = False) -> None:
    """Erase someone for good. This cannot be undone."""
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        faces = opened.forget(who)
        output.say({"forgotten": who, "faces": faces}, f"Forgot {who}: {counted(faces, 'face')}")


def reencode(
    encoder: options.Encoder,
    finder: options.MemoryFinder = None,
    memory: options.Memory = DEFAULT_MEMORY,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Move a memory to another encoder, keeping what was said."""
    with Output(json) as output, fusiform.Memory(memory, jobs=jobs, create=False) as opened:
        note("Encoding every face again. Stopping now would leave the memory as it was.")
        with stages_shown():
            missing = opened.reencode(encoder, finder=finder)
        if missing:
            note(f"Used thumbnails for {counted(missing, 'photo')} that could not be read.")
        output.say({"encoder": encoder, "missing": missing}, f"The memory now uses {encoder}")
