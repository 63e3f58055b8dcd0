"""Commands that work on a memory."""

import shlex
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

SFACE_ADVICE = (
    "SFace, a 10 MB download, is slower than the default but recognises more people. To move to "
    "it, run `fusiform reencode --encoder sface`."
)


def enroll(
    name: Annotated[str | None, Argument(metavar="NAME", help="Who the photos show.")] = None,
    photos: Annotated[
        list[str] | None, Argument(metavar="PHOTO...", help="Photos whose main face is theirs.")
    ] = None,
    folders: Annotated[
        Path | None, Option(metavar="DIR", help="One subfolder per person, named for them.")
    ] = None,
    files: Annotated[
        Path | None, Option(metavar="DIR", help="One portrait per person, named for them.")
    ] = None,
    xmp: Annotated[
        Path | None, Option(metavar="DIR", help="Photos that carry named face regions in XMP.")
    ] = None,
    face: Annotated[
        int | None, Option(min=1, metavar="N", help="Take the Nth face, in the order of `find`.")
    ] = None,
    box: Annotated[
        tuple[float, float, float, float] | None,
        Option(metavar="X Y W H", help="Take the face in this box, even if `find` misses it."),
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Teach the memory people."""
    if [name, folders, files, xmp].count(None) != 3 or (name is not None and not photos):
        raise BadParameter("give one of NAME PHOTO..., --folders DIR, --files DIR or --xmp DIR")
    if face and name is None:
        raise BadParameter("--face goes with NAME PHOTO...")
    if box and (face or len(photos or []) != 1):
        raise BadParameter("--box goes with NAME and one PHOTO, and without --face")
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
        elif files:
            enrolments = opened.enroll_files(files)
        elif box and name and photos:
            enrolments = [fusiform.Enrolment(name, (opened.add_face(photos[0], box, name),), ())]
        else:
            enrolments = opened.enroll_many({name or "": listed(photos or [])}, face=face)
        for enrolment in enrolments:
            for error in enrolment.errors:
                output.fail(error)
            for warning in enrolment.warnings:
                note(str(warning))
            if faces := len(enrolment.faces):
                record = {"person": enrolment.person, "familiar": True, "faces": faces}
                output.say(record, f"Enrolled {enrolment.person} from {counted(faces, 'face')}")


def identify(
    photos: options.Photos,
    candidates: Annotated[
        int, Option(min=0, metavar="N", help="List the N likeliest names, however unlikely.")
    ] = 0,
    draw: Annotated[Path | None, Option(metavar="DIR", help="Save captioned copies here.")] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    gate: options.GateChoice = Gate.CALIBRATED,
    min_face: options.MinFace = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Say who is in photos, changing nothing."""
    from fusiform.api.marked_copies import MarkedCopies

    sources = listed(photos)
    copies = MarkedCopies(draw, sources) if draw else None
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
        outcomes = opened.identify_each(sources, candidates=candidates)
        for faces in output.successes(tracked(outcomes, "Identifying", len(sources))):
            report_faces(output, faces)
            if copies:
                copies.save(faces)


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

    passed_over: Counter[str] = Counter()
    sources = listed(photos, passed_over)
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
            if _is_first_scan_with_builtin(opened):
                note(SFACE_ADVICE)
        if passed_over:
            kinds = (counted(number, kind) for kind, number in passed_over.most_common())
            note(f"Passed over {', '.join(kinds)}.")


def _is_first_scan_with_builtin(memory: "fusiform.Memory") -> bool:
    from fusiform.api.memory import transaction

    with transaction(memory, write=True) as state:
        settings = state.store.settings
        return settings.encoder().name == "builtin" and settings.note_scan()


def _summary(tally: Counter[str], failures: int) -> str:
    """A long scan's own lines, and its errors among them, have scrolled away by its end."""
    found = f"{counted(tally['faces'], 'face')} in {counted(tally['photos'], 'photo')}"
    summary = f"Found {found}, and knew {tally['named']:,}."
    if failures:
        summary += f" {counted(failures, 'photo')} could not be read."
    if tally["faces"] > tally["named"]:
        summary += " To name the strangers, run `fusiform sleep` and then `fusiform review`."
    return summary


def sleep(
    memory: options.Memory = DEFAULT_MEMORY,
    gate: options.GateChoice = Gate.CALIBRATED,
    seed: options.Seed = 0,
    full: Annotated[
        bool, Option("--full", help="Take every face, and not just what has changed.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Learn the newly named and regroup the strangers."""
    with Output(json) as output, fusiform.Memory(memory, gate=gate.value, create=False) as opened:
        result = opened.sleep(seed=seed, full=full)
        merges = "".join(
            f"\n{one} and {other} look like one person; merge them with "
            f"`fusiform name {shlex.join([other, one])}`"
            for one, other in result.aliases
        )
        output.say(
            {key: value for key, value in asdict(result).items() if value != ()},
            f"Knows {counted(result.people, 'person', 'people')} ({result.learned} learned now) "
            f"and {counted(result.groups, 'group')} of strangers{merges}",
        )


def reencode(
    encoder: options.NamedEncoder,
    finder: options.MemoryFinder = None,
    memory: options.Memory = DEFAULT_MEMORY,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Move a memory to another encoder, keeping what was said."""
    with Output(json) as output, fusiform.Memory(memory, jobs=jobs, create=False) as opened:
        note("Searching every photo again. Stopping now would leave the memory as it was.")
        with stages_shown():
            missing = opened.reencode(encoder, finder=finder)
        if missing:
            note(f"Used thumbnails for {counted(missing, 'photo')} that could not be read.")
        output.say({"encoder": encoder, "missing": missing}, f"The memory now uses {encoder}")
