"""RFC 9457 problem documents, and the exceptions that carry them on both sides of the wire."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, Self

from pydantic import BaseModel, Field

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_MOST_LISTED = 1000


class Problem(BaseModel):
    """What went wrong. `code` is stable; `detail` is for people."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(examples=["k_too_large"])
    detail: str
    ids: list[str] = Field([], description="The items at fault, where that is known (the first 1,000).")
    features: list[str] = Field([], description="The features at fault (the first 1,000).")
    lines: list[int] = Field([], description="The lines of the file at fault, from 1 (the first 1,000).")


class ConsensaError(Exception):
    """The base of every error that Consensa reports. `ids`, `features` and `lines` say what is at fault."""

    status: ClassVar[int] = 500
    title: ClassVar[str] = "Internal error"

    def __init__(
        self,
        code: str,
        detail: str,
        *,
        ids: Sequence[str] = (),
        features: Sequence[str] = (),
        lines: Sequence[int] = (),
    ) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.ids = list(ids[:_MOST_LISTED])
        self.features = list(features[:_MOST_LISTED])
        self.lines = [int(line) for line in lines[:_MOST_LISTED]]

    def __str__(self) -> str:
        return self.detail

    @property
    def problem(self) -> Problem:
        return Problem(
            title=self.title,
            status=self.status,
            code=self.code,
            detail=self.detail,
            ids=self.ids,
            features=self.features,
            lines=self.lines,
        )

    @classmethod
    def carrying(cls, problem: Problem) -> Self:
        """An exception of this class with the problem's code, detail and fields."""
        return cls(problem.code, problem.detail, ids=problem.ids, features=problem.features, lines=problem.lines)

    @staticmethod
    def of(problem: Problem) -> "ConsensaError":
        """The exception whose class matches the problem's status."""
        classes = {cls.status: cls for cls in ConsensaError.__subclasses__() if cls is not JobFailed}
        return classes.get(problem.status, ConsensaError).carrying(problem)


class Unauthorized(ConsensaError):
    """The API key is missing or unknown."""

    status, title = 401, "Unauthorized"


class Forbidden(ConsensaError):
    """The caller may not do this."""

    status, title = 403, "Forbidden"


class NotFound(ConsensaError):
    """There is no such dataset, job, file or other resource."""

    status, title = 404, "Not found"


class RequestTimeout(ConsensaError):
    """The request's body did not arrive in time."""

    status, title = 408, "Request timeout"


class Conflict(ConsensaError):
    """The resource's state does not allow this, as when a job has no result or a dataset is in use."""

    status, title = 409, "Conflict"


class TooLarge(ConsensaError):
    """The input is past one of the stated limits."""

    status, title = 413, "Too large"


class InvalidInput(ConsensaError):
    """The data or a parameter cannot work. `detail` says what to change."""

    status, title = 422, "Invalid input"


class QueueFull(ConsensaError):
    """The project has too many unfinished jobs. Try again when some have ended."""

    status, title = 429, "Too many jobs"


class Unavailable(ConsensaError):
    """The server, or something that it needs, cannot be reached."""

    status, title = 503, "Service unavailable"


class StorageFull(ConsensaError):
    """One of the server's disks has no room."""

    status, title = 507, "Storage full"


class JobFailed(ConsensaError):
    """Raised by the client for a job that failed or was cancelled."""

    title = "Job failed"


def internal_error() -> ConsensaError:
    """What a caller is told of an unforeseen exception, once that has been logged."""
    return ConsensaError("internal_error", "Something went wrong on our side; the server's log has the details.")


def database_down() -> Unavailable:
    return Unavailable("database_unavailable", "The database did not answer. Try again shortly.")


def database_full() -> StorageFull:
    detail = "The database's disk has no room for this. Delete datasets or jobs, or have the operator add space."
    return StorageFull("storage_full", detail)


def spool_full() -> StorageFull:
    return StorageFull("storage_full", "The disk of the server's temporary folder (TMPDIR) has no room for this.")


@contextmanager
def disk_errors() -> Iterator[None]:
    """Raise `StorageFull` for a temporary file that did not fit."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise spool_full() from error
        raise
