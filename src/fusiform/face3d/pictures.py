"""Pictures of a fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fusiform.arrays import Bytes, Floats, Points
from fusiform.drawing import MAIN_COLOUR, captioned
from fusiform.face3d.inference import explanation
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.render.renderer import plain, render, render_smooth, to_bytes
from fusiform.face3d.render.scenery import camera_on
from fusiform.face3d.render.view import Light, Pose, View
from fusiform.geometry import crops

SIDE = 256
PAPER = 0.93
WIDEST_SPREAD_MM = 6.0
_HEAT = np.array([[0.2, 0.35, 0.8], [0.95, 0.95, 0.9], [0.85, 0.15, 0.1]])


def overlay(
    pixels: Bytes, alignment: Points, mesh: Mesh, view: View, marks: Points, trust: Floats
) -> Image.Image:
    """The face, the head over it, its landmarks, and the pixels that counted."""
    target = explanation.ALIGNMENT * SIDE / explanation.SIDE
    face = crops.crop(pixels, alignment, SIDE, target)
    fitted = to_bytes(render(mesh, view.carried(alignment, target), face / np.float32(255)))
    marked = Image.fromarray(face)
    for point in (target[0] + (marks - alignment[0]) * target[1] / alignment[1]).tolist():
        ImageDraw.Draw(marked).circle((point.real, point.imag), 1.5, MAIN_COLOUR)
    levels = np.sqrt(trust / max(trust.max(), 1e-9)).repeat(2, 0).repeat(2, 1)
    return captioned(
        {
            "Photo": Image.fromarray(face),
            "Fitted head": Image.fromarray(fitted),
            "Landmarks": marked,
            "Pixels trusted": Image.fromarray((face * levels[..., None]).astype(np.uint8)),
        }
    )


def portrait(mesh: Mesh, yaw: float = 0, pitch: float = 0, azimuth: float = 20) -> Image.Image:
    pose = Pose(yaw, pitch)
    view = View(camera_on(pose, SIDE / 2, SIDE / 2, SIDE / 300), pose, Light(azimuth))
    return Image.fromarray(to_bytes(render_smooth(mesh, view, plain(SIDE, PAPER))))


def views(mesh: Mesh) -> Image.Image:
    bare = replace(mesh, colours=np.full_like(mesh.colours, 0.75))
    sheet = {f"Turned {yaw}°": portrait(mesh, yaw) for yaw in (-40, 0, 40, 85)}
    sheet |= {"From below": portrait(mesh, 0, 25), "Lit from the side": portrait(mesh, azimuth=-75)}
    sheet |= {"Shape alone": portrait(bare, 0, 0, -35), "Shape, turned": portrait(bare, 40, 0, -35)}
    return captioned(sheet)


def spread(mesh: Mesh, millimetres: Floats, draws: Sequence[Mesh]) -> Image.Image:
    """Where the shape is uncertain, and other heads that explain the photo as well."""
    levels = np.linspace(0, WIDEST_SPREAD_MM, len(_HEAT))
    heat = replace(
        mesh, colours=np.column_stack([np.interp(millimetres, levels, c) for c in _HEAT.T])
    )
    sheet = {
        "Blue: sure": portrait(heat),
        f"Red: {WIDEST_SPREAD_MM:g} mm either way": portrait(heat, 70),
    }
    sheet |= {f"Possible head {at}": portrait(draw, 70) for at, draw in enumerate(draws, 1)}
    return captioned(sheet)


def trace(steps: Sequence[float], sweeps: Sequence[float]) -> Image.Image:
    """Drawn directly, as loading Matplotlib would take longer than the fit."""
    values = np.array([*steps, *sweeps])
    left, top, right, bottom = 80, 40, 620, 290
    xs = np.linspace(left, right, max(len(values), 2))
    ys = np.interp(values, [values.min(), values.max() + 1e-9], [bottom, top])
    points = list(zip(xs.tolist(), ys.tolist(), strict=False))
    chart = Image.new("RGB", (640, 340), "white")
    pen, font = ImageDraw.Draw(chart), ImageFont.load_default(14)
    pen.line([(left, top), (left, bottom), (right, bottom)], "grey")
    pen.text((left, 10), "Log-likelihood of the photo", "black", font)
    for y, value in ((top, values.max()), (bottom, values.min())):
        pen.text((left - 8, y), f"{value:,.0f}", "black", font, anchor="rm")
    for own, label, colour in (
        (points[: len(steps) + 1], f"optimiser, {len(steps)} steps", "#c2571a"),
        (points[len(steps) :], f"sampler, {len(sweeps) - 1} sweeps", "#1f6fb2"),
    ):
        if len(own) > 1:
            pen.line(own, colour, 3, "curve")
            pen.text(((own[0][0] + own[-1][0]) / 2, bottom + 22), label, colour, font, anchor="mm")
    return chart
