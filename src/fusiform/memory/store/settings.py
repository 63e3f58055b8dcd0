"""What a memory was made with, and figures derived from all of it."""

import base64
import json
import secrets
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from fusiform.memory.store.database import Tables
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.cohort import Cohort


@dataclass(frozen=True)
class EncoderRecord:
    """What a memory keeps of its encoder, so that most commands need not load it."""

    name: str
    fingerprint: str
    dimensions: int


@dataclass(frozen=True)
class SleepRecord:
    """What one sleep leaves for the next."""

    newest_face: int
    aliased: list[int]
    """The people who looked like someone else."""
    changes: int
    """How many faces have been new or have changed hands since the last full sleep."""
    bar: float | None
    """How hard it was to be named at that sleep, in nats. None under the entropy gate."""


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

    def calibration(self) -> Calibration:
        """Return the encoder's calibration, but for any SVM, which only `verify` uses."""
        terms = self._get("calibration")
        if text := terms.pop("cohort", None):
            centres = np.frombuffer(base64.b64decode(text), "<f2")
            terms["cohort"] = Cohort(centres.reshape(-1, self.encoder().dimensions))
        return Calibration(**terms)

    def has_calibration(self, calibration: Calibration) -> bool:
        """Return whether this `calibration` is the one recorded."""
        return bool(self._get("calibration") == _terms(calibration))

    def set_calibration(self, calibration: Calibration) -> None:
        """Record the encoder's `calibration`, which outdates every sleep."""
        self._set("calibration", _terms(calibration))
        self._db.execute("DELETE FROM settings WHERE name = 'sleep'")

    def last_sleep(self) -> SleepRecord | None:
        """Return the record of the last sleep under this calibration."""
        record = self._get("sleep")
        return SleepRecord(**record) if record else None

    def set_last_sleep(self, record: SleepRecord) -> None:
        """Keep the `record` of a sleep."""
        self._set("sleep", asdict(record))

    def identity(self) -> str | None:
        """Return what the memory signs its sidecars with, if it has been given that yet."""
        return self._get("identity")

    def set_identity(self) -> None:
        """Give the memory an identity at random, unless it has one."""
        self._set("identity", self.identity() or secrets.token_hex(4))

    def note_scan(self) -> bool:
        """Record that a scan has been summed up, and return whether this is the first."""
        is_first = not self._get("scanned")
        self._set("scanned", True)
        return is_first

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


def _terms(calibration: Calibration) -> dict[str, Any]:
    terms = {field.name: getattr(calibration, field.name) for field in fields(calibration)}
    del terms["svm"]
    if cohort := terms.pop("cohort"):
        terms["cohort"] = base64.b64encode(cohort.centres.astype("<f2").tobytes()).decode()
    return terms
