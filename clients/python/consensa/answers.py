"""A job's answer in plain words."""

from pydantic import BaseModel, Field

ANSWER = "answer.json"
"""Its name among a job's files. No result lists it."""


class Answer(BaseModel):
    """What the report opens with. It is for people, and its wording may change."""

    headline: str
    findings: dict[str, str] = Field(description="Plain sentences, each under a label such as `How sure`.")
    details: list[str] = Field(description="The lines of the result's summary that the findings do not hold.")
