"""What a memory was made with, and figures derived from all of it."""

import json
import secrets
from dataclasses import asdict, dataclass
from typing import Any

from fusiform.memory.store.database import Tables


@dataclass(frozen=True)
class EncoderRecord:
    """What a memory keeps of its encoder, so that most commands need not load it."""

    name: str
    fingerprint: str
    dimensions: int
    likeness: dict[str, float]
    """The fields of its calibration's `Likeness`."""


class Settings(Tables):
    """The table `settings`."""

    def is_new(self) -> bool:
        """Return whether the memory has yet to be given an encoder."""
        return self._get("encoder") is None

    def encoder(self) -> EncoderRecord:
        """Return the encoder that made the signatures."""
        return EncoderRecord(**self._get("encoder"))

    def set_encoder(self, encoder: EncoderRecord) -> None:
        """Record the `encoder` that makes the signatures."""
        self._set("encoder", asdict(encoder))

    def finder(self) -> str:
        """Return the name of the finder to use unless another is asked for."""
        return self._get("finder")

    def set_finder(self, name: str) -> None:
        """Record the finder's `name`."""
        self._set("finder", name)

    def min_face(self) -> float | None:
        """Return the narrowest face to look for, if one was ever asked for."""
        return self._get("min face")

    def set_min_face(self, pixels: float) -> None:
        """Record the narrowest face to look for, in `pixels`."""
        self._set("min face", pixels)

    def shift(self) -> float:
        """Return the gate's `collection_shift`, as last measured."""
        return self._get("shift") or 0.0

    def set_shift(self, shift: float) -> None:
        """Record a newly measured `shift`."""
        self._set("shift", shift)

    def shift_measured_at(self) -> int:
        """Return the newest face's id when a scan last measured the shift, or 0."""
        return self._get("shift measured at") or 0

    def set_shift_measured_at(self, face: int) -> None:
        """Record that a scan measured the shift when this was the newest `face`."""
        self._set("shift measured at", face)

    def request_scrub(self) -> None:
        """Ask for `Store.scrub`. If this process does not get to it, the next one does."""
        self._set("unscrubbed", secrets.token_hex(8))

    def scrub_request(self) -> str | None:
        """Return the token of the latest request that is still open."""
        return self._get("unscrubbed")

    def clear_scrub_request(self, token: str) -> None:
        """Close the request with this `token`, unless a later one has replaced it."""
        if self.scrub_request() == token:
            self._db.execute("DELETE FROM settings WHERE name = 'unscrubbed'")

    def _get(self, name: str) -> Any:
        text = self._db.value("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(text or "null")

    def _set(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))
