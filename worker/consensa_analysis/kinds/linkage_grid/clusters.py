"""The best tree's clusters at each k, and their figures."""

import numpy as np

from consensa.kinds.linkage_grid import Choice, LinkageGrid, LinkageGridResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.kinds.linkage_grid.stored import STORED, Stored, clusters_at, gene_table, tree_name
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import BY_SILHOUETTE, Clustering, Cut, offered_ks, silhouettes_of
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.heatmap import Side, spaced
from consensa_analysis.report.figures.profiles import profiles, value_heatmap
from consensa_analysis.report.views import Finished
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.grouping import members_of
from consensa_engine.space import Space

Job = Finished[LinkageGrid, LinkageGridResult]

PROFILES = "The largest clusters' expression: the median, the middle half and the middle 90% of their items."
MEANS = "Every cluster's mean in each feature."
_MOST_KS = 10


def charts_of(job: Job) -> Charts:
    result, table = job.result, gene_table(job.storage, job.spec.dataset)
    features, values = job.once(expression)
    transform, tree = job.artifact(MODEL, Model).transform, tree_of(job, result.best)
    space = Space(values if transform.components is None else transform.components.project(values), result.best.metric)
    labelings = {k: clusters_at(tree, k) for k in offered_ks(job.spec.ks, result.k, _MOST_KS)}
    widths = silhouettes_of(space, list(labelings.values()))
    cuts = {
        k: Cut(k, labels, each, tree=tree, silhouettes=each)
        for (k, labels), each in zip(labelings.items(), widths, strict=True)
    }
    measured = Space(values, "euclidean")
    return Charts(
        Clustering(table.ids, job.noun, result.k, cuts, BY_SILHOUETTE, table.annotations, space, features, measured)
    )


def tree_of(job: Job, choice: Choice) -> Floats:
    return job.artifact(STORED, Stored).trees[tree_name(choice.metric, choice.linkage)]


def expression(job: Job) -> tuple[list[str], Floats]:
    """The features, and the values as they were clustered but before any PCA."""
    table, transform = gene_table(job.storage, job.spec.dataset), job.artifact(MODEL, Model).transform
    return transform.used_names(table.features), transform.before_pca.apply(table.values)


def rows_by_cluster(values: Floats, labels: Ints) -> list[Floats]:
    """Labels are from 1, with none unused."""
    return [values[members] for members in members_of(labels - 1)]


def profile_figure(job: Job, labels: Ints) -> Drawing:
    features, values = job.once(expression)
    return profiles(rows_by_cluster(values, labels), features, job.noun.one)


def means_figure(job: Job, labels: Ints) -> Drawing:
    features, values = job.once(expression)
    groups = rows_by_cluster(values, labels)
    names = [f"{cluster} (n = {len(rows):,})" for cluster, rows in enumerate(groups, 1)]
    return value_heatmap(np.array([rows.mean(axis=0) for rows in groups]), features, Side(spaced(names, 60)))
