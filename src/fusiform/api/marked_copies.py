"""Marked-up copies of photos, saved where they can overwrite neither a photo nor each other."""

from collections.abc import Iterable
from pathlib import Path

from fusiform.io.files import replacing
from fusiform.io.folders import name_key
from fusiform.io.photos import Source, name_of
from fusiform.results import Face, Faces


class MarkedCopies:
    """Saves copies in `folder`, under names that none of the `originals` has."""

    def __init__(self, folder: Path, originals: Iterable[Source]) -> None:
        self.folder = folder
        places = (Path(name_of(source)).resolve() for source in originals)
        home = folder.resolve()
        self._taken = {name_key(place.name) for place in places if place.parent == home}

    def save(self, faces: Faces[Face]) -> Path:
        """Draw `faces` on their photo, save that as a JPEG and return its path."""
        stem = Path(faces.photo).stem[:60]
        name, number = f"{stem}.faces.jpg", 1
        while name_key(name) in self._taken:
            number += 1
            name = f"{stem}-{number}.faces.jpg"
        self._taken.add(name_key(name))
        with replacing(self.folder / name, over_photo=True) as file:
            faces.draw().save(file, "JPEG", quality=90)
        return self.folder / name
