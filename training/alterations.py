"""Harder versions of LFW's photos, whose eyes lie near (103, 112) and (147, 112)."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps


def masked(picture):
    picture = picture.copy()
    outline = [(80, 138), (104, 132), (125, 124), (146, 132), (170, 138), (162, 180), (125, 200)]
    ImageDraw.Draw(picture).polygon([*outline, (88, 180)], fill=(185, 210, 220))
    return picture


def in_sunglasses(picture):
    picture = picture.copy()
    draw = ImageDraw.Draw(picture)
    for left in (84, 129):
        draw.rounded_rectangle((left, 101, left + 37, 127), 10, fill=(25, 20, 20))
    draw.line((78, 107, 172, 107), fill=(25, 20, 20), width=3)
    return picture


def old_print(picture):
    grey = np.asarray(picture.convert("L").filter(ImageFilter.GaussianBlur(1.2)))
    grain = np.random.default_rng(0).normal(0, 7, grey.shape)
    faded = Image.fromarray((grey + grain).clip(0, 255).astype(np.uint8))
    return ImageOps.colorize(faded, (70, 55, 45), (225, 215, 190))


def in_one_studio(picture):
    """As if everyone had sat for one grey camera, lit from one side against one dark wall."""
    grey = np.asarray(ImageOps.autocontrast(picture.convert("L").crop((65, 45, 185, 200))))
    y, x = np.mgrid[-1:1:155j, -1:1:120j]
    head = np.clip(8 * (1 - np.hypot(x / 0.85, y)), 0, 1)
    lit = 200 * (grey / 255) ** 0.8 * (1 + 0.25 * np.tanh(3 * x) - 0.15 * y)
    return Image.fromarray((45 + head * (lit - 45)).clip(0, 255).astype(np.uint8)).resize((92, 119))


ALTERATIONS = {
    "as taken": lambda picture: picture,
    "masked": masked,
    "in sunglasses": in_sunglasses,
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(3)),
    "as an old print": old_print,
    "tilted 45 degrees": lambda picture: picture.rotate(45, Image.BICUBIC),
    "sideways": lambda picture: picture.rotate(90),
    "upside down": lambda picture: picture.rotate(180),
}
