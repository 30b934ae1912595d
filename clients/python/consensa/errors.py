"""RFC 9457 problem documents, and the exceptions that carry them on both sides of the wire."""

from collections.abc import Sequence
from typing import ClassVar, Self

from pydantic import BaseModel, Field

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
    status, title = 401, "Unauthorized"


class Forbidden(ConsensaError):
    status, title = 403, "Forbidden"


class NotFound(ConsensaError):
    status, title = 404, "Not found"


class Conflict(ConsensaError):
    status, title = 409, "Conflict"


class TooLarge(ConsensaError):
    status, title = 413, "Too large"


class InvalidInput(ConsensaError):
    status, title = 422, "Invalid input"


class QueueFull(ConsensaError):
    status, title = 429, "Too many jobs"


class Unavailable(ConsensaError):
    status, title = 503, "Service unavailable"


class JobFailed(ConsensaError):
    """Raised by the client for a job that failed or was cancelled."""

    title = "Job failed"


def internal_error() -> ConsensaError:
    """What a caller is told of an unforeseen exception, once that has been logged."""
    return ConsensaError("internal_error", "Something went wrong on our side; the server's log has the details.")


def database_down() -> Unavailable:
    return Unavailable("database_unavailable", "The database did not answer. Try again shortly.")
