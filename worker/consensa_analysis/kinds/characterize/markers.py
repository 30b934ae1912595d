"""The markers of a job's clusters, among all of its dataset's features."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count, zip_longest

import numpy as np

from consensa.kinds.characterize import Characterize, Marker
from consensa.schemas.clustering import DEFAULT_BITS
from consensa_analysis.data.model import Model
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.tree import SPLITS, Splits
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.characterize.gene_names import gene_names
from consensa_analysis.kinds.characterize.groups import Groups
from consensa_analysis.kinds.characterize.sparse import tested_values
from consensa_analysis.kinds.characterize.subject import Subject
from consensa_analysis.preparation.clustered import clustered_table, feature_views
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.preparation.views import feature_name
from consensa_analysis.report.figures.heatmap import MOST_CELLS
from consensa_analysis.report.sampling import thinned
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Flags, Floats, Ints, Singles
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.moments import z_scores
from consensa_engine.sparse.markers import find_sparse_markers
from consensa_engine.sparse.normalised import Normalised
from consensa_engine.statistics.markers import Markers, find_bit_markers, find_markers

MARKED = "markers"
"""The artifact's name."""

FIGURES = ("effect_size", "auc", "mean", "mean_others", "p_value", "fdr")
_HEATMAP_ROWS = 1000
_Values = Floats | Normalised | Bits


@dataclass(frozen=True)
class Heat:
    """The markers that the heatmap draws, over the items that it has room for."""

    features: list[str]
    clusters: Ints
    scores: Singles
    """(features, items), as z-scores; NaN where missing."""
    ids: list[str] = field(default_factory=list)
    annotations: dict[str, list[str | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Marked:
    features: list[str]
    used: Flags
    tests: Markers
    heat: Heat
    views: list[str] | None = None
    """Each feature's view, if the job had views. The feature's name then starts with it."""
    genes: list[str | None] | None = None
    """Each feature's gene name, if any feature has one."""

    @property
    def own_names(self) -> list[str]:
        return [self.name(feature) for feature in range(len(self.features))]

    def name(self, feature: int) -> str:
        """Without its view's."""
        return self.features[feature].removeprefix(feature_name(self.views[feature], "") if self.views else "")

    def marker(self, group: int, cluster: int, feature: int) -> Marker:
        figures = {name: number(getattr(self.tests, name)[group, feature]) for name in FIGURES}
        view, used = self.views[feature] if self.views else None, bool(self.used[feature])
        names = {"view": view, "feature": self.name(feature), "gene": self.genes[feature] if self.genes else None}
        return Marker(cluster=cluster, **names, used_in_clustering=used, **figures)


def mark(spec: Characterize, subject: Subject, groups: Groups) -> Marked | None:
    """None if the dataset has no features. Values are corrected and logged as in the job, but not filled or scaled."""
    context, model = subject.context, subject.model
    if not (named_points := _features(spec, context, model)):
        return None
    (features, points), k = named_points, len(groups.numbers)

    views = feature_views(context, model)
    if isinstance(points, Bits):
        tests = find_bit_markers(points, groups.labels, k, spec.test)
    elif isinstance(points, Normalised):
        tests = find_sparse_markers(points, groups.labels, k, spec.test)
    elif views:
        tests = _by_view(points, views, groups.labels, k, spec.test)
    else:
        tests = find_markers(lambda start, stop: points[:, start:stop], len(features), groups.labels, k, spec.test)
    genes = gene_names(spec, context, model)
    used = _used(spec, context, model, len(features))
    heat = _heat(features, points, _heatmap_rows(spec, tests, views), groups, subject)
    return Marked(features, used, tests, heat, views, genes)


def _used(spec: Characterize, context: Context, model: Model, n_features: int) -> Flags:
    """The features that the job clustered by; in a tree, at any split."""
    models = [model]
    if context.job(spec.job).spec.get("recursive"):
        models = [split.model for split in context.artifact(spec.job, SPLITS, Splits).by_path.values()]
    return np.isin(np.arange(n_features), np.concatenate([each.transform.used(n_features) for each in models]))


def _by_view(values: Floats, views: list[str], labels: Ints, k: int, test: str) -> Markers:
    """Each view has its own false discovery rate, so that a wide one costs a narrow one no markers."""

    def of_view(part: Floats) -> Markers:
        return find_markers(lambda start, stop: part[:, start:stop], part.shape[1], labels, k, test)

    parts = [of_view(part) for part in np.split(values, np.cumsum(list(Counter(views).values()))[:-1], axis=1)]
    return Markers(**{name: np.hstack([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def in_turns(features: Ints, views: list[str] | None, most: int) -> Ints:
    """The first `most` of the features or, with views, of each view's: all the first ones, then all the second."""
    if views is None:
        return features[:most]
    counters = {view: count() for view in set(views)}
    places = np.array([next(counters[views[feature]]) for feature in features.tolist()], np.int64)
    return features[np.argsort(places, kind="stable")[: np.count_nonzero(places < most)]]


def _features(spec: Characterize, context: Context, model: Model) -> tuple[list[str], _Values] | None:
    dataset = model.dataset
    type = context.dataset(dataset).type
    if type == "table" or model.codings:
        table = clustered_table(context, model)
        return table.features, tested_values(table, model.transform)
    if type != "molecules":
        return None
    fields = context.job(spec.job).spec
    name = fields.get("fingerprint")
    points = fingerprints(context.data(dataset, Molecules), name, fields.get("fingerprint_bits", DEFAULT_BITS))
    values = points if isinstance(points, Bits) else model.transform.normalisation.apply(points)
    return [f"{name or 'bit'}_{bit}" for bit in range(points.shape[1])], values


def strongest(tests: Markers, group: int, fdr: float) -> tuple[Ints, Ints]:
    """A cluster's higher markers and its lower ones, by effect size. One that differs without spread comes first."""
    difference = tests.mean[group] - tests.mean_others[group]
    order = np.argsort(-np.nan_to_num(np.abs(tests.effect_size[group]), nan=np.inf), kind="stable")
    order = order[tests.fdr[group, order] <= fdr]
    return order[difference[order] >= 0], order[difference[order] < 0]


def _heatmap_rows(spec: Characterize, tests: Markers, views: list[str] | None) -> list[int]:
    """Each cluster's listed markers that are higher or, if it has none, lower. The clusters take turns."""
    by_cluster = []
    for group in range(len(tests.fdr)):
        higher, lower = strongest(tests, group, spec.fdr)
        by_cluster.append(in_turns(higher if len(higher) else lower, views, spec.top_markers).tolist())
    in_order = (feature for turn in zip_longest(*by_cluster) for feature in turn if feature is not None)
    return list(dict.fromkeys(in_order))[:_HEATMAP_ROWS]


def _heat(features: list[str], points: _Values, rows: list[int], groups: Groups, subject: Subject) -> Heat:
    tested = np.flatnonzero(groups.tested >= 0)
    items = tested[thinned([groups.tested[tested]], MOST_CELLS)]
    columns = np.array(rows, np.int64)
    if isinstance(points, Normalised):
        values = points.part(items, columns)
    else:
        values = (points[items].unpack() if isinstance(points, Bits) else points[items])[:, columns]
    return Heat(
        [features[row] for row in rows],
        np.array(groups.numbers)[groups.tested[items]],
        z_scores(values).T.astype(np.float32, order="C"),
        [subject.ids[item] for item in items],
        {name: [cells[item] for item in items] for name, cells in subject.joined.columns.items()},
    )
