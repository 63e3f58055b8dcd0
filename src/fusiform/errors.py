"""Failures that a user's input can cause. Each message names the cause and is fit to show."""

from collections.abc import Iterator
from typing import Self


class FusiformError(Exception):
    """Base of every error that bad input raises."""


class PhotoError(FusiformError):
    """A `photo`, given by name, cannot be used for some `reason`."""

    def __init__(self, photo: str, reason: str) -> None:
        super().__init__(photo, reason)
        self.photo = photo
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.photo}: {self.reason}"

    def detached(self, photo: str | None = None) -> Self:
        """Return a copy to keep, naming another `photo` if one is given.

        The original's traceback would keep the decoded pixels alive.
        """
        return type(self)(photo or self.photo, self.reason)


class NoFaceError(PhotoError):
    """A face was needed and the photo shows none."""

    def __init__(self, photo: str, reason: str | None = None) -> None:
        super().__init__(photo, reason or f"No face in {photo}")

    def __str__(self) -> str:
        return self.reason


class VideoError(PhotoError):
    """A photo was needed and the file is a video."""


class Skipped:
    """The photos that a long job passed over, each once however often it was tried."""

    def __init__(self) -> None:
        self._errors: dict[str, PhotoError] = {}

    def add(self, error: PhotoError) -> None:
        """Keep `error`, in place of any earlier one for its photo."""
        self._errors[error.photo] = error.detached()

    def __iter__(self) -> Iterator[PhotoError]:
        return (error for _, error in sorted(self._errors.items()))

    def broken(self) -> list[PhotoError]:
        """Return the errors of the photos that could not be read at all."""
        return [error for error in self if not isinstance(error, NoFaceError)]


class ModelError(FusiformError):
    """A model file cannot be used."""


class StoreError(FusiformError):
    """A memory file cannot be used."""


class RequestError(FusiformError):
    """A memory cannot do what was asked, such as rename someone it does not know."""


class ClusterError(FusiformError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class DataError(FusiformError):
    """A folder, a pair list or a place to write cannot be used."""
