"""A cluster job's tables and figures."""

from consensa.kinds.cluster import Branch, Cluster, ClusterResult
from consensa_analysis.kinds.cluster import neighbour_views
from consensa_analysis.report import validity
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.phrases import first_few
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Sheet, View
from consensa_engine.cluster.leaves import leaf_spans

Job = Finished[Cluster, ClusterResult]

STRONG_SUPPORT = 0.95
SUPPORT = "Branches give AU/BP, in per cent."
_MOST_MEMBERS = 200


def views(job: Job) -> list[View]:
    listed = [
        Sheet("assignments", "Each item's cluster (-1 is noise) and silhouette.", lambda: _assignments(job)),
        *validity.partition_views(job, charts_of),
        *neighbour_views.views(job.result),
    ]
    if branches := job.result.branches:
        listed += validity.tree_views(job, SUPPORT, lambda: branch_marks(branches))
        listed.append(Sheet("branches", "Each branch's support and items.", lambda: branch_columns(job, _MOST_MEMBERS)))
    elif job.spec.traits.builds_tree:
        listed += validity.tree_views(job)
    return listed


def charts_of(job: Job) -> Charts:
    return validity.partition_charts(job, job.result.k)


def _assignments(job: Job) -> Columns:
    return validity.assignment_columns(job) | neighbour_views.item_columns(job.result)


def branch_columns(job: Job, most_members: int) -> Columns:
    branches, ids, spans = job.result.branches or [], job.result.ids, leaf_spans(validity.tree_of(job))
    members = [
        first_few([ids[item] for item in spans.order[start:stop][: most_members + 1]], most_members, "; ")
        for start, stop in zip(spans.starts, spans.stops, strict=True)
    ]
    return {"branch": list(range(1, len(ids))), **columns_of(branches, *Branch.model_fields), "items": members}


def branch_marks(branches: list[Branch]) -> dict[int, tuple[str, bool]]:
    """Every tree has the root, so it gets none."""
    return {
        step: (f"{100 * branch.au:.0f}/{100 * branch.bp:.0f}", branch.au >= STRONG_SUPPORT)
        for step, branch in enumerate(branches[:-1])
    }
