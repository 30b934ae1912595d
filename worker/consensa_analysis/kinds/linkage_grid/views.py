"""A grid's tables and figures."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from consensa.kinds.linkage_grid import Choice, Cut, LinkageGrid, LinkageGridResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.kinds.linkage_grid import figures, gene_figures
from consensa_analysis.kinds.linkage_grid.stored import STORED, Stored, clusters_at, gene_table, tree_name
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_engine.arrays import Floats
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[LinkageGrid, LinkageGridResult]

_LARGE_TABLE = 200_000


def views(job: Job) -> list[View]:
    spec, result = job.spec, job.result
    cells = (5, 1.1 + 0.75 * len(spec.metrics))
    rows = -(-min(result.k, gene_figures.MOST_PROFILES) // 4)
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
        Plot("grid", "Each combination's best unit-free score.", partial(_grid, job, "score"), cells),
        Plot("fitness", "Each combination's best fitness, as reconstructed.", partial(_grid, job, "fitness"), cells),
        Plot("scores", "Every cut of every tree. The ring is the best.", partial(_curves, job), (10, 6)),
        Plot("tree", f"The best tree, with its {result.k} clusters below.", partial(_tree_figure, job), (10, 4)),
        Plot("heatmap", "The values, with the items in the best tree's order.", partial(_heatmap, job), (10, 7)),
        Plot(
            "profiles",
            "The largest clusters' expression: the median, the middle half and the middle 90% of their items.",
            partial(_profiles, job),
            (10, 0.9 + 2 * rows),
        ),
        Plot("cluster_means", "Every cluster's mean in each feature.", partial(_means, job), (10, 6)),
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


def _tree(job: Job, choice: Choice) -> Floats:
    return job.artifact(STORED, Stored).trees[tree_name(choice.metric, choice.linkage)]


def _newick(job: Job, choice: Choice) -> list[bytes]:
    return [newick(_tree(job, choice), job.result.ids).encode()]


def _assignments(job: Job) -> Columns:
    result = job.result
    return {
        "id": result.ids,
        "cluster": result.clusters,
        **{tree_name(c.metric, c.linkage): clusters_at(_tree(job, c), c.k).tolist() for c in result.combinations},
        **{entry.method: entry.labels for entry in result.ensembles},
    }


def _expression(job: Job) -> gene_figures.Expression:
    """The values as they were clustered, but before any PCA."""
    table = gene_table(job.storage, job.spec.dataset)
    model = job.artifact(MODEL, Model)
    features = model.transform.used_names(table.features)
    values = model.transform.before_pca.apply(table.values)
    return gene_figures.Expression(table.ids, features, values, model.labels)


def _ordered(job: Job) -> Columns:
    shown = _expression(job)
    order = leaf_spans(_tree(job, job.result.best)).order
    names = [f"feature {name}" if name in ("id", "cluster") else name for name in shown.features]
    return {
        "id": [shown.ids[item] for item in order],
        "cluster": shown.labels[order].tolist(),
        **dict(zip(names, shown.values[order].T.tolist(), strict=True)),
    }


def _profile_sheet(job: Job) -> Columns:
    shown = _expression(job)
    groups = shown.clusters()
    return {
        "cluster": [cluster for cluster in range(1, len(groups) + 1) for _ in shown.features],
        "feature": shown.features * len(groups),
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


def _tree_figure(job: Job, figure: "Figure") -> None:
    gene_figures.cut_dendrogram(figure, _tree(job, job.result.best), np.array(job.result.clusters), job.result.ids)


def _heatmap(job: Job, figure: "Figure") -> None:
    gene_figures.heatmap(figure, _tree(job, job.result.best), _expression(job))


def _profiles(job: Job, figure: "Figure") -> None:
    gene_figures.profiles(figure, _expression(job))


def _means(job: Job, figure: "Figure") -> None:
    gene_figures.cluster_means(figure, _expression(job))
