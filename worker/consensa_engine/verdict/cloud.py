"""The items as a cloud in a few leading axes, where many references cost little."""

from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.distances.embedding import CORRELATIONS, centred, on_sphere
from consensa_engine.numeric.pca import double_centred
from consensa_engine.space import Space
from consensa_engine.verdict.axes import AXES, above_noise, dequantised, leading, upright

SQUARED_ALREADY = (*CORRELATIONS, "jaccard", "hamming")
"""Metrics that are themselves squared Euclidean distances between some points."""
_FEW_FEATURES, _MOST_FEATURES = 20, 2000
_MOST = 0.8


@dataclass(frozen=True)
class Rays:
    """The rows before a correlation scaled them to length 1: their mean and spread along each axis, and
    each row's squared length outside the axes."""

    mean: Floats
    spread: Floats
    outside: Floats


@dataclass(frozen=True)
class Cloud:
    points: Floats
    """(items, axes), centred, with the widest axis first and of unit variance."""
    tables: tuple[Floats, ...] = ()
    """The measured features behind it, centred. Distances have none, nor have bits, which no transformation
    makes normal. Under a correlation the rows come twice, scaled to length 1 and not, since the scaling can
    make groups of a gradient."""
    rays: Rays | None = None
    views: "tuple[Cloud, ...]" = ()
    """Under a correlation: the items seen in ways that do not crowd them into poles, where valleys must show too.
    If one axis dominates, the rows scaled by their length across it alone, which evens out the items' scales too.
    For a few skewed amounts, their cube roots, since a skewed row points along whichever feature is largest."""
    signal: int = AXES
    """The axes after so many hold only noise, which would tilt the cuts and blur their valleys."""

    @property
    def is_flat(self) -> bool:
        """Whether a few factors are nearly all there is: three axes hold 80% of the variance, or five of ten 93%."""
        variances = self.points.var(axis=0)
        shares = np.cumsum(variances) / variances.sum()
        return bool(shares[:3].max() >= _MOST or (len(shares) == AXES and shares[4] >= 0.93))

    @property
    def is_plane_in_noise(self) -> bool:
        """Whether two axes hold four fifths of the variance that is left once each loses that of the narrowest."""
        variances = self.points.var(axis=0)
        variances -= variances.min()
        return bool(variances[:2].sum() >= _MOST * variances.sum())


def metric_cloud(space: Space, rng: np.random.Generator) -> Cloud | None:
    """The leading principal coordinates of the space's own metric.

    None if the items are all equal, or if uploaded distances are far from Euclidean both as they are and as
    their square roots: no cloud of points then stands for them, so no reference can.
    """
    if space.metric in ("manhattan", "chebyshev") and 0 < space.n_features <= AXES and not space.given:
        # The axes can hold the features as they are; these metrics' own coordinates would only bend them.
        space = Space(space.points, "euclidean")
    cloud = _principal_cloud(space, rng)
    if cloud and _has_few_skewed_amounts(space):
        roots = _principal_cloud(Space(np.cbrt(space.coordinates()), space.metric), rng)
        return replace(cloud, views=(*cloud.views, roots)) if roots else cloud
    return cloud


def _has_few_skewed_amounts(space: Space) -> bool:
    """Whether a correlation compares few features, none negative, and most with a skewness over ½ on its sphere."""
    if space.metric not in ("pearson", "cosine") or space.n_features > _FEW_FEATURES:
        return False
    values = space.coordinates()
    rows = centred(on_sphere(values, space.metric))[0]
    skewed = (rows**3).mean(axis=0) > rows.std(axis=0) ** 3 / 2
    return bool(values.min() >= 0 and skewed.mean() > 0.5)


def _principal_cloud(space: Space, rng: np.random.Generator) -> Cloud | None:
    matrix = space.distances.matrix
    if not matrix.any():
        return None
    for power in (2, 1) if space.points is None else (1,) if space.metric in SQUARED_ALREADY else (2,):
        products = double_centred(matrix.astype(np.float64) ** power)
        points, negative = leading(-products, rng)
        if space.points is not None:
            # Axes beyond the features' number show only how the metric bends the space.
            cloud = _with_features(points[:, : space.n_features], space, rng)
            return replace(cloud, signal=above_noise(-products, points, space.n_features))
        if negative < 0.25:
            return Cloud(points)
    return None


def unscaled(values: Floats, metric: str) -> Floats:
    """The rows whose directions a correlation compares, at their own lengths."""
    return values if metric == "cosine" else np.asarray(values - values.mean(axis=1, keepdims=True))


def _with_features(points: Floats, space: Space, rng: np.random.Generator) -> Cloud:
    """Add what the features say about the principal coordinates. Of a very wide table the widest features serve."""
    metric, values = space.metric, space.coordinates()
    seen = (
        on_sphere(values, metric) if metric in CORRELATIONS else 1.0 * (values != 0) if metric == "jaccard" else values
    )
    many = space.n_features > _MOST_FEATURES
    widest = np.sort(np.argsort(np.ptp(seen, axis=0))[-_MOST_FEATURES:]) if many else slice(None)
    rows = centred(np.ascontiguousarray(seen[:, widest]))[0]
    # A few rows that repeat, in features that all agree on them, are clusters and not a grid.
    copies = (space.distances.matrix == 0).sum(axis=1)
    distinct = round((1 / copies).sum())
    if distinct > space.n_features + 1 or copies.min() < max(len(points) / (2 * distinct), 2):
        points = dequantised(points, rows, rng, values[:, widest] if metric in ("pearson", "cosine") else None)
    some = values[:, :: 1 + space.n_features // 64]
    measured = metric not in ("jaccard", "hamming") and ((some > some.min(axis=0)) & (some < some.max(axis=0))).any()
    if metric not in CORRELATIONS:
        return Cloud(points, (rows,) if measured else ())
    raw = unscaled(values, metric)
    raw = raw / np.abs(raw).max()
    along = raw @ np.linalg.qr(seen.T @ points)[0]
    outside = np.maximum(np.vecdot(raw, raw) - np.vecdot(along, along), 0)
    tables = (rows, centred(raw[:, widest])[0]) if measured else ()
    rays = Rays(along.mean(axis=0), along.std(axis=0), outside)
    if space.n_features <= AXES or points.var(axis=0).sum() > 2:
        return Cloud(points, tables, rays)
    across = np.sqrt(outside + np.vecdot(along[:, 1:], along[:, 1:]) + 1e-12 * np.square(along[:, 0]))
    return Cloud(points, tables, rays, (Cloud(upright(along / across[:, np.newaxis])),))
