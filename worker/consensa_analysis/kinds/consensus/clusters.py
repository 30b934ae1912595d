"""A consensus job's clusters at each k, in the form that its report and figures take."""

from dataclasses import replace

import numpy as np

from consensa.kinds.consensus import Consensus, ConsensusAtK, ConsensusResult
from consensa_analysis.kinds.consensus.stored import STORED, Stored, StoredK
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Certainty, Cut, clustering_of, offered_ks
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished
from consensa_engine.consensus.summary import CORE_CONSENSUS

Job = Finished[Consensus, ConsensusResult]

_CERTAINTY = Certainty(
    "item_consensus",
    CORE_CONSENSUS,
    f"grouped with the rest of its cluster in under {CORE_CONSENSUS:.0%} of the resamples",
)


def charts_of(job: Job) -> Charts:
    """The verdict's clusters stand at its k, and those of the consensus at every other."""
    result = job.result
    others = [k for k in offered_ks([entry.k for entry in result.by_k], result.k) if k != result.k]
    cuts = [_verdict_cut(job), *(cut_at(job, result.at(k)) for k in others)]
    return Charts(clustering_of(job, result.k, cuts, _CERTAINTY, result.outliers))


def was_rerun(result: ConsensusResult) -> bool:
    """Whether the verdict comes from a second consensus, without the outliers."""
    return result.k > 1 and result.cut is None


def featured(result: ConsensusResult) -> ConsensusAtK:
    """The consensus that the verdict comes from, or else the one nearest to it."""
    return min(result.by_k, key=lambda entry: abs(entry.k - (result.cut or result.k)))


def stored_at(job: Job, k: int) -> StoredK:
    return job.artifact(STORED, Stored).by_k[str(k)]


def cut_at(job: Job, entry: ConsensusAtK) -> Cut:
    stored = stored_at(job, entry.k)
    return Cut(
        entry.k,
        np.array(entry.labels),
        np.array(entry.item_consensus, np.float64),
        {"stability": entry.jaccard},
        job.artifact(STORED, Stored).sample,
        stored.tree,
        stored.silhouettes,
    )


def _verdict_cut(job: Job) -> Cut:
    result, stored = job.result, job.artifact(STORED, Stored)
    by_cluster: Columns = {"stability": result.jaccard}
    if result.touching:
        by_cluster["runs_into"] = _neighbours(result)
    cut = Cut(result.k, np.array(result.clusters), np.array(result.item_consensus, np.float64), by_cluster)
    covered, consensus = stored.sample, stored_at(job, featured(result).k)
    if stored.rerun:
        covered, consensus = stored.rerun.items, stored.rerun.consensus
    return replace(cut, covered=covered, tree=consensus.tree, silhouettes=consensus.silhouettes)


def _neighbours(result: ConsensusResult) -> list[str]:
    """For each cluster, those that it touches."""
    pairs = sorted([*result.touching, *(pair[::-1] for pair in result.touching)])
    return [", ".join(str(b) for a, b in pairs if a == cluster) or "none" for cluster in range(1, result.k + 1)]
