"""RFC 9457 problem documents, and the exceptions that carry them on both sides of the wire."""

from typing import ClassVar

from pydantic import BaseModel, Field


class Problem(BaseModel):
    """What went wrong. `code` is stable; `detail` is for people."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(examples=["k_too_large"])
    detail: str


class ConsensaError(Exception):
    """The base of every error that Consensa reports."""

    status: ClassVar[int] = 500
    title: ClassVar[str] = "Internal error"

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail

    @property
    def problem(self) -> Problem:
        return Problem(title=self.title, status=self.status, code=self.code, detail=self.detail)

    @staticmethod
    def of(problem: Problem) -> "ConsensaError":
        """The exception whose class matches the problem's status."""
        classes = {cls.status: cls for cls in ConsensaError.__subclasses__() if cls is not JobFailed}
        return classes.get(problem.status, ConsensaError)(problem.code, problem.detail)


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
