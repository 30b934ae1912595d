"""An encode_sequences job's tables and figures."""

from functools import partial

import numpy as np

from consensa.kinds.encode_sequences import EncodeSequences, EncodeSequencesResult
from consensa_analysis.data.table import Table
from consensa_analysis.report.figures.colouring import Colouring
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.scatter import principal_plane, scatter
from consensa_analysis.report.figures.style import ACCENT, NO_COLOUR
from consensa_analysis.report.sampling import MOST_SHOWN, evenly
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Chart, Finished, Sheet, View
from consensa_engine.space import Space

Job = Finished[EncodeSequences, EncodeSequencesResult]

_LARGE_TABLE = 2_000_000
"""Beyond this many cells, the table is fetched on request only."""


def views(job: Job) -> list[View]:
    large = job.result.n_items * job.result.n_features > _LARGE_TABLE
    return [
        Sheet("encoded", "The new table: a row for each sequence.", partial(_sheet, job), on_request=large),
        Chart("pca", "The encoded sequences on their first two axes.", partial(_scatter, job)),
    ]


def _sheet(job: Job) -> Columns:
    table = job.storage.data(job.result.dataset, Table)
    return {"id": table.ids, **dict(zip(table.features, table.values.T.tolist(), strict=True))}


def _scatter(job: Job) -> Drawing:
    table = job.storage.data(job.result.dataset, Table)
    shown = evenly(len(table.ids), MOST_SHOWN)
    plane = principal_plane(Space(table.values[shown], "euclidean"), [table.ids[item] for item in shown])
    return scatter(plane, Colouring("", np.ones(len(shown), np.int64), (NO_COLOUR, ACCENT)))
