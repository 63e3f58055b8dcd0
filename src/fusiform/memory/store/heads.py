"""What each fitted face says about its person's head, as bytes that only a face model reads.

It is kept per face and added up on reading, so it follows every renaming, rejection and erasure.
"""

from collections import defaultdict

from fusiform.memory.store.database import Tables

MOST_OWN, MOST_STRANGERS = 100, 40
"""Only the latest fits are read, which bounds the time of the next."""
_SAME_PERSON = """EXISTS (
    SELECT 1 FROM assignments AS own WHERE own.face = ?2 AND own.person IS other.person
    AND (own.person NOTNULL OR own.stranger_group = other.stranger_group))"""


class Heads(Tables):
    """The table `heads`. A `model` is the fingerprint of a face model."""

    def save(self, face: int, model: str, evidence: bytes) -> None:
        """Store the `evidence` from a fit of `face`, unless the face was forgotten meanwhile."""
        query = "REPLACE INTO heads (face, model, evidence) SELECT id, ?, ? FROM faces WHERE id = ?"
        self._db.execute(query, model, evidence, face)

    def of_same_person(self, face: int, model: str) -> list[bytes]:
        """Return the evidence from the other faces of the person or group of `face`."""
        return [evidence for _, evidence in self._latest(_SAME_PERSON, face, model, MOST_OWN)]

    def outdated(self, face: int, model: str) -> list[int]:
        """Return the other faces of that person which only other versions of `model` have fitted.

        A version is the number that ends a fingerprint.
        """
        query = f"""
            SELECT face FROM heads CROSS JOIN assignments AS other USING (face)
            WHERE rtrim(model, '0123456789') = rtrim(?1, '0123456789') AND face != ?2
            AND {_SAME_PERSON} GROUP BY face HAVING NOT max(model = ?1)
            ORDER BY max(id) DESC LIMIT ?3"""
        return self._db.column(query, model, face, MOST_OWN)

    def of_strangers(self, face: int, model: str) -> dict[int, list[bytes]]:
        """Return the evidence from the strangers fitted lately, other than `face`, by group."""
        groups = defaultdict(list)
        for group, evidence in self._latest("person ISNULL", face, model, MOST_STRANGERS):
            groups[group].append(evidence)
        return groups

    def _latest(self, condition: str, face: int, model: str, limit: int) -> list[tuple[int, bytes]]:
        query = f"""
            SELECT stranger_group, evidence FROM heads CROSS JOIN assignments AS other USING (face)
            WHERE model = ?1 AND face != ?2 AND {condition} ORDER BY id DESC LIMIT ?3"""
        return self._db.rows(query, model, face, limit)
