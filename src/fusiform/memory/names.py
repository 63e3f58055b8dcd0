"""Names, group labels and face numbers: what users call people by."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory.store import Store

LONGEST_NAME = 200
_LABEL = re.compile(r"stranger-([0-9]{1,18})")
_NUMBER = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True)
class Who:
    kind: Literal["person", "group", "face"]
    id: int

    def faces(self, store: Store) -> list[int]:
        """For a person, this includes the faces only guessed to be theirs."""
        condition = {
            "person": "person = ?",
            "group": "person IS NULL AND stranger = ?",
            "face": "face = ?",
        }[self.kind]
        return store.column(f"SELECT face FROM placements WHERE {condition}", self.id)


def group_label(group: int) -> str:
    return f"stranger-{group}"


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise RequestError(f"a name needs 1 to {LONGEST_NAME} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise RequestError(f"the name {name!r} holds characters that are not text")
    if _LABEL.fullmatch(name_key(name)):
        raise RequestError(f"{name!r} is a group's label; to merge groups, give both one name")
    return name


def person_named(store: Store, name: str) -> int | None:
    key = name_key(name).encode(errors="replace").decode()
    return store.value("SELECT id FROM people WHERE key = ?", key)


def resolve(store: Store, who: str | int) -> Who:
    """A name, else a group's label, else a face's id."""
    if isinstance(who, str) and (person := person_named(store, who)):
        return Who("person", person)
    text = name_key(str(who))
    found = None
    if label := _LABEL.fullmatch(text):
        found = Who("group", int(label[1]))
    elif _NUMBER.fullmatch(text):
        found = Who("face", int(text))
    if found is None or not found.faces(store):
        raise RequestError(f"the memory has no person, group or face {who!r}")
    return found


def resolve_person(store: Store, who: str) -> int:
    found = resolve(store, who)
    if found.kind != "person":
        raise RequestError(f"{who} has no name yet")
    return found.id
