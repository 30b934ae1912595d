"""Running one job: call its kind's runner, then add what every result has."""

import platform
import sys
import time
from functools import partial
from typing import Any

import numpy as np

from consensa import __version__
from consensa.results import InputRecord, Provenance
from consensa.schemas.verdict import Verdict
from consensa.spec import Spec
from consensa_analysis.jobs.compiling import on_compiling
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.jobs.errors import coded_errors
from consensa_analysis.jobs.unused import unused_columns
from consensa_analysis.kinds import runner_of
from consensa_analysis.report.views import Finished, listed_files

_LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "rdkit", "gemmi")


def run_job(job_id: str, spec: Spec[Any], inputs: list[InputRecord], context: Context) -> Outcome[Any]:
    """Run a resolved spec, on a server or in the caller's process.

    Parameters
    ----------
    job_id
        The id under which the result and the artifacts will be kept.
    spec
        As `consensa.checking.accept` returned it.
    inputs
        The datasets that the spec names, for the provenance.
    context
        The storage to read. Afterwards it holds the datasets that the job created.

    Returns
    -------
    Outcome
        The result, with its warnings, files and provenance, and the artifacts to keep.
    """
    began = time.perf_counter()
    runner = runner_of(spec.kind)
    with coded_errors(), on_compiling(partial(_announce, context)), np.errstate(all="ignore"):
        outcome = runner.run(spec, context)
    result = outcome.result
    inputs = [record.model_copy(update={"reading": context.dataset(record.id).reading}) for record in inputs]
    result.summary += unused_columns(spec, inputs, context.used_columns)
    finished = Finished(job_id, spec, result, context)
    warnings = [str(finished.noun.reword(warning)) for warning in (*context.warnings, *result.warnings)]
    result.warnings = list(dict.fromkeys(warnings))
    result.summary = [str(finished.noun.reword(line)) for line in result.summary]
    if isinstance(result, Verdict):
        result.reason = finished.noun.reword(result.reason)
    result.files = listed_files(runner.views(finished), finished.noun)
    timings = {**context.timings, "total": time.perf_counter() - began}
    libraries = {name: getattr(sys.modules[name], "__version__", "") for name in _LIBRARIES if name in sys.modules}
    result.provenance = Provenance(
        job=job_id,
        inputs=inputs,
        parameters=spec.model_dump(mode="json") | result.provenance.parameters,
        seed=spec.seed,
        versions={"consensa": __version__, "python": platform.python_version(), **libraries},
        timings={name: round(seconds, 4) for name, seconds in timings.items()},
        citations=list(dict.fromkeys([*spec.citations(), *result.provenance.citations])),
    )
    return outcome


def _announce(context: Context, is_compiling: bool) -> None:
    """Say why a first run is slow."""
    context.report(context.fraction_done, "Compiling kernels (first use only)" if is_compiling else context.stage_name)
