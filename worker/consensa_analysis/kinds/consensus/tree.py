"""A recursive consensus: each cluster is prepared and split again, until the verdict finds no clusters in it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.consensus import Consensus, ConsensusResult
from consensa.schemas.tree import FirstSplit, Node, Tree
from consensa.wording import counted, listing
from consensa_analysis.annotations.agreement import agreement_sentence, compare_with_known
from consensa_analysis.annotations.join import join
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.data.tree import ROOT, SPLITS, Split, Splits, path_of
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.consensus.run import run as run_once
from consensa_analysis.preparation.clustered import clustered_items
from consensa_analysis.report.phrases import in_prose, p_phrase, sizes_phrase
from consensa_analysis.subsets.narrowed import narrow
from consensa_analysis.subsets.running import settled_in
from consensa_engine.arrays import Ints
from consensa_engine.verdict.constants import SMALLEST_P, UNTRUSTWORTHY

FEWEST_TO_SPLIT = 10
"""A smaller cluster is left whole."""
_MOST_DESCRIBED = 6
_FIRST_SHARE = 0.4
"""Of the job's progress, the part that the first split takes."""


def run(spec: Consensus, context: Context) -> Outcome[ConsensusResult]:
    """One consensus or, with `recursive`, a tree of them whose leaves are the result's clusters."""
    if not spec.recursive:
        return run_once(spec, context)
    first = run_once(spec, replace(context, report=lambda done, stage: context.report(_FIRST_SHARE * done, stage)))
    context.fraction_done = _FIRST_SHARE
    grower = _Grower(spec, context, first.result.ids)
    with context.stage("Splitting the clusters", 1, len(grower.ids)) as advance:
        waiting = grower.record(_Group(ROOT, None, np.arange(len(grower.ids)), None), first)
        while waiting:
            group = waiting.pop()
            parts = grower.split(group)
            advance(0 if parts else len(group.items))
            waiting += parts
    model = replace(grower.splits[ROOT].model, labels=grower.leaves, core=grower.core, outliers=grower.outliers)
    return Outcome(_result(grower, first.result), first.artifacts | {MODEL: model, SPLITS: Splits(grower.splits)})


@dataclass(frozen=True)
class _Group:
    path: str
    parent: str | None
    items: Ints
    jaccard: float | None


@dataclass
class _Grower:
    """The tree so far. What it holds for each item comes from the last split that the item took part in."""

    spec: Consensus
    context: Context
    ids: list[str]
    nodes: list[Node] = field(default_factory=list)
    splits: dict[str, Split] = field(default_factory=dict)
    touching: list[tuple[str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        n = len(self.ids)
        self.leaves, self.item_consensus = np.zeros(n, np.int64), np.full(n, np.nan)
        self.core, self.outliers = np.ones(n, np.bool_), np.zeros(n, np.bool_)

    def level(self, group: _Group) -> float:
        """The groups without clusters hold no item twice, so their levels add up to the job's at most."""
        return max(self.spec.level * len(group.items) / len(self.ids), SMALLEST_P)

    def split(self, group: _Group) -> list[_Group]:
        """Judge a group. Returns its parts, the last first."""
        if len(group.items) < FEWEST_TO_SPLIT:
            return self._leave_untested(group, f"It has fewer than {FEWEST_TO_SPLIT} items.")
        storage = narrow(self.context.storage, dict(self.spec), [self.ids[item] for item in group.items.tolist()])
        afresh = {"k": None, "largest_k": None, "route": None, "rcsi": False, "level": self.level(group)}
        try:
            outcome = run_once(settled_in(storage, self.spec.model_copy(update=afresh)), Context(storage))
        except InvalidInput as error:
            self.context.warn(f"Group {group.path} could not be tested for sub-clusters. {error.detail}")
            return self._leave_untested(group, error.detail)
        if outcome.result.evidence == "untested":
            return self._leave_untested(group, "No null model is sound for its items.")
        if outcome.result.k > 1 and max(value or 0 for value in outcome.result.jaccard) < UNTRUSTWORTHY:
            reason = f"It has more structure than noise, but none of its parts has a stability of {UNTRUSTWORTHY}."
            self._add(group, k=1, evidence="none", p_value=outcome.result.p_value, reason=reason)
            return []
        return self.record(group, outcome)

    def record(self, group: _Group, outcome: Outcome[ConsensusResult]) -> list[_Group]:
        """Add a group with its verdict. Returns its parts, the last first."""
        result, model = outcome.result, outcome.artifacts[MODEL]
        assert isinstance(model, Model)
        self._add(group, **result.model_dump(include={"k", "evidence", "p_value", "reason"}))
        if result.k == 1 and group.path != ROOT:
            return []
        positions = {id: position for position, id in enumerate(self.ids)}
        items = np.array([positions[id] for id in result.ids])
        self.splits[group.path] = Split(items, model)
        self.item_consensus[items] = np.array(result.item_consensus, float)
        self.core[items] &= model.core
        self.outliers[items] = np.isin(result.ids, result.outliers)
        self.touching += [(path_of(group.path, a), path_of(group.path, b)) for a, b in result.touching]
        parts = [
            _Group(path_of(group.path, cluster), group.path, np.sort(items[model.labels == cluster]), jaccard)
            for cluster, jaccard in enumerate(result.jaccard, 1)
        ]
        return parts[::-1] if result.k > 1 else []

    def _leave_untested(self, group: _Group, reason: str) -> list[_Group]:
        self._add(group, k=1, evidence="untested", p_value=None, reason=reason)
        return []

    def _add(self, group: _Group, **verdict: Any) -> None:
        cluster = int(self.leaves.max()) + 1 if verdict["k"] == 1 else None
        if cluster:
            self.leaves[group.items] = cluster
        place = {"path": group.path, "parent": group.parent, "size": len(group.items), "jaccard": group.jaccard}
        self.nodes.append(Node(**place, **verdict, cluster=cluster, level=self.level(group)))


def _result(grower: _Grower, first: ConsensusResult) -> ConsensusResult:
    tree = Tree(nodes=grower.nodes, first_split=FirstSplit.model_validate(first, from_attributes=True))
    splits = [node for node in tree.nodes if node.k > 1]
    if len(splits) < 2:
        unsplit = ["No cluster splits further."] if splits else []
        return first.model_copy(update={"tree": tree, "summary": [*first.summary[:2], *unsplit, *first.summary[2:]]})
    spec, context, leaves = grower.spec, grower.context, tree.leaves
    ids, columns = clustered_items(context, grower.splits[ROOT].model)
    agreement = compare_with_known(grower.leaves, join(context, ids, columns, spec.annotations).columns)
    outliers = [first.ids[item] for item in np.flatnonzero(grower.outliers).tolist()]
    sizes = [leaf.size for leaf in leaves]
    reason = f"Splitting each cluster until the verdict finds none gives {sizes_phrase(sizes)}."
    summary = [first.summary[0], reason, _splits_paragraph(splits)]
    if outliers:
        summary.append(f"{counted(len(outliers), 'item is an outlier', 'items are outliers')}: {listing(outliers)}.")
    summary += agreement_sentence(agreement)
    if first.preprocessing.summary:
        summary.append(f"For the first split: {first.preprocessing.summary}")
    if weak := [str(leaf.cluster) for leaf in leaves if (leaf.jaccard or 0) < UNTRUSTWORTHY]:
        context.warn(
            f"The Jaccard stability is below {UNTRUSTWORTHY} for {'clusters' if len(weak) > 1 else 'cluster'} "
            f"{in_prose(weak, 10)}. A compare job says which clusters survive other methods."
        )
    touching = _touching_leaves(grower.touching, leaves)
    of_the_leaves = {
        "k": len(leaves),
        "evidence": "untested" if first.evidence == "untested" else "overlapping" if touching else "distinct",
        "p_value": None if first.p_value is None else max(node.p_value or 0 for node in splits),
        "reason": reason,
        "touching": touching,
        "runners_up": [],
        "outliers": outliers,
        "cut": None,
        "clusters": grower.leaves.tolist(),
        "sizes": sizes,
        "jaccard": [leaf.jaccard for leaf in leaves],
        "item_consensus": [None if np.isnan(value) else value for value in grower.item_consensus.tolist()],
        "agreement": agreement,
    }
    return first.model_copy(update=of_the_leaves | {"tree": tree, "summary": summary})


def _splits_paragraph(splits: list[Node]) -> str:
    sentences = [_split_sentence(node) for node in splits[:_MOST_DESCRIBED]]
    if len(splits) > _MOST_DESCRIBED:
        sentences.append("The table `tree` has the other splits.")
    return " ".join(sentences)


def _split_sentence(node: Node) -> str:
    subject = "The items fall" if node.path == ROOT else f"Group {node.path} ({node.size:,} items) falls"
    if node.p_value is None:
        return f"{subject} into {node.k} untested parts."
    return f"{subject} into {node.k} {node.evidence} parts ({p_phrase(node.p_value)})."


def _touching_leaves(groups: list[tuple[str, str]], leaves: list[Node]) -> list[tuple[int, int]]:
    """No gap is known to part two leaves whose groups touch."""

    def within(path: str) -> list[int]:
        return [leaf.cluster or 0 for leaf in leaves if f"{leaf.path}.".startswith(f"{path}.")]

    return sorted((a, b) for first, second in groups for a in within(first) for b in within(second))
