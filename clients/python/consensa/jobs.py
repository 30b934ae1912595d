"""A job, as the API shows it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from consensa.errors import Problem
from consensa.tagging import Labels

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[State, ...] = ("queued", "running")


class Envelope(Labels):
    """What a request for a job or a batch may hold beside its parameters."""

    model_config = ConfigDict(extra="forbid")

    callback_url: str | None = Field(
        None,
        max_length=2000,
        pattern=r"^https?://[!-~]+$",
        description="Receives a signed POST at the end. Its host must be on the operator's allow-list.",
    )


class JobBrief(BaseModel):
    """What a batch or a callback says of a job."""

    id: str
    kind: str
    state: State
    external_id: str | None = None
    error: Problem | None = None
    n_warnings: int = Field(0, description="How many warnings its result has.")

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED


class JobInput(BaseModel):
    """A dataset that a job reads."""

    id: str
    filename: str


class Job(JobBrief):
    """A job, with its state, its progress and its resolved request."""

    progress: float = Field(description="From 0 to 1.")
    stage: str | None = Field(None, description="What a running job is doing.")
    spec: dict[str, Any] = Field(description="The request, with its defaults resolved.")
    inputs: list[JobInput] = Field([], description="The datasets that it reads.")
    tags: list[str] = []
    callback_url: str | None = None
    batch: str | None = Field(None, description="The id of its batch.")
    submitted_by: str | None = Field(None, description="The id of the API key that submitted it.")
    recipe: str | None = Field(None, description="The recipe that it was filled from, as NAME@VERSION.")
    lost_attempts: int = Field(0, description="How often a worker died or fell silent while running it.")
    created_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None


OnProgress = Callable[[Job], None]
"""What a caller gives as `progress`, to be shown the job as it goes."""


class Repetition(BaseModel):
    """Three ways to run a job again."""

    request: dict[str, Any] = Field(description="For `POST /v1/jobs`, without what the defaults give anyway.")
    python: str = Field(description="A script.")
    command: str = Field(description="A command line for a POSIX shell.")


class DryRun(BaseModel):
    """What a job would be, had it been submitted. Nothing was queued."""

    spec: dict[str, Any] = Field(description="The request, with its defaults resolved.")
    seconds: float = Field(description="The estimated time on one core, to within an order of magnitude.")
    memory: int = Field(description="The estimated peak in bytes, beyond what an idle worker holds.")
    memory_limit: int = Field(description="The bytes that one job may use.")
