"""`consensa.ConsensusClustering`: the `consensus` and `assign` kinds as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from consensa.cell_arrays import is_anndata
from consensa.errors import InvalidInput
from consensa.ids import new_id
from consensa.local import LocalInput
from consensa.preprocess import Preprocess
from consensa_analysis.data.table import Table
from consensa_analysis.library.memory import HeldDataset, MemoryStorage
from consensa_analysis.library.process import computing
from consensa_analysis.library.reading import read
from consensa_analysis.library.running import run
from consensa_analysis.readers.cells import unnamed_columns
from consensa_engine.arrays import Ints


class InvalidValue(InvalidInput, ValueError):
    """An `InvalidInput`, with its code, that is also the `ValueError` which scikit-learn's tools expect."""


class ConsensusClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Consensus clustering that chooses the number of clusters, which may be 1.

    The parameters are those of `consensa.Consensus`, and None stands for its default. Every row of `X` is an item,
    every column is a feature, and NaN is a missing value.

    Parameters
    ----------
    k : int or sequence of int, optional
        The numbers of clusters to try.
    largest_k : int, optional
        How far that range may grow.
    algorithm : str, optional
        What clusters each subsample.
    linkage : str, optional
        For hierarchical clustering.
    metric : str, optional
        The distance between items.
    preprocess : Preprocess or dict, optional
        The steps that prepare the values. `predict` repeats them as they were fitted.
    resamples : int, optional
        How many subsamples to cluster.
    item_fraction, feature_fraction : float, optional
        The share of the items, and of the features, in a subsample.
    restarts : int, optional
        For k-means: the starts in each subsample.
    route : {"exact", "sampled"}, optional
        Whether the consensus of every pair is held.
    null_references : int, optional
        Data sets without clusters to compare with. 0 turns the test off, and the most stable `k` is taken.
    level : float, optional
        Clusters are reported at a p-value up to this.
    rcsi : bool, optional
        Add M3C's RCSI for each k to the result.
    recursive : bool, optional
        Split each cluster again, until the verdict finds none.
    random_state : int or numpy.random.RandomState, optional
        The spec's `seed`. None is seed 0, so a fit is repeatable by default.
    verbose : bool, default False
        Show progress.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each item's cluster, from 0.
    n_clusters_ : int
        1 if there is no evidence of clusters.
    result_ : ConsensusResult
        The whole result, with its tables and figures. It numbers the clusters from 1.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Set when `X` has text for column names.

    References
    ----------
    Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based method for class discovery
    and visualization of gene expression microarray data. Machine Learning 52:91–118.

    Examples
    --------
    >>> import numpy as np
    >>> from consensa import ConsensusClustering
    >>> values = np.random.default_rng(0).normal(size=(60, 5))
    >>> values[:20] += 10
    >>> model = ConsensusClustering().fit(values)
    >>> model.n_clusters_
    2
    >>> model.predict([[10, 10, 10, 10, 10]]) == model.labels_[0]
    array([ True])
    """

    def __init__(
        self,
        k: int | Sequence[int] | None = None,
        *,
        largest_k: int | None = None,
        algorithm: str | None = None,
        linkage: str | None = None,
        metric: str | None = None,
        preprocess: Preprocess | Mapping[str, Any] | None = None,
        resamples: int | None = None,
        item_fraction: float | None = None,
        feature_fraction: float | None = None,
        restarts: int | None = None,
        route: str | None = None,
        null_references: int | None = None,
        level: float | None = None,
        rcsi: bool | None = None,
        recursive: bool | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.k = k
        self.largest_k = largest_k
        self.algorithm = algorithm
        self.linkage = linkage
        self.metric = metric
        self.preprocess = preprocess
        self.resamples = resamples
        self.item_fraction = item_fraction
        self.feature_fraction = feature_fraction
        self.restarts = restarts
        self.route = route
        self.null_references = null_references
        self.level = level
        self.rcsi = rcsi
        self.recursive = recursive
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the clusters. What the result warns of is issued as a `UserWarning`.

        Parameters
        ----------
        X : array-like, DataFrame, sparse matrix or AnnData of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        parameters = {name: value for name, value in self.get_params().items() if value is not None}
        del parameters["verbose"]
        seed = parameters.pop("random_state", 0)
        parameters["seed"] = int(seed) if isinstance(seed, Integral) else int(check_random_state(seed).randint(2**31))
        self.result_ = self._run("consensus", X, parameters)
        self.labels_ = _from_zero(self.result_.clusters)
        self.n_clusters_ = self.result_.k
        return self

    def predict(self, X: Any) -> Ints:
        """Place new items in the clusters, as the `assign` kind does.

        Parameters
        ----------
        X : array-like, DataFrame, sparse matrix or AnnData of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            Each item's cluster, or -1 if it cannot be measured, as when most of its values are missing.
        """
        check_is_fitted(self, "result_")
        return _from_zero(self._run("assign", X, {"model": self.result_}).clusters)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _dataset(self, X: Any, fitting: bool) -> str:
        """scikit-learn's conventions say what each row and column is, so the readers have nothing to work out."""
        if is_anndata(X):
            dataset = read(X, filename="X")
            if fitting:
                self.n_features_in_ = dataset.n_features
            return dataset.id
        values = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse=["csr", "csc"],
            dtype="numeric" if issparse(X) else np.float64,
            order="C",
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if fitting else 1,
        )
        if issparse(values):
            return read(values, filename="X", items="rows").id
        n_items, n_features = values.shape
        ids = [str(label) for label in X.index] if hasattr(X, "iloc") else []
        if len(set(ids)) < n_items:
            ids = [str(row) for row in range(1, n_items + 1)]
        features = getattr(self, "feature_names_in_", unnamed_columns(n_features))
        table, id = Table(ids, list(features), values), new_id("ds")
        with computing():
            return LocalInput.of(id, MemoryStorage({id: HeldDataset.of_table(id, "X", table)}))

    def _run(self, kind: str, X: Any, parameters: dict[str, Any]) -> Any:
        try:
            dataset = self._dataset(X, fitting=kind == "consensus")
            result: Any = run({"kind": kind, "dataset": dataset, **parameters}, progress=bool(self.verbose))
        except InvalidInput as error:
            raise InvalidValue.carrying(error.problem) from None
        for warning in result.warnings:
            warnings.warn(warning, UserWarning, stacklevel=3)
        return result


def _from_zero(clusters: list[int]) -> Ints:
    """A result numbers clusters from 1, and scikit-learn from 0. Both have -1 for none."""
    return np.maximum(np.array(clusters, np.int64) - 1, -1)
