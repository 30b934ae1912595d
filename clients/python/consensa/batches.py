"""Many jobs in one request."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from consensa.jobs import Envelope, JobBrief, State

MOST_JOBS = 10_000
BatchState = Literal["running", "finished"]


class BatchRequest(Envelope):
    """The batch's tags are given to each of its jobs too."""

    jobs: list[Any] = Field(
        min_length=1,
        max_length=MOST_JOBS,
        description="Bodies as for `POST /v1/jobs`. One that is refused becomes a failed job, and the rest run.",
    )


class BatchBrief(BaseModel):
    """What a list or a callback says of a batch."""

    id: str
    state: BatchState = Field(description="finished once every job has ended, in whatever way.")
    external_id: str | None = None
    tags: list[str] = []
    retry_of: str | None = Field(None, description="The batch whose failures this one repeats.")
    with_warnings: int = Field(0, description="The jobs that have succeeded with a warning.")
    created_at: datetime
    finished_at: datetime | None = None

    @property
    def finished(self) -> bool:
        return self.state == "finished"


class BatchJob(JobBrief):
    """One job of a batch."""

    index: int = Field(description="Its place in the request, from 0. A retry keeps it.")


class Batch(BatchBrief):
    """Jobs that were submitted together, with the state of each."""

    counts: dict[State, int] = Field(description="Jobs by state.")
    jobs: list[BatchJob] = Field(description="In the request's order.")
    failures: list[BatchJob] = Field(description="The jobs that failed, each with its error.")
