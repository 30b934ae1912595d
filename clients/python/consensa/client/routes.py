"""The API's path for a thing, which may be given as itself or by its id."""

from urllib.parse import quote

from consensa.batches import BatchBrief
from consensa.datasets import Dataset
from consensa.jobs import JobBrief
from consensa.kept_files import KeptFile
from consensa.named_versions import Version
from consensa.spec import Result

AnyJob = JobBrief | Result | str
Stored = KeptFile | Dataset | BatchBrief | AnyJob

_ROUTE_BY_ID_PREFIX = {"file": "files", "ds": "datasets", "job": "jobs", "batch": "batches"}


def id_of(thing: Stored) -> str:
    if isinstance(thing, str):
        return thing
    return thing.provenance.job if isinstance(thing, Result) else thing.id


def reference_of(saved: Version | str) -> str:
    return saved if isinstance(saved, str) else saved.reference


def escaped(name: str) -> str:
    return quote(name, safe="")


def job_path(job: AnyJob) -> str:
    return f"/v1/jobs/{escaped(id_of(job))}"


def batch_path(batch: BatchBrief | str) -> str:
    return f"/v1/batches/{escaped(id_of(batch))}"


def resource_path(thing: Stored) -> str:
    id = id_of(thing)
    return f"/v1/{_ROUTE_BY_ID_PREFIX.get(id.partition('_')[0], 'jobs')}/{escaped(id)}"
