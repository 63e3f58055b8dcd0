"""Wording that the command line, the memory and the page share."""


def counted(number: int, one: str, many: str = "") -> str:
    """Return `number` with its noun: `one`, or else `many`, which by default adds an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"
