"""The HTTP client."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, Self, TypeVar, cast
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from consensa import frames
from consensa.answers import Answer
from consensa.batches import Batch, BatchBrief, BatchJob
from consensa.callbacks import Cancellation, Cancelled, Delivery, SigningSecret
from consensa.catalogue import Kind
from consensa.datasets import Dataset, Sample, Upload
from consensa.errors import InvalidInput, JobFailed
from consensa.jobs import DryRun, Envelope, Job, JobBrief, Repetition
from consensa.kept_files import KeptFile
from consensa.kinds import KINDS
from consensa.local import local_inputs
from consensa.models import ModelRequest, ModelVersion, SavedModel
from consensa.overviews import Overview
from consensa.previews import Preview
from consensa.progress import progress_line
from consensa.recipes import Recipe, RecipeRequest
from consensa.remote_files import RemoteFiles
from consensa.results import whole_file
from consensa.schemas.descriptors import DescriptorSet
from consensa.sessions import Session
from consensa.spec import Result, ResultT, Spec
from consensa.tagging import LabelledDataset, Labels, Page
from consensa.transport import Transport
from consensa.versions import Version

M = TypeVar("M", bound=BaseModel)
OnProgress = Callable[[Job], None]
AnyJob = JobBrief | Result | str
Stored = KeptFile | Dataset | BatchBrief | AnyJob
Request = Spec[Any] | Mapping[str, Any]
"""A spec, or the JSON of a request, which may hold an inline table."""

_ROUTES = {"file": "files", "ds": "datasets", "job": "jobs", "batch": "batches"}


@dataclass(frozen=True)
class Ended(Generic[ResultT]):
    """One job of a batch. `job.index` is its place in the request; `result` is None unless it succeeded."""

    job: BatchJob
    result: ResultT | None
    batch: str


class Client:
    """A connection to one server.

    A method that creates something takes an idempotency `key`, with which a later process can repeat the call safely.
    Every list also takes the filters `created_after` and `created_before`, and all but `callbacks` search by `q`.

    Parameters
    ----------
    url
        By default `CONSENSA_URL`, or else http://127.0.0.1:8000.
    api_key
        By default `CONSENSA_API_KEY`.
    retry_for
        The seconds for which a request is repeated while the server cannot be reached.

    Examples
    --------
    >>> from consensa import Client, Cluster
    >>> client = Client()
    >>> result = client.run(Cluster(dataset=client.sample("wine"), k=3))
    >>> result.table("assignments").shape[0]
    178
    """

    def __init__(self, url: str | None = None, api_key: str | None = None, retry_for: float = 120) -> None:
        url = url or os.environ.get("CONSENSA_URL") or "http://127.0.0.1:8000"
        self._transport = Transport(url, api_key or os.environ.get("CONSENSA_API_KEY"), retry_for)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A later request, such as for a result's table, opens it again."""
        self._transport.close()

    def upload(
        self, data: Any, *, key: str | None = None, recipe: Recipe | str | None = None, **options: Any
    ) -> LabelledDataset:
        """Store data as a dataset.

        Parameters
        ----------
        data : path, pandas or polars DataFrame, array, sparse matrix, AnnData or KeptFile
            A file is streamed, whatever its size. A folder, such as 10x's, is sent as one archive. A kept file is read
            where it is, and not sent again.
        key
            The idempotency key.
        recipe
            A saved recipe, whose reading options apply.
        **options
            `external_id`, `tags`, and the fields of `Upload`, such as `items` and `id_column`.

        Returns
        -------
        LabelledDataset
            What the server understood. It stands for the data in a spec.

        Examples
        --------
        >>> dataset = Client().upload([[0.5, 1.5], [2.5, 0.1], [3.5, 2.2]])
        >>> dataset.n_items, dataset.n_features
        (3, 2)
        """
        labels = Labels(**{name: options.pop(name) for name in Labels.model_fields if name in options})
        beside = labels.model_dump(exclude_none=True) | ({"recipe": _reference(recipe)} if recipe else {})
        if isinstance(data, KeptFile):
            asked = Upload(**options).model_dump(exclude_none=True) | beside
            return self._ask(LabelledDataset, "POST", f"/v1/files/{_step(data.id)}/datasets", key=key, json=asked)
        is_file = isinstance(data, str | os.PathLike) and not Path(data).is_dir()
        with _seekable(Path(data)) if is_file else tempfile.TemporaryFile() as file:
            options = {"filename": Path(data).name, **options} if is_file else frames.write_table(data, file, options)
            query = Upload(**options).model_dump(exclude_none=True) | beside
            body: dict[str, Any] = {"file": file}
            if "reading" in query:  # It can be longer than an address may be.
                body = {"data": {"reading": query.pop("reading")}, "files": {"file": ("upload", file)}}
            return self._ask(LabelledDataset, "POST", "/v1/datasets", key=key, params=query, **body)

    def keep_file(self, path: str | os.PathLike[str], *, key: str | None = None) -> KeptFile:
        """Store a file unread, so that `upload` can read it in several ways though it is sent once.

        Parameters
        ----------
        path
            The file. It is streamed, whatever its size.
        key
            The idempotency key.

        Returns
        -------
        KeptFile
            It goes with the last dataset that was read from it or, if none was, after a day.
        """
        with _seekable(Path(path)) as file:
            return self._ask(KeptFile, "POST", "/v1/files", key=key, params={"filename": Path(path).name}, file=file)

    def kept_file(self, id: str) -> KeptFile:
        """The kept file of this id, which a dataset has as `file`."""
        return self._ask(KeptFile, "GET", f"/v1/files/{_step(id)}")

    def preview(self, thing: Dataset | KeptFile | str, **options: Any) -> Preview:
        """Fetch the first rows of a dataset or of a kept file.

        Parameters
        ----------
        thing
            It, or its id.
        **options
            For a file: those of `upload` that say how to cut it into cells, such as `sheet`.

        Returns
        -------
        Preview

        Examples
        --------
        >>> client = Client()
        >>> client.preview(client.sample("wine")).rows[0][:3]
        ['wine_001', '0', '14.23']
        """
        query = Upload(**options).model_dump(exclude_none=True)
        return self._ask(Preview, "GET", f"{_resource_path(thing)}/preview", params=query)

    def dataset(self, id: str) -> LabelledDataset:
        """The dataset of this id."""
        return self._ask(LabelledDataset, "GET", f"/v1/datasets/{_step(id)}")

    def samples(self) -> list[Sample]:
        """The built-in datasets."""
        return TypeAdapter(list[Sample]).validate_json(self._transport.request("GET", "/v1/samples"))

    def sample(self, name: str) -> LabelledDataset:
        """Copy a built-in dataset, such as `wine`, into the project."""
        return self._ask(LabelledDataset, "POST", f"/v1/samples/{_step(name)}")

    def kinds(self) -> list[Kind]:
        """The kinds of job that the server runs, each with the JSON Schema of its parameters."""
        return TypeAdapter(list[Kind]).validate_json(self._transport.request("GET", "/v1/kinds"))

    def session(self) -> Session:
        """The project that this client's key opens, and the key's scope."""
        return self._ask(Session, "GET", "/v1/session")

    def descriptor_sets(self) -> list[DescriptorSet]:
        """The built-in sets of amino-acid descriptors."""
        return TypeAdapter(list[DescriptorSet]).validate_json(self._transport.request("GET", "/v1/descriptor-sets"))

    def submit(self, spec: Request, wait: int = 0, *, key: str | None = None, **envelope: Any) -> Job:
        """Queue a job.

        Parameters
        ----------
        spec
            A kind's spec, or the JSON of a request.
        wait
            The most seconds to wait for the job's end before returning.
        key
            The idempotency key.
        **envelope
            `external_id`, `tags`, `callback_url` and `recipe`.

        Returns
        -------
        Job

        Raises
        ------
        InvalidInput
            If the job cannot work.

        Examples
        --------
        >>> from consensa import Cluster
        >>> client = Client()
        >>> job = client.submit(Cluster(dataset=client.sample("wine"), k=3), external_id="run 7")
        >>> client.wait(job).state
        'succeeded'
        """
        return self._ask(Job, "POST", "/v1/jobs", key=key, wait=wait, json=_request(spec, envelope))

    def dry_run(self, spec: Request, recipe: Recipe | str | None = None) -> DryRun:
        """Check a job as `submit` does, but queue nothing.

        Parameters
        ----------
        spec, recipe
            As for `submit`.

        Returns
        -------
        DryRun
            The parameters with their defaults resolved, and the estimated seconds and bytes.

        Examples
        --------
        >>> from consensa import Cluster
        >>> client = Client()
        >>> client.dry_run(Cluster(dataset=client.sample("wine"))).spec["metric"]
        'euclidean'
        """
        return self._ask(DryRun, "POST", "/v1/jobs", params={"dry_run": True}, json=_body(spec, recipe))

    def job(self, job: AnyJob, wait: int = 0) -> Job:
        """The job as it is now or, after up to `wait` seconds, as it has ended."""
        return self._ask(Job, "GET", _path(job), wait=wait)

    def wait(self, job: AnyJob, timeout: float | None = None, progress: OnProgress | bool | None = None) -> Job:
        """Wait for a job's end.

        Parameters
        ----------
        job
            The job, or its id.
        timeout
            In seconds; by default there is none.
        progress
            True for a bar, or a function that is given the job every second.

        Returns
        -------
        Job
            In whatever state it ended.

        Raises
        ------
        TimeoutError
            After `timeout`. The job goes on.
        """
        started = time.monotonic()
        current = job if isinstance(job, Job) else self.job(job)
        with progress_line(progress is True) as show:
            while not current.finished:
                show(current.progress, current.stage or current.state)
                if callable(progress):
                    progress(current)
                if timeout is not None and time.monotonic() - started >= timeout:
                    raise TimeoutError(f"Job {current.id} is still {current.state}.")
                current = self.job(current, wait=1 if progress or timeout else 30)
            show(current.progress, current.state)
        return current

    def result(self, job: AnyJob) -> Result:
        """Wait for a job's end, and fetch its result.

        Parameters
        ----------
        job
            The job, or its id.

        Returns
        -------
        Result
            Of the job's kind. It fetches its tables and figures through this client.

        Raises
        ------
        JobFailed
            Unless the job succeeded.
        """
        ended = job if isinstance(job, JobBrief) and job.finished else self.wait(job)
        if ended.state != "succeeded":
            raise JobFailed.carrying(ended.error) if ended.error else JobFailed("cancelled", "The job was cancelled.")
        result: Result = self._ask(KINDS[ended.kind].result_type(), "GET", f"{_path(ended)}/result")
        return result._attached(RemoteFiles(self._transport, _path(ended)))

    def run(
        self, spec: Spec[ResultT] | Mapping[str, Any], progress: OnProgress | bool | None = None, **envelope: Any
    ) -> ResultT:
        """Submit a job, wait for it and fetch its result.

        Parameters
        ----------
        spec, **envelope
            As for `submit`.
        progress
            As for `wait`.

        Returns
        -------
        Result
            Of the spec's kind.

        Raises
        ------
        InvalidInput
            If the job is refused.
        JobFailed
            If it fails or is cancelled.
        """
        return cast(ResultT, self.result(self.wait(self.submit(spec, wait=1, **envelope), progress=progress)))

    def overview(self, job: AnyJob) -> Overview:
        """A finished job's summary, warnings, files and cluster sizes. It is small, however large the result is."""
        return self._ask(Overview, "GET", f"{_path(job)}/overview")

    def answer(self, job: AnyJob) -> Answer:
        """A finished job's answer in plain words, as its report opens with it."""
        return self._ask(Answer, "GET", f"{_path(job)}/answer")

    def repetition(self, job: AnyJob, from_files: bool = False) -> Repetition:
        """Fetch the shortest request, script and command line that run a job again.

        Parameters
        ----------
        job
            The job, its result or its id.
        from_files
            Name the files, with the options that they were read with, in place of the stored datasets.

        Returns
        -------
        Repetition

        Examples
        --------
        >>> client = Client()
        >>> result = client.run({"kind": "cluster", "dataset": "wine", "k": 3})
        >>> client.repetition(result, from_files=True).command.partition("consensa ")[2]
        'run cluster wine --k 3'
        """
        return self._ask(Repetition, "GET", f"{_path(job)}/repetition", params={"from_files": from_files})

    def cancel(self, job: AnyJob) -> Job:
        """End a queued or running job. One that has ended stays as it is."""
        return self._ask(Job, "POST", f"{_path(job)}/cancel")

    def download(self, job: AnyJob, name: str, to: str | os.PathLike[str] = ".") -> Path:
        """Save one of a job's files, whole or not at all.

        Parameters
        ----------
        job
            The job, its result or its id.
        name
            `report.html`, or a file that the result lists.
        to
            The file to write, or its folder. A folder that does not exist yet is written with a final slash.

        Returns
        -------
        Path
            The file.
        """
        target = _target(name, to)
        with whole_file(target) as file:
            RemoteFiles(self._transport, _path(job)).write(name, file)
        return target

    def table(self, job: AnyJob, name: str = "assignments") -> Any:
        """Fetch one of a job's tables, with its text exact.

        Parameters
        ----------
        job
            The job, its result or its id.
        name
            One of the result's `tables`.

        Returns
        -------
        pandas.DataFrame
            Or, without pandas, a dict of columns.
        """
        name = f"{name.removesuffix('.csv').removesuffix('.json')}.json"
        return frames.read_table(self._transport.request("GET", f"{_path(job)}/files/{_step(name)}"))

    def submit_batch(self, specs: Iterable[Request], *, key: str | None = None, **envelope: Any) -> Batch:
        """Queue up to 10,000 jobs. One that is refused is a failed job of the batch.

        Parameters
        ----------
        specs
            Each as for `submit`.
        key, **envelope
            As for `submit`, of the batch.

        Returns
        -------
        Batch
        """
        recipe = envelope.pop("recipe", None)
        body = {"jobs": [_body(spec, recipe) for spec in specs], **_envelope(envelope)}
        return self._ask(Batch, "POST", "/v1/batches", key=key, json=body)

    def batch(self, batch: BatchBrief | str, wait: int = 0) -> Batch:
        """The batch as it is now or, after up to `wait` seconds, as it has ended."""
        return self._ask(Batch, "GET", _batch_path(batch), wait=wait)

    def retry_batch(self, batch: BatchBrief | str, *, key: str | None = None) -> Batch:
        """A new batch of the jobs that failed."""
        return self._ask(Batch, "POST", f"{_batch_path(batch)}/retry", key=key)

    def cancel_batch(self, batch: BatchBrief | str) -> Batch:
        """End those of the batch's jobs that have not ended."""
        return self._ask(Batch, "POST", f"{_batch_path(batch)}/cancel")

    def run_batch(
        self,
        specs: Iterable[Spec[ResultT] | Mapping[str, Any]],
        *,
        key: str | None = None,
        progress: bool = False,
        **envelope: Any,
    ) -> Iterator[Ended[ResultT]]:
        """Submit a batch now, and yield each of its jobs as it ends.

        Parameters
        ----------
        specs, **envelope
            As for `submit_batch`.
        key
            Called again with the same specs and key, it joins the same batch, so nothing is computed twice.
        progress
            True for a bar.

        Returns
        -------
        iterator of Ended

        Examples
        --------
        >>> from consensa import Cluster
        >>> client = Client()
        >>> wine = client.sample("wine")
        >>> sorted(ended.result.k for ended in client.run_batch(Cluster(dataset=wine, k=k) for k in (2, 3)))
        [2, 3]
        """
        return self.batch_results(self.submit_batch(specs, key=key, **envelope), progress=progress)

    def batch_results(
        self, batch: BatchBrief | str, skip: Iterable[int] = (), progress: bool = False
    ) -> Iterator[Ended[Any]]:
        """Yield each of a batch's jobs as it ends, beginning with those that have ended.

        Parameters
        ----------
        batch
            The batch, or its id.
        skip
            The indices of jobs that were handled before.
        progress
            True for a bar.

        Returns
        -------
        iterator of Ended
        """
        seen = set(skip)
        current = self.batch(batch)
        with progress_line(progress) as show:
            while True:
                news = [job for job in current.jobs if job.finished and job.index not in seen]
                for job in news:
                    seen.add(job.index)
                    show(min(len(seen) / len(current.jobs), 1), f"{len(seen):,} of {len(current.jobs):,} jobs")
                    yield Ended(job, self.result(job) if job.state == "succeeded" else None, current.id)
                if current.finished and all(job.finished for job in current.jobs):
                    return
                current = self.batch(current, wait=0 if len(news) > len(current.jobs) / 20 else 1)

    def download_batch(
        self, batch: BatchBrief | str, name: str = "assignments.csv", to: str | os.PathLike[str] = "."
    ) -> Path:
        """Wait for a batch's end, and save one CSV with the rows of all its jobs that succeeded.

        Parameters
        ----------
        batch
            The batch, or its id.
        name
            A table that its jobs have. Each row also gets its job's id, index and external id.
        to
            As for `download`.

        Returns
        -------
        Path
            The file.
        """
        while not self.batch(batch, wait=30).finished:
            pass
        target = _target(name, to)
        with whole_file(target) as file:
            self._transport.download(f"{_batch_path(batch)}/files/{_step(name)}", file)
        return target

    def save_model(
        self, name: str, job: AnyJob, k: int | None = None, *, key: str | None = None, **labels: Any
    ) -> SavedModel:
        """Save a finished clustering as the next version of a name, for `Assign`.

        Parameters
        ----------
        name
            Up to 64 letters, digits and `_.-`.
        job
            The job, its result or its id.
        k
            Take its clusters at this k, one that it tried; by default its own.
        key
            The idempotency key.
        **labels
            `description`, `external_id` and `tags`.

        Returns
        -------
        SavedModel
            Its clusters have the last version's numbers, and `moved` lists the samples that changed theirs.

        Examples
        --------
        >>> from consensa import Assign, Cluster
        >>> client = Client()
        >>> wine = client.sample("wine")
        >>> saved = client.save_model("cultivars", client.run(Cluster(dataset=wine, k=3)))
        >>> client.run(Assign(dataset=wine, model="cultivars")).model_version == saved.version
        True
        """
        request = ModelRequest(name=name, job=_id(job), k=k, **labels)
        return self._ask(SavedModel, "POST", "/v1/models", key=key, json=request.model_dump(exclude_defaults=True))

    def model(self, name: ModelVersion | str) -> SavedModel:
        """The saved model `NAME@VERSION` or, for `NAME`, its newest version."""
        return self._ask(SavedModel, "GET", f"/v1/models/{_step(_reference(name))}")

    def models(self, **filters: Any) -> Iterator[ModelVersion]:
        """Every version, newest first. The filters are `name`, `external_id` and `tag`."""
        return self._every(Page[ModelVersion], "/v1/models", filters)

    def delete_model(self, name: ModelVersion | str) -> None:
        """Delete the version `NAME@VERSION`."""
        self._transport.request("DELETE", f"/v1/models/{_step(_reference(name))}")

    def save_recipe(self, name: str, *, key: str | None = None, **fields: Any) -> Recipe:
        """Save reading options and parameters as the next version of a name.

        Parameters
        ----------
        name
            Up to 64 letters, digits and `_.-`.
        key
            The idempotency key.
        **fields
            `kind`, `parameters` and `reading`, or the finished `job` to take them from; `description`, `external_id`
            and `tags`.

        Returns
        -------
        Recipe
            Give it, or its name, as `recipe` to `upload`, `submit`, `run` and the batches.

        Examples
        --------
        >>> client = Client()
        >>> recipe = client.save_recipe("three", kind="cluster", parameters={"k": 3})
        >>> client.run({"dataset": client.sample("wine").id}, recipe="three").k
        3
        """
        request = RecipeRequest(name=name, **fields).model_dump(mode="json", exclude_defaults=True)
        return self._ask(Recipe, "POST", "/v1/recipes", key=key, json=request)

    def recipe(self, name: Recipe | str) -> Recipe:
        """The recipe `NAME@VERSION` or, for `NAME`, its newest version."""
        return self._ask(Recipe, "GET", f"/v1/recipes/{_step(_reference(name))}")

    def recipes(self, **filters: Any) -> Iterator[Recipe]:
        """Every version, newest first. The filters are `name`, `external_id` and `tag`."""
        return self._every(Page[Recipe], "/v1/recipes", filters)

    def delete_recipe(self, name: Recipe | str) -> None:
        """Delete the version `NAME@VERSION`."""
        self._transport.request("DELETE", f"/v1/recipes/{_step(_reference(name))}")

    def datasets(self, **filters: Any) -> Iterator[LabelledDataset]:
        """Newest first. The filters are `external_id`, `tag` and `type`."""
        return self._every(Page[LabelledDataset], "/v1/datasets", filters)

    def jobs(self, **filters: Any) -> Iterator[Job]:
        """Newest first. The filters are `external_id`, `tag`, `state`, `kind`, `input`, `batch`, `submitted_by`."""
        return self._every(Page[Job], "/v1/jobs", filters)

    def batches(self, **filters: Any) -> Iterator[BatchBrief]:
        """Newest first. The filters are `external_id`, `tag` and `state`."""
        return self._every(Page[BatchBrief], "/v1/batches", filters)

    def callbacks(self, **filters: Any) -> Iterator[Delivery]:
        """Newest first. The filters are `about`, which is a job's or a batch's id, and `state`."""
        return self._every(Page[Delivery], "/v1/callbacks", filters)

    def cancel_callbacks(self, *, id: str | None = None, about: str | None = None, url: str | None = None) -> int:
        """Stop sending pending callbacks: those that match all that is given or, with nothing given, every one.

        Parameters
        ----------
        id
            A callback's id.
        about
            A job's id, or a batch's, which covers its jobs too.
        url
            The exact `callback_url`.

        Returns
        -------
        int
            How many were cancelled.
        """
        which = Cancellation(id=id, about=about, url=url).model_dump(exclude_none=True)
        return self._ask(Cancelled, "POST", "/v1/callbacks/cancel", params=which).cancelled

    def signing_secret(self) -> str:
        """The secret with which to verify this project's callbacks."""
        return self._ask(SigningSecret, "GET", "/v1/callbacks/secret").secret

    def delete(self, thing: Stored, cascade: bool = False) -> None:
        """Delete a kept file, a dataset, a job or a batch.

        Parameters
        ----------
        thing
            It, or its id.
        cascade
            Also delete the jobs that use it.

        Raises
        ------
        Conflict
            If it is in use, without `cascade`.
        """
        self._transport.request("DELETE", _resource_path(thing), params={"cascade": cascade})

    def _ask(self, model: type[M], method: str, path: str, **arguments: Any) -> M:
        return model.model_validate_json(self._transport.request(method, path, **arguments))

    def _every(self, model: type[Page[M]], path: str, filters: dict[str, Any]) -> Iterator[M]:
        query = {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self._ask(model, "GET", path, params=query)
            yield from page.items
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor


@contextmanager
def _seekable(path: Path) -> Iterator[BinaryIO]:
    """A request may have to be sent again, so what comes through a pipe is copied first."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def _id(thing: Stored) -> str:
    return thing if isinstance(thing, str) else thing.provenance.job if isinstance(thing, Result) else thing.id


def _step(name: str) -> str:
    return quote(name, safe="")


def _path(job: AnyJob) -> str:
    return f"/v1/jobs/{_step(_id(job))}"


def _resource_path(thing: Stored) -> str:
    id = _id(thing)
    return f"/v1/{_ROUTES.get(id.partition('_')[0], 'jobs')}/{_step(id)}"


def _batch_path(batch: BatchBrief | str) -> str:
    return f"/v1/batches/{_step(_id(batch))}"


def _target(name: str, to: str | os.PathLike[str]) -> Path:
    is_folder = Path(to).is_dir() or os.fspath(to).endswith(("/", os.sep))
    return Path(to, Path(name).name) if is_folder else Path(to)


def _reference(saved: Version | str) -> str:
    return saved if isinstance(saved, str) else saved.reference


def _request(spec: Request, envelope: dict[str, Any]) -> dict[str, Any]:
    labels = {name: value for name, value in envelope.items() if name != "recipe"}
    return _body(spec, envelope.get("recipe")) | _envelope(labels)


def _body(spec: Request, recipe: Recipe | str | None) -> dict[str, Any]:
    """Beside a recipe, a spec gives only the parameters that were set, so that its defaults override nothing."""
    named = {"recipe": _reference(recipe)} if recipe else {}
    if not isinstance(spec, Spec):
        return {**spec, **named}
    if local := local_inputs(dict(spec)):
        raise InvalidInput(
            "invalid_parameter",
            f"{local[0]} is in this process, not on the server. Send data with `Client.upload`, or use `consensa.run`.",
        )
    return {"kind": spec.kind, **spec.model_dump(mode="json", exclude_unset=bool(recipe)), **named}


def _envelope(fields: dict[str, Any]) -> dict[str, Any]:
    return Envelope(**fields).model_dump(exclude_defaults=True)
