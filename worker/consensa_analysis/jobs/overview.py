"""Reducing a result to its overview."""

from collections import Counter

from consensa.kinds.assign import AssignResult
from consensa.overviews import Overview
from consensa.results import Result
from consensa.schemas.clustering import ItemsResult


def overview_of(result: Result) -> Overview:
    clusters = result.clusters if isinstance(result, ItemsResult | AssignResult) else []
    return Overview(
        summary=result.summary,
        warnings=result.warnings,
        files=result.files,
        sizes=dict(sorted(Counter(clusters).items())),
        is_clustering=isinstance(result, ItemsResult),
        of_compounds=isinstance(result, ItemsResult) and result.compounds is not None,
        new_dataset=getattr(result, "dataset", None),
    )
