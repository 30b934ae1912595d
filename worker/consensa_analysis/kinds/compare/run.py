"""Running a compare job."""

from itertools import combinations

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.compare import DISSOLVED, RECOVERED, SURVIVING_SHARE, Clustering, Compare, CompareResult, Fate
from consensa.schemas.subsets import item_datasets
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import are_row_numbers, rows_of
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.compare import gather
from consensa_analysis.kinds.compare.gather import Labelled
from consensa_analysis.kinds.compare.wording import summary
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.arrays import Floats, Ints
from consensa_engine.assign.numbering import match_clusters, renumber
from consensa_engine.validity.agreement import ari
from consensa_engine.validity.recovery import best_jaccard

_ABSENT, _NOISE = -1, 0
"""In the arrays here, where clusters count from 1. A result has null and -1 for them."""


def run(spec: Compare, context: Context) -> Outcome[CompareResult]:
    sources = gather.finished(spec, context)
    if len(sources) == 1:
        sources += gather.reruns(spec, context, sources[0])
    with context.stage("Comparing", 1):
        for other in sources[1:]:
            _check_items(context, sources[0], other)
        ids = list(dict.fromkeys(id for source in sources for id in source.ids))
        labels = _aligned(sources, ids)
        matches = _matches(labels)
        matched = np.stack([renumber(row, numbering) for row, numbering in zip(labels, matches, strict=True)])
        shared = (labels != _ABSENT) & (labels[0] != _ABSENT)
        moved = shared & (matched != labels[0])
        agreement = _agreement(labels)
    clusterings = [
        Clustering(
            name=source.name,
            job=source.job,
            varied=source.varied,
            k=len(matches[place]),
            verdict_k=source.verdict_k,
            n_shared=int(shared[place].sum()),
            ari=number(agreement[0, place]),
            n_moved=int(moved[place].sum()),
            matches=matches[place],
            labels=_as_reported(labels[place]),
            matched=_as_reported(matched[place]),
        )
        for place, source in enumerate(sources)
    ]
    moves = moved.sum(axis=0)
    result = CompareResult(
        summary=[],
        ids=ids,
        clusterings=clusterings,
        ari=[numbers(row) for row in agreement],
        fates=_fates(labels),
        moved=[ids[item] for item in np.argsort(-moves, kind="stable")[: np.count_nonzero(moves)].tolist()],
    )
    result.summary = summary(result)
    return Outcome(result)


def _check_items(context: Context, first: Labelled, other: Labelled) -> None:
    """Refuse two clusterings without an item in common, and warn where ids may not mean the same items."""
    if other.job is None or first.job is None:
        return
    if set(first.ids).isdisjoint(other.ids):
        raise InvalidInput(
            "no_shared_ids",
            f"Jobs {first.job} ({listing(first.ids, 3)}) and {other.job} ({listing(other.ids, 3)}) have no item in "
            "common. To compare two cohorts, `assign` one to the other's clusters.",
        )
    mismatches = rows_of(first.ids, other.ids, f"items of {other.name!r}").mismatches
    for owner, ids in ((first, mismatches.without_annotations), (other, mismatches.without_items)):
        if ids:
            context.warn(
                f"{first.name!r} and {other.name!r} are compared without the {counted(len(ids), 'item')} that only "
                f"{owner.name!r} has: {listing(ids)}."
            )
    files = [
        {context.dataset(id).sha256 for id in item_datasets(context.job(job).spec)} for job in (first.job, other.job)
    ]
    if files[0] != files[1] and are_row_numbers(other.ids):
        context.warn(f"The items of {other.name!r} go by row numbers in another file, and were paired by those.")


def _aligned(sources: list[Labelled], ids: list[str]) -> Ints:
    """(clusterings, items)."""
    positions = {id: position for position, id in enumerate(ids)}
    labels = np.full((len(sources), len(ids)), _ABSENT)
    for row, source in zip(labels, sources, strict=True):
        row[[positions[id] for id in source.ids]] = np.maximum(source.labels, _NOISE)
    return labels


def _matches(labels: Ints) -> list[dict[int, int]]:
    """For each clustering, the first's number for each of its clusters. Those without a match count on from there."""
    clustered = np.where(labels > 0, labels, -1)
    matches = []
    for row in clustered:
        paired, clusters = match_clusters(clustered[0], row), np.unique(row[row > 0]).tolist()
        unpaired = [cluster for cluster in clusters if cluster not in paired]
        paired |= {cluster: new for new, cluster in enumerate(unpaired, int(labels[0].max()) + 1)}
        matches.append(dict(sorted(paired.items())))
    return matches


def _agreement(labels: Ints) -> Floats:
    """The ARI between every two. Noise counts as one more cluster."""
    agreement = np.eye(len(labels))
    for first, second in combinations(range(len(labels)), 2):
        agreement[first, second] = agreement[second, first] = ari(labels[first], labels[second])
    return agreement


def _fates(labels: Ints) -> list[Fate]:
    similarities = np.column_stack([best_jaccard(labels[0], row) for row in labels[1:]])
    clusters, sizes = np.unique(labels[0][labels[0] > 0], return_counts=True)
    return [_fate(cluster, size, similarities[cluster]) for cluster, size in zip(clusters, sizes, strict=True)]


def _fate(cluster: int, size: int, similarities: Floats) -> Fate:
    known = similarities[~np.isnan(similarities)]
    fate = Fate(
        cluster=cluster,
        size=size,
        jaccard=numbers(similarities),
        mean_jaccard=known.mean() if len(known) else None,
        recovered=int((known >= RECOVERED).sum()),
        verdict="fragile",
    )
    if not len(known):
        fate.verdict = "untested"
    elif fate.recovered / len(known) >= SURVIVING_SHARE:
        fate.verdict = "survives"
    elif 2 * (known <= DISSOLVED).sum() >= len(known):
        fate.verdict = "dissolves"
    return fate


def _as_reported(labels: Ints) -> list[int | None]:
    return [None if label == _ABSENT else label or -1 for label in labels.tolist()]
