"""`consensa.write_clusters`: a result's clusters as columns of an AnnData."""

from typing import Any

from consensa.errors import InvalidInput
from consensa.results import Result
from consensa.wording import listing

_BY_ITEM = {"item_consensus": "consensus", "confidence": "confidence", "outlier": "outlier"}
"""The results' other lists with an entry for each item, and the endings of their columns."""


def write_clusters(adata: Any, result: Result, key: str = "consensa") -> None:
    """Add the clusters to `adata.obs`, where scanpy's plots and tests find them.

    `obs[key]` is categorical, and missing for noise and for a cell that the job did not have. Where the result has
    them, `KEY_consensus`, `KEY_confidence` and `KEY_outlier` are added. `uns[key]` gets the job's summary.

    Parameters
    ----------
    adata : AnnData
        Its cells are matched to the result's ids by `obs_names`, so it may have been sorted or filtered since.
    result
        Of a clustering or of `assign`, from `consensa.run` or from a server.
    key
        The column's name.

    Examples
    --------
    >>> import anndata, consensa, numpy as np
    >>> adata = anndata.AnnData(np.random.default_rng(0).normal(size=(60, 5)))
    >>> adata.X[:20] += 10
    >>> consensa.write_clusters(adata, consensa.run(consensa.Consensus(dataset=adata)))
    >>> adata.obs["consensa"].value_counts().tolist()
    [40, 20]
    """
    import pandas as pd

    fields = dict(result)
    if not ("ids" in fields and "clusters" in fields):
        raise InvalidInput("invalid_parameter", f"A {type(result).__name__} has no cluster for each item.")
    names = _names(adata, fields["ids"])

    def by_cell(values: list[Any], dtype: str) -> Any:
        return pd.Series(values, fields["ids"], dtype).reindex(names).array

    categories = [str(cluster) for cluster in sorted(set(fields["clusters"]) - {-1})]
    labels = [None if cluster == -1 else str(cluster) for cluster in fields["clusters"]]
    adata.obs[key] = pd.Categorical(by_cell(labels, "object"), categories)
    for name, ending in _BY_ITEM.items():
        if len(fields.get(name) or []) == len(labels):
            adata.obs[f"{key}_{ending}"] = by_cell(fields[name], "boolean" if name == "outlier" else "float64")
    adata.uns[key] = {"summary": " ".join(result.summary), "job": str(result.provenance.job)}


def _names(adata: Any, ids: list[str]) -> list[str]:
    """Each cell's id in the result. Names that repeat were numbered when read, so they go by position."""
    names = [str(name) for name in adata.obs_names]
    if len(set(names)) < len(names):
        if len(names) == len(ids) and all(
            id == name or id.startswith(f"{name} (") for id, name in zip(ids, names, strict=True)
        ):
            return ids
        raise InvalidInput("duplicate_ids", "`obs_names` repeat, so only the very cells of the job can be matched.")
    if ids == [str(number) for number in range(1, len(names) + 1)] and set(ids) != set(names):
        return ids  # The job was given the matrix alone, whose rows it numbered.
    if set(names).isdisjoint(ids):
        raise InvalidInput("no_shared_ids", f"No cell ({listing(names, 3)}) is in the result ({listing(ids, 3)}).")
    return names
