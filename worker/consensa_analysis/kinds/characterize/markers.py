"""The markers of a job's clusters, among all of its dataset's features."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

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
from consensa_analysis.preparation.clustered import clustered_table, feature_views
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.preparation.views import feature_name
from consensa_analysis.report.figures.style import evenly
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Array, Flags, Floats, Ints, Singles
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.ratio import ratio
from consensa_engine.sparse.markers import find_sparse_markers
from consensa_engine.sparse.normalised import Normalised
from consensa_engine.statistics.markers import Markers, find_bit_markers, find_markers

MARKED = "markers"
"""The artifact's name."""

FIGURES = ("effect_size", "auc", "mean", "mean_others", "p_value", "fdr")
HEATMAP_ROWS, _HEATMAP_COLUMNS = 50, 1000
_CLEAR_FDR = 0.05
_Values = Floats | Normalised | Bits


@dataclass(frozen=True)
class Heat:
    """The strongest markers over an even sample of the items, cluster by cluster."""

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


def mark(spec: Characterize, context: Context, model: Model, groups: Groups) -> Marked | None:
    """None if the dataset has no features."""
    if not (named_points := _features(spec, context, model)):
        return None
    (features, points), k = named_points, len(groups.numbers)

    def columns(start: int, stop: int) -> Array:
        """Corrected and logged as in the job, but neither filled in nor scaled. Bits come one at a time."""
        if isinstance(points, Bits):
            return points.words[:, start // 64, np.newaxis] >> np.uint64(start % 64) & np.uint64(1)
        return points.columns(start, stop) if isinstance(points, Normalised) else points[:, start:stop]

    views = feature_views(context, model)
    if isinstance(points, Bits):
        tests = find_bit_markers(points, groups.labels, k, spec.test)
    elif isinstance(points, Normalised):
        tests = find_sparse_markers(points, groups.labels, k, spec.test)
    elif views:
        tests = _by_view(points, views, groups.labels, k, spec.test)
    else:
        tests = find_markers(columns, len(features), groups.labels, k, spec.test)
    genes = gene_names(spec, context, model)
    used = _used(spec, context, model, len(features))
    return Marked(features, used, tests, _heat(features, columns, tests, groups, views), views, genes)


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


def _heatmap_rows(tests: Markers, k: int, views: list[str] | None) -> list[int]:
    """Each cluster's highest features. Its lowest fill in only where there are too few of those."""
    each = min(10, HEATMAP_ROWS // k)
    level = 1 if views is None else _CLEAR_FDR  # A view of noise is given no turn.
    by_cluster = [[in_turns(side, views, each) for side in strongest(tests, group, level)] for group in range(k)]
    rows = dict.fromkeys(feature for higher, _ in by_cluster for feature in higher[:each].tolist())
    if len(rows) < 2 * k:
        rows |= dict.fromkeys(feature for _, lower in by_cluster for feature in lower[:each].tolist())
    return list(rows)[:HEATMAP_ROWS]


def _heat(
    features: list[str], columns: Callable[[int, int], Array], tests: Markers, groups: Groups, views: list[str] | None
) -> Heat:
    rows = _heatmap_rows(tests, len(groups.numbers), views)
    items = np.argsort(groups.tested, kind="stable")[np.count_nonzero(groups.tested < 0) :]
    items = items[evenly(len(items), _HEATMAP_COLUMNS)]
    values = np.reshape([columns(row, row + 1)[items, 0] for row in rows], (-1, len(items))).T
    means, deviations = moments(values)
    scores = ratio(values - means, deviations)
    clusters = np.array(groups.numbers)[groups.tested[items]]
    return Heat([features[row] for row in rows], clusters, scores.T.astype(np.float32, order="C"))
