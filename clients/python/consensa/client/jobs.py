"""The client's methods for jobs, their results and their files."""

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from consensa import frames
from consensa.answers import Answer
from consensa.catalogue import Kind
from consensa.client.bodies import Request, envelope_body, job_body
from consensa.client.connection import Connection
from consensa.client.remote_files import RemoteFiles
from consensa.client.routes import AnyJob, escaped, job_path
from consensa.errors import JobFailed
from consensa.jobs import DryRun, Job, JobBrief, OnProgress, Repetition
from consensa.kinds import KINDS
from consensa.overviews import Overview
from consensa.paging import Page
from consensa.progress import progress_line
from consensa.recipes import Recipe
from consensa.results import whole_file
from consensa.spec import Result, ResultT, Spec


class JobMethods(Connection):
    def kinds(self) -> list[Kind]:
        """The kinds of job that the server runs, each with the JSON Schema of its parameters."""
        return self._list(Kind, "/v1/kinds")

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
        >>> from consensa import Client, Cluster
        >>> client = Client()
        >>> job = client.submit(Cluster(dataset=client.sample("wine"), k=3), external_id="run 7")
        >>> client.wait(job).state
        'succeeded'
        """
        recipe = envelope.pop("recipe", None)
        body = job_body(spec, recipe) | envelope_body(envelope)
        return self._ask(Job, "POST", "/v1/jobs", key=key, wait=wait, json=body)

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
        >>> from consensa import Client, Cluster
        >>> client = Client()
        >>> client.dry_run(Cluster(dataset=client.sample("wine"))).spec["metric"]
        'euclidean'
        """
        return self._ask(DryRun, "POST", "/v1/jobs", params={"dry_run": True}, json=job_body(spec, recipe))

    def job(self, job: AnyJob, wait: int = 0) -> Job:
        """The job as it is now or, after up to `wait` seconds, as it has ended."""
        return self._ask(Job, "GET", job_path(job), wait=wait)

    def jobs(self, **filters: Any) -> Iterator[Job]:
        """Newest first. The filters are `external_id`, `tag`, `state`, `kind`, `input`, `batch`, `submitted_by`."""
        return self._every(Page[Job], "/v1/jobs", filters)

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
        result: Result = self._ask(KINDS[ended.kind].result_type(), "GET", f"{job_path(ended)}/result")
        return result._attached(RemoteFiles(self._transport, job_path(ended)))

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
        return self._ask(Overview, "GET", f"{job_path(job)}/overview")

    def answer(self, job: AnyJob) -> Answer:
        """A finished job's answer in plain words, as its report opens with it."""
        return self._ask(Answer, "GET", f"{job_path(job)}/answer")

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
        >>> from consensa import Client
        >>> client = Client()
        >>> result = client.run({"kind": "cluster", "dataset": "wine", "k": 3})
        >>> client.repetition(result, from_files=True).command.partition("consensa ")[2]
        'run cluster wine --k 3'
        """
        return self._ask(Repetition, "GET", f"{job_path(job)}/repetition", params={"from_files": from_files})

    def cancel(self, job: AnyJob) -> Job:
        """End a queued or running job. One that has ended stays as it is."""
        return self._ask(Job, "POST", f"{job_path(job)}/cancel")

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
        target = download_target(name, to)
        with whole_file(target) as file:
            RemoteFiles(self._transport, job_path(job)).write(name, file)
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
        return frames.read_table(self._transport.request("GET", f"{job_path(job)}/files/{escaped(name)}"))


def download_target(name: str, to: str | os.PathLike[str]) -> Path:
    is_folder = Path(to).is_dir() or os.fspath(to).endswith(("/", os.sep))
    return Path(to, Path(name).name) if is_folder else Path(to)
