"""What the memory would like to ask: who nearly passes as someone, and who has two names."""

from collections.abc import Collection
from itertools import islice

from fusiform.memory import near_misses
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.review.browsing import Json, tiles

EXAMPLES = 5
MOST_MERGES = 20


def question(
    state: MemoryState, person: int | None = None, skipped: Collection[int] = ()
) -> Json | None:
    """Return faces that may be `person`, or else whoever has most and is not `skipped`.

    Those that are "likely" start ticked.
    """
    store = state.store
    names = store.listings.names_by_confirmations()
    people = [one for one in names if (one == person if person else one not in skipped)]
    if not (found := near_misses.next_question(state, people)):
        return None
    return {
        "person": found.person,
        "name": names[found.person],
        "examples": _examples(store, found.person),
        "faces": tiles(store, found.faces),
        "likely": found.likely,
    }


def merges(state: MemoryState) -> list[list[Json]]:
    """Return pairs of people who look like one person, unless a user has told them apart."""
    store = state.store
    pairs = (pair for pair in state.gallery.aliases() if not store.facts.tell_apart(*pair))
    return [
        [
            vars(card) | {"examples": _examples(store, card.id)}
            for card in store.browsing.people(pair)
        ]
        for pair in islice(pairs, MOST_MERGES)
    ]


def _examples(store: Store, person: int) -> list[int]:
    faces = store.facts.confirmed_faces(person)
    return faces[:: max(len(faces) // EXAMPLES, 1)][:EXAMPLES]
