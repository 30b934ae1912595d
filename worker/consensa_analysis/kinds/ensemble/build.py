"""Building the members, and combining them, in every setting and at every k."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from consensa.algorithms import TRAITS
from consensa.wording import listing
from consensa_analysis.kinds.ensemble.sources import Sources
from consensa_analysis.kinds.ensemble.stored import Clustering, Stored, narrowed
from consensa_engine.cluster.method import Method
from consensa_engine.ensemble.anmi import member_anmi
from consensa_engine.ensemble.combine import Combined, combine
from consensa_engine.ensemble.hgpa import edges_cut
from consensa_engine.ensemble.local_search import pairs_cut
from consensa_engine.ensemble.members import Members
from consensa_engine.errors import DataError
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space

T = TypeVar("T")
Spread = Callable[[Callable[[T], list[Clustering]], Sequence[T]], list[Clustering]]
"""A way to do some work on each of some tasks, and join the answers in order."""

_CUTS = {"cspa": pairs_cut, "hgpa": edges_cut}


def _on_threads(work: Callable[[T], list[Clustering]], tasks: Sequence[T]) -> list[Clustering]:
    return [clustering for each in parallel_map(work, tasks) for clustering in each]


def _in_turn(work: Callable[[T], list[Clustering]], tasks: Sequence[T]) -> list[Clustering]:
    return [clustering for task in tasks for clustering in work(task)]


@dataclass(frozen=True)
class Builder:
    sources: Sources
    advance: Callable[[int], None]
    """Called for each member built and each consensus found, at each k."""

    def everything(self) -> list[Clustering]:
        """Other workers are offered the settings if there are several, else the members, else the values of k."""
        spec = self.sources.spec
        if len(spec.settings) > 1:
            return self._offered(_in_turn)(self._setting, range(len(spec.settings)))
        if not spec.members:
            return self._offered(_in_turn)(lambda k: self._combined(0, k, []), spec.ks)
        built = self._members(0, self.sources.items.space, self._offered(_on_threads))
        return _in_turn(lambda k: self._combined(0, k, built), spec.ks)

    def _offered(self, spread: Spread[T]) -> Spread[T]:
        """As `spread`, but other workers may take a share of the tasks."""

        def divided(work: Callable[[T], list[Clustering]], tasks: Sequence[T]) -> list[Clustering]:
            parts = self.sources.context.divide(
                len(tasks), lambda share: Stored(spread(work, tasks[share.start : share.stop])), Stored
            )
            return [clustering for part in parts for clustering in part.found]

        return divided

    def _setting(self, setting: int) -> list[Clustering]:
        spec = self.sources.spec
        built = self._members(setting, self.sources.space(spec.settings[setting]), _on_threads)
        spread = _in_turn if "eac" in (spec.methods or []) else _on_threads
        return spread(lambda k: self._combined(setting, k, built), spec.ks)

    def _members(self, setting: int, space: Space, spread: Spread[tuple[str, list[int]]]) -> list[Clustering]:
        """A tree is built once and cut at every k. The slow members go first, so that the threads end together."""
        spec = self.sources.spec
        names: Sequence[str] = spec.members or []
        tasks: list[tuple[str, list[int]]] = [(name, [k]) for name in names if name in TRAITS for k in spec.ks[::-1]]
        tasks += [(name, spec.ks) for name in names if name not in TRAITS]
        try:
            if spec.has_distances:
                _ = space.distances  # Here every thread can help; inside a member only one would.
        except DataError as error:
            return [self._failed(setting, k, name, False, error) for name in names for k in spec.ks]
        built = spread(lambda task: self._member(setting, space, *task), tasks)
        return sorted(built, key=lambda member: names.index(member.name))

    def _member(self, setting: int, space: Space, name: str, ks: list[int]) -> list[Clustering]:
        spec = self.sources.spec
        method = Method(name, restarts=spec.restarts) if name in TRAITS else Method("hierarchical", name)
        try:
            if TRAITS[method.algorithm].needs_centres and space.metric in ("precomputed", "chebyshev"):
                raise DataError("no_centre", "k-means has no centre under this distance; the member pam needs none")
            rows = method.partition(space, ks, spec.seed)
            return [Clustering(setting, k, name, False, narrowed(labels)) for k, labels in zip(ks, rows, strict=True)]
        except DataError as error:
            return [self._failed(setting, k, name, False, error) for k in ks]
        finally:
            self.advance(len(ks))

    def _combined(self, setting: int, k: int, built: list[Clustering]) -> list[Clustering]:
        """The members at this k, now with their ANMI, and then each consensus of them."""
        spec, uploaded = self.sources.spec, self.sources.uploaded
        failed = [member for member in built if member.k == k and member.error]
        sound = [member for member in built if member.k == k and not member.error]
        rows = [*(member.labels for member in sound if member.labels is not None), *uploaded.labels]
        if not rows:
            return failed
        members = Members.of(np.stack(rows) if built else uploaded.labels)
        sound = _measured(members, sound + [Clustering(setting, k, name, False) for name in uploaded.names])
        reference = _reference(spec.reference, sound)

        def consensus(method: str) -> Clustering:
            try:
                combined = combine(members, method, k, spec.seed, reference, spec.update_reference)
            except DataError as error:
                return self._failed(setting, k, method, True, error)
            finally:
                self.advance(1)
            return _recorded(Clustering(setting, k, method, True), members, combined, sound[reference].name)

        return [*sound, *failed, *parallel_map(consensus, spec.methods or [])]

    def _failed(self, setting: int, k: int, name: str, consensus: bool, error: DataError) -> Clustering:
        ids = self.sources.items.ids
        named = f": {listing([ids[item] for item in error.items])}" if error.items else ""
        return Clustering(setting, k, name, consensus, error=error.code, detail=f"{error}{named}".rstrip(".") + ".")


def _measured(members: Members, entries: list[Clustering]) -> list[Clustering]:
    sizes = np.split(members.sizes, members.first[1:-1])
    return [
        replace(entry, anmi=float(score), clusters=len(cluster_sizes), largest=int(cluster_sizes.max()))
        for entry, score, cluster_sizes in zip(entries, member_anmi(members), sizes, strict=True)
    ]


def _reference(named: str | None, members: list[Clustering]) -> int:
    """CVAA's: the member named, else Ward's, else the first with the best ANMI."""
    ranks = [(member.name == named, member.name.casefold() == "ward", member.anmi) for member in members]
    return ranks.index(max(ranks))


def _recorded(entry: Clustering, members: Members, combined: Combined, reference: str) -> Clustering:
    sizes = np.bincount(combined.labels[combined.labels >= 0])
    return replace(
        entry,
        labels=narrowed(combined.labels),
        confidence=combined.confidence.astype(np.float32),
        clusters=len(sizes),
        largest=int(sizes.max()),
        anmi=combined.anmi,
        reference=reference if entry.name == "cvaa" else None,
        cut=_CUTS[entry.name](members, combined.labels) if entry.name in _CUTS else None,
    )
