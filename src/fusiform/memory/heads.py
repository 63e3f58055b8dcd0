"""What each fitted face says about its person's head, as bytes that only the 3D model reads.

It is kept per face and added up on reading, so it follows every renaming, rejection and erasure.
"""

from collections import defaultdict

from fusiform.memory.names import group_label
from fusiform.memory.store import Store

MOST_OWN, MOST_STRANGERS = 100, 40
"""Only the latest fits are read, which bounds the time of the next."""
# A memory gains this table with its first fit, and stays readable to releases without it.
_TABLE = """
    CREATE TABLE IF NOT EXISTS heads (
        id INTEGER PRIMARY KEY,
        face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
        model TEXT NOT NULL,
        evidence BLOB NOT NULL,
        UNIQUE (face, model)
    )"""


def save(store: Store, face: int, model: str, evidence: bytes) -> None:
    """A face that was forgotten in the meantime gets nothing."""
    store.run(_TABLE)
    store.run(
        "REPLACE INTO heads (face, model, evidence) SELECT id, ?, ? FROM faces WHERE id = ?",
        *(model, evidence, face),
    )


def of_same(store: Store, face: int, model: str) -> list[bytes]:
    """From the other faces of this face's person or group."""
    same = """EXISTS (
        SELECT 1 FROM placements AS own WHERE own.face = ?2 AND own.person IS other.person
        AND (own.person NOTNULL OR own.stranger = other.stranger))"""
    return [evidence for _, evidence in _latest(store, same, face, model, MOST_OWN)]


def of_strangers(store: Store, face: int, model: str) -> dict[str, list[bytes]]:
    """From the strangers fitted lately, by group."""
    groups = defaultdict(list)
    for group, evidence in _latest(store, "person ISNULL", face, model, MOST_STRANGERS):
        groups[group_label(group)].append(evidence)
    return groups


def _latest(
    store: Store, condition: str, face: int, model: str, most: int
) -> list[tuple[int, bytes]]:
    if not store.value("SELECT 1 FROM sqlite_schema WHERE name = 'heads'"):
        return []
    query = f"""
        SELECT stranger, evidence FROM heads CROSS JOIN placements AS other USING (face)
        WHERE model = ?1 AND face != ?2 AND {condition} ORDER BY id DESC LIMIT ?3"""
    return store.run(query, model, face, most).fetchall()
