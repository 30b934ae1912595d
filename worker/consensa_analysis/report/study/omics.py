"""What each view gave to a joint clustering, and which items lack it."""

from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from consensa.algorithms import SAMPLED_ITEMS
from consensa.schemas.views import ViewResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.report.clusters.clustering import prepared
from consensa_analysis.report.figures.colouring import by_cluster
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.scatter import Plane, component_plane, scatter
from consensa_analysis.report.page import AtK, Beside, Block, Grid, Page, Scatter, Section
from consensa_analysis.report.sampling import MOST_SHOWN, evenly
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Chart, Finished, Sheet, View, distinct_stems
from consensa_analysis.results.study import measure_views
from consensa_engine.arrays import Ints
from consensa_engine.preprocess.fusion import NEIGHBOURS

Job = Finished[Any, Any]


def view_results(job: Job) -> list[ViewResult]:
    return getattr(job.result, "views", [])


def view_stem(job: Job, position: int) -> str:
    """How the view's files start, such as `view_mrna`."""
    return f"view_{distinct_stems([view.name for view in view_results(job)])[position]}"


def views(job: Job) -> list[View]:
    if not view_results(job):
        return []
    return [
        Sheet(
            "views",
            "Each view's weight, its share in the clusters, and its agreement alone.",
            lambda: _table(view_results(job)),
        ),
        Sheet("mismatches", "The items that lack a view, with the views that they have.", lambda: _mismatches(job)),
        *(
            Chart(view_stem(job, position), _caption(view), partial(_scatter, job, position))
            for position, view in enumerate(view_results(job))
        ),
    ]


def sections(job: Job, page: Page) -> list[Section]:
    if not (results := view_results(job)):
        return []
    about = (
        "The weight is a view's share of the joint variance, and its contribution is its share of the variance between "
        "the clusters. The ARI is between the joint clusters and as many found in the view alone: 1 is the same."
    )
    if len(page.labels) > 1 and len(job.result.ids) > SAMPLED_ITEMS:
        about += f" At any k but {_measured_k(job)}, contribution and ARI come from {SAMPLED_ITEMS:,} random items."
    tables = AtK({k: [Grid(_table(_results_at(job, k, labels)))] for k, labels in page.labels.items()})
    scatters: list[Block] = [_scatter_block(job, position, page) for position in range(len(results))]
    pairs = [Beside(left, right) for left, right in zip_longest(scatters[::2], scatters[1::2], fillvalue="")]
    listed = [Section("The views", about, tables, *pairs)]
    if rows := _rows_lacking_a_view(job):
        by_k = {k: {"cluster": labels[rows].tolist()} for k, labels in page.labels.items()}
        about = "These items were kept. In a view that an item lacks, its nearest neighbours stood in for it."
        listed.append(Section("Items that lack a view", about, Grid(_mismatches(job), most=20, by_k=by_k)))
    return listed


def methods(job: Job) -> str:
    if not (results := view_results(job)):
        return ""
    named = " Weights that were given took the place of those." if job.spec.view_weights else ""
    lacking = (
        f" An item that lacked a view took the mean of its {NEIGHBOURS} nearest neighbours in its other views."
        if any(view.lacking for view in results)
        else ""
    )
    return (
        "The views were joined by id. Each was prepared by itself and reduced to principal components, whose "
        "variances were lowered by those of a copy with its features shuffled. Each view was scaled to a total "
        "variance that rises from near 0 to 1 as its first component stands out from that copy's, and the views were "
        f"set side by side.{named}{lacking} To compare a view alone with the joint clusters, it was clustered by "
        "k-means at the same k."
    )


def _measured_k(job: Job) -> int:
    """That of the clusters which the result's `views` describe: with `recursive`, those of the first split."""
    tree = getattr(job.result, "tree", None)
    return int(tree.first_split.k if tree else job.result.k)


def _results_at(job: Job, k: int, labels: Ints) -> list[ViewResult]:
    """The result's own at its k. At any other they are measured now: without outliers, and of many items on some."""
    if k == _measured_k(job):
        return view_results(job)
    outliers = job.artifact(MODEL, Model).outliers
    labels = np.maximum(labels - 1, -1)
    if outliers is not None:
        labels[outliers] = -1
    labels[np.random.default_rng(0).permutation(len(labels))[SAMPLED_ITEMS:]] = -1
    return measure_views(job.once(prepared), labels, job.spec.seed)


def _table(results: list[ViewResult]) -> Columns:
    return {
        "view": [view.name for view in results],
        "size": [view.n_items for view in results],
        "recognised": [(view.preprocessing.recognised or "").replace("_", " ") or None for view in results],
        "features_used": [len(view.preprocessing.features) for view in results],
        **columns_of(results, "weight", "contribution", "ari_alone"),
    }


def _rows_lacking_a_view(job: Job) -> list[int]:
    lacking = {id for view in view_results(job) for id in view.lacking}
    return [row for row, id in enumerate(job.result.ids) if id in lacking]


def _mismatches(job: Job) -> Columns:
    lacking = {view.name: set(view.lacking) for view in view_results(job)}
    rows = _rows_lacking_a_view(job)
    ids = [job.result.ids[row] for row in rows]
    return {
        "id": ids,
        "cluster": [job.result.clusters[row] for row in rows],
        "has": ["; ".join(name for name, without in lacking.items() if id not in without) for id in ids],
        "lacks": ["; ".join(name for name, without in lacking.items() if id in without) for id in ids],
    }


def _caption(view: ViewResult) -> str:
    return f"The joint clusters in {view.name!r} alone."


def _scatter(job: Job, position: int) -> Drawing:
    plane, items = _plane(job, position)
    return scatter(plane, by_cluster(np.array(job.result.clusters)[items]))


def _scatter_block(job: Job, position: int, page: Page) -> Scatter:
    plane, items = _plane(job, position)
    by_k = {k: by_cluster(labels[items]) for k, labels in page.labels.items()}
    return Scatter(view_stem(job, position), _caption(view_results(job)[position]), plane, by_k, [])


def _plane(job: Job, position: int) -> tuple[Plane, Ints]:
    """The view's first two components, and which of the job's items they show."""
    fused = job.once(prepared).fused
    assert fused
    view = fused.views[position]
    components, shown = view.prepared.transform.components, evenly(len(view.table.ids), MOST_SHOWN)
    assert components
    points = view.prepared.space.coordinates()[shown, :2]
    ids = [view.table.ids[item] for item in shown.tolist()]
    plane = component_plane(ids, points, components.explained, f"{view.name[:24]}: PC")
    return plane, view.block.items[shown]
