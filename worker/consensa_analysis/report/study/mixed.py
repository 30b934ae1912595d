"""The columns of a mixed table, and what each cluster is like in them."""

from functools import partial
from typing import Any

import numpy as np

from consensa.preprocess import MixedColumn
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.mixed import column_codes
from consensa_analysis.report.clusters.clustering import prepared
from consensa_analysis.report.page import AtK, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, MatrixRows
from consensa_analysis.report.views import Finished, Sheet, View, matrix_sheet
from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import between

Job = Finished[Any, Any]

_MOST_CLUSTERS = 50


def views(job: Job) -> list[View]:
    if not job.result.preprocessing.columns:
        return []
    return [
        Sheet("columns", "How each column was compared.", lambda: _columns(job)),
        Sheet(
            "profiles",
            "Each cluster's median, or its commonest level, in each column.",
            lambda: _profiles(job, np.array(job.result.clusters)),
        ),
        matrix_sheet(
            "distances",
            "Gower's distance between each two items.",
            partial(_distances, job),
            on_request=True,
        ),
    ]


def sections(job: Job, page: Page) -> list[Section]:
    if not job.result.preprocessing.columns:
        return []
    return [
        Section(
            "The columns",
            "Each cluster's median with its quartiles, or its commonest level with that level's share.",
            AtK({k: [Grid(_profiles(job, labels), name="profiles")] for k, labels in page.labels.items()}),
            "Every column counts the same. Grades are listed from the lowest up.",
            Grid(_columns(job), name="columns"),
        )
    ]


def methods(job: Job) -> str:
    if not job.result.preprocessing.columns:
        return ""
    return (
        "Gower's (1971) distance is the mean over the columns of the difference as a share of the column's range, for "
        "numbers and for the ranks of ordered levels, and of 0 or 1 for equal or unequal categories."
    )


def _columns(job: Job) -> Columns:
    columns: list[MixedColumn] = job.result.preprocessing.columns
    return {
        "column": [column.name for column in columns],
        "type": [column.type for column in columns],
        "levels": [(" < " if column.type == "ordered" else "; ").join(column.levels) or None for column in columns],
    }


def _profiles(job: Job, labels: Ints) -> Columns:
    model = job.artifact(MODEL, Model)
    codes = column_codes(job.storage.data(model.dataset, Table), model.codings)
    profiles: Columns = {"column": [coding.name for coding in model.codings]}
    for cluster in np.unique(labels[labels > 0])[:_MOST_CLUSTERS].tolist():
        members = codes[labels == cluster]
        profiles[f"cluster_{cluster}"] = [
            _typical(values[~np.isnan(values)], coding.levels)
            for coding, values in zip(model.codings, members.T, strict=True)
        ]
    return profiles


def _typical(values: Floats, levels: list[str]) -> str | None:
    if not len(values):
        return None
    if levels:
        counts = np.bincount(values.astype(np.int64))
        return f"{levels[counts.argmax()]} ({counts.max() / len(values):.0%})"
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return f"{median:.4g} ({low:.4g} to {high:.4g})"


def _distances(job: Job) -> tuple[list[str], MatrixRows]:
    space, everyone = job.once(prepared).space, np.arange(len(job.result.ids))
    return job.result.ids, lambda start, stop: between(space, everyone[start:stop], everyone).round(7)
