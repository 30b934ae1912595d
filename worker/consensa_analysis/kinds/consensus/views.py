"""A consensus job's files, and the data behind each figure."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from consensa.kinds.consensus import Consensus, ConsensusAtK, ConsensusResult
from consensa_analysis.kinds.consensus.stored import STORED, Stored, StoredK
from consensa_analysis.kinds.consensus.tables import assignments, by_cluster, by_item, by_k, outliers, statuses
from consensa_analysis.preparation.items import prepare
from consensa_analysis.report.figures import clusters, consensus
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import LARGE_MATRIX, matrix_columns, matrix_csv
from consensa_analysis.report.validity import agreement_views
from consensa_analysis.report.views import Document, Finished, LargeSheet, Plot, Sheet, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
Job = Finished[Consensus, ConsensusResult]

MOST_HEATMAPS = 12


def views(job: Job) -> list[View]:
    result = job.result
    where = "in the verdict's clusters" if was_rerun(result) else f"at k = {featured(result).k}"
    among = ", among a sample of the items" if result.route == "sampled" else ""
    if result.outliers and result.evidence and job.spec.preprocess.auto:
        among += ", without the outliers"
    listed: list[View] = [
        Sheet("assignments", "Each item's cluster in the verdict, and at every k.", lambda: assignments(result)),
        Sheet("by_k", "Evidence, stability and separation at each k.", lambda: by_k(result)),
        Sheet("clusters", "Each cluster's size, consensus and stability.", lambda: by_cluster(result.by_k)),
        Sheet("item_consensus", "Each item's consensus with its cluster, at every k.", lambda: by_item(result)),
        Sheet("outliers", "Items far from all others, each with its nearest cluster.", lambda: outliers(result)),
        Plot(
            "verdict",
            "Above: how far the data beat references without clusters; filled points pass the test. "
            "Below: each cluster's stability, the least stable joined by a line; the band is very stable.",
            partial(_verdict, result),
        ),
        Plot(
            "cdf",
            "The distribution of consensus over pairs. A flat middle means few ambiguous pairs.",
            lambda figure: consensus.cdf(figure, {entry.k: entry.cdf for entry in result.by_k}, result.cut or 1),
        ),
        Plot("stability", "PAC (lower is more stable) and delta area at each k.", partial(_stability, result)),
        Plot(
            "tracking",
            "Each item's cluster as k grows. Items that keep changing colour are unstable.",
            lambda figure: consensus.tracking(figure, {entry.k: entry.labels for entry in result.by_k}, result.ids),
            size=(10, 3.6),
        ),
        Plot("silhouettes", f"Each item's silhouette {where}{among}.", partial(_silhouettes, job)),
        Plot(
            "pca",
            "The items, but for outliers, on their first two axes. Hollow points are ambiguous.",
            partial(_scatter, job),
        ),
    ]
    listed += agreement_views(result.agreement)
    if features := result.preprocessing.features:
        listed.append(Sheet("features", "The features that were used.", lambda: {"feature": features}))
    if was_rerun(result):
        caption = f"Consensus at k = {result.k}, without the outliers."
        listed.append(Plot("heatmap_verdict", caption, partial(_rerun_heatmap, job), (5, 5)))
    shown = heatmap_ks(result)
    for entry in result.by_k:
        k, rare = entry.k, entry.k not in shown
        listed += [
            Plot(f"heatmap_k{k}", f"Consensus at k = {k}{among}.", partial(_heatmap, job, entry), (5, 5), rare),
            LargeSheet(
                f"consensus_k{k}",
                f"The consensus matrix at k = {k}{among}; empty for a pair never drawn together.",
                partial(_matrix, job, k, matrix_csv),
                partial(_matrix, job, k, matrix_columns),
                on_request=rare or result.n_items > LARGE_MATRIX,
            ),
            Document(f"tree_k{k}.nwk", f"The consensus tree at k = {k}{among}.", partial(_tree, job, k), rare),
        ]
    return listed


def was_rerun(result: ConsensusResult) -> bool:
    return result.k > 1 and result.cut is None


def featured(result: ConsensusResult) -> ConsensusAtK:
    """The consensus that the verdict comes from, or else the one nearest to it."""
    return min(result.by_k, key=lambda entry: abs(entry.k - (result.cut or result.k)))


def heatmap_ks(result: ConsensusResult) -> list[int]:
    """The k that the report draws: those nearest to the chosen one."""
    middle = featured(result).k
    return sorted(sorted((entry.k for entry in result.by_k), key=lambda k: abs(k - middle))[:MOST_HEATMAPS])


def _stored(job: Job, k: int) -> StoredK:
    return job.artifact(STORED, Stored).by_k[str(k)]


def _covered(job: Job, values: list[T]) -> list[T]:
    """Of a value for each item, those of the items that the stored matrices and trees cover."""
    sample = job.artifact(STORED, Stored).sample
    return values if sample is None else [values[item] for item in sample.tolist()]


def _matrix(job: Job, k: int, form: Callable[..., T]) -> T:
    return form(_covered(job, job.result.ids), _stored(job, k).votes.consensus)


def _tree(job: Job, k: int) -> list[bytes]:
    return [newick(_stored(job, k).tree, _covered(job, job.result.ids)).encode()]


def _heatmap(job: Job, entry: ConsensusAtK, figure: "Figure") -> None:
    stored, labels = _stored(job, entry.k), np.array(_covered(job, entry.labels))
    consensus.heatmap(figure, stored.votes, stored.tree, labels, _covered(job, job.result.ids), entry.pac)


def _verdict(result: ConsensusResult, figure: "Figure") -> None:
    tested = [entry for entry in result.by_k if entry.effect_size is not None]
    effects = {entry.k: (entry.effect_size or 0.0, (entry.p_value or 1) <= result.level) for entry in tested}
    jaccard = {entry.k: entry.jaccard for entry in result.by_k}
    if was_rerun(result) and result.k in jaccard:
        jaccard[result.k] = result.jaccard
    consensus.verdict(figure, effects, jaccard, result.cut or result.k)


def _stability(result: ConsensusResult, figure: "Figure") -> None:
    columns = by_k(result)
    clusters.curves(figure, columns["k"], {"PAC": columns["pac"], "Delta area": columns["delta_area"]}, result.cut or 1)


def _rerun_heatmap(job: Job, figure: "Figure") -> None:
    rerun = job.artifact(STORED, Stored).rerun
    assert rerun
    labels, ids = np.array(job.result.clusters)[rerun.items], [job.result.ids[item] for item in rerun.items.tolist()]
    consensus.heatmap(figure, rerun.consensus.votes, rerun.consensus.tree, labels, ids, None)


def _silhouettes(job: Job, figure: "Figure") -> None:
    if rerun := job.artifact(STORED, Stored).rerun:
        clusters.silhouettes(figure, rerun.consensus.silhouettes, np.array(job.result.clusters)[rerun.items])
    else:
        entry = featured(job.result)
        clusters.silhouettes(figure, _stored(job, entry.k).silhouettes, np.array(_covered(job, entry.labels)))


def _scatter(job: Job, figure: "Figure") -> None:
    """Outliers are left out, since they would take the axes for themselves."""
    result, space = job.result, prepare(job.storage, job.spec).space
    status = np.array(statuses(result))
    shown = np.flatnonzero(status != "outlier")
    labels, ids = np.array(result.clusters)[shown], [result.ids[item] for item in shown.tolist()]
    clusters.scatter(
        figure, space.subset(shown) if result.outliers else space, labels, ids, status[shown] != "ambiguous"
    )
