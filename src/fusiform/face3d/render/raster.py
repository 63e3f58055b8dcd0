"""The renderer's stages, as kernels. Arrays are float32, and triangles uint32.

A view is passed as its vector. Pixel centres lie at half-integers.
"""

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.face3d.render.view import (
    AMBIENT,
    LOG_BLUE,
    LOG_RED,
    LOG_SCALE,
    NEARNESS,
    SPECULAR,
    USUAL_DISTANCE,
    X,
    Y,
)
from fusiform.jit import kernel

f32 = np.float32
NOTHING = -1
"""The owner of a pixel that no triangle covers."""
_SEAM = f32(-1e-5)
"""Triangles overlap by this much, so that rounding cannot open a crack between them."""


@kernel
def rotation(view: Floats) -> Floats:
    """From the head's axes to the camera's: yaw, then pitch, then roll."""
    cy, sy, cp, sp = np.cos(view[0]), np.sin(view[0]), np.cos(view[1]), np.sin(view[1])
    cr, sr = np.cos(view[2]), np.sin(view[2])
    right, up, forward = (cy, 0.0, sy), (-sp * sy, cp, sp * cy), (-cp * sy, -sp, cp * cy)
    turn = np.empty((3, 3), f32)
    for axis in range(3):
        turn[0, axis] = cr * right[axis] + sr * up[axis]
        turn[1, axis] = cr * up[axis] - sr * right[axis]
        turn[2, axis] = forward[axis]
    return turn


@kernel
def add_normals(vertices: Floats, triangles: Ints, normals: Floats) -> Floats:
    """Add each triangle's normal, weighted by its area, to those of its corners."""
    at, sums, three = vertices.ravel(), normals.ravel(), np.uint64(3)
    one, two = np.uint64(1), np.uint64(2)
    for index in range(len(triangles)):
        a, b = three * triangles[index, 0], three * triangles[index, 1]
        c = three * triangles[index, 2]
        ux, uy, uz = at[b] - at[a], at[b + one] - at[a + one], at[b + two] - at[a + two]
        vx, vy, vz = at[c] - at[a], at[c + one] - at[a + one], at[c + two] - at[a + two]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        for corner in (a, b, c):
            sums[corner] += x
            sums[corner + one] += y
            sums[corner + two] += z
    return normals


@kernel
def project(vertices: Floats, view: Floats) -> Floats:
    """Each point's x and y in pixels, and its closeness: 1 at the face, and more when nearer."""
    turn, screen = rotation(view), np.empty(vertices.shape, f32)
    scale, per_mm = f32(np.exp(view[LOG_SCALE])), f32(view[NEARNESS] / USUAL_DISTANCE)
    left, top = f32(view[X]), f32(view[Y])
    xx, xy, xz = scale * turn[0, 0], scale * turn[0, 1], scale * turn[0, 2]
    yx, yy, yz = scale * turn[1, 0], scale * turn[1, 1], scale * turn[1, 2]
    zx, zy, zz = per_mm * turn[2, 0], per_mm * turn[2, 1], per_mm * turn[2, 2]
    at, out = vertices.ravel(), screen.ravel()
    for index in range(len(vertices)):
        x, y, z = at[3 * index], at[3 * index + 1], at[3 * index + 2]
        closeness = f32(1) / max(f32(1) - (zx * x + zy * y + zz * z), f32(0.01))
        out[3 * index] = left + closeness * (xx * x + xy * y + xz * z)
        out[3 * index + 1] = top - closeness * (yx * x + yy * y + yz * z)
        out[3 * index + 2] = closeness
    return screen


@kernel
def illuminate(normals: Floats, colours: Floats, view: Floats) -> Floats:
    """Lambert's shading and Blinn's highlight. Nothing is clipped, so it is affine in colour."""
    turn, lit = rotation(view), np.empty(colours.shape, f32)
    lamp, halfway = np.zeros(3, f32), np.zeros(3, f32)
    strength = np.sqrt(view[7] ** 2 + view[8] ** 2 + view[9] ** 2) + 1e-9
    for axis in range(3):
        for other in range(3):
            lamp[axis] += view[7 + other] * turn[other, axis]
        halfway[axis] = lamp[axis] / strength + turn[2, axis]
    gain = f32(1) / np.sqrt(halfway[0] ** 2 + halfway[1] ** 2 + halfway[2] ** 2 + f32(1e-9))
    lx, ly, lz = lamp[0], lamp[1], lamp[2]
    hx, hy, hz = gain * halfway[0], gain * halfway[1], gain * halfway[2]
    ambient, specular = f32(view[AMBIENT]), f32(view[SPECULAR])
    red, blue = f32(np.exp(view[LOG_RED])), f32(np.exp(view[LOG_BLUE]))
    facing, own, out = normals.ravel(), colours.ravel(), lit.ravel()
    for index in range(len(colours)):
        x, y, z = facing[3 * index], facing[3 * index + 1], facing[3 * index + 2]
        shrink = f32(1) / np.sqrt(x * x + y * y + z * z + f32(1e-20))
        shade = ambient + max(shrink * (x * lx + y * ly + z * lz), f32(0))
        gloss = max(shrink * (x * hx + y * hy + z * hz), f32(0.05))
        gloss *= gloss
        gloss *= gloss
        gloss *= gloss
        gloss *= gloss * specular
        out[3 * index] = red * (own[3 * index] * shade + gloss)
        out[3 * index + 1] = own[3 * index + 1] * shade + gloss
        out[3 * index + 2] = blue * (own[3 * index + 2] * shade + gloss)
    return lit


@kernel
def rasterise(screen: Floats, triangles: Ints, depths: Floats) -> Ints:
    """Which triangle owns each pixel. `depths` holds the closeness to beat, and is updated."""
    height, width = depths.shape
    owners = np.full((height, width), NOTHING, np.int32)
    # The first pixel centre at or after each vertex, which is all that a bounding box needs.
    cells = np.empty((len(screen), 2), np.int32)
    at, flat = screen.ravel(), cells.ravel()
    for index in range(len(screen)):
        flat[2 * index] = np.int32(np.ceil(min(max(at[3 * index] - f32(0.5), f32(0)), f32(width))))
        down = at[3 * index + 1] - f32(0.5)
        flat[2 * index + 1] = np.int32(np.ceil(min(max(down, f32(0)), f32(height))))
    # Most triangles face away or fall between pixel centres. Sifting them needs no branch.
    kept, count = np.empty(len(triangles) + 1, np.uint32), np.uint64(0)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        wide = (cells[a, 0] != cells[b, 0]) | (cells[a, 0] != cells[c, 0])
        tall = (cells[a, 1] != cells[b, 1]) | (cells[a, 1] != cells[c, 1])
        area = (screen[c, 0] - screen[a, 0]) * (screen[b, 1] - screen[a, 1]) - (
            screen[b, 0] - screen[a, 0]
        ) * (screen[c, 1] - screen[a, 1])
        kept[count] = index
        count += np.uint64(wide & tall & (area > f32(1e-9)))
    nearest, owner, stride = depths.ravel(), owners.ravel(), np.uint64(width)
    for slot in range(count):
        triangle = kept[slot]
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        ax, ay, az = screen[a, 0], screen[a, 1], screen[a, 2]
        ux, uy, uz = screen[b, 0] - ax, screen[b, 1] - ay, screen[b, 2] - az
        vx, vy, vz = screen[c, 0] - ax, screen[c, 1] - ay, screen[c, 2] - az
        gain = f32(1) / (ux * vy - vx * uy)
        left = np.uint32(min(cells[a, 0], cells[b, 0], cells[c, 0]))
        right = np.uint32(max(cells[a, 0], cells[b, 0], cells[c, 0]))
        row = np.uint32(min(cells[a, 1], cells[b, 1], cells[c, 1]))
        bottom = np.uint32(max(cells[a, 1], cells[b, 1], cells[c, 1]))
        column = left
        # One loop over the box mispredicts less than two short ones.
        for _ in range(np.int64(right - left) * np.int64(bottom - row)):
            x, y = f32(column) + f32(0.5) - ax, f32(row) + f32(0.5) - ay
            to_b, to_c = gain * (x * vy - y * vx), gain * (y * ux - x * uy)
            inside = min(to_b, to_c, f32(1) - to_b - to_c) >= _SEAM
            closeness = (az + to_b * uz + to_c * vz) * f32(inside)
            pixel = np.uint64(row) * stride + np.uint64(column)
            before, former = nearest[pixel], owner[pixel]
            owner[pixel] = former + np.int32(closeness > before) * (np.int32(triangle) - former)
            nearest[pixel] = max(closeness, before)
            column = np.uint32(column + np.uint32(1))
            wraps = np.uint32(column == right)
            row, column = np.uint32(row + wraps), np.uint32(column - wraps * (right - left))
    return owners


@kernel
def fragments(screen: Floats, triangles: Ints, owners: Ints) -> tuple[Ints, Ints, Floats]:
    """The covered pixels' flat indices, their triangles' corners, and each corner's share."""
    height, width = owners.shape
    owner, pixels, count = owners.ravel(), np.empty(owners.size + 1, np.uint32), np.uint64(0)
    for pixel in range(height * width):
        pixels[count] = pixel
        count += np.uint64(owner[pixel] != NOTHING)
    corners, barycentrics = np.empty((count, 3), np.uint32), np.empty((count, 3), f32)
    for slot in range(count):
        triangle = np.uint32(owner[pixels[slot]])
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        row = np.uint32(pixels[slot] // np.uint32(width))
        x, y = f32(pixels[slot] - row * np.uint32(width)) + f32(0.5), f32(row) + f32(0.5)
        ax, ay, bx, by = screen[a, 0] - x, screen[a, 1] - y, screen[b, 0] - x, screen[b, 1] - y
        cx, cy = screen[c, 0] - x, screen[c, 1] - y
        # Weighting by closeness corrects for perspective.
        to_a, to_b = abs(bx * cy - by * cx) * screen[a, 2], abs(cx * ay - cy * ax) * screen[b, 2]
        to_c = abs(ax * by - ay * bx) * screen[c, 2] + f32(1e-20)
        gain = f32(1) / (to_a + to_b + to_c)
        corners[slot, 0], corners[slot, 1], corners[slot, 2] = a, b, c
        barycentrics[slot, 0], barycentrics[slot, 1], barycentrics[slot, 2] = (
            gain * to_a,
            gain * to_b,
            gain * to_c,
        )
    return pixels[:count], corners, barycentrics


@kernel
def blend(values: Floats, corners: Ints, barycentrics: Floats) -> Floats:
    """Three values per vertex, interpolated at each fragment."""
    blended = np.empty(barycentrics.shape, f32)
    for slot in range(len(barycentrics)):
        a, b, c = corners[slot, 0], corners[slot, 1], corners[slot, 2]
        to_a, to_b, to_c = barycentrics[slot, 0], barycentrics[slot, 1], barycentrics[slot, 2]
        for at in range(3):
            blended[slot, at] = to_a * values[a, at] + to_b * values[b, at] + to_c * values[c, at]
    return blended


@kernel
def paint(picture: Floats, pixels: Ints, colours: Floats) -> Floats:
    """Set the `pixels` of `picture`, given as flat indices, to `colours`, and return it."""
    flat = picture.reshape(-1, 3)
    for slot in range(len(pixels)):
        for channel in range(3):
            flat[pixels[slot], channel] = colours[slot, channel]
    return picture
