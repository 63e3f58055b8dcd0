"""The render command: invented people, or a saved head drawn anew."""

from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, stages_shown

_INVENTED, _SAVED = "Invented people", "With --from"


def render(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the pictures.")],
    yaw: Annotated[
        list[float] | None,
        Option(
            min=-180,
            max=180,
            metavar="DEGREES",
            help="The widest turn, by default 30. With --from, the turn; repeat it for several.",
        ),
    ] = None,
    pitch: Annotated[
        list[float] | None,
        Option(min=-90, max=90, metavar="DEGREES", help="Likewise for nodding, by default 15."),
    ] = None,
    size: Annotated[int, Option(min=32, max=2048, metavar="PIXELS")] = 256,
    people: Annotated[
        int, Option(min=1, metavar="N", help="How many to invent.", rich_help_panel=_INVENTED)
    ] = 6,
    views: Annotated[
        int, Option(min=1, metavar="N", help="Pictures of each.", rich_help_panel=_INVENTED)
    ] = 4,
    clutter: Annotated[
        bool, Option("--clutter/--plain", help="The background.", rich_help_panel=_INVENTED)
    ] = True,
    noise: Annotated[
        int,
        Option(min=0, max=255, metavar="LEVELS", help="Pixel noise.", rich_help_panel=_INVENTED),
    ] = 0,
    source: Annotated[
        Path | None,
        Option(
            "--from", metavar="FIT", help="Draw a head that fit or render saved in this folder."
        ),
    ] = None,
    light: Annotated[
        list[float] | None,
        Option(metavar="DEGREES", help="The lamp, to the right.", rich_help_panel=_SAVED),
    ] = None,
    expression: Annotated[
        str | None,
        Option(
            metavar="NAME[=WEIGHT],...",
            help="Such as 'neutral', 'smile' or 'jaw_open=0.5,brows_up'.",
            rich_help_panel=_SAVED,
        ),
    ] = None,
    morph: Annotated[
        Path | None, Option(metavar="FIT", help="Another head to blend in.", rich_help_panel=_SAVED)
    ] = None,
    share: Annotated[
        list[float] | None,
        Option(metavar="0..1", help="Of the other head; by default half.", rich_help_panel=_SAVED),
    ] = None,
    caricature: Annotated[
        list[float] | None,
        Option(metavar="TIMES", help="Its distance from the mean head.", rich_help_panel=_SAVED),
    ] = None,
    face_model: options.SavedFaceModel = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Draw invented people, or a fitted head in a new pose, light or expression."""
    if not source and (light or expression or morph or caricature):
        raise BadParameter("--light, --expression, --morph and --caricature need --from")
    if share and not morph:
        raise BadParameter("--share needs --morph")
    with Output(json) as output, stages_shown():
        if source:
            head = fusiform.Head.load(source, face_model)
            other = fusiform.Head.load(morph, face_model) if morph else head
            choices = {
                "share": share or [0.5 if morph else 0],
                "caricature": caricature or [1],
                "yaw": yaw or [0],
                "pitch": pitch or [0],
                "light": light or [20],
            }
            records = _redrawn(head, other, expression, choices, size, out)
        else:
            records = fusiform.render(
                out,
                people=people,
                views=views,
                size=size,
                face_model=face_model or "builtin",
                ranges=fusiform.Ranges(yaw=abs((yaw or [30])[-1]), pitch=abs((pitch or [15])[-1])),
                clutter=clutter,
                noise=noise / 255,
                seed=seed,
                jobs=jobs,
            )
        if json:
            output.table(records, [])
        else:
            output.say({}, f"Saved {counted(len(records), 'picture')} in {out}")


def _redrawn(
    head: "fusiform.Head",
    other: "fusiform.Head",
    expression: str | None,
    choices: dict[str, list[float]],
    size: int,
    out: Path,
) -> list[dict[str, Any]]:
    """A picture for each combination of the `choices`."""
    from fusiform.api.render import save_render

    records = []
    for number, values in enumerate(product(*choices.values()), 1):
        share, strength, yaw, pitch, light = values
        path = out / f"{number:03}.png"
        try:
            changed = head.morph(other, share).caricature(strength)
            if expression:
                changed = changed.with_expression(**_weights(expression))
            picture = changed.draw(yaw=yaw, pitch=pitch, azimuth=light, size=size)
        except ValueError as error:
            raise BadParameter(str(error)) from error
        save_render(picture, path)
        settings = dict(zip(choices, values, strict=True))
        records.append({"photo": str(path), **settings, "expression": changed.weights})
    return records


def _weights(expression: str) -> dict[str, float]:
    terms = (term.partition("=") for term in expression.replace(" ", "").split(","))
    return {name: float(weight or 1) for name, _, weight in terms if name != "neutral"}
