import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

from consensa_engine.distances.bits import Bits
from consensa_engine.space import Space
from consensa_engine.validity.dispersion import dispersion
from consensa_engine.validity.separation import separations
from testbed.data import planted


def with_noise_and_a_singleton(n):
    points, labels = planted([n // 2, n // 3, n // 6], 7, separation=1.5, seed=n)
    labels[:3], labels[3] = -1, 3
    return points, labels


@pytest.mark.parametrize("n", [24, 1200])
@pytest.mark.parametrize(
    ("metric", "scipys"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("pearson", "correlation")]
)
def test_silhouettes_and_dunn_leave_noise_out(n, metric, scipys):
    points, labels = with_noise_and_a_singleton(n)
    partitions = np.stack([labels, np.arange(n) % 2])
    for row, found in zip(partitions, separations(Space(points, metric), partitions), strict=True):
        kept = row >= 0
        distances, same = squareform(pdist(points[kept], scipys)), np.equal.outer(row[kept], row[kept])
        assert found.widths[kept] == pytest.approx(
            metrics.silhouette_samples(distances, row[kept], metric="precomputed"), abs=1e-6
        )
        assert np.isnan(found.widths[~kept]).all()
        assert found.dunn == pytest.approx(distances[~same].min() / distances[same].max(), rel=1e-5)


@pytest.mark.parametrize("step", [1, 4])
def test_a_sample_gets_exact_silhouettes_without_a_matrix(step, monkeypatch):
    points, labels = with_noise_and_a_singleton(1200)
    (whole,) = separations(Space(points, "euclidean"), labels[np.newaxis])
    monkeypatch.delattr(Space, "distances")
    (found,) = separations(Space(points, "euclidean"), labels[np.newaxis], np.arange(0, 1200, step))
    assert found.widths[::step] == pytest.approx(whole.widths[::step], abs=1e-6, nan_ok=True)
    assert np.isfinite(found.widths).sum() == np.isfinite(whole.widths[::step]).sum()
    assert found.dunn >= whole.dunn * (1 - 1e-6)


@pytest.mark.parametrize("form", ["plain", "offset", "tiny", "bits"])
def test_indices_about_the_means_are_scikit_learns(form):
    points, labels = with_noise_and_a_singleton(120)
    if form == "bits":
        points = (np.random.default_rng(0).random((120, 150)) < 0.1 * (labels[:, np.newaxis] + 2)).astype(float)
    given = {"plain": points, "offset": points + 1e8, "tiny": points * 1e-100, "bits": Bits.pack(points)}[form]
    found, kept = dispersion(given, labels), labels >= 0
    inertia = sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in range(4))
    assert found.inertia * (1e200 if form == "tiny" else 1) == pytest.approx(inertia)
    assert found.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(points[kept], labels[kept]))
    assert found.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(points[kept], labels[kept]))


@pytest.mark.parametrize("labels", [[-1] * 6, [0] * 6, [0, 0, 0, -1, -1, -1], range(6)])
def test_a_partition_that_divides_nothing_has_no_indices(labels):
    points, labels = planted([3, 3], 2)[0], np.array(labels)
    (pairs,), means = separations(Space(points, "euclidean"), labels[np.newaxis]), dispersion(points, labels)
    assert np.isnan([pairs.silhouette, pairs.dunn, means.calinski_harabasz, means.davies_bouldin]).all()


def test_clusters_of_equal_items_have_no_spread():
    labels = np.arange(21) % 3
    found = dispersion(np.array([[0.1, 0.7], [1 / 3, 0.2], [5.3, 0.9]])[labels], labels)
    assert (found.inertia, found.davies_bouldin) == (0, 0)
    assert np.isnan(found.calinski_harabasz)
