"""One worker's share of a split job, inside its subprocess.

It takes parts until none is left, so fast workers do more and each prepares only once. Whoever stores the last
piece goes on to finish the job. No worker waits for another. Between parts, it gives way to a project that has
less than its share of the workers.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from consensa_analysis.data import codec
from consensa_store import blobs, leases, parts, scheduling
from consensa_store.leases import Claim
from consensa_store.settings import Settings
from consensa_worker.subprocesses.host import Host

T = TypeVar("T")

_MOST_PARTS = 32


class LeftToOthers(Exception):
    """The rest of the job is in other hands."""


def cut(settings: Settings, seconds: float, units: int) -> list[range]:
    """The parts of a job of this much estimated work: only one where splitting would not pay.

    They get ever shorter, so that the workers end together. Each has a unit for each of its threads, as far as that
    leaves four parts.
    """
    if not settings.production or seconds < settings.split_seconds or units < 2:
        return [range(units)]
    worthwhile = int(8 * seconds / settings.split_seconds)
    count = min(_MOST_PARTS, units, worthwhile, max(units // settings.job_threads, 4))
    least = min(settings.job_threads, units // count)
    spare = units - count * least
    left = (parts_left * least + spare * parts_left**2 // count**2 for parts_left in range(count, -1, -1))
    return [range(units - before, units - after) for before, after in pairwise(left)]


def share(
    host: Host,
    claim: Claim,
    cuts: list[range],
    compute: Callable[[range], T],
    cls: type[T],
    announce: Callable[[int, float], None],
) -> list[T]:
    """Every piece, in order, or `LeftToOthers`. `announce` gets the tasks just added and the share done elsewhere."""
    mine: dict[range, T] = {}
    part: range | None = None
    while True:
        with host.engine.begin() as db:
            if not leases.hold(db, claim, host.settings.lease):
                raise LeftToOthers
            if part is None:
                added = parts.plan(db, claim, cuts)
            else:
                added = 0
                parts.store(db, claim, part, codec.stream(mine[part]))
            if part is not None and parts.any_untaken(db, claim) and scheduling.holds_too_many(db, claim.project):
                leases.requeue(db, claim.job_id, claim.task_id, lost=False)
                part = None
            else:
                part = parts.take(db, claim)
            done = parts.every(db, claim)
            if complete := all(done.values()):
                parts.go_on_alone(db, claim)
        announce(added, sum(len(each) for each in done if done[each] and each not in mine) / cuts[-1].stop)
        if part is None:
            break
        mine[part] = compute(part)
    if not complete:
        raise LeftToOthers

    def stored(each: range) -> T:
        return codec.load(blobs.stream(host.engine, claim.job_id, blobs.piece(each.start)), cls)

    return [mine[each] if each in mine else stored(each) for each in done]
