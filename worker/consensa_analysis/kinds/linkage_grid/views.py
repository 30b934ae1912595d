"""A grid's tables and figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from consensa.kinds.linkage_grid import Choice, Cut, LinkageGridResult
from consensa_analysis.kinds.linkage_grid import figures
from consensa_analysis.kinds.linkage_grid.clusters import (
    MEANS,
    PROFILES,
    Job,
    charts_of,
    expression,
    means_figure,
    profile_figure,
    rows_by_cluster,
    tree_of,
)
from consensa_analysis.kinds.linkage_grid.stored import clusters_at, tree_name
from consensa_analysis.report.clusters.charts import answer_heatmap
from consensa_analysis.report.figures.dendrogram import tree_with_clusters
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import Columns, columns_of, rows_at
from consensa_analysis.report.users_columns import with_users_columns
from consensa_analysis.report.views import Chart, Document, Plot, Sheet, View
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LARGE_TABLE = 200_000


def views(job: Job) -> list[View]:
    spec, result = job.spec, job.result
    cells = (max(5, 1 + 0.9 * len(spec.linkages)), 1.1 + 0.75 * len(spec.metrics))
    listed: list[View] = [
        Sheet("assignments", "Each item's cluster: the best, and each combination's.", partial(_assignments, job)),
        Sheet("combinations", "Each combination at its best cut.", partial(combinations, result)),
        Sheet("cuts", "The scores of every cut of every tree.", partial(_cuts, result)),
        Sheet("profiles", "Each cluster's mean and SD in each feature.", partial(_profile_sheet, job)),
        Sheet(
            "heatmap",
            "The values, with the items in the best tree's order.",
            partial(_ordered, job),
            on_request=result.n_items * result.preprocessing.n_features > _LARGE_TABLE,
        ),
        Plot(
            "grid",
            "Each distance (rows) and linkage (columns), with its best score and that k. The chosen one is framed.",
            partial(_grid, job, "score"),
            cells,
        ),
        Plot("fitness", "Each combination's best fitness, as reconstructed.", partial(_grid, job, "fitness"), cells),
        Plot("scores", "Every cut of every tree. The ring is the best.", partial(_curves, job), (9, 5.4)),
        Chart("tree", f"The best tree, with its {result.k} clusters below.", partial(_tree_figure, job)),
        replace(answer_heatmap(job, charts_of), formerly="heatmap"),
        Chart("profiles", PROFILES, lambda: profile_figure(job, np.array(result.clusters))),
        Chart("cluster_means", MEANS, lambda: means_figure(job, np.array(result.clusters))),
        Document("tree.nwk", "The best tree.", partial(_newick, job, result.best)),
    ]
    if result.ensembles:
        listed.append(Sheet("ensembles", "The ensembles' scores.", lambda: cut_columns(result.ensembles, "method")))
    for entry in result.combinations:
        name = tree_name(entry.metric, entry.linkage)
        about = f"The {entry.metric} tree of {entry.linkage} linkage."
        listed.append(Document(f"tree_{name}.nwk", about, partial(_newick, job, entry), on_request=True))
    return listed


def cut_columns(entries: Sequence[BaseModel], *first: str) -> Columns:
    """The named fields, then those of a cut."""
    return columns_of(entries, *first, *Cut.model_fields)


def combinations(result: LinkageGridResult) -> Columns:
    entries = result.combinations
    return {
        **cut_columns(entries, "metric", "linkage"),
        "cophenetic": [entry.cophenetic for entry in entries],
        "best_fitness": [entry.by_fitness and entry.by_fitness.fitness for entry in entries],
        "best_fitness_k": [entry.by_fitness and entry.by_fitness.k for entry in entries],
        "sizes": [" ".join(map(str, entry.sizes)) for entry in entries],
    }


def _cuts(result: LinkageGridResult) -> Columns:
    owners = [entry for entry in result.combinations for _ in entry.by_k]
    return {
        **columns_of(owners, "metric", "linkage"),
        **cut_columns([cut for entry in result.combinations for cut in entry.by_k]),
    }


def _newick(job: Job, choice: Choice) -> list[bytes]:
    return [newick(tree_of(job, choice), job.result.ids).encode()]


def _assignments(job: Job) -> Columns:
    result = job.result
    return {
        "id": result.ids,
        "cluster": result.clusters,
        **{tree_name(c.metric, c.linkage): clusters_at(tree_of(job, c), c.k).tolist() for c in result.combinations},
        **{entry.method: entry.labels for entry in result.ensembles},
    }


def _ordered(job: Job) -> Columns:
    (features, values), result = job.once(expression), job.result
    order = leaf_spans(tree_of(job, result.best)).order
    items = rows_at({"id": result.ids, "cluster": result.clusters}, order.tolist())
    return with_users_columns(items, dict(zip(features, values[order].T.tolist(), strict=True)), "feature {}")


def _profile_sheet(job: Job) -> Columns:
    features, values = job.once(expression)
    groups = rows_by_cluster(values, np.array(job.result.clusters))
    return {
        "cluster": [cluster for cluster in range(1, len(groups) + 1) for _ in features],
        "feature": features * len(groups),
        "mean": np.concatenate([rows.mean(axis=0) for rows in groups]).tolist(),
        "sd": np.concatenate([rows.std(axis=0) for rows in groups]).tolist(),
    }


def _grid(job: Job, name: str, figure: "Figure") -> None:
    result = job.result
    cuts = [entry if name == "score" else entry.by_fitness for entry in result.combinations]
    best = result.best if name == "score" else result.best_by_fitness
    figures.cells(figure, job.spec.metrics, job.spec.linkages, cuts, name, best)


def _curves(job: Job, figure: "Figure") -> None:
    figures.curves(figure, job.result.combinations, job.result.best)


def _tree_figure(job: Job) -> Drawing:
    return tree_with_clusters(tree_of(job, job.result.best), np.array(job.result.clusters), job.result.ids)
