"""What every job kind has in common: a spec that declares it, and names its result's class."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

from consensa.datasets import Dataset, DatasetType
from consensa.docstrings import keep_prose, with_fields
from consensa.jobs import Job
from consensa.models import ModelVersion
from consensa.results import Result as Result

ResultT = TypeVar("ResultT", bound=Result)


class Inputs(Protocol):
    """Looks up what a spec names, within the caller's project. What is looked up is recorded as in use."""

    @property
    def memory_limit(self) -> int:
        """The bytes that one job may use."""

    @property
    def threads(self) -> int:
        """Those that one job runs on."""

    def dataset(self, id: str, *types: DatasetType) -> Dataset:
        """The dataset, which must be of one of the types."""

    def job(self, id: str, *kinds: str) -> Job:
        """The job, which must have succeeded and be of one of the kinds."""

    def model(self, reference: str) -> ModelVersion:
        """The saved model `NAME@VERSION` or, for `NAME`, its newest version."""


@dataclass(frozen=True)
class Cost:
    """An estimate made at submission."""

    memory: float
    """Peak bytes, beyond those of an idle runner."""
    seconds: float
    """On one core, to within an order of magnitude. It sorts small jobs from long ones."""
    advice: str = "Use fewer items."
    """What to do if the job does not fit."""


class Parameters(BaseModel):
    """A frozen group of parameters that refuses unknown fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=keep_prose)

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.__doc__ = with_fields(cls, "Parameters")


class Spec(Parameters, Generic[ResultT]):
    """A job request. A subclass declares one kind: parameters, defaults, bounds, help and an example."""

    kind: str
    seed: int = Field(0, ge=0, le=2**53, description="One seed gives one result, on any number of threads.")

    example: ClassVar[dict[str, Any]]
    """Parameters that run as they stand, once the names of built-in samples are replaced by dataset ids."""

    @classmethod
    def result_type(cls) -> type[ResultT]:
        """The class of this kind's results: the argument that it gave to `Spec`."""
        by_base = (getattr(base, "__pydantic_generic_metadata__", {}).get("args") for base in cls.__mro__)
        return cast(type[ResultT], next(filter(None, by_base))[0])

    @abstractmethod
    def resolve(self, inputs: Inputs) -> Self:
        """Look up every input, refuse what cannot work, and fill in the defaults that depend on the data."""

    def stays_sparse(self, dataset: Dataset) -> bool:
        """Whether the resolved job works on this table in its sparse form. If not, a large one is refused."""
        return False

    @abstractmethod
    def cost(self, inputs: Inputs) -> Cost:
        """What the resolved job will need."""

    @abstractmethod
    def citations(self) -> list[str]:
        """The papers behind the methods that the resolved job uses."""


def upload_as(*types: DatasetType) -> dict[str, Any]:
    """`json_schema_extra` for a field of dataset ids; the command line uploads the files given for it."""
    return {"x-dataset-types": list(types)}


def job_of(*kinds: str, or_saved_model: bool = False) -> dict[str, Any]:
    """`json_schema_extra` for a field of job ids; the application offers the finished jobs of these kinds for it."""
    return {"x-job-kinds": list(kinds), **({"x-saved-models": True} if or_saved_model else {})}
