"""The gene that each feature measures."""

from consensa.errors import InvalidInput
from consensa.kinds.characterize import Characterize
from consensa.wording import listing
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.model import Model
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.readers.gene_names import gene_names_among


def gene_names(spec: Characterize, storage: Storage, model: Model) -> list[str | None] | None:
    """For each of the job's features: by `gene_names`, or else by its own file. None if no feature has one."""
    if model.codings or storage.dataset(model.dataset).type != "table":
        return None
    datasets = [view.dataset for view in model.views.values()] or [model.dataset]
    tables = [storage.data(dataset, Table) for dataset in datasets]
    ids = [feature for table in tables for feature in table.features]
    given = _uploaded(storage, spec.gene_names, ids) if spec.gene_names else {}
    names = [given.get(feature) or table.gene_names.get(feature) for table in tables for feature in table.features]
    return names if any(names) else None


def _uploaded(storage: Storage, dataset: str, features: list[str]) -> dict[str, str]:
    """From annotations with a row for each feature: the column that is named like genes' names, or the only one."""
    table = storage.data(dataset, Table)
    columns: dict[str, Cells] = table.annotations | table.features_as_text()
    names = gene_names_among(table.ids, columns)
    if not names and len(columns) == 1:
        names = {id: name for id, name in zip(table.ids, *columns.values(), strict=True) if name}
    if not names:
        raise InvalidInput(
            "unknown_column",
            f"`gene_names` needs a column named like symbol or gene_name. It has {listing(list(columns), 20)}.",
        )
    if names.keys().isdisjoint(features):
        raise InvalidInput(
            "no_shared_ids",
            f"No id of `gene_names` ({listing(table.ids, 3)}) names a feature ({listing(features, 3)}).",
        )
    return names
