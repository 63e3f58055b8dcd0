"""A tour of perception, ending in one self-contained page."""

import base64
import io
from collections.abc import Sequence
from html import escape
from itertools import combinations
from pathlib import Path

import numpy as np
from matplotlib import cbook
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from fusiform.errors import PhotoError
from fusiform.experiments.variants import jittered
from fusiform.files import replacing
from fusiform.photos import Source
from fusiform.pipeline.perception import Perception
from fusiform.results import Face, Faces

MOST_PHOTOS = 24
MOST_PAIRS = 6
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>fusiform demo</title>
<style>
body {{ font: 16px/1.5 system-ui; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }}
section {{ display: flex; flex-wrap: wrap; gap: 1rem }}
figure {{ margin: 0 }} img {{ height: 14rem; display: block }} figcaption {{ color: #555 }}
</style>
<h1>fusiform demo</h1><p>{introduction}</p>
<h2>Finding faces</h2><p>The main face is yellow.</p><section>{found}</section>
<h2>Same person?</h2><p>The most and least alike pairs of main faces.</p><section>{pairs}</section>
</html>
"""


def run_demo(
    out: Path, photos: Sequence[Source] | None = None, seed: int = 0
) -> tuple[Path, list[PhotoError]]:
    """Write `out/report.html`. Returns its path and the photos that could not be read."""
    samples = {} if photos else _samples(np.random.default_rng(seed))
    sources = photos[:MOST_PHOTOS] if photos else list(samples.values())
    perception = Perception.load()
    outcomes = list(perception.see_all(sources))
    seen = [outcome for outcome in outcomes if isinstance(outcome, Faces)]
    titles = list(samples) or [Path(faces.photo).name for faces in seen]
    found = [
        _figure(faces.draw(), title if faces else f"{title}: no face")
        for title, faces in zip(titles, seen, strict=True)
    ]
    pairs = sorted(combinations(filter(None, seen), 2), key=_distance)
    del pairs[MOST_PAIRS // 2 : -MOST_PAIRS // 2]
    compared = [_figure(perception.verify(a.source, b.source).draw(), "") for a, b in pairs]
    introduction = (
        f"The first {len(sources)} of your photos. This page holds copies of them."
        if photos
        else "Every picture is made from one public-domain portrait of Grace Hopper. "
        "For a real test, run <code>fusiform demo --photos DIR</code> on your own."
    )
    page = _PAGE.format(introduction=introduction, found="".join(found), pairs="".join(compared))
    with replacing(out / "report.html") as file:
        file.write(page.encode(errors="replace"))
    return out / "report.html", [error for error in outcomes if isinstance(error, PhotoError)]


def _distance(pair: tuple[Faces[Face], Faces[Face]]) -> float:
    first, second = (np.asarray(faces[0].signature) for faces in pair)
    return float(-first @ second)


def _samples(rng: np.random.Generator) -> dict[str, Image.Image]:
    with Image.open(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))) as file:
        portrait = file.convert("RGB")
    group = Image.new("RGB", (900, 500), "#607080")
    for width, degrees, corner in [
        (380, 0, (260, 30)),
        (220, 18, (15, 160)),
        (170, -15, (690, 90)),
    ]:
        small = ImageOps.contain(portrait, (width, 500)).convert("RGBA")
        small = small.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        group.paste(small, corner, small)
    dim = ImageEnhance.Brightness(portrait.filter(ImageFilter.GaussianBlur(4))).enhance(0.4)
    return {
        "The portrait": portrait,
        "Shifted, enlarged and turned": Image.fromarray(jittered(np.asarray(portrait), rng)),
        "Cut off by the frame": portrait.crop((170, 150, 360, 340)),
        "Dim, blurred and mirrored": ImageOps.mirror(dim),
        "Three sizes and tilts": group,
        "The uniform": portrait.crop((0, 380, 512, 600)),
    }


def _figure(picture: Image.Image, caption: str) -> str:
    picture.thumbnail((900, 450))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    source = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'<figure><img alt="" src="{source}"><figcaption>{escape(caption)}</figcaption></figure>'
