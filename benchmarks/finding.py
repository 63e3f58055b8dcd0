"""How many faces the bundled finder finds, and how many it imagines.

It learned from people with one LFW photo, so only people with several are used here.
"""

import argparse

import numpy as np
from common import data_folder, lfw_people
from PIL import Image, ImageDraw, ImageFilter

from fusiform.perception import Perception

LFW_FACE = (125, 128, 95)
"""The centre and width of the central face, which LFW's own framing fixes."""
GROUPS = 200


def holds(face, x, y, width):
    left, top, found_width, found_height = face.box
    offset = np.hypot(left + found_width / 2 - x, top + found_height / 2 - y)
    return offset < 0.35 * width and 0.65 < found_width / width < 1.5


def compose(photos, scenes, rng):
    """Up to 12 heads, 48 to 220 px wide and tilted up to 25 degrees more, on a 1600 px scene."""
    picture = Image.open(rng.choice(scenes)).convert("RGB").resize((1600, 1200), Image.BICUBIC)
    oval = Image.new("L", (250, 250))
    ImageDraw.Draw(oval).ellipse((50, 25, 200, 225), fill=255)
    oval = oval.filter(ImageFilter.GaussianBlur(4))
    placed = []
    for photo in rng.choice(photos, 12):
        width = np.exp(rng.uniform(np.log(48), np.log(220)))
        x, y = rng.uniform(width, np.subtract(picture.size, width))
        if any(np.hypot(x - u, y - v) < 0.95 * (width + other) for u, v, other in placed):
            continue
        head = Image.open(photo).convert("RGB")
        head.putalpha(oval)
        side = round(250 * width / LFW_FACE[2])
        head = head.rotate(rng.uniform(-25, 25), Image.BICUBIC).resize((side, side), Image.LANCZOS)
        picture.paste(head, (round(x - side / 2), round(y - side / 2)), head)
        placed.append((x, y, width))
    return picture, placed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="hierarchy", help="sface settles the close calls")
    perception = Perception.load(parser.parse_args().encoder)
    photos = [photo for own in lfw_people().values() if len(own) > 1 for photo in own]
    scenes = sorted(map(str, (data_folder() / "scenes").iterdir()))

    seen = list(perception.see_all(photos, signatures=False))
    found = np.mean([any(holds(face, *LFW_FACE) for face in faces) for faces in seen])
    first = np.mean([bool(faces) and holds(faces[0], *LFW_FACE) for faces in seen])
    print(f"Central faces of {len(photos)} photos: {found:.2%} found, {first:.2%} listed first")

    rng, hits = np.random.default_rng(0), []
    for _ in range(GROUPS):
        picture, placed = compose(photos, scenes, rng)
        faces = perception.see(picture, signatures=False)
        hits += [any(holds(face, *place) for face in faces) for place in placed]
    print(f"{len(hits)} faces in {GROUPS} composed groups: {np.mean(hits):.2%} found")

    for side in (None, 1920):
        pictures = (enlarged(scene, side) if side else scene for scene in scenes)
        false = [len(faces) for faces in perception.see_all(pictures, signatures=False)]
        print(
            f"False faces in {len(scenes)} scenes at {side or 'their own'} px: {sum(false)}, "
            f"of which {sum(false[1::2])} in the half that no setting was chosen on"
        )


def enlarged(scene, side):
    picture = Image.open(scene)
    return picture.resize([side * length // max(picture.size) for length in picture.size])


if __name__ == "__main__":
    main()
