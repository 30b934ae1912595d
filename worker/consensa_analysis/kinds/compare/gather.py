"""The clusterings to compare: those of finished jobs, and reruns of one."""

from dataclasses import dataclass, replace
from typing import Any, Literal, cast, get_args

from consensa.algorithms import AlgorithmWithK
from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds.cluster import Cluster
from consensa.kinds.compare import Compare, Rerun
from consensa.kinds.consensus import Consensus, ConsensusResult
from consensa.schemas.subsets import DEPEND_ON_SIZE
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds import cluster, consensus
from consensa_analysis.subsets.narrowed import as_seen_by
from consensa_analysis.subsets.running import settled_in


@dataclass(frozen=True)
class Labelled:
    """One clustering, with its own items in its own order."""

    name: str
    ids: list[str]
    labels: list[int]
    job: str | None = None
    varied: Literal["algorithm", "features", "seed"] | None = None
    verdict_k: int | None = None


def finished(spec: Compare, context: Context) -> list[Labelled]:
    """The clusterings of the spec's jobs."""
    clusterings = []
    for place, id in enumerate(spec.jobs):
        result = cast(Any, context.result(id))
        default = f"{place + 1}. {_method_name(context.job(id))}" if len(spec.jobs) > 1 else "original"
        clusterings.append(Labelled(spec.names[place] if spec.names else default, result.ids, result.clusters, id))
    return clusterings


def _method_name(job: Job) -> str:
    """Such as `kmeans`, `consensus` or `consensus pam`."""
    algorithm = job.spec.get("algorithm")
    if algorithm in (None, "pooled"):
        return job.kind
    return str(algorithm) if job.kind == "cluster" else f"{job.kind} {algorithm}"


def reruns(spec: Compare, context: Context, original: Labelled) -> list[Labelled]:
    """The one job again, with one thing changed each time. A rerun that the data do not allow draws a warning."""
    job = context.job(spec.jobs[0])
    storage, planned = as_seen_by(context, job), spec.reruns(job)
    k = len({label for label in original.labels if label > 0})
    settled = context.result(job.id).provenance.parameters
    done, refusals = [], []
    with context.stage("Rerunning", 0.95, len(planned)) as advance:
        for rerun in planned:
            try:
                done.append(_run(_at_k(rerun, k, settled), k, Context(storage)))
            except InvalidInput as error:
                refusals.append(InvalidInput(error.code, f"The rerun with {rerun.name} failed. {error.detail}"))
            advance(1)
    if not done:
        raise refusals[0]
    context.warnings += [refusal.detail for refusal in refusals]
    return done


def _at_k(rerun: Rerun, k: int, settled: dict[str, Any]) -> Rerun:
    """A `cluster` is cut at the job's k. A consensus tries the job's range, and that k too."""
    spec = rerun.spec
    if isinstance(spec, Cluster):
        takes_k = spec.algorithm in get_args(AlgorithmWithK) and spec.max_distance is None
        return replace(rerun, spec=spec.model_copy(update={"k": [max(k, 2)]})) if takes_k else rerun
    changes = {name: settled[name] for name in DEPEND_ON_SIZE if name in settled and name != "route"}
    if k > 1 and not spec.recursive:
        changes["k"] = sorted({*changes["k"], k})
    return replace(rerun, spec=spec.model_copy(update=changes))


def _run(rerun: Rerun, k: int, context: Context) -> Labelled:
    spec = settled_in(context.storage, rerun.spec)
    if not isinstance(spec, Consensus):
        once = cluster.run(spec, context).result
        return Labelled(rerun.name, once.ids, once.clusters, varied=rerun.varied)
    result = consensus.run(spec, context).result
    return Labelled(rerun.name, result.ids, _labels(result, k), varied=rerun.varied, verdict_k=result.k)


def _labels(result: ConsensusResult, k: int) -> list[int]:
    """Those at the job's k. A tree has no cut at a given k, and a job without clusters has none to look for."""
    return result.clusters if k in (1, result.k) or result.tree else result.at(k).labels
