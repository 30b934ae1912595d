"""Running one job inside a subprocess: call its runner, then add what every result has."""

import hashlib
import platform
import sys
import time
from dataclasses import dataclass, replace
from typing import Any

import numba.core.event
import numpy as np

from consensa import __version__
from consensa.kinds import parse_spec
from consensa.spec import InputRecord, Provenance, Spec
from consensa_engine import draws
from consensa_store import blobs
from consensa_store.leases import Claim
from consensa_worker import codec
from consensa_worker.context import Context
from consensa_worker.host import Host
from consensa_worker.products import NewDataset, Products
from consensa_worker.report.views import Finished, listed_files
from consensa_worker.runners import runner_of
from consensa_worker.sharing import LeftToOthers
from consensa_worker.table import Table

_LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "rdkit", "gemmi")


def warm() -> None:
    """Make numba set itself up, which it does on the first call of any kernel."""
    draws.streams(0, "", range(1))


def compute(host: Host, claim: Claim) -> Products | None:
    """None if the job is split and another worker will finish it."""
    began = time.perf_counter()
    spec, context = parse_spec(claim.spec), Context(host, claim.project, claim=claim)
    runner = runner_of(spec.kind)
    try:
        with numba.core.event.install_listener("numba:compile", _Announcer(context)), np.errstate(all="ignore"):
            outcome = runner.run(spec, context)
    except LeftToOthers:
        return None
    result = outcome.result
    result.warnings = list(dict.fromkeys([*context.warnings, *result.warnings]))
    result.files = listed_files(runner.views(Finished(claim.job_id, spec, result, context)))
    stored = {blobs.artifact(name): codec.pack(value) for name, value in outcome.artifacts.items()}
    datasets = [_new_dataset(id, filename, table) for id, (filename, table) in context.new_tables.items()]
    result.provenance = _provenance(claim, spec, context, began, result.provenance.citations)
    return Products({**stored, blobs.RESULT: result.model_dump_json().encode()}, datasets)


def _new_dataset(id: str, filename: str, table: Table) -> NewDataset:
    from consensa_worker.readers.facts import describe

    data = codec.pack(table)
    return NewDataset(id, filename, hashlib.sha256(data).hexdigest(), describe(table, "table", "rows"), data)


def _provenance(claim: Claim, spec: Spec[Any], context: Context, began: float, cited: list[str]) -> Provenance:
    timings = {**context.timings, "total": time.perf_counter() - began}
    libraries = {name: getattr(sys.modules[name], "__version__", "") for name in _LIBRARIES if name in sys.modules}
    return Provenance(
        job=claim.job_id,
        inputs=[InputRecord(**record) for record in claim.inputs],
        parameters=claim.spec,
        seed=spec.seed,
        versions={"consensa": __version__, "python": platform.python_version(), **libraries},
        timings={name: round(seconds, 4) for name, seconds in timings.items()},
        citations=list(dict.fromkeys([*spec.citations(), *cited])),
    )


@dataclass(eq=False)
class _Announcer(numba.core.event.Listener):  # type: ignore[misc]
    """Says why a first run is slow. A class made for each job would be a cycle, and keep the job's data alive."""

    context: Context

    def on_start(self, _: object) -> None:
        self.context.host.report(replace(self.context.progress, stage="Compiling kernels (first use only)"))

    def on_end(self, _: object) -> None:
        self.context.host.report(self.context.progress)
