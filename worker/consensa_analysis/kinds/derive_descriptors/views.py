"""A derive_descriptors job's tables and figures."""

from functools import partial

import numpy as np

from consensa.kinds.derive_descriptors import DeriveDescriptors, DeriveDescriptorsResult, Dropped
from consensa_analysis.report.figures import descriptors
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View

Job = Finished[DeriveDescriptors, DeriveDescriptorsResult]


def views(job: Job) -> list[View]:
    result = job.result
    return [
        Sheet("descriptors", "The new set.", partial(by_component, result, result.residues, result.scores)),
        Sheet("loadings", "The kept properties' weights.", partial(by_component, result, result.kept, result.loadings)),
        Sheet("variance", "The share of the variance that each component explains.", partial(_variance, result)),
        Sheet("dropped", "The properties dropped, in order, and why.", partial(dropped_columns, result)),
        Plot(
            "scores",
            "The residues on the first two components.",
            lambda figure: descriptors.residue_plane(figure, result.scores, result.explained),
            (5, 4.6),
        ),
        Plot(
            "loadings",
            "The kept properties' loadings. Those near each other say much the same of the residues.",
            lambda figure: descriptors.loading_plane(figure, result.loadings, result.explained, result.kept),
            (5, 4.6),
        ),
        Plot(
            "variance",
            "The variance explained by each component, and by all up to it.",
            lambda figure: descriptors.scree(figure, result.explained),
            (5, 3),
        ),
    ]


def by_component(result: DeriveDescriptorsResult, ids: list[str], rows: list[list[float]]) -> Columns:
    """A row for each id, and a column for each component."""
    return {"id": ids, **dict(zip(result.components, np.transpose(rows).tolist(), strict=True))}


def _variance(result: DeriveDescriptorsResult) -> Columns:
    shares = result.explained
    return {"component": result.components, "explained": shares, "cumulative": np.cumsum(shares).tolist()}


def dropped_columns(result: DeriveDescriptorsResult) -> Columns:
    return columns_of(result.dropped, *Dropped.model_fields)
