"""An undersample job's tables and figures."""

from functools import partial

import numpy as np

from consensa.kinds.undersample import Undersample, UndersampleResult
from consensa.schemas.balancing import StrategyScores
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.kinds.undersample import figures
from consensa_analysis.kinds.undersample.run import KEPT, Kept, balanced
from consensa_analysis.kinds.undersample.table_csv import table_columns, table_csv
from consensa_analysis.preparation.stored_items import items_in
from consensa_analysis.report.figures.strategies import strategies_plot
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, LargeSheet, Plot, Sheet, View
from consensa_analysis.results.balancing import TITLES
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Array

Job = Finished[Undersample, UndersampleResult]

_MOST_BARS = 12


def views(job: Job) -> list[View]:
    result = job.result
    shown = result.classes[: _MOST_BARS - 1] + result.classes[_MOST_BARS - 1 :][-1:]
    listed: list[View] = [
        Sheet("kept", "The kept rows: their ids, classes, clusters and percentiles.", partial(_kept, job)),
        LargeSheet(
            "balanced",
            "The kept rows of the table, with all their columns.",
            lambda: table_csv(_balanced(job)),
            lambda: table_columns(_balanced(job)),
        ),
        Sheet("classes", "Each class before and after.", partial(by_class, result)),
        Plot(
            "class_sizes",
            "The rows of each class." if shown == result.classes else "The largest classes, and the smallest.",
            lambda figure: figures.class_sizes(
                figure, [c.label for c in shown], [c.n_items for c in shown], [c.n_kept for c in shown]
            ),
            (5, 3.4),
        ),
    ]
    if clustering := result.classes[0].clustering:
        listed += [
            Plot(
                "elbow",
                f"k-means on the largest class. The marked k = {clustering.k} was used.",
                lambda figure: figures.elbow(figure, clustering.inertia, clustering.k),
                (5, 3.4),
            ),
            Plot(
                "kept_percentiles",
                "Where the kept rows of the largest class lie. An even draw would follow the dashed line.",
                lambda figure: figures.kept_percentiles(figure, _percentiles(job)),
                (8, 2.8),
                formerly="shift",
            ),
        ]
    if rows := result.comparison:
        listed += [
            Sheet("comparison", "The strategies, cross-validated at one ratio.", partial(comparison, result)),
            strategies_plot([TITLES[row.strategy] for row in rows], rows),
        ]
    return listed


def by_class(result: UndersampleResult) -> Columns:
    clusterings = [each.clustering for each in result.classes]
    return {
        "class": [each.label for each in result.classes],
        "rows": [each.n_items for each in result.classes],
        "kept": [each.n_kept for each in result.classes],
        "k": [each and each.k for each in clusterings],
        "kept_density_percentile": [each and each.kept_rows.density_percentile for each in clusterings],
        "kept_distance_percentile": [each and each.kept_rows.distance_percentile for each in clusterings],
    }


def comparison(result: UndersampleResult) -> Columns:
    return columns_of(result.comparison, "strategy", *StrategyScores.model_fields)


def _percentiles(job: Job) -> Array:
    kept = job.artifact(KEPT, Kept)
    return np.asarray(kept.percentiles[:, kept.classes == 0])


def _kept(job: Job) -> Columns:
    kept, names = job.artifact(KEPT, Kept), [each.label for each in job.result.classes]
    density, distance = kept.percentiles.astype(np.float64).round(4)
    return {
        "id": job.result.kept,
        "class": [names[code] for code in kept.classes.tolist()],
        "cluster": [cluster or None for cluster in kept.clusters.tolist()],
        "density_percentile": numbers(density),
        "distance_percentile": numbers(distance),
    }


def _balanced(job: Job) -> Table | Molecules:
    data, names = items_in(job.storage, job.spec.dataset), [each.label for each in job.result.classes]
    return balanced(data, job.result.label, names, job.artifact(KEPT, Kept))
