"""Signed messages that say a job or a batch has ended."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from consensa.batches import BatchBrief
from consensa.jobs import JobBrief
from consensa.tagging import Label

DeliveryState = Literal["pending", "delivered", "abandoned", "cancelled"]


class Event(BaseModel):
    """The body of a callback, signed as Standard Webhooks prescribes."""

    type: str = Field(examples=["job.succeeded", "job.failed", "job.cancelled", "batch.finished"])
    timestamp: datetime
    data: JobBrief | BatchBrief


class Delivery(BaseModel):
    """What has become of a callback."""

    id: str = Field(description="Its `webhook-id` header, which is the same in every attempt.")
    about: str = Field(description="The id of the job or batch.")
    url: str
    state: DeliveryState
    attempts: int
    last_error: str | None = None
    created_at: datetime


class Cancellation(BaseModel):
    """Which pending callbacks to stop. Those that match all that is given; with nothing given, every one."""

    model_config = ConfigDict(extra="forbid")

    id: Label | None = Field(None, description="A callback's id.")
    about: Label | None = Field(None, description="A job's id, or a batch's, which covers its jobs too.")
    url: str | None = Field(None, max_length=2000, pattern=r"^[!-~]+$", description="The exact `callback_url`.")


class Cancelled(BaseModel):
    cancelled: int = Field(description="The callbacks that were pending, and will not be sent again.")


class SigningSecret(BaseModel):
    secret: str = Field(description="`whsec_` and 32 random bytes in base64.")
