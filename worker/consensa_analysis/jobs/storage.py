"""All that the analysis knows of storage. The database implements it, and so can dicts in memory."""

from typing import Protocol, TypeVar

from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.models import ModelVersion
from consensa.spec import Result

T = TypeVar("T")


class Storage(Protocol):
    """One project's datasets and finished jobs. What it returns is shared, and must not be changed."""

    def dataset(self, id: str) -> Dataset:
        """What was understood of an upload."""

    def job(self, id: str) -> Job:
        """A job that has succeeded."""

    def model(self, reference: str) -> ModelVersion:
        """The saved model `NAME@VERSION`. A storage that keeps none raises `NotFound`."""

    def data(self, dataset: str, cls: type[T]) -> T:
        """A dataset's parsed contents, as the dataclass that its reader returned."""

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        """What a job's runner kept under this name."""

    def result(self, id: str) -> Result:
        """The result of a job that has succeeded."""
