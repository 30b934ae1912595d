"""`consensa.run`: a job of any kind, in the caller's process."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, cast

from consensa.checking import Accepted, Lookup, accept
from consensa.datasets import Dataset, DatasetType
from consensa.errors import InvalidInput
from consensa.ids import new_id
from consensa.jobs import DryRun, Job, OnProgress
from consensa.kinds import parse_spec
from consensa.local import LocalInput, local_inputs
from consensa.progress import progress_line
from consensa.results import Result
from consensa.spec import ResultT, Spec
from consensa.spec_fields import dataset_types, implied_reading
from consensa.validation import spec_class, validated
from consensa_analysis.jobs.context import Context
from consensa_analysis.jobs.run import run_job
from consensa_analysis.library.files import LocalFiles
from consensa_analysis.library.memory import HeldDataset, HeldJob, MemoryStorage
from consensa_analysis.library.process import computing, current_limits
from consensa_analysis.library.reading import names_sample, read
from consensa_analysis.library.serving import as_served

_QUIET_SECONDS = 0.5
"""By default, a job that ends sooner shows no bar."""


def run(spec: Spec[ResultT] | Mapping[str, Any], progress: OnProgress | bool | None = None) -> ResultT:
    """Run a job of any kind in this process, with no server and no database.

    The result is the one that a server would give. Ctrl-C stops the job, and BLAS keeps the threads that it had.

    Parameters
    ----------
    spec
        A kind's spec, such as `Consensus`, or a dict with its `kind` and parameters. Where it takes a dataset, give
        a path, a DataFrame, an array, a sample's name or what `consensa.read` returned. Where it takes a job, give
        an earlier result of this function.
    progress
        By default, a bar on the standard error once the job has taken half a second. True shows it from the start,
        and False never. A function is given the running `Job` instead, possibly from another thread.

    Returns
    -------
    Result
        Of the class that `Client.run` returns for the kind.

    Raises
    ------
    ConsensaError
        With the code that the API would give.

    Examples
    --------
    >>> import consensa
    >>> import numpy as np
    >>> values = np.random.default_rng(0).normal(size=(60, 5))
    >>> values[:20] += 10
    >>> result = consensa.run(consensa.Consensus(dataset=values))
    >>> result.k, sorted(result.sizes)
    (2, [20, 40])

    A result is the input of the kinds that build on a clustering:

    >>> placed = consensa.run(consensa.Assign(dataset=values[:3] + 0.1, model=result))
    >>> placed.clusters == result.clusters[:3]
    True
    """
    storage = MemoryStorage()
    with computing(), _pointing_to_read():
        accepted = _accepted(spec, storage)
        job = _started_job(accepted.spec)
        with _reporter(job, progress) as report:
            context = Context(storage, report)
            outcome = run_job(job.id, parse_spec(job.spec), accepted.inputs, context)
    result = as_served(outcome.result)
    ended = job.model_copy(update={"state": "succeeded", "progress": 1.0, "finished_at": datetime.now(UTC)})
    storage.jobs[job.id] = HeldJob(ended, result, outcome.artifacts)
    for id, (filename, contents, data) in context.new_datasets.items():
        storage.datasets[id] = HeldDataset.made_here(id, filename, contents, data)
    return cast(ResultT, _for_caller(result, storage))


@contextmanager
def _pointing_to_read() -> Iterator[None]:
    """An error is worded as over HTTP. Where it asks for an option of the upload, a note says where that goes here."""
    try:
        yield
    except InvalidInput as error:
        if error.code.startswith("ambiguous_") or "upload" in error.detail.lower():
            error.add_note(
                'Here an upload\'s options go to `consensa.read`, as in `consensa.read(data, items="rows")`.'
            )
        raise


def dry_run(spec: Spec[Any] | Mapping[str, Any]) -> DryRun:
    """Read a job's inputs and check it as `run` does, but compute nothing.

    Parameters
    ----------
    spec
        As for `run`.

    Returns
    -------
    DryRun
        The parameters with their defaults resolved, and the estimated seconds and bytes.

    Examples
    --------
    >>> import consensa
    >>> consensa.dry_run(consensa.Cluster(dataset="wine")).spec["k"]
    [2, 3, 4, 5, 6, 7, 8, 9, 10]
    """
    with computing(), _pointing_to_read():
        return _accepted(spec, MemoryStorage()).as_dry_run(current_limits().memory_limit)


def _accepted(spec: Spec[Any] | Mapping[str, Any], storage: MemoryStorage) -> Accepted:
    """Read the inputs into `storage`, and check the job as a server does."""
    request, limits = dict(spec), current_limits()
    parsed = validated(spec_class(request.get("kind")), request)  # Even a spec: `model_copy` validates nothing.
    lookup = Lookup(storage.dataset, storage.job, limits.memory_limit, limits.threads)
    return accept(_with_ids(parsed, storage), lookup)


def _with_ids(spec: Spec[Any], storage: MemoryStorage) -> Spec[Any]:
    """The spec with an id for each path, frame and array. All that its ids name is put into `storage`."""
    for local in local_inputs(dict(spec)):
        if isinstance(local.source, MemoryStorage):
            storage.include(local.source)
    earlier = {_identity(held.dataset): id for id, held in storage.datasets.items()}

    def by_id(given: Any, types: list[DatasetType]) -> Any:
        if isinstance(given, list):
            return [by_id(entry, types) for entry in given]
        if isinstance(given, dict):
            return {name: by_id(entry, types) for name, entry in given.items()}
        if not given or given in storage.datasets:
            return given
        data = given.source if isinstance(given, LocalInput) else given
        dataset = read(data) if names_sample(data) else read(data, **implied_reading(types))
        if earlier and _identity(dataset) in earlier:  # It is given again, beside a result that was made from it.
            return earlier[_identity(dataset)]
        storage.include(cast(LocalInput, dataset.id).source)
        return dataset.id

    types_of = {name: dataset_types(field) for name, field in type(spec).model_fields.items()}
    return spec.model_copy(update={name: by_id(value, types_of[name]) for name, value in spec if types_of[name]})


def _identity(dataset: Dataset) -> str:
    """Equal for the same bytes, read in the same way."""
    return dataset.model_dump_json(exclude={"id", "created_at"})


def _started_job(spec: Spec[Any]) -> Job:
    now = datetime.now(UTC)
    fields = spec.model_dump(mode="json")
    return Job(
        id=new_id("job"), kind=spec.kind, state="running", progress=0, spec=fields, created_at=now, started_at=now
    )


@contextmanager
def _reporter(job: Job, progress: OnProgress | bool | None) -> Iterator[Callable[[float, str | None], None]]:
    """What a `Context` reports its progress to."""
    shown_from = time.monotonic() + (_QUIET_SECONDS if progress is None else 0)
    with progress_line(progress is None or progress is True) as show:

        def report(fraction: float, stage: str | None) -> None:
            if callable(progress):
                progress(job.model_copy(update={"progress": fraction, "stage": stage}))
            elif time.monotonic() >= shown_from:
                show(fraction, stage or job.state)

        yield report
        if not callable(progress):
            report(1.0, "succeeded")


def _for_caller(result: Result, storage: MemoryStorage) -> Result:
    """A copy that can make its files, and whose ids carry what they name, so that further jobs can take them."""
    held = storage.datasets.keys() | storage.jobs.keys()
    ids = {name: LocalInput.of(value, storage) for name, value in result if isinstance(value, str) and value in held}
    job_id = result.provenance.job
    provenance = result.provenance.model_copy(update={"job": LocalInput.of(job_id, storage)})
    return result.model_copy(update={**ids, "provenance": provenance})._attached(LocalFiles(storage, job_id))
