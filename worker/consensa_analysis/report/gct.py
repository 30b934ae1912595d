"""The clustered matrix as GCT 1.3, which Morpheus, GenePattern and cmapPy open."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from consensa.schemas.clustering import ItemsResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.preparation.clustered import clustered_table
from consensa_analysis.preparation.frozen_sparse import as_array, before_pca
from consensa_analysis.report.sheets import csv_numbers, inert
from consensa_analysis.report.users_columns import with_users_columns
from consensa_analysis.report.views import Document, Finished, View
from consensa_engine.arrays import Floats, Ints


def views(job: Finished[Any, Any]) -> list[View]:
    """For a job on a table. One that clustered its items has a `Model`."""
    if not isinstance(job.result, ItemsResult):
        return []
    description = "The preprocessed values (before any PCA) as features × items, ordered and annotated by cluster."
    return [Document("clustered.gct", description, lambda: _render(job), on_request=True)]


def _render(job: Finished[Any, Any]) -> Iterator[bytes]:
    model = job.artifact(MODEL, Model)
    table = clustered_table(job.storage, model)
    transform = model.transform.before_pca
    if job.spec.preprocess.impute == "pairwise":
        transform = replace(transform, fill=None)
    features = transform.used_names(table.features)
    return gct(table.ids, features, as_array(before_pca(table, transform)), model.labels, table.annotations)


def gct(
    ids: list[str], features: list[str], values: Floats, labels: Ints, annotations: dict[str, list[str | None]]
) -> Iterator[bytes]:
    """`values` is (items, features). Items keep their order within a cluster, and noise comes last."""
    order = np.lexsort((labels, labels < 0))
    rows = with_users_columns({"id": ids, "cluster": labels.tolist()}, annotations)
    yield f"#1.3\n{len(features)}\t{len(ids)}\t0\t{len(rows) - 1}\n".encode()
    for name, cells in rows.items():
        yield _fields([name, *(cells[item] for item in order)]) + b"\n"
    for feature, name in enumerate(features):
        yield _fields([name]) + b"\t" + csv_numbers(values[order, feature], b"NaN").replace(b",", b"\t") + b"\n"


def _fields(cells: Iterable[Any]) -> bytes:
    """GCT has no quoting, so a tab or line break becomes a space, and a quote cannot open a field."""
    plain = ("na" if cell is None else inert(re.sub(r"[\t\r\n]", " ", str(cell))) for cell in cells)
    return "\t".join(f"'{cell}" if cell.startswith('"') else cell for cell in plain).encode()
