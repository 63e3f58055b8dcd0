"""Pictures of a fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fusiform.arrays import Bytes, Floats, Points
from fusiform.drawing import MAIN_COLOUR, captioned
from fusiform.face3d.inference import found_face
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.render.ranges import camera_on
from fusiform.face3d.render.renderer import plain, render, render_smooth, to_bytes
from fusiform.face3d.render.view import Light, Pose, View
from fusiform.geometry import crops

SIDE = 256
BACKGROUND = 0.93
WIDEST_SPREAD_MM = 6.0
_HEAT = np.array([[0.2, 0.35, 0.8], [0.95, 0.95, 0.9], [0.85, 0.15, 0.1]])


def overlay(
    pixels: Bytes, alignment: Points, mesh: Mesh, view: View, marks: Points, weights: Floats
) -> Image.Image:
    """Return a sheet of the face, the head over it, its landmarks, and the pixels that counted.

    Parameters
    ----------
    pixels, alignment
        The RGB photo, and where the face is in it.
    mesh, view, marks
        The fitted head, and its view and landmarks in the photo.
    weights
        Those of the observation's pixels.
    """
    target = found_face.ALIGNMENT * SIDE / found_face.SIDE
    face = crops.crop(pixels, alignment, SIDE, target)
    fitted = to_bytes(render(mesh, view.carried(alignment, target), face / np.float32(255)))
    marked = Image.fromarray(face)
    for point in (target[0] + (marks - alignment[0]) * target[1] / alignment[1]).tolist():
        ImageDraw.Draw(marked).circle((point.real, point.imag), 1.5, MAIN_COLOUR)
    levels = np.sqrt(weights / max(weights.max(), 1e-9)).repeat(2, 0).repeat(2, 1)
    return captioned(
        {
            "Photo": Image.fromarray(face),
            "Fitted head": Image.fromarray(fitted),
            "Landmarks": marked,
            "Pixels trusted": Image.fromarray((face * levels[..., None]).astype(np.uint8)),
        }
    )


def portrait(mesh: Mesh, pose: Pose, light: Light, side: int = SIDE) -> Image.Image:
    """Return a picture of `mesh` on a pale ground, `side` pixels square."""
    view = View(camera_on(pose, side / 2, side / 2, side / 300), pose, light)
    return Image.fromarray(to_bytes(render_smooth(mesh, view, plain(side, BACKGROUND))))


def draw_head(mesh: Mesh, yaw: float = 0, pitch: float = 0, azimuth: float = 20) -> Image.Image:
    """Return a `portrait` of `mesh`. The pose and the lamp are in degrees."""
    return portrait(mesh, Pose(yaw, pitch), Light(azimuth))


def views(mesh: Mesh) -> Image.Image:
    """Return a sheet of `mesh` in six poses and lights, and twice without its colours."""
    bare = replace(mesh, colours=np.full_like(mesh.colours, 0.75))
    sheet = {f"Turned {yaw}°": draw_head(mesh, yaw) for yaw in (-40, 0, 40, 85)}
    sheet |= {
        "From below": draw_head(mesh, 0, 25),
        "Lit from the side": draw_head(mesh, azimuth=-75),
    }
    sheet |= {
        "Shape alone": draw_head(bare, 0, 0, -35),
        "Shape, turned": draw_head(bare, 40, 0, -35),
    }
    return captioned(sheet)


def spread(mesh: Mesh, millimetres: Floats, draws: Sequence[Mesh]) -> Image.Image:
    """Return a sheet of `mesh` coloured by its vertices' spread, and of other possible `draws`."""
    levels = np.linspace(0, WIDEST_SPREAD_MM, len(_HEAT))
    heat = replace(
        mesh, colours=np.column_stack([np.interp(millimetres, levels, c) for c in _HEAT.T])
    )
    sheet = {
        "Blue: sure": draw_head(heat),
        f"Red: {WIDEST_SPREAD_MM:g} mm either way": draw_head(heat, 70),
    }
    sheet |= {f"Possible head {at}": draw_head(draw, 70) for at, draw in enumerate(draws, 1)}
    return captioned(sheet)


def trace(steps: Sequence[float], sweeps: Sequence[float]) -> Image.Image:
    """Chart the log-likelihood before each of the optimiser's `steps`, and around the `sweeps`."""
    # Drawn by hand, as loading a charting library takes as long as a fit.
    values, handover = np.array([*steps, *sweeps]), len(steps)
    low, high = values.min(), max(values.max(), values.min() + 1)
    chart = Image.new("RGB", (640, 340), "white")
    pen, font = ImageDraw.Draw(chart), ImageFont.load_default(14)
    across, down = np.linspace(90, 620, len(values)), np.interp(values, (low, high), (290, 50))
    points = list(zip(across.tolist(), down.tolist(), strict=True))
    pen.line([(80, 40), (80, 300), (630, 300)], "grey")
    for line, colour, label, height in (
        (points[: handover + 1], "#c2571a", f"optimiser, {handover} steps", 250),
        (points[handover:], "#1f6fb2", f"sampler, {len(sweeps) - 1} sweeps", 270),
    ):
        pen.line(line, colour, 2, "curve")
        pen.text((620, height), label, colour, font, anchor="rm")
    for text, at, anchor in (
        ("Log-likelihood of the photo", (355, 20), "mm"),
        ("Steps and sweeps", (355, 320), "mm"),
        (f"{high:,.0f}", (72, 50), "rm"),
        (f"{low:,.0f}", (72, 290), "rm"),
    ):
        pen.text(at, text, "black", font, anchor=anchor)
    return chart
