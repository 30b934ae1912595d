"""A model's next version: its clusters under the last version's numbers, and the samples that moved."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from consensa.checking import Lookup
from consensa.errors import InvalidInput
from consensa.kinds.assign import Assign, training_of
from consensa.models import Changes, ModelContents, ModelVersion, Move
from consensa.schemas.clustering import ItemsResult
from consensa_analysis.annotations.join import are_row_numbers
from consensa_analysis.jobs.context import Context
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.kinds.assign.frozen import Frozen, load_frozen
from consensa_analysis.kinds.assign.run import run
from consensa_engine.arrays import Ints
from consensa_engine.assign.numbering import match_clusters, renumber
from consensa_engine.validity.agreement import ari

_CHANCE = 0.1
"""The adjusted Rand index below which equal ids, such as wells, may not mean equal samples."""

MatchedBy = Literal["ids", "placement", "nothing"]


@dataclass(frozen=True)
class NextVersion:
    dataset: str
    contents: ModelContents
    moved: list[Move]


def succeed(storage: Storage, job: str, k: int | None, last: ModelVersion | None, highest: int) -> NextVersion:
    """Number a job's clusters as the version after `last`. Those without a match count on from `highest`."""
    lookup = Lookup(storage.dataset, storage.job, 2**62, 1, storage.model)
    training_of(lookup, job)
    new = load_frozen(storage, job, k)
    ids, labels = _ids(storage, new), new.model.labels
    matched_by, earlier = _under_last_version(storage, lookup, last, new)
    numbers = match_clusters(np.where(earlier > 0, earlier, -1), labels)
    unmatched = [label for label in np.unique(labels[labels > 0]).tolist() if label not in numbers]
    added = [highest + place for place in range(1, len(unmatched) + 1)] if highest else unmatched
    numbers |= dict(zip(unmatched, added, strict=True))
    labels = renumber(labels, numbers)
    movers = np.flatnonzero((earlier != 0) & (earlier != labels))
    moved = [Move(id=ids[item], was=int(earlier[item]), now=int(labels[item])) for item in movers]
    changes = None
    if last is not None:
        changes = Changes(
            since=last.version,
            matched_by=matched_by,
            n_compared=int(np.count_nonzero(earlier)),
            n_moved=len(moved),
            added=added,
            retired=sorted(last.sizes.keys() - numbers.values()),
        )
    clusters, sizes = np.unique(labels[labels > 0], return_counts=True)
    contents = ModelContents(
        sizes=dict(zip(clusters.tolist(), sizes.tolist(), strict=True)),
        renumbered={label: number for label, number in sorted(numbers.items()) if label != number},
        changes=changes,
    )
    return NextVersion(new.model.dataset, contents, moved)


def _under_last_version(
    storage: Storage, lookup: Lookup, last: ModelVersion | None, new: Frozen
) -> tuple[MatchedBy, Ints]:
    """The new training items' clusters under the last version: -1 for noise, and 0 where it says nothing."""
    if last is None:
        return "nothing", np.zeros_like(new.model.labels)
    old = load_frozen(storage, last.reference)
    old_ids, new_ids, labels = _ids(storage, old), _ids(storage, new), new.model.labels
    old_labels = dict(zip(old_ids, old.model.labels.tolist(), strict=True))
    by_ids = np.array([old_labels.get(id, 0) for id in new_ids])
    if storage.dataset(old.model.dataset).sha256 == storage.dataset(new.model.dataset).sha256 and by_ids.any():
        return "ids", by_ids
    if are_row_numbers(old_ids) and are_row_numbers(new_ids):
        by_ids[:] = 0
    enough_shared = 2 * np.count_nonzero(by_ids) >= len(new_ids)
    if enough_shared and _agreement(by_ids, labels) >= _CHANCE:
        return "ids", by_ids
    placed = _placed(storage, lookup, last, new)
    if not placed.any():
        return ("ids" if by_ids.any() else "nothing"), by_ids
    if _agreement(by_ids, labels) >= _CHANCE:  # The few samples of both versions have a cluster on record.
        placed = np.where(by_ids != 0, by_ids, placed)
    return "placement", placed


def _placed(storage: Storage, lookup: Lookup, last: ModelVersion, new: Frozen) -> Ints:
    """0 for an outlier, and for every item if the last version cannot take the new dataset."""
    try:
        items = {name: new.job.spec[name] for name in ("views", "annotations") if new.job.spec.get(name)}
        spec = Assign(dataset="" if new.model.views else new.model.dataset, model=last.reference, **items)
        result = run(spec.resolve(lookup), Context(storage)).result
    except InvalidInput:
        return np.zeros_like(new.model.labels)
    placed = dict(zip(result.ids, np.where(result.outlier, 0, result.clusters).tolist(), strict=True))
    return np.array([placed[id] for id in _ids(storage, new)])


def _agreement(earlier: Ints, labels: Ints) -> float:
    """NaN if no item has a cluster in both."""
    return ari(earlier - 1, labels - 1)


def _ids(storage: Storage, frozen: Frozen) -> list[str]:
    result = storage.result(frozen.job.id)
    assert isinstance(result, ItemsResult)
    return result.ids
