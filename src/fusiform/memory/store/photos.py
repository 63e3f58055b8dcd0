"""Photos, which are known by their content, and the files in which they were met."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from fusiform.memory.store.database import IN, Tables, id_list

MOST_TWINS = 8
"""Bounds the work on thousands of copies that differ in their tags."""
_FACELESS = "NOT EXISTS (SELECT 1 FROM faces WHERE faces.photo = files.photo)"


@dataclass(frozen=True)
class File:
    """A photo's file at one moment."""

    path: str
    """Absolute."""
    stamp: str
    """Changes whenever the content may have."""


@dataclass(frozen=True)
class StoredPhoto:
    """A row of `photos`. The size is as displayed, in pixels."""

    id: int
    digest: bytes
    width: int
    height: int
    min_face: float | None
    """The narrowest face looked for. None if only the main face was taken."""
    finder: str | None
    """The one that looked last."""
    miniature: bytes | None
    pixel_digest: bytes | None
    is_date_read: bool


class Photos(Tables):
    """The tables `photos` and `files`."""

    def add(self, digest: bytes, width: int, height: int) -> int:
        """Store a photo that has not been searched yet, and return its id."""
        query = "INSERT INTO photos (digest, width, height) VALUES (?, ?, ?)"
        return self._db.insert(query, digest, width, height)

    def describe(self, photo: int, pixel_digest: bytes, miniature: bytes) -> None:
        """Record the `pixel_digest` and the `miniature` by which an edit of `photo` is told."""
        query = "UPDATE photos SET pixel_digest = ?, miniature = ? WHERE id = ?"
        self._db.execute(query, pixel_digest or None, miniature or None, photo)

    def set_date(self, photo: int, taken: datetime | None) -> None:
        """Record when `photo` was `taken`, or that its file does not say."""
        query = "UPDATE photos SET taken = ?, is_date_read = 1 WHERE id = ?"
        self._db.execute(query, taken and taken.isoformat(), photo)

    def dates(self, photos: Iterable[int]) -> dict[int, datetime]:
        """Return when those of `photos` that have a date were taken."""
        query = f"SELECT id, taken FROM photos WHERE id {IN} AND taken NOTNULL"
        rows = self._db.execute(query, id_list(photos))
        return {photo: datetime.fromisoformat(taken) for photo, taken in rows}

    def newest_first(
        self, among: Iterable[int] | None, period: tuple[str, str] | None
    ) -> list[int]:
        """Return the photos with a path, perhaps only those `among` some or taken in a `period`.

        Those without a date come last.
        """
        conditions = ["EXISTS (SELECT 1 FROM files WHERE photo = id AND path NOTNULL)"]
        conditions += ["taken BETWEEN ? AND ?"] if period else []
        conditions += [] if among is None else [f"id {IN}"]
        query = (
            f"SELECT id FROM photos WHERE {' AND '.join(conditions)} ORDER BY taken DESC, id DESC"
        )
        return self._db.column(query, *period or (), *([] if among is None else [id_list(among)]))

    def count_dates_unread(self) -> int:
        """Return how many photos with a path no scan has looked in for a date."""
        query = """
            SELECT count(*) FROM photos WHERE NOT is_date_read
            AND EXISTS (SELECT 1 FROM files WHERE photo = id AND path NOTNULL)"""
        return self._db.value(query)

    def with_id(self, photo: int) -> StoredPhoto:
        """Return `photo`, which must exist."""
        return self._all("id = ?", photo)[0]

    def with_same_pixels(self, photo: int) -> list[int]:
        """Return the latest few photos with the pixel digest of `photo`, and faces or marks."""
        query = """
            SELECT id FROM photos
            WHERE pixel_digest = (SELECT pixel_digest FROM photos WHERE id = ?)
            AND (EXISTS (SELECT 1 FROM faces WHERE photo = photos.id)
                 OR EXISTS (SELECT 1 FROM forgotten WHERE photo = photos.id))
            ORDER BY id DESC LIMIT ?"""
        return self._db.column(query, photo, MOST_TWINS)

    def confirmed_without_pixel_digest(self) -> list[tuple[int, int, int, float, float]]:
        """Return the id, width and height of each such file's photo, with a face's x and y."""
        return self._db.rows("""
            SELECT photos.id, photos.width, height, x, y FROM photos
            CROSS JOIN faces ON photo = photos.id CROSS JOIN confirmations ON face = faces.id
            WHERE pixel_digest ISNULL AND EXISTS (SELECT 1 FROM files WHERE photo = photos.id)""")

    def with_digest(self, digest: bytes) -> StoredPhoto | None:
        """Return the photo whose content has this `digest`."""
        return self._one("digest = ?", digest)

    def in_unchanged(self, file: File) -> StoredPhoto | None:
        """Return the photo in `file`, if its stamp is still the recorded one."""
        # A photo that has faces gets its erased path back.
        condition = f"""id = (
            SELECT photo FROM files WHERE key = ? AND stamp = ?
            AND (path NOTNULL OR {_FACELESS}))"""
        return self._one(condition, _key(file.path), file.stamp)

    def of_face(self, face: int) -> StoredPhoto | None:
        """Return the photo that shows `face`."""
        return self._one("id = (SELECT photo FROM faces WHERE id = ?)", face)

    def of_faces(self, faces: Sequence[int]) -> list[int]:
        """Return the id of the photo that shows each of `faces`."""
        query = "SELECT photo FROM json_each(?) CROSS JOIN faces ON faces.id = value"
        return self._db.column(query, id_list(faces))

    def after(self, photo: int, limit: int) -> list[StoredPhoto]:
        """Return up to `limit` photos that follow `photo`, by id."""
        return self._all("id > ? ORDER BY id LIMIT ?", photo, limit)

    def count(self) -> int:
        """Return how many photos there are."""
        return self._db.value("SELECT count(*) FROM photos")

    def showing(self, faces: Iterable[int]) -> list[int]:
        """Return the ids of the photos that show `faces`, each once."""
        return self._db.column(f"SELECT DISTINCT photo FROM faces WHERE id {IN}", id_list(faces))

    def mark_searched(self, photo: int, finder: str, min_face: float) -> None:
        """Record that `finder` searched `photo` for faces down to `min_face` pixels wide."""
        query = """
            UPDATE photos
            SET finder = ?1, min_face = iif(finder = ?1 AND min_face < ?2, min_face, ?2)
            WHERE id = ?3"""
        self._db.execute(query, finder, min_face, photo)

    def mark_unsearched(self, photo: int) -> None:
        """Have the next scan search `photo` again."""
        self._db.execute("UPDATE photos SET min_face = NULL WHERE id = ?", photo)

    def last_at(self, path: str) -> int | None:
        """Return the id of the photo that was last met at `path`."""
        return self._db.value("SELECT photo FROM files WHERE key = ?", _key(path))

    def paths(self, photo: int) -> list[str]:
        """Return the paths of `photo`, sorted."""
        query = "SELECT path FROM files WHERE photo = ? AND path NOTNULL ORDER BY path"
        return [os.fsdecode(path) for path in self._db.column(query, photo)]

    def files(self, photos: Iterable[int]) -> dict[int, list[File]]:
        """Return the files of each of `photos` as they were when scanned, sorted by path."""
        query = f"SELECT photo, path, stamp FROM files WHERE photo {IN} AND path NOTNULL ORDER BY 2"
        files = defaultdict(list)
        for photo, path, stamp in self._db.execute(query, id_list(photos)):
            files[photo].append(File(os.fsdecode(path), stamp))
        return files

    def every_path(self) -> list[tuple[str, int, bool]]:
        """Return each path, with its photo's id and whether that has no face."""
        rows = self._db.execute(f"SELECT path, photo, {_FACELESS} FROM files WHERE path NOTNULL")
        return [(os.fsdecode(path), photo, bool(faceless)) for path, photo, faceless in rows]

    def link(self, file: File, photo: int) -> None:
        """Record that `file` holds `photo`. An erased path returns only with a face."""
        key = _key(file.path)
        was_erased = self._db.value("SELECT path ISNULL FROM files WHERE key = ?", key)
        query = "REPLACE INTO files VALUES (?, ?, ?, ?)"
        self._db.execute(query, key, os.fsencode(file.path), file.stamp, photo)
        query = f"""
            UPDATE files SET path = NULL WHERE key = ? AND {_FACELESS}
            AND (? OR EXISTS (SELECT 1 FROM forgotten WHERE forgotten.photo = files.photo))"""
        self._db.execute(query, key, was_erased)

    def unlink(self, path: str) -> None:
        """Drop all record of the file at `path`, so that a scan may store it again."""
        self._db.execute("DELETE FROM files WHERE key = ?", _key(path))

    def erase_path(self, path: str) -> None:
        """Keep only the hash of `path`, so that no scan stores it again."""
        self._db.execute("UPDATE files SET path = NULL WHERE key = ?", _key(path))

    def erase_paths_if_faceless(self, photos: Iterable[int]) -> None:
        """Do as `erase_path` for those of `photos` that have no face."""
        query = f"UPDATE files SET path = NULL WHERE photo {IN} AND {_FACELESS}"
        self._db.execute(query, id_list(photos))

    def _all(self, condition: str, *parameters: object) -> list[StoredPhoto]:
        columns = (
            "id, digest, width, height, min_face, finder, miniature, pixel_digest, is_date_read"
        )
        query = f"SELECT {columns} FROM photos WHERE {condition}"
        return [StoredPhoto(*row) for row in self._db.execute(query, *parameters)]

    def _one(self, condition: str, *parameters: object) -> StoredPhoto | None:
        return next(iter(self._all(condition, *parameters)), None)


def _key(path: str) -> bytes:
    return hashlib.sha256(os.fsencode(path)).digest()[:16]
