"""Faces: where each lies in its photo, its signature and its thumbnail."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fusiform.arrays import Floats, Ints, Points
from fusiform.geometry import arcface
from fusiform.geometry.detections import Detections
from fusiform.memory.moments import STILL
from fusiform.memory.store.database import IN, Tables, from_blobs, id_list, to_blob
from fusiform.results import Moment

MOMENT = "start_time, end_time, time, page"
"""The columns of a `Moment`."""
_DETECTION = f"x, y, width, tilt, score, quality, landmarks, {MOMENT}"
_VALUES = ", ".join("?" * len(_DETECTION.split(",")))


class Places(NamedTuple):
    """Where some faces are in a file, and when."""

    alignments: Points
    moments: Sequence[Moment]


def to_alignments(rows: Sequence[Sequence[float]]) -> Points:
    """Return the alignments of stored `rows` of x, y, width and tilt."""
    x, y, width, tilt = np.reshape(rows, (-1, 4)).T
    return np.stack([x + 1j * y, width * np.exp(1j * tilt)], axis=1)


def to_detections(rows: Sequence[Sequence[Any]]) -> Detections:
    """Return stored `rows` of x, y, width, tilt, score, quality and landmarks as detections."""
    alignments = to_alignments([row[:4] for row in rows])
    scores, qualities = np.reshape([row[4:6] for row in rows], (-1, 2)).T
    landmarks = arcface.placed(arcface.TEMPLATE, alignments)
    found = [index for index, row in enumerate(rows) if row[6]]
    landmarks[found] = np.frombuffer(b"".join(rows[index][6] for index in found), "<c8").reshape(
        -1, 5
    )
    return Detections(alignments, scores, landmarks, qualities)


class FaceTables(Tables):
    """The tables `faces`, `signatures`, `thumbnails` and `forgotten`, in displayed pixels."""

    def add(
        self,
        photo: int,
        detection: Detections,
        signature: Floats,
        thumbnail: bytes,
        moment: Moment = STILL,
    ) -> int:
        """Store one `detection` in `photo` as a face, assigned to nobody yet, and return its id."""
        query = f"INSERT INTO faces (photo, {_DETECTION}) VALUES (?, {_VALUES})"
        face = self._db.insert(query, photo, *_to_row(detection), *moment)
        self._db.execute("INSERT INTO thumbnails VALUES (?, ?)", face, thumbnail)
        self._db.execute("INSERT INTO signatures VALUES (?, ?)", face, to_blob(signature))
        self._db.execute("INSERT INTO assignments (face) VALUES (?)", face)
        return face

    def move(self, face: int, detection: Detections, thumbnail: bytes, moment: Moment) -> None:
        """Move `face` to another `detection` of it, which the `thumbnail` shows."""
        query = f"UPDATE faces SET ({_DETECTION}) = ({_VALUES}) WHERE id = ?"
        self._db.execute(query, *_to_row(detection), *moment, face)
        self._db.execute("REPLACE INTO thumbnails VALUES (?, ?)", face, thumbnail)

    def copy_to(self, face: int, photo: int) -> int:
        """Store `face` at the same place in another `photo`, assigned to nobody. Return its id."""
        query = f"""
            INSERT INTO faces (photo, {_DETECTION})
            SELECT ?, {_DETECTION} FROM faces WHERE id = ?"""
        copy = self._db.insert(query, photo, face)
        for table, column in ("thumbnails", "jpeg"), ("signatures", "vector"):
            query = f"INSERT INTO {table} SELECT ?, {column} FROM {table} WHERE face = ?"
            self._db.execute(query, copy, face)
        self.set_visible(copy, True)
        return copy

    def take_place_of(self, face: int, twin: int) -> None:
        """Move `face` to where `twin` is, and delete that. Its signature stays: a sum holds it."""
        query = f"""
            UPDATE faces SET (photo, {_DETECTION}) =
            (SELECT photo, {_DETECTION} FROM faces WHERE id = ?) WHERE id = ?"""
        self._db.execute(query, twin, face)
        query = "REPLACE INTO thumbnails SELECT ?, jpeg FROM thumbnails WHERE face = ?"
        self._db.execute(query, face, twin)
        self.delete([twin])

    def delete(self, faces: Iterable[int]) -> None:
        """Delete `faces`, with everything that refers to them."""
        self._db.execute(f"DELETE FROM faces WHERE id {IN}", id_list(faces))

    def set_visible(self, face: int, visible: bool) -> None:
        """Assign `face` to nobody yet if it is `visible`. Otherwise nothing lists or matches it."""
        self._db.execute("DELETE FROM assignments WHERE face = ?", face)
        if visible:
            self._db.execute("INSERT INTO assignments (face) VALUES (?)", face)

    def exists(self, face: int) -> bool:
        """Return whether `face` is stored."""
        return bool(self._db.value("SELECT 1 FROM faces WHERE id = ?", face))

    def newest(self) -> int:
        """Return the highest id of a face, or 0."""
        return self._db.value("SELECT max(id) FROM faces") or 0

    def in_photo(self, photo: int) -> tuple[list[int], Places]:
        """Return the ids and places of the faces of `photo`."""
        query = f"SELECT id, x, y, width, tilt, {MOMENT} FROM faces WHERE photo = ?"
        rows = self._db.rows(query, photo)
        return [row[0] for row in rows], _to_places([row[1:] for row in rows])

    def moments(self, faces: Iterable[int]) -> dict[int, tuple[int, Moment]]:
        """Return the photo and the moment of each of `faces`."""
        query = f"SELECT id, photo, {MOMENT} FROM faces WHERE id {IN}"
        rows = self._db.execute(query, id_list(faces))
        return {face: (photo, Moment(*moment)) for face, photo, *moment in rows}

    def detection(self, face: int) -> Detections:
        """Return where `face` was found: one row, or none if it is not stored."""
        query = "SELECT x, y, width, tilt, score, quality, landmarks FROM faces WHERE id = ?"
        return to_detections(self._db.rows(query, face))

    def thumbnail(self, face: int) -> bytes:
        """Return the JPEG of `face`."""
        return self._db.value("SELECT jpeg FROM thumbnails WHERE face = ?", face)

    def signatures(self, faces: Sequence[int], dimensions: int) -> Floats:
        """Return the signatures of `faces` in that order, with shape (faces, `dimensions`)."""
        query = "SELECT vector FROM json_each(?) CROSS JOIN signatures ON face = value"
        return from_blobs((row[0] for row in self._db.execute(query, id_list(faces))), dimensions)

    def qualities(self, faces: Sequence[int]) -> Floats:
        """Return the qualities of `faces`, in that order. One that is gone has 0."""
        query = "SELECT ifnull(quality, 0) FROM json_each(?) LEFT JOIN faces ON faces.id = value"
        return np.array(self._db.column(query, id_list(faces)), np.float32)

    def replace_signatures(self, faces: Sequence[int], signatures: Floats) -> None:
        """Give each of `faces` its row of `signatures`."""
        rows = zip(map(to_blob, signatures), faces, strict=True)
        self._db.execute_many("UPDATE signatures SET vector = ? WHERE face = ?", rows)

    def after(self, face: int, limit: int, dimensions: int) -> tuple[Ints, Floats]:
        """Return the ids and signatures of up to `limit` faces that follow `face`, by id.

        The signatures have shape (faces, `dimensions`).
        """
        query = "SELECT face, vector FROM signatures WHERE face > ? ORDER BY face LIMIT ?"
        rows = self._db.rows(query, face, limit)
        ids = np.array([row[0] for row in rows], np.int64)
        return ids, from_blobs([b"".join([row[1] for row in rows])], dimensions)

    def orphaned(self, photos: Iterable[int]) -> list[int]:
        """Return the faces of `photos` that have no file left, and that no fact is about."""
        query = f"""
            SELECT id FROM faces WHERE photo {IN} AND photo NOT IN (SELECT photo FROM files)
            AND id NOT IN (SELECT face FROM confirmations UNION SELECT face FROM rejections
                           UNION SELECT face FROM separations UNION SELECT face FROM dismissals)"""
        return self._db.column(query, id_list(photos))

    def unconfirmed_and_unscanned(self, faces: Iterable[int]) -> list[int]:
        """Return those of `faces` that no user has named, in photos that no scan has searched."""
        query = f"""
            SELECT id FROM faces WHERE id {IN} AND id NOT IN (SELECT face FROM confirmations)
            AND photo IN (SELECT id FROM photos WHERE min_face ISNULL)"""
        return self._db.column(query, id_list(faces))

    def mark_forgotten(self, faces: Iterable[int]) -> None:
        """Record where `faces` lie, so that scans pass over those places."""
        query = f"""
            INSERT INTO forgotten SELECT photo, x, y, width, {MOMENT} FROM faces WHERE id {IN}"""
        self._db.execute(query, id_list(faces))

    def forgotten_in(self, photo: int) -> Places:
        """Return the places of the faces that were forgotten in `photo`, as if upright."""
        query = f"SELECT DISTINCT x, y, width, 0, {MOMENT} FROM forgotten WHERE photo = ?"
        return _to_places(self._db.rows(query, photo))

    def add_forgotten(self, photo: int, centre: complex, width: float, moment: Moment) -> None:
        """Have scans pass over a face of this `width` round `centre` in `photo`, at `moment`."""
        query = "INSERT INTO forgotten VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(query, photo, centre.real, centre.imag, width, *moment)

    def unmark_forgotten(self, photo: int, centre: complex, moment: Moment) -> None:
        """Let scans look again at the face round `centre` in `photo`, at `moment`."""
        query = """
            DELETE FROM forgotten WHERE photo = ? AND max(abs(x - ?), abs(y - ?)) < width / 2
            AND time IS ? AND ifnull(page, 1) = ?"""
        self._db.execute(query, photo, centre.real, centre.imag, moment.time, moment.page or 1)


def _to_places(rows: Sequence[Sequence[Any]]) -> Places:
    return Places(to_alignments([row[:4] for row in rows]), [Moment(*row[4:]) for row in rows])


def _to_row(detection: Detections) -> tuple[float | bytes, ...]:
    ((centre, axis),) = detection.alignments.tolist()
    place = centre.real, centre.imag, abs(axis), float(np.angle(axis))
    landmarks = detection.landmarks.astype("<c8").tobytes()
    return *place, detection.scores.item(), detection.qualities.item(), landmarks
