"""Similarity network fusion as snfpy's manual runs it: its defaults, and k by the eigengap."""

import snf
from sklearn.cluster import spectral_clustering
from sklearn.utils import check_array


def _check_array(values, force_all_finite=True, **options):
    """snfpy 0.2.2 calls it by a name that scikit-learn has since changed."""
    return check_array(values, ensure_all_finite=force_all_finite, **options)


snf.compute.check_array = _check_array


def fused_labels(views):
    """For arrays of (items, features) with the items in one order."""
    network = snf.snf(snf.make_affinity(list(views), K=20, mu=0.5), K=20)
    return spectral_clustering(network, n_clusters=snf.get_n_clusters(network)[0], random_state=0)
