"""An NMF's metagenes, and how far its runs agree at each k."""

from functools import partial
from typing import Any

import numpy as np

from consensa.algorithms import RESTARTS
from consensa.schemas.study import Metagene
from consensa_analysis.report.figures.axes import Axes
from consensa_analysis.report.figures.colouring import by_cluster, by_value, draw_legends
from consensa_analysis.report.figures.drawing import SMALL_FONT, Cells, Dots, Drawing
from consensa_analysis.report.figures.style import ACCENT, MUTED, ORANGE
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sampling import evenly
from consensa_analysis.report.sheets import Columns, columns_from_rows, columns_of
from consensa_analysis.report.views import Chart, Finished, Sheet, View
from consensa_analysis.results.metagenes import FACTORS, StoredFactors
from consensa_engine.cluster.nmf import specificity

Job = Finished[Any, Any]

_SHOWN_FEATURES, _MOST_COLUMNS = 10, 1000
_WIDTH, _HEIGHT, _BAND = 300, 170, 10


def _metagenes(job: Job) -> list[Metagene]:
    return getattr(job.result, "metagenes", [])


def _has_curves(job: Job) -> bool:
    return sum(entry.dispersion is not None for entry in job.result.by_k) > 1


def views(job: Job) -> list[View]:
    if not _metagenes(job):
        return []
    caption = "How far the runs agree at each k. A k after which both fall is a candidate; noise has such a k too."
    return [
        Sheet("metagenes", "Each feature's weight in each metagene (W), and its specificity.", lambda: _weights(job)),
        Sheet("metagene_shares", "Each item's mixture of the metagenes (H, as shares).", lambda: _shares(job)),
        Sheet("top_features", "The features most specific to each metagene.", lambda: _top_features(job)),
        Sheet("rank_survey", "The cophenetic correlation and the dispersion at each k.", lambda: _survey(job)),
        Chart("metagene_heatmap", "Each item's mixture of the metagenes, cluster by cluster.", partial(_heatmap, job)),
        *([Chart("rank_curves", caption, partial(_curves, job))] if _has_curves(job) else []),
    ]


def sections(job: Job, page: Page) -> list[Section]:
    if not (metagenes := _metagenes(job)):
        return []
    tops: Columns = {
        "metagene": [each.metagene for each in metagenes],
        "top_features": [", ".join(each.top_features[:_SHOWN_FEATURES]) for each in metagenes],
    }
    about = "Each item is a mixture of metagenes, and each metagene has the number of the cluster it is strongest in."
    if getattr(job.result, "tree", None):
        about += " Those are the clusters of the first split, and not the leaves."
    if max(job.result.clusters) == 1:
        about = f"There is no evidence of clusters, so these {len(metagenes)} metagenes may only divide noise."
    return [
        Section(
            "Metagenes" + (f" at k = {len(metagenes)}" if len(page.labels) > 1 else ""),
            about,
            Figures("metagene_heatmap", *(["rank_curves"] if _has_curves(job) else [])),
            Grid(tops, name="top_features"),
            Grid(_survey(job), mark=("k", job.result.k), name="rank_survey"),
        )
    ]


def methods(job: Job) -> str:
    if not _metagenes(job):
        return ""
    runs, starts = "the subsamples", RESTARTS
    if job.spec.kind == "cluster":
        runs, starts = f"{job.spec.restarts:,} random starts", job.spec.restarts
    return (
        "NMF (Brunet et al. 2004) minimised the Kullback-Leibler divergence by multiplicative updates with momentum. "
        "Each metagene was scaled to a sum of 1, and in each run an item went to its strongest. The cophenetic "
        f"correlation and the dispersion (Kim and Park 2007) are those of the consensus of {runs}. The metagenes shown "
        f"are the best of {starts:,} starts, and their features are ranked by Kim and Park's score."
    )


def _survey(job: Job) -> Columns:
    divergence = ["divergence"] if job.spec.kind == "cluster" else []
    return columns_of(job.result.by_k, "k", "cophenetic", "dispersion", *divergence)


def _weights(job: Job) -> Columns:
    metagenes = job.artifact(FACTORS, StoredFactors).metagenes
    return {
        "feature": job.result.preprocessing.features,
        **{f"metagene_{number}": weights.tolist() for number, weights in enumerate(metagenes, 1)},
        "specificity": specificity(metagenes).round(6).tolist(),
    }


def _shares(job: Job) -> Columns:
    shares = job.artifact(FACTORS, StoredFactors).shares.round(6)
    by_metagene = {f"metagene_{number}": column.tolist() for number, column in enumerate(shares.T, 1)}
    return {"id": job.result.ids, "cluster": job.result.clusters, **by_metagene}


def _top_features(job: Job) -> Columns:
    rows = [(each.metagene, *ranked) for each in _metagenes(job) for ranked in enumerate(each.top_features, 1)]
    return columns_from_rows(rows, "metagene", "rank", "feature")


def _heatmap(job: Job) -> Drawing:
    shares, labels = job.artifact(FACTORS, StoredFactors).shares, np.array(job.result.clusters)
    order = np.lexsort((-shares.max(axis=1), shares.argmax(axis=1), labels))[evenly(len(labels), _MOST_COLUMNS)]
    clusters, heat, k = by_cluster(labels[order]), by_value("Share", shares[order].T, (0, 1)), shares.shape[1]
    drawing, top = Drawing(), _BAND + 3
    drawing.add(Cells(0, 0, _WIDTH, _BAND, clusters.codes[np.newaxis], clusters.palette))
    drawing.add(Cells(0, top, _WIDTH, _HEIGHT, heat.codes, heat.palette))
    drawing.text(-4, _BAND / 2, "Cluster", SMALL_FONT, "end")
    for row in evenly(k, 15).tolist():
        drawing.text(-4, top + (row + 0.5) * _HEIGHT / k, f"Metagene {row + 1}", SMALL_FONT, "end")
    draw_legends(drawing, [clusters, heat], 0, _WIDTH)
    return drawing


def _curves(job: Job) -> Drawing:
    survey, drawing = _survey(job), Drawing()
    ks = survey["k"]
    series = {"cophenetic": ("Cophenetic correlation", ACCENT), "dispersion": ("Dispersion", ORANGE)}
    least = float(np.nanmin(np.array([survey[name] for name in series], float)))
    axes = Axes(_WIDTH, _HEIGHT, (ks[0] - 0.4, ks[-1] + 0.4), (min(least - 0.03, 0.9), 1.01))
    axes.draw_x(drawing, "k", [(ks[place], str(ks[place])) for place in evenly(len(ks), 12)])
    axes.draw_y(drawing, "Agreement of the runs")
    if job.result.k in ks:
        drawing.line(axes.x(job.result.k), [axes.top, axes.bottom], MUTED, dotted=True)
    for place, (name, (title, colour)) in enumerate(series.items()):
        x, y = axes.x(ks), axes.y(np.array(survey[name], float))
        drawing.line(x, y, colour, 1.4)
        drawing.add(Dots(np.column_stack([x, y])[~np.isnan(y)], colour, 4.5))
        drawing.box(150 * place, -16, 8, 8, colour)
        drawing.text(150 * place + 12, -12, title, SMALL_FONT)
    return drawing
