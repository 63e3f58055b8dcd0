"""Names, group labels and face numbers: what users call people by."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from fusiform.errors import RequestError
from fusiform.io.folders import name_key
from fusiform.memory.store import Store

LONGEST_NAME = 200
_LABEL = re.compile(r"stranger-([0-9]{1,18})")
_NUMBER = re.compile(r"[0-9]{1,18}")
_PREFIXED = re.compile(r"(name|face):(.+)", re.DOTALL)
_WITHOUT_WIDTH = dict.fromkeys(map(ord, "\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{BOM}"))
"""Pasted text brings these. Joiners and marks of direction stay, as some scripts need them."""
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\N{BRAILLE PATTERN BLANK}"
"""Hangul's fillers, and Braille's blank."""


@dataclass(frozen=True)
class Who:
    """The person, group or face that a user means, by its `kind` and `id`."""

    kind: Literal["person", "group", "face"]
    id: int

    def label(self, store: Store) -> str:
        """Return what users of `store` call it."""
        if self.kind == "person" and (name := store.facts.name_of(self.id)):
            return name.name
        return group_label(self.id) if self.kind == "group" else f"face {self.id}"

    def faces(self, store: Store) -> list[int]:
        """Return its faces in `store`. A person's include those only guessed to be theirs."""
        if self.kind == "person":
            return store.assignments.faces_of_person(self.id)
        if self.kind == "group":
            return store.assignments.faces_of_group(self.id)
        return [self.id] if store.faces.exists(self.id) else []


def group_label(group: int) -> str:
    """Return what users call `group` until it has a name."""
    return f"stranger-{group}"


def clean_name(name: str) -> str:
    """Return `name` in its usual Unicode form and spacing.

    Raises `RequestError` if it is blank, too long, not text, or a group's label.
    """
    name = " ".join(unicodedata.normalize("NFC", name.translate(_WITHOUT_WIDTH)).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise RequestError(f"a name needs 1 to {LONGEST_NAME} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise RequestError(f"the name {name!r} holds characters that are not text")
    if all(unicodedata.category(one)[0] in "CMZ" or one in _BLANK_LETTERS for one in name):
        raise RequestError(f"the name {name!r} has no character that can be seen")
    if _LABEL.fullmatch(name_key(name)):
        raise RequestError(f"{name!r} is a group's label; to merge groups, give both one name")
    return name


def person_named(store: Store, name: str) -> int | None:
    """Return the person in `store` who has `name`, in any case or Unicode form."""
    key = name_key(name).encode(errors="replace").decode()
    return store.facts.person_with_key(key)


def near_names(store: Store, text: str) -> list[str]:
    """Return a few names in `store` that hold `text`, or are spelt nearly so, the nearest first."""
    key, names = name_key(text[:LONGEST_NAME]), store.listings.names_by_confirmations().values()
    spellings = defaultdict(list)
    for name in names:
        for spelling in {name_key(name), *re.split(r"[\s_]+", name_key(name))}:
            spellings[spelling].append(name)
    near = [name for own in get_close_matches(key, spellings, 3, 0.65) for name in spellings[own]]
    near += [name for name in names if len(key) > 1 and key in name_key(name)]
    return list(dict.fromkeys(near))[:3]


def resolve(store: Store, who: str | int) -> Who:
    """Return what `who` means in `store`: a name, else a group's label, else a face's id.

    "name:2" and "face:2" say which is meant. Raises `RequestError` if it is none of them.
    """
    if isinstance(who, str) and (person := person_named(store, who)):
        return Who("person", person)
    text = name_key(str(who))
    found = None
    if prefixed := _PREFIXED.fullmatch(text):
        if prefixed[1] == "name" and (person := person_named(store, prefixed[2])):
            return Who("person", person)
        text = prefixed[2] if prefixed[1] == "face" else ""
    if label := _LABEL.fullmatch(text):
        found = Who("group", int(label[1]))
    elif _NUMBER.fullmatch(text):
        found = Who("face", int(text))
    if found is None or not found.faces(store):
        near = [] if found else near_names(store, text)
        hint = f"; did you mean {' or '.join(near)}?" if near else ""
        raise RequestError(f"the memory has no person, group or face {who!r}{hint}")
    return found


def resolve_surely(store: Store, who: str | int) -> Who:
    """Do as `resolve`, but raise `RequestError` if `who` is both a name and a face in `store`."""
    found, text = resolve(store, who), name_key(str(who))
    if found.kind == "person" and _NUMBER.fullmatch(text) and store.faces.exists(int(text)):
        raise RequestError(f"{text} is both a name and a face's id; say name:{text} or face:{text}")
    return found


def resolve_person(store: Store, who: str) -> int:
    """Return the person in `store` named `who`. Raises `RequestError` if there is none."""
    found = resolve(store, who)
    if found.kind != "person":
        raise RequestError(f"{who} has no name yet")
    return found.id
