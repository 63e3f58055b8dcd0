"""Self-contained HTML pages. Text is escaped here, and only `Html` passes as it is."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image

from fusiform.io.files import replacing

_STYLE = """
body { font: 16px/1.5 system-ui; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
.row { display: flex; flex-wrap: wrap; gap: .6rem; margin: .6rem 0 }
figure { margin: 0; max-width: 100% } img { display: block; max-width: 100% }
figcaption { color: #555; font-size: .85rem } .wrong figcaption { color: #b3261e; font-weight: 600 }
table { border-collapse: collapse; margin: 1rem 0 } th { text-align: left }
td, th { padding: .25rem 1.2rem .25rem 0; border-bottom: 1px solid #ddd; vertical-align: top }
"""


class Html(str):
    """Markup that is already safe."""


def tag(name: str, *children: str, style: str = "") -> Html:
    """Return the element `name` around its `children`, with `style` as its class."""
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(
        f'<{name} class="{style}">{inner}</{name}>' if style else f"<{name}>{inner}</{name}>"
    )


def figure(
    picture: Image.Image,
    caption: str = "",
    *,
    height: int = 450,
    is_wrong: bool = False,
    kind: str = "jpeg",
) -> Html:
    """Return `picture` embedded as a `kind` of image, at most `height` pixels tall.

    Its `caption` is red if it `is_wrong`.
    """
    small, file = picture.convert("RGB"), io.BytesIO()
    small.thumbnail((1056, height))
    small.save(file, kind, quality=88)
    source = f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
    image = Html(f'<img alt="{escape(caption)}" src="{source}">')
    return tag("figure", image, tag("figcaption", caption), style="wrong" if is_wrong else "")


def strip(pictures: Iterable[Image.Image]) -> Image.Image:
    """Return `pictures` joined side by side, each at the size of the first."""
    first, *others = pictures
    return Image.fromarray(
        np.hstack([np.asarray(own.resize(first.size)) for own in (first, *others)])
    )


def row(figures: Iterable[Html]) -> Html:
    """Return `figures` side by side, wrapping as needed."""
    return tag("div", *figures, style="row")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Return a table of text, with `headings` over its `rows`."""
    body = (tag("tr", *(tag("td", cell) for cell in cells)) for cells in rows)
    return tag("table", tag("tr", *(tag("th", heading) for heading in headings)), *body)


def section(title: str, text: str, *contents: Html) -> Html:
    """Return a `title`, a paragraph of `text`, and the `contents`."""
    return tag("section", tag("h2", title), tag("p", text), *contents)


def write_page(path: Path, title: str, introduction: str, sections: Iterable[Html]) -> Path:
    """Write a whole page to `path`, and return that. Raises DataError if it cannot."""
    head = f'<meta charset="utf-8">{tag("title", title)}<style>{_STYLE}</style>'
    body = tag("body", tag("h1", title), tag("p", introduction), *sections)
    with replacing(path) as file:
        file.write(f'<!doctype html><html lang="en">{head}{body}</html>'.encode(errors="replace"))
    return path
