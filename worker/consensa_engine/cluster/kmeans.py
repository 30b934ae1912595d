"""k-means, with the centre that suits the metric.

Under euclidean the centre is the mean; under pearson, spearman and cosine, the mean of the standardised rows;
under hamming and jaccard, the mean in the space where those are squared distances; under manhattan, the median.
"""

from consensa.algorithms import TRAITS, coordinates_are_faster
from consensa_engine.cluster import hartigan, lloyd, medians
from consensa_engine.cluster.method import Fitter, Method
from consensa_engine.distances.bits import Bits
from consensa_engine.space import Space


def fitter(space: Space, method: Method) -> Fitter:
    """Lloyd's method on the points, or Hartigan's on the distances; under manhattan, then refined by medians."""
    means = lloyd.fitter(space, method) if works_on_coordinates(space) else hartigan.fitter(space, method)
    return medians.refining(means, space) if space.metric == "manhattan" and not space.given else means


def works_on_coordinates(space: Space) -> bool:
    """Whether k-means reads the points, and never the distance matrix."""
    if space.given or isinstance(space.points, Bits) or space.metric not in TRAITS["kmeans"].coordinate_metrics:
        return False
    return coordinates_are_faster(len(space), space.n_features)
