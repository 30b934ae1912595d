"""A compare job's tables and figures."""

from collections import Counter
from functools import partial

from consensa.kinds.compare import Clustering, Compare, CompareResult
from consensa_analysis.kinds.compare import figures
from consensa_analysis.report.sheets import Columns, columns_from_rows, columns_of, rows_at
from consensa_analysis.report.users_columns import with_users_columns
from consensa_analysis.report.views import Finished, Plot, Sheet, View

Job = Finished[Compare, CompareResult]

_RENAMING = "{} (clustering)"


def views(job: Job) -> list[View]:
    result = job.result
    flows = (
        "Each column is a clustering, and each block a cluster under its matched number. The bands follow the items, "
        "in the colours of the first clustering."
    )
    return [
        Sheet("assignments", "Each item's matched cluster in every clustering.", lambda: assignments(result)),
        Sheet("clusterings", "Each clustering's agreement with the first.", lambda: clusterings(result)),
        Sheet("clusters", "How each of the first's clusters fares in the others.", lambda: fates(result)),
        Sheet("moved", "The items that change cluster, the most often first.", lambda: moved(result)),
        Sheet("cross_table", "The items that each pair of clusters shares.", lambda: _cross_tables(result)),
        Sheet("ari", "The adjusted Rand index between every two clusterings.", lambda: _ari(result)),
        Plot("alluvial", flows, partial(figures.alluvial, result), (8.5, 4.4)),
        Plot("agreement", "The adjusted Rand index between every two.", partial(figures.agreement, result), (5, 4.6)),
        Plot(
            "recovery",
            "Each cluster's Jaccard similarity to its best match in each of the others. In the band it is recovered.",
            partial(figures.recovery, result),
            (5, 4.6),
        ),
    ]


def assignments(result: CompareResult) -> Columns:
    first, *others = result.clusterings
    moves = [
        sum(label is not None and in_first not in (None, label) for label in labels)
        for in_first, *labels in zip(first.matched, *(other.matched for other in others), strict=True)
    ]
    return with_users_columns(
        {"id": result.ids, "moves": moves}, {each.name: each.matched for each in result.clusterings}, _RENAMING
    )


def moved(result: CompareResult) -> Columns:
    rows = {id: row for row, id in enumerate(result.ids)}
    return rows_at(assignments(result), [rows[id] for id in result.moved])


def clusterings(result: CompareResult) -> Columns:
    return columns_of(result.clusterings, "name", "varied", "k", "verdict_k", "n_shared", "ari", "n_moved")


def fates(result: CompareResult) -> Columns:
    others = enumerate(result.clusterings[1:])
    by_other = {other.name: [fate.jaccard[place] for fate in result.fates] for place, other in others}
    return with_users_columns(
        columns_of(result.fates, "cluster", "size", "verdict", "recovered", "mean_jaccard"), by_other, _RENAMING
    )


def shared_items(first: Clustering, other: Clustering) -> dict[tuple[int, int], int]:
    """By a cluster of the first and one of the other, each under its own number."""
    pairs = Counter((a, b) for a, b in zip(first.labels, other.labels, strict=True) if a is not None and b is not None)
    return dict(sorted(pairs.items()))


def _cross_tables(result: CompareResult) -> Columns:
    first, *others = result.clusterings
    rows = [
        (other.name, cluster, theirs, other.matches.get(theirs, theirs), count)
        for other in others
        for (cluster, theirs), count in shared_items(first, other).items()
    ]
    return columns_from_rows(rows, "clustering", "first_cluster", "cluster", "matched_cluster", "items")


def _ari(result: CompareResult) -> Columns:
    names = [each.name for each in result.clusterings]
    return with_users_columns({"clustering": names}, dict(zip(names, result.ari, strict=True)), _RENAMING)
