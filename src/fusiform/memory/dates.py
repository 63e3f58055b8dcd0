"""Periods of time as users give them, as bounds on the stored text of photos' dates."""

import re
from contextlib import suppress
from datetime import date, datetime

from fusiform.errors import RequestError

When = str | date
"""A year, a month, a day or a moment, as in "2019", "2019-05" and "2019-05-31T18:04"."""

_WHEN = re.compile(r"[0-9]{4}(-[0-9]{2}(-[0-9]{2}(T[0-9]{2}(:[0-9]{2}){1,2})?)?)?")
_EARLIEST = "0001-01-01T00:00:00"


def bounds(since: When | None, until: When | None) -> tuple[str, str]:
    """Return texts that enclose the dates from the start of `since` to the end of `until`.

    Raises `RequestError` if one is no date, or they are the wrong way round.
    """
    first, last = _text(since), _text(until) + "~"  # This sorts after the rest of any date.
    if first > last:
        raise RequestError(f"{since} is after {until}, so no photo lies between them")
    return first, last


def _text(when: When | None) -> str:
    if when is None:
        return ""
    text = when.isoformat()[: len(_EARLIEST)] if isinstance(when, date) else str(when)
    text = text.strip().replace(" ", "T")
    with suppress(ValueError):
        if _WHEN.fullmatch(text) and datetime.fromisoformat(text + _EARLIEST[len(text) :]):
            return text
    raise RequestError(f"{when!r} is not a date; write it as 2019, 2019-05 or 2019-05-31")
