"""Characterising an assign job: its cohort as a clustering, and how the model's clusters reproduce in it."""

from dataclasses import replace
from typing import cast

import numpy as np

from consensa.kinds.assign import Assign, AssignResult
from consensa.kinds.characterize import Characterize
from consensa.schemas.meaning import Reproduction
from consensa.wording import counted
from consensa_analysis.data.model import FrozenView, Model
from consensa_analysis.data.table import Table
from consensa_analysis.data.tree import path_of
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.cohort import own_normalisation
from consensa_analysis.kinds.assign.frozen import Frozen, load_frozen
from consensa_analysis.kinds.assign.sources import match_items
from consensa_analysis.preparation.clustered import clustered_items
from consensa_analysis.preparation.views import feature_name
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.assign.references import Points
from consensa_engine.assign.reproduction import reproduction
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space
from consensa_engine.sparse.features import Features
from consensa_engine.statistics.fdr import benjamini_hochberg

MOST_ITEMS = 2000
"""Of a larger cohort, or of more training items, a random sample of this size is taken."""
_FEW_FEATURES = 8
"""With fewer, shuffled centroids often part the items as the true ones do."""


class Cohort:
    """A finished assign job, with the model that it used."""

    def __init__(self, context: Context, job: str) -> None:
        self._storage = context.storage
        self.spec = Assign.model_validate(context.job(job).spec)
        self.result = cast(AssignResult, context.result(job))
        self.frozen = load_frozen(context, self.spec.model, self.spec.k)
        self.labels = np.array(self.result.clusters)

    def as_model(self) -> Model:
        """The cohort as if it had been clustered: normalised by its own scale, and using the model's features."""
        trained, views = self.frozen.model, self.spec.views or {}
        model = Model(
            self.spec.dataset or next(iter(views.values())), trained.metric, Transform(), self.labels, self.labels > 0
        )
        if trained.codings:
            model = replace(model, transform=trained.transform, codings=trained.codings)
        elif views:
            parts = {name: self._prepared(id, name) for name, id in views.items()}
            frozen_views = {name: FrozenView(views[name], transform) for name, (transform, _) in parts.items()}
            used = np.concatenate([flags for _, flags in parts.values()])
            model = replace(model, transform=Transform(kept=np.flatnonzero(used)), views=frozen_views)
        elif self._storage.dataset(model.dataset).type == "table":
            transform, used = self._prepared(model.dataset, None)
            model = replace(model, transform=replace(transform, kept=np.flatnonzero(used)))
        clusters = dict(zip(self.result.ids, self.result.clusters, strict=True))
        labels = np.array([clusters[id] for id in clustered_items(self._storage, model)[0]])
        return replace(model, labels=labels, core=labels > 0)

    def _prepared(self, dataset: str, view: str | None) -> tuple[Transform, Flags]:
        """One table's own normalisation, and which of its features any of the model's splits uses."""
        splits = [self.frozen.at(path) for path in self.frozen.splits] or [self.frozen]
        splits = [split.view(view) if view else split for split in splits]
        cohort, features = self._storage.data(dataset, Table), splits[0].training(Table).features
        used = {name for split in splits for name in split.model.transform.used_names(features)}
        spellings = {
            self.result.renamed_features.get(feature_name(view, name) if view else name, name) for name in used
        }
        return own_normalisation(cohort, splits[0]), np.array([name in spellings for name in cohort.features])

    def reproduction(self, spec: Characterize, context: Context) -> list[Reproduction]:
        """For each of the model's clusters or, in a tree, for each group among the items of its parent."""
        if self.frozen.splits:
            groups = [group for path in self.frozen.splits for group in self._of_split(spec, context, path)]
            groups.sort(key=lambda group: [int(step) for step in str(group.path).split(".")])
        else:
            groups = self._tested(spec, context, self.frozen, self.labels)
        adjusted = benjamini_hochberg(np.array([group.p_value for group in groups], float))
        for group, fdr in zip(groups, adjusted.tolist(), strict=True):
            group.reproduces = fdr <= spec.fdr
        return groups

    def _of_split(self, spec: Characterize, context: Context, path: str) -> list[Reproduction]:
        split = self.frozen.splits[path]
        part_of = dict(zip(self.frozen.model.labels[split.items].tolist(), split.model.labels.tolist(), strict=True))
        parts = np.array([part_of.get(leaf, -1) for leaf in self.result.clusters])
        groups = self._tested(spec, context, self.frozen.at(path), parts)
        for group in groups:
            leaves = [leaf for leaf, part in part_of.items() if part == group.cluster]
            group.path = path_of(path, group.cluster or 0)
            group.cluster = leaves[0] if len(leaves) == 1 else None
        return groups

    def _tested(self, spec: Characterize, context: Context, frozen: Frozen, labels: Ints) -> list[Reproduction]:
        trained = frozen.model.reference_labels
        clusters, rng = np.unique(trained[trained > 0]), np.random.default_rng(spec.seed)
        figures = np.full((3, len(clusters)), np.nan)
        if len(np.unique(labels[labels > 0])) > 1:
            matched = match_items(self.spec, Context(self._storage), frozen)
            old, new = _sample(trained, rng), _sample(labels, rng)
            training, cohort = _coordinates(matched.training, old), _coordinates(matched.points, new)
            test = reproduction(
                training,
                np.searchsorted(clusters, trained[old]),
                cohort,
                np.searchsorted(clusters, labels[new]),
                spec.permutations,
                spec.seed,
            )
            figures = np.stack([test.in_group_proportion, test.by_chance, test.p_value])
            if cohort.shape[1] < _FEW_FEATURES:
                context.warn(
                    f"With {counted(cohort.shape[1], 'feature')} to shuffle, the test of reproduction has little "
                    "power. Go by the in-group proportions."
                )
        return [
            Reproduction(
                cluster=cluster,
                path=None,
                size=int((labels == cluster).sum()),
                training_size=int((frozen.model.labels == cluster).sum()),
                in_group_proportion=number(proportion),
                by_chance=number(by_chance),
                p_value=number(p_value),
                reproduces=False,
            )
            for cluster, proportion, by_chance, p_value in zip(clusters.tolist(), *figures, strict=True)
        ]


def _sample(labels: Ints, rng: np.random.Generator) -> Ints:
    """Of the items that are in a cluster, with at least one of each."""
    items = rng.permutation(np.flatnonzero(labels > 0))
    return np.union1d(items[:MOST_ITEMS], items[np.unique(labels[items], return_index=True)[1]])


def _coordinates(points: Points | Features, items: Ints) -> Floats:
    return Space(points[items], "euclidean").coordinates()


def reproduction_sentence(groups: list[Reproduction]) -> str:
    """For the summary."""

    def named(group: Reproduction) -> str:
        name = f"cluster {group.cluster}" if group.cluster else f"group {group.path}"
        if group.p_value is None:
            return f"{name} ({counted(group.size, 'item')}, not tested)"
        return f"{name} (in-group proportion {group.in_group_proportion:.2f}, {p_phrase(group.p_value)})"

    sentences = []
    for opening, reproduces in (("Reproduced in this cohort", True), ("Not reproduced", False)):
        if chosen := [named(group) for group in groups if group.reproduces == reproduces]:
            more = f" and {len(chosen) - 8:,} more" if len(chosen) > 8 else ""
            sentences.append(f"{opening}: {', '.join(chosen[:8])}{more}.")
    return " ".join(sentences)
