"""Running a claimed job inside a subprocess, and packing what it made for the parent to store."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from consensa.datasets import Contents
from consensa.kinds import parse_spec
from consensa.overviews import OVERVIEW
from consensa.results import InputRecord
from consensa_analysis.data import codec
from consensa_analysis.jobs.context import Context
from consensa_analysis.jobs.overview import overview_of
from consensa_analysis.jobs.run import run_job
from consensa_analysis.kinds import runner_of
from consensa_engine.runtime import draws
from consensa_store import blobs
from consensa_store.leases import Claim
from consensa_store.project_storage import ProjectStorage
from consensa_worker.products import NewDataset, Products
from consensa_worker.subprocesses import splitting
from consensa_worker.subprocesses.calls import Progress
from consensa_worker.subprocesses.host import Host

T = TypeVar("T")


def load_kind(kind: str) -> None:
    """Import the kind's runner, and call a kernel, since numba sets itself up on the first call of any."""
    draws.streams(0, "", range(1))
    runner_of(kind)


def run_claimed_job(host: Host, claim: Claim) -> Products | None:
    """The job's products, or None if the job is split and another worker will finish it."""
    link = _ParentLink(host, claim)
    context = Context(ProjectStorage(host.engine, claim.project), link.report, link.split, claim.external_id)
    inputs = [InputRecord(**record) for record in claim.inputs]
    try:
        outcome = run_job(claim.job_id, parse_spec(claim.spec), inputs, context)
    except splitting.LeftToOthers:
        return None
    artifacts = {blobs.artifact(name): codec.pack(value) for name, value in outcome.artifacts.items()}
    datasets = [_new_dataset(id, *created) for id, created in context.new_datasets.items()]
    result = outcome.result.model_dump_json().encode()
    overview = overview_of(outcome.result).model_dump_json().encode()  # Later, it would take loading the whole result.
    stored = {**artifacts, blobs.RESULT: result, blobs.file(OVERVIEW): overview}
    return Products(stored, datasets, len(outcome.result.warnings))


@dataclass
class _ParentLink:
    """Passes a job's progress to the parent process, and its parts to the other workers."""

    host: Host
    claim: Claim
    progress: Progress = field(default_factory=Progress)

    def report(self, fraction: float, stage: str | None) -> None:
        self.progress = Progress(fraction, stage)
        self.host.report(self.progress)

    def split(
        self, units: int, compute: Callable[[range], T], cls: type[T], done_elsewhere: Callable[[float], None]
    ) -> list[T]:
        parts = splitting.cut(self.host.settings, self.claim.seconds, units)
        if len(parts) < 2:
            return [compute(range(units))]

        def announce(new_tasks: int, share_elsewhere: float) -> None:
            if new_tasks:
                self.host.report(replace(self.progress, new_tasks=new_tasks))
            done_elsewhere(share_elsewhere)

        return splitting.share(self.host, self.claim, parts, compute, cls, announce)


def _new_dataset(id: str, filename: str, contents: Contents, data: object) -> NewDataset:
    packed = codec.pack(data)
    return NewDataset(id, filename, hashlib.sha256(packed).hexdigest(), contents, packed)
