"""A consensus job's files, and the data behind each figure."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from consensa.kinds.consensus import ConsensusAtK, ConsensusResult
from consensa_analysis.kinds.consensus import figures
from consensa_analysis.kinds.consensus.clusters import Job, charts_of, cut_at, featured, stored_at, was_rerun
from consensa_analysis.kinds.consensus.stored import STORED, Stored
from consensa_analysis.kinds.consensus.tables import assignments, by_cluster, by_item, by_k, outliers
from consensa_analysis.report.clusters.charts import listed_charts
from consensa_analysis.report.clusters.clustering import offered_ks
from consensa_analysis.report.clusters.known import agreement_views
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sampling import thinned
from consensa_analysis.report.sheets import LARGE_MATRIX, MatrixRows, matrices_npy
from consensa_analysis.report.views import Chart, Document, Plot, Sheet, View, matrix_sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

_MOST_FETCHED = 12
"""The values of k whose files are fetched with the rest."""
_MOST_TRACKED = 1000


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
            lambda figure: figures.cdf(figure, {entry.k: entry.cdf for entry in result.by_k}, result.cut or 1),
        ),
        Plot("stability", "PAC (lower is more stable) and delta area at each k.", partial(_stability, result)),
        Chart(
            "tracking",
            "Each item's cluster as k grows. Items that keep changing colour are unstable.",
            partial(_tracking, job),
        ),
        Chart("silhouettes", f"Each item's silhouette {where}{among}.", partial(_silhouettes, job)),
        *listed_charts(job, charts_of),
    ]
    listed += agreement_views(result.agreement)
    if features := result.preprocessing.features:
        listed.append(Sheet("features", "The features that were used.", lambda: {"feature": features}))
    if was_rerun(result):
        caption = f"Consensus at k = {result.k}, without the outliers."
        listed.append(Chart("heatmap_verdict", caption, partial(_rerun_heatmap, job)))
    caption = "The numbers of every k's consensus matrix, as one NumPy array."
    listed.append(Document("consensus.npy", caption, partial(_all_matrices, job), on_request=True))
    fetched = offered_ks([entry.k for entry in result.by_k], featured(result).k, _MOST_FETCHED)
    for entry in result.by_k:
        k, on_request = entry.k, entry.k not in fetched
        listed += [
            Chart(f"heatmap_k{k}", f"Consensus at k = {k}{among}.", partial(_heatmap, job, entry), on_request),
            matrix_sheet(
                f"consensus_k{k}",
                f"The consensus matrix at k = {k}{among}; empty for a pair never drawn together.",
                partial(_matrix, job, k),
                on_request or result.n_items > LARGE_MATRIX,
            ),
            Document(f"tree_k{k}.nwk", f"The consensus tree at k = {k}{among}.", partial(_tree, job, k), on_request),
        ]
    return listed


def verdict_heatmap(result: ConsensusResult) -> str:
    """The name of the heatmap that goes with the verdict."""
    return "heatmap_verdict" if was_rerun(result) else f"heatmap_k{featured(result).k}"


def _covered(job: Job, values: list[T]) -> list[T]:
    """Of a value for each item, those of the items that the stored matrices and trees cover."""
    sample = job.artifact(STORED, Stored).sample
    return values if sample is None else [values[item] for item in sample.tolist()]


def _matrix(job: Job, k: int) -> tuple[list[str], MatrixRows]:
    return _covered(job, job.result.ids), stored_at(job, k).votes.consensus


def _all_matrices(job: Job) -> Iterator[bytes]:
    matrices = [stored_at(job, entry.k).votes.consensus for entry in job.result.by_k]
    return matrices_npy(_covered(job, job.result.ids), matrices)


def _tree(job: Job, k: int) -> list[bytes]:
    return [newick(stored_at(job, k).tree, _covered(job, job.result.ids)).encode()]


def _heatmap(job: Job, entry: ConsensusAtK) -> Drawing:
    charts = job.once(charts_of)
    is_offered = entry.k in charts.clustering.cuts and entry.k != job.result.k
    cut = charts.clustering.cuts[entry.k] if is_offered else cut_at(job, entry)
    return charts.consensus_heatmap(cut, stored_at(job, entry.k).votes, entry.pac)


def _verdict(result: ConsensusResult, figure: "Figure") -> None:
    tested = [entry for entry in result.by_k if entry.effect_size is not None]
    effects = {entry.k: (entry.effect_size or 0.0, (entry.p_value or 1) <= result.level) for entry in tested}
    jaccard = {entry.k: entry.jaccard for entry in result.by_k}
    if was_rerun(result) and result.k in jaccard:
        jaccard[result.k] = result.jaccard
    figures.verdict(figure, effects, jaccard, result.cut or result.k)


def _stability(result: ConsensusResult, figure: "Figure") -> None:
    columns = by_k(result)
    figures.curves(figure, columns["k"], {"PAC": columns["pac"], "Delta area": columns["delta_area"]}, result.cut or 1)


def _tracking(job: Job) -> Drawing:
    entries, ids = job.result.by_k, job.result.ids
    kept = thinned([np.array(entries[-1].labels)], _MOST_TRACKED).tolist()
    labels = np.array([[entry.labels[item] for item in kept] for entry in entries])
    title = job.noun.some_of(len(kept), len(ids))
    return figures.tracking([entry.k for entry in entries], labels, [ids[item] for item in kept], title)


def _rerun_heatmap(job: Job) -> Drawing:
    charts, rerun = job.once(charts_of), job.artifact(STORED, Stored).rerun
    assert rerun
    return charts.consensus_heatmap(charts.clustering.answer, rerun.consensus.votes, None)


def _silhouettes(job: Job) -> Drawing:
    charts = job.once(charts_of)
    return charts.silhouettes(charts.clustering.answer if was_rerun(job.result) else cut_at(job, featured(job.result)))
