"""The client's methods for batches."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from consensa.batches import Batch, BatchBrief, BatchJob
from consensa.client.bodies import Request, envelope_body, job_body
from consensa.client.jobs import JobMethods, download_target
from consensa.client.routes import batch_path, escaped
from consensa.paging import Page
from consensa.progress import progress_line
from consensa.results import whole_file
from consensa.spec import ResultT, Spec


@dataclass(frozen=True)
class Ended(Generic[ResultT]):
    """One job of a batch. `job.index` is its place in the request; `result` is None unless it succeeded."""

    job: BatchJob
    result: ResultT | None
    batch: str


class BatchMethods(JobMethods):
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
        body = {"jobs": [job_body(spec, recipe) for spec in specs], **envelope_body(envelope)}
        return self._ask(Batch, "POST", "/v1/batches", key=key, json=body)

    def batch(self, batch: BatchBrief | str, wait: int = 0) -> Batch:
        """The batch as it is now or, after up to `wait` seconds, as it has ended."""
        return self._ask(Batch, "GET", batch_path(batch), wait=wait)

    def batches(self, **filters: Any) -> Iterator[BatchBrief]:
        """Newest first. The filters are `external_id`, `tag` and `state`."""
        return self._every(Page[BatchBrief], "/v1/batches", filters)

    def retry_batch(self, batch: BatchBrief | str, *, key: str | None = None) -> Batch:
        """A new batch of the jobs that failed."""
        return self._ask(Batch, "POST", f"{batch_path(batch)}/retry", key=key)

    def cancel_batch(self, batch: BatchBrief | str) -> Batch:
        """End those of the batch's jobs that have not ended."""
        return self._ask(Batch, "POST", f"{batch_path(batch)}/cancel")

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
        >>> from consensa import Client, Cluster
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
        target = download_target(name, to)
        with whole_file(target) as file:
            self._transport.download(f"{batch_path(batch)}/files/{escaped(name)}", file)
        return target
