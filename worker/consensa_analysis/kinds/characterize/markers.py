"""The markers of a job's clusters, among all of its dataset's features."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from consensa.kinds.characterize import Characterize, Marker
from consensa.schemas.clustering import DEFAULT_BITS
from consensa_analysis.data.model import Model
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.characterize.groups import Groups
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.report.figures.style import evenly
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Array, Flags, Floats, Ints, Singles
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.ratio import ratio
from consensa_engine.statistics.markers import Markers, find_bit_markers, find_markers

MARKED = "markers"
"""The artifact's name."""

FIGURES = ("effect_size", "auc", "mean", "mean_others", "p_value", "fdr")
HEATMAP_ROWS, _HEATMAP_COLUMNS = 50, 1000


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

    def marker(self, group: int, cluster: int, feature: int) -> Marker:
        figures = {name: number(getattr(self.tests, name)[group, feature]) for name in FIGURES}
        return Marker(
            cluster=cluster, feature=self.features[feature], used_in_clustering=bool(self.used[feature]), **figures
        )


def mark(spec: Characterize, context: Context, model: Model, groups: Groups) -> Marked | None:
    """None if the dataset has no features."""
    if not (named_points := _features(spec, context, model.dataset)):
        return None
    (features, points), k = named_points, len(groups.numbers)
    if not isinstance(points, Bits):
        points = model.transform.normalisation.apply(points)

    def columns(start: int, stop: int) -> Array:
        """Corrected and logged as in the job, but neither filled in nor scaled. Bits come one at a time."""
        if isinstance(points, Bits):
            return points.words[:, start // 64, np.newaxis] >> np.uint64(start % 64) & np.uint64(1)
        return points[:, start:stop]

    if isinstance(points, Bits):
        tests = find_bit_markers(points, groups.labels, k, spec.test)
    else:
        tests = find_markers(columns, len(features), groups.labels, k, spec.test)
    used = np.isin(np.arange(len(features)), model.transform.used(len(features)))
    return Marked(features, used, tests, _heat(features, columns, tests, groups))


def _features(spec: Characterize, context: Context, dataset: str) -> tuple[list[str], Floats | Bits] | None:
    type = context.dataset(dataset).type
    if type == "table":
        table = context.data(dataset, Table)
        return table.features, table.values
    if type != "molecules":
        return None
    fields = context.job(spec.job).spec
    name = fields.get("fingerprint")
    points = fingerprints(context.data(dataset, Molecules), name, fields.get("fingerprint_bits", DEFAULT_BITS))
    return [f"{name or 'bit'}_{bit}" for bit in range(points.shape[1])], points


def strongest(tests: Markers, group: int, fdr: float) -> tuple[Ints, Ints]:
    """A cluster's higher markers and its lower ones, by effect size. One that differs without spread comes first."""
    difference = tests.mean[group] - tests.mean_others[group]
    order = np.argsort(-np.nan_to_num(np.abs(tests.effect_size[group]), nan=np.inf), kind="stable")
    order = order[tests.fdr[group, order] <= fdr]
    return order[difference[order] >= 0], order[difference[order] < 0]


def _heatmap_rows(tests: Markers, k: int) -> list[int]:
    """Each cluster's highest features. Its lowest fill in only where there are too few of those."""
    each = min(10, HEATMAP_ROWS // k)
    by_cluster = [strongest(tests, group, 1) for group in range(k)]
    rows = dict.fromkeys(feature for higher, _ in by_cluster for feature in higher[:each].tolist())
    if len(rows) < 2 * k:
        rows |= dict.fromkeys(feature for _, lower in by_cluster for feature in lower[:each].tolist())
    return list(rows)[:HEATMAP_ROWS]


def _heat(features: list[str], columns: Callable[[int, int], Array], tests: Markers, groups: Groups) -> Heat:
    rows = _heatmap_rows(tests, len(groups.numbers))
    items = np.argsort(groups.tested, kind="stable")[np.count_nonzero(groups.tested < 0) :]
    items = items[evenly(len(items), _HEATMAP_COLUMNS)]
    values = np.reshape([columns(row, row + 1)[items, 0] for row in rows], (-1, len(items))).T
    means, deviations = moments(values)
    scores = ratio(values - means, deviations)
    clusters = np.array(groups.numbers)[groups.tested[items]]
    return Heat([features[row] for row in rows], clusters, scores.T.astype(np.float32, order="C"))
