"""What was seen: photos by their content, the files that hold them, and their faces."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Bools, Floats, Points
from fusiform.geometry.alignments import overlaps
from fusiform.memory.store import IN, Store, from_blobs, listed, to_blob

SAME_PLACE = 0.6
"""Faces in one photo that overlap this much are one face."""
SAME_PICTURE = 0.85
"""Signatures this alike, in two versions of one file, are one face."""


@dataclass(frozen=True)
class File:
    path: bytes
    stamp: str
    """Changes whenever the content may have."""

    @property
    def key(self) -> bytes:
        return hashlib.sha256(self.path).digest()[:16]


@dataclass(frozen=True)
class KnownPhoto:
    id: int
    digest: bytes
    width: int
    height: int
    searched_from: float | None


@dataclass(frozen=True, eq=False)
class Sighting:
    """What perception made of one photo. Alignments are in displayed pixels."""

    width: int
    height: int
    searched_from: float | None
    alignments: Points
    scores: Floats
    signatures: Floats
    thumbnails: Sequence[bytes]


def to_alignments(rows: Sequence[Sequence[float]]) -> Points:
    """From rows of (x, y, width, tilt)."""
    x, y, width, tilt = np.reshape(rows, (-1, 4)).T
    return np.stack([x + 1j * y, width * np.exp(1j * tilt)], axis=1)


def same_place(known: Points, alignment: Points) -> int | None:
    shares = overlaps(known, alignment)
    return int(shares.argmax()) if shares.max(initial=0) > SAME_PLACE else None


class Catalogue:
    def __init__(self, store: Store, dimensions: int) -> None:
        self.store = store
        self.dimensions = dimensions
        self.superseded: list[int] = []
        """Photos whose file now holds something else."""

    def unchanged(self, file: File) -> KnownPhoto | None:
        return self._photo(
            "id = (SELECT photo FROM files WHERE key = ? AND stamp = ?)", file.key, file.stamp
        )

    def with_content(self, digest: bytes) -> KnownPhoto | None:
        return self._photo("digest = ?", digest)

    def _photo(self, condition: str, *parameters: object) -> KnownPhoto | None:
        query = f"SELECT id, digest, width, height, searched_from FROM photos WHERE {condition}"
        row = self.store.run(query, *parameters).fetchone()
        return KnownPhoto(*row) if row else None

    def faces(self, photo: int) -> tuple[list[int], Points]:
        rows = self.store.run(
            "SELECT id, x, y, width, tilt FROM faces WHERE photo = ?", photo
        ).fetchall()
        return [row[0] for row in rows], to_alignments([row[1:] for row in rows])

    def newest_face(self) -> int:
        return self.store.value("SELECT max(id) FROM faces") or 0

    def signatures(self, faces: Sequence[int]) -> Floats:
        """In the order given."""
        query = "SELECT vector FROM json_each(?) CROSS JOIN signatures ON face = value"
        return from_blobs((row[0] for row in self.store.run(query, listed(faces))), self.dimensions)

    def paths(self, photo: int) -> list[str]:
        query = "SELECT path FROM files WHERE photo = ? AND path IS NOT NULL ORDER BY path"
        return [os.fsdecode(path) for path in self.store.column(query, photo)]

    def forgotten(self, photo: int, alignments: Points) -> Bools:
        rows = self.store.run(
            "SELECT x, y, width, 0 FROM forgotten WHERE photo = ?", photo
        ).fetchall()
        if not rows:
            return np.zeros(len(alignments), bool)
        return np.array(
            [same_place(to_alignments(rows), alignment) is not None for alignment in alignments],
            bool,
        )

    def link(self, file: File, photo: int) -> None:
        """Note that the file now holds this photo. Places that the photo has left are dropped."""
        for path in self.paths(photo):
            if not os.path.lexists(path):
                self.store.run(
                    "DELETE FROM files WHERE photo = ? AND path = ?", photo, os.fsencode(path)
                )
        former = self._photo_at(file)
        self.store.run(
            "INSERT INTO files VALUES (?, ?, ?, ?) "
            "ON CONFLICT (key) DO UPDATE SET stamp = excluded.stamp, photo = excluded.photo",
            *(file.key, file.path, file.stamp, photo),
        )
        if former is not None and former != photo:
            self.superseded.append(former)

    def record(
        self, digest: bytes, file: File | None, seen: Sighting, *, despite_forgetting: bool = False
    ) -> tuple[int, list[int]]:
        """Store a sighting without repeating any face. Returns the photo and its faces' ids."""
        known = self.with_content(digest)
        if known is None:
            photo = self.store.insert(
                "INSERT INTO photos (digest, width, height) VALUES (?, ?, ?)",
                digest,
                seen.width,
                seen.height,
            )
            if file and (former := self._photo_at(file)):
                self._inherit(former, photo, seen)
        else:
            photo = known.id
        if seen.searched_from:
            self.store.run(
                "UPDATE photos SET searched_from = min(ifnull(searched_from, ?1), ?1) "
                "WHERE id = ?2",
                *(seen.searched_from, photo),
            )
        if file:
            self.link(file, photo)
        earlier, places = self.faces(photo)
        faces = []
        for index in np.flatnonzero(
            despite_forgetting | ~self.forgotten(photo, seen.alignments)
        ).tolist():
            twin = same_place(places, seen.alignments[index]) if earlier else None
            faces.append(
                self._put_face(None, photo, seen, index) if twin is None else earlier[twin]
            )
        return photo, faces

    def _photo_at(self, file: File) -> int | None:
        return self.store.value("SELECT photo FROM files WHERE key = ?", file.key)

    def _put_face(self, face: int | None, photo: int, seen: Sighting, index: int) -> int:
        centre, axis = seen.alignments[index].tolist()
        face = self.store.value(
            "INSERT INTO faces VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE "
            "SET (photo, x, y, width, tilt, score) = (?2, ?3, ?4, ?5, ?6, ?7) RETURNING id",
            *(face, photo, centre.real, centre.imag, abs(axis), float(np.angle(axis))),
            float(seen.scores[index]),
        )
        self.store.run("REPLACE INTO thumbnails VALUES (?, ?)", face, seen.thumbnails[index])
        # An inherited face keeps its signature, which its person's or group's sum already holds.
        self.store.run(
            "INSERT OR IGNORE INTO signatures VALUES (?, ?)", face, to_blob(seen.signatures[index])
        )
        self.store.run("INSERT OR IGNORE INTO placements (face) VALUES (?)", face)
        return int(face or 0)

    def _inherit(self, former: int, photo: int, seen: Sighting) -> None:
        """An edited file is a new photo, but its faces keep their ids and all that was said."""
        self.store.run(
            "INSERT INTO forgotten SELECT ?1, x * ?2 / photos.width, y * ?3 / photos.height, "
            "forgotten.width * ?2 / photos.width "
            "FROM forgotten JOIN photos ON id = photo WHERE id = ?4",
            *(photo, seen.width, seen.height, former),
        )
        faces, _ = self.faces(former)
        similarities = self.signatures(faces) @ seen.signatures.T
        while similarities.max(initial=0) > SAME_PICTURE:
            old, new = np.unravel_index(similarities.argmax(), similarities.shape)
            self._put_face(faces[int(old)], photo, seen, int(new))
            similarities[old], similarities[:, new] = 0, 0
        # An unedited copy elsewhere must be searched again for the faces that moved.
        self.store.run("UPDATE photos SET searched_from = NULL WHERE id = ?", former)

    def drop_superseded(self) -> list[int]:
        """Delete the faces of overwritten photos, except those that people said something about.

        Returns the groups that lost faces.
        """
        query = f"""
            SELECT id FROM faces WHERE photo {IN} AND photo NOT IN (SELECT photo FROM files)
            AND id NOT IN (SELECT face FROM labels UNION SELECT face FROM rejections
                           UNION SELECT face FROM separations)"""
        if not self.superseded:
            return []
        faces = listed(self.store.column(query, listed(self.superseded)))
        self.superseded.clear()
        groups = self.store.column(f"SELECT stranger FROM placements WHERE face {IN}", faces)
        self.store.run(f"DELETE FROM faces WHERE id {IN}", faces)
        return groups
