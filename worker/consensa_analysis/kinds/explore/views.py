"""An explore job's tables and figures."""

from functools import partial

import numpy as np

from consensa.kinds.explore import Explore, ExploreResult, LinkageFit, Pair, Stability
from consensa_analysis.kinds.explore.choice import answering_k
from consensa_analysis.kinds.explore.stability import RESAMPLED, Resampled
from consensa_analysis.report import validity
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.sheets import LARGE_MATRIX, Columns, MatrixRows, columns_of
from consensa_analysis.report.views import Chart, Finished, Sheet, View, matrix_sheet

Job = Finished[Explore, ExploreResult]


def views(job: Job) -> list[View]:
    result = job.result
    return [
        Sheet("assignments", "Each item's cluster at every k, and by each algorithm.", lambda: _assignments(job)),
        Sheet("linkages", "Each linkage's cophenetic correlation.", lambda: linkage_columns(result)),
        *validity.partition_views(job, charts_of),
        *validity.tree_views(job),
        Sheet("pairs", "The most stable, least stable and most ambiguous pairs.", lambda: _pairs(result.consensus)),
        Sheet("algorithms", "The indices of each algorithm's clusters.", lambda: algorithm_columns(result)),
        Chart(
            "consensus_heatmap",
            "The share of resamples that put two items together.",
            partial(_heatmap, job),
            formerly="consensus",
        ),
        matrix_sheet(
            "consensus",
            f"The consensus matrix at k = {result.k}; empty for a pair never drawn together.",
            partial(_matrix, job),
            on_request=result.n_items > LARGE_MATRIX,
        ),
    ]


def linkage_columns(result: ExploreResult) -> Columns:
    return columns_of(result.linkages, *LinkageFit.model_fields)


def algorithm_columns(result: ExploreResult) -> Columns:
    indices = validity.partition_columns(result.algorithms)
    shown = {name: values for name, values in indices.items() if not name.startswith("gap")}
    return {
        **columns_of(result.algorithms, "algorithm"),
        **shown,
        **columns_of(result.algorithms, "ari"),
    }


def _assignments(job: Job) -> Columns:
    result = job.result
    groups = {id: number for number, group in enumerate(result.consensus.stable_groups, 1) for id in group.ids}
    outliers = set(result.consensus.outliers)
    return {
        **validity.assignment_columns(job),
        **{entry.algorithm: entry.labels for entry in result.algorithms[1:]},
        "stable_group": [groups.get(id) for id in result.ids],
        "outlier": [id in outliers for id in result.ids],
    }


def _pairs(stability: Stability) -> Columns:
    lists = {
        "most stable": stability.most_stable_pairs,
        "least stable": stability.least_stable_pairs,
        "ambiguous": stability.ambiguous_pairs,
    }
    every = [pair for pairs in lists.values() for pair in pairs]
    return {
        "list": [name for name, pairs in lists.items() for _ in pairs],
        **columns_of(every, *Pair.model_fields),
    }


def charts_of(job: Job) -> Charts:
    return validity.partition_charts(job, answering_k(job.result))


def _heatmap(job: Job) -> Drawing:
    stored, result = job.artifact(RESAMPLED, Resampled), job.result
    cut = Cut(result.k, np.array(result.clusters), np.empty(0), tree=stored.tree)
    return job.once(charts_of).consensus_heatmap(cut, stored.votes, result.consensus.pac)


def _matrix(job: Job) -> tuple[list[str], MatrixRows]:
    return job.result.ids, job.artifact(RESAMPLED, Resampled).votes.consensus
