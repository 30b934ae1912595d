"""An encode_sequences job's tables and figures."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.encode_sequences import EncodeSequences, EncodeSequencesResult
from consensa_analysis.data.table import Table
from consensa_analysis.report.figures import clusters
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_engine.space import Space

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[EncodeSequences, EncodeSequencesResult]

_LARGE_TABLE = 2_000_000
"""Beyond this many cells, the table is fetched on request only."""


def views(job: Job) -> list[View]:
    large = job.result.n_items * job.result.n_features > _LARGE_TABLE
    return [
        Sheet("encoded", "The new table: a row for each sequence.", partial(_sheet, job), on_request=large),
        Plot("pca", "The encoded sequences on their first two axes.", partial(_scatter, job)),
    ]


def _sheet(job: Job) -> Columns:
    table = job.storage.data(job.result.dataset, Table)
    return {"id": table.ids, **dict(zip(table.features, table.values.T.tolist(), strict=True))}


def _scatter(job: Job, figure: "Figure") -> None:
    table = job.storage.data(job.result.dataset, Table)
    clusters.scatter(figure, Space(table.values, "euclidean"), np.ones(len(table.ids), np.int64), table.ids)
