import numpy as np
import pytest

from consensa_engine.consensus.landmarks import choose_landmarks
from consensa_engine.numeric.pca import principal_components
from consensa_engine.preprocess.automatic import Named, complete
from consensa_engine.preprocess.fitting import fit_transform
from consensa_engine.preprocess.rare_axes import with_rare_axes
from consensa_engine.space import Space


def main_patterns(n_items, noise=None):
    """Items that vary in 25 of 300 features, which is more than the components can hold."""
    rng = np.random.default_rng(0)
    return (noise or np.random.Generator.standard_normal)(rng, (n_items, 300)) * np.where(np.arange(300) < 25, 2, 1)


def added_axes(points):
    return with_rare_axes(principal_components(points, 20), points.__getitem__, len(points)).axes[20:]


def test_groups_that_the_components_miss_get_axes_and_then_landmarks():
    points = main_patterns(6000)
    points[:20, 100:116] += 5
    points[20:40, 200:216] -= 5
    points[:, :20] *= 1.2
    fitted = fit_transform(points, complete(points, Named(), reduce=True).steps)
    axes = fitted.transform.components.axes
    assert np.abs(fitted.points[:40, :20]).mean() < 1.5 * np.abs(fitted.points[40:, :20]).mean()
    np.testing.assert_allclose(axes @ axes.T, np.eye(22), atol=1e-9)
    landmarks = choose_landmarks(Space(fitted.points, "cosine"), 1250, 0, None)
    groups = sorted(landmarks.items[group].tolist() for group in landmarks.roles.rare_groups)
    assert groups == [list(range(20)), list(range(20, 40))]


@pytest.mark.parametrize(
    "noise",
    [None, lambda rng, shape: rng.standard_t(3, shape), lambda rng, shape: np.log1p(rng.poisson(0.1, shape))],
    ids=["normal", "heavy tails", "counts"],
)
def test_noise_gets_none(noise):
    assert not len(added_axes(main_patterns(4000, noise)))


def test_nor_do_items_that_lie_far_out_each_by_itself():
    points = main_patterns(4000)
    points[:30] *= 3
    assert not len(added_axes(points))
