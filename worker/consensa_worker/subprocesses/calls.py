"""What can be asked of a subprocess, and what it reports meanwhile. Importing this loads no numerical code.

`main.answer` does the work of each call.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from consensa.datasets import LabelledDataset, Upload
from consensa.ids import new_id
from consensa.models import ModelRequest
from consensa.previews import Preview
from consensa_store.datasets import Filing
from consensa_store.leases import Claim
from consensa_store.versions import Author
from consensa_worker.products import Products

Reply = TypeVar("Reply")


class Call(Generic[Reply]):
    """A request to a subprocess, which answers with a `Reply` or a `ConsensaError`."""


@dataclass(frozen=True)
class RunJob(Call[Products | None]):
    """Run a claimed job. The answer is None if the job is split and another worker will finish it."""

    claim: Claim


@dataclass(frozen=True)
class StoreUpload(Call[LabelledDataset]):
    """Read a file and store it. A request with an idempotency `key` is known by its `query` and the file's hash."""

    filing: Filing
    path: Path
    options: Upload
    key: str = ""
    query: Any = None
    id: str = field(default_factory=lambda: new_id("ds"))
    """For the new dataset. The caller knows it, and so can clean up if the subprocess is killed."""


@dataclass(frozen=True)
class StoreSample(Call[LabelledDataset]):
    """Store a built-in dataset."""

    filing: Filing
    name: str


@dataclass(frozen=True)
class PreviewFile(Call[Preview]):
    """Cut the first rows of a file into cells."""

    project: str
    path: Path
    options: Upload


@dataclass(frozen=True)
class PreviewDataset(Call[Preview]):
    """Show the first items of a stored dataset."""

    project: str
    id: str
    n_values: int
    """The dataset's size, by which the call is given its lane."""


@dataclass(frozen=True)
class RenderFile(Call[None]):
    """Store a job's file of this name or, without one, its report and the figures in it."""

    project: str
    job_id: str
    name: str | None


@dataclass(frozen=True)
class WriteBatchTable(Call[None]):
    """Write the table of this name of all the jobs of a batch, as one CSV, to `path`."""

    project: str
    batch: str
    name: str
    path: Path


@dataclass(frozen=True)
class SaveModel(Call[str]):
    """Save a finished clustering as a model's next version. The answer is the version's id."""

    author: Author
    request: ModelRequest


@dataclass(frozen=True)
class LoadReaders(Call[None]):
    """Import the code that reads tables, so that the first upload does not wait for it."""


@dataclass(frozen=True)
class LoadKind(Call[None]):
    """Import a kind's runner and start numba, so that the first job does not wait for them."""

    kind: str = "consensus"


@dataclass(frozen=True)
class LoadDrawing(Call[None]):
    """Import matplotlib, so that the first figure does not wait for it."""


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    fraction: float = 0.0
    stage: str | None = None
    new_tasks: int = 0
    """Tasks just added to share the job, of which the other workers should hear at once."""
