"""The operator's settings. Each is read from the environment variable `CONSENSA_<NAME>`."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import platformdirs
from pydantic import ByteSize, Field, field_validator, model_validator
from pydantic_settings import NoDecode

from consensa_analysis.jobs.limits import Limits


class Settings(Limits):
    """Beside the limits that the library has too."""

    database_url: str | None = Field(None, repr=False, description="Postgres, for production mode.")
    broker_url: str | None = Field(None, repr=False, description="Redis, for production mode.")
    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("consensa"),
        description="Embedded mode's storage.",
    )
    concurrency: int = Field(1, ge=1, description="Jobs of any size that a worker runs at once, beside one small one.")
    helpers: int = Field(2, ge=1, description="Small uploads and files that the API works on at once for a project.")
    time_limit: float = Field(6 * 3600, gt=0, description="Seconds that one job may run.")
    lease: float = Field(30, gt=0, description="Seconds of silence after which a worker's task is given away.")
    shutdown_grace: float = Field(5, ge=0, description="Seconds that a stopping worker gives its jobs to end.")
    split_seconds: float = Field(2, gt=0, description="Estimated seconds of work from which a job is split.")
    overrun_seconds: float = Field(5, gt=0, description="Processor time after which work no longer counts as small.")
    request_limit: ByteSize = Field(ByteSize(32 * 2**20), description="For a JSON body.")
    body_timeout: float = Field(60, gt=0, description="Seconds for which a request's body may stand still.")
    queue_limit: int = Field(50_000, ge=1, description="Unfinished jobs in one project.")
    retention_days: float | None = Field(None, gt=0, description="The age at which what is not in use is deleted.")
    callback_hosts: Annotated[list[str], NoDecode] = Field([], description="HOST or HOST:PORT, with commas between.")

    @field_validator("callback_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, value: Any) -> Any:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("database_url")
    @classmethod
    def _is_postgres(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"postgres(ql)?(\+\w+)?://", url):
            raise ValueError("CONSENSA_DATABASE_URL must start with postgresql://. For SQLite, set CONSENSA_DATA_DIR")
        return url

    @model_validator(mode="after")
    def _broker_needs_database(self) -> Self:
        if self.broker_url and not self.database_url:
            raise ValueError("CONSENSA_BROKER_URL needs CONSENSA_DATABASE_URL too")
        return self

    @property
    def production(self) -> bool:
        return self.broker_url is not None

    @property
    def job_threads(self) -> int:
        return max(1, self.threads // self.concurrency)
