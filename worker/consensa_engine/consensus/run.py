"""A consensus that grows, by more resamples or more k, until its verdict is settled."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from consensa.algorithms import SAMPLED_ITEMS, most_resamples
from consensa_engine.arrays import Array, Ints
from consensa_engine.consensus.design import Design
from consensa_engine.consensus.monitor import Monitor
from consensa_engine.consensus.resample import Resampler
from consensa_engine.consensus.sampled import summarise_sampled
from consensa_engine.consensus.scores import consensus_score
from consensa_engine.consensus.summary import ConsensusSummary, summarise
from consensa_engine.errors import DataError
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Roles
from consensa_engine.verdict.constants import CLEAR_EIGENGAP, SETTLED_MARGIN, WIDER_EIGENGAP
from consensa_engine.verdict.judge import Judge, Judgement


@dataclass(frozen=True)
class Part:
    """Some resamples' labels, in the form in which workers share them."""

    labels: Array


class Run:
    """The resamples of some of the items so far, and their consensus at each k."""

    def __init__(self, space: Space, items: Ints, design: Design, monitor: Monitor) -> None:
        self.space, self.items, self.ks = among(space, items), items, list(design.ks)
        self.resamples, self.cuts = 0, list[ConsensusSummary]()
        self._design, self._monitor, self._plan = design, monitor, design.plan(len(items))
        self._largest_k = min(design.largest_k, self._plan.items - 1)
        self._labels: Array | None = None
        self._resampler: Resampler | None = None

    def add_resamples(self, count: int) -> None:
        """Run so many more, and summarise them all."""
        first = self.resamples
        with self._monitor.stage("Resampling", 0.7, count) as advance, _positions_in(self.items):
            self._resampler = resampler = self._resampler or Resampler(
                self.space, self._design.method, self.ks, self._plan
            )

            def part(share: range) -> Part:
                return Part(resampler.labels(range(first + share.start, first + share.stop), advance))

            parts = [each.labels for each in self._monitor.divide(count, part, Part)]
        parts = parts if self._labels is None else [self._labels, *parts]
        self._labels = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        self.resamples += count
        with self._monitor.stage("Summarising", 0.85, len(self.ks)) as advance:
            self.cuts = self._summarised(self._labels, advance)

    def widen_to(self, top: int) -> None:
        """Try every k up to `top` too. One fit of a subsample serves all k, so the same resamples are run again."""
        if top > self.ks[-1]:
            self.ks += range(self.ks[-1] + 1, top + 1)
            count, self.resamples, self._labels, self._resampler = self.resamples, 0, None, None
            if count:
                self.add_resamples(count)

    def grow_if_unsettled(self, judge: Judge, judgement: Judgement, roles: Roles) -> bool:
        """Widen the range of k, or else double the resamples, if the verdict calls for either. False if not."""
        if not judgement.tests:
            return False
        if (top := self._wider_range(judge, judgement, roles)) > self.ks[-1]:
            self.widen_to(top)
            return True
        room = most_resamples(len(self.items)) - self.resamples
        if self._design.resamples or room <= 0 or len(judgement.ranked) < 2:
            return False
        if len({roles.merged_groups(candidate) for candidate in judgement.ranked[:2]}) > 1:
            return False
        best, second = (judgement.scores[candidate.k] for candidate in judgement.ranked[:2])
        if best > second * math.exp(SETTLED_MARGIN / math.sqrt(self.resamples)):
            return False
        self.add_resamples(min(self.resamples, room))
        return True

    def clear_range(self, judge: Judge, least_gap: float = CLEAR_EIGENGAP) -> int:
        """One past an eigengap that is over `least_gap` and much wider than any in the range; or the range's end."""
        top = self.ks[-1]
        if top >= self._largest_k or not judge.can_test:
            return top
        widest = 2 + int(judge.eigengaps[2 : self._largest_k + 1].argmax())
        stands_out = judge.eigengaps[widest] > max(WIDER_EIGENGAP * judge.eigengaps[2 : top + 1].max(), least_gap)
        return min(widest + 1, self._largest_k) if stands_out else top

    def _wider_range(self, judge: Judge, judgement: Judgement, roles: Roles) -> int:
        """Past a much wider eigengap; with room for the rare groups; or half as far again, if k is the last."""
        top = self.ks[-1]
        if not judgement.ranked:
            return top
        if (past_gap := self.clear_range(judge, least_gap=0)) > top:
            return past_gap
        with_rare_groups = judgement.k + roles.merged_groups(judgement.ranked[0]) + 1
        return min(max(3 * top // 2 if judgement.k == top else top, with_rare_groups), self._largest_k)

    def _summarised(self, labels: Array, advance: Callable[[int], None]) -> list[ConsensusSummary]:
        if self._design.sampled and not self._design.landmarks:
            cuts = summarise_sampled(self.space, labels, self.ks, SAMPLED_ITEMS, self._design.seed, advance)
        else:
            cuts = summarise(self.space, labels, self.ks, advance)
        scores = parallel_map(lambda at: consensus_score(labels[at], cuts[at].labels, cuts[at].k), range(len(cuts)))
        return [replace(cut, score=score) for cut, score in zip(cuts, scores, strict=True)]


def among(space: Space, items: Ints) -> Space:
    """The space of these ascending items, which is the same one if they are all."""
    return space if len(items) == len(space) else space.subset(items)


@contextmanager
def _positions_in(items: Ints) -> Iterator[None]:
    """Have an error about some of `items` name their positions among all the items."""
    try:
        yield
    except DataError as error:
        raise DataError(error.code, str(error), items[error.items]) from error
