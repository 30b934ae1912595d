"""The table that a finished job clustered, for the jobs and files that build on it."""

from typing import Any

import numpy as np

from consensa.wording import listing
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.model import Model
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.mixed import coded_table
from consensa_analysis.preparation.stored_items import items_in
from consensa_analysis.preparation.view_join import join_views
from consensa_analysis.preparation.views import feature_name


def clustered_table(storage: Storage, model: Model) -> Table:
    """The values that `model.transform` applies to.

    That is the dataset itself; or a mixed table's columns as numbers; or the normalised features of all the views
    side by side, with NaN where an item lacks a view.
    """
    if not model.views:
        table = storage.data(model.dataset, Table)
        return coded_table(table, model.codings) if model.codings else table
    tables = {name: storage.data(view.dataset, Table) for name, view in model.views.items()}
    joined = join_views(tables)
    features = [feature_name(name, feature) for name, table in tables.items() for feature in table.features]
    values, start = np.full((len(joined.ids), len(features)), np.nan), 0
    for name, table in tables.items():
        normalised = model.views[name].transform.normalisation.apply(table.values[joined.rows[name]])
        values[joined.items[name], start : start + len(table.features)] = normalised
        start += len(table.features)
    return Table(joined.ids, features, values, joined.annotations)


def clustered_items(storage: Storage, model: Model) -> tuple[list[str], dict[str, Cells]]:
    """The ids of a finished job's items, and those of their own columns that did not go into the clusters."""
    if model.views:
        joined = join_views({name: storage.data(view.dataset, Table) for name, view in model.views.items()})
        return joined.ids, joined.annotations
    items, used = items_in(storage, model.dataset), {coding.name for coding in model.codings}
    return items.ids, {name: cells for name, cells in items.annotations.items() if name not in used}


def feature_views(storage: Storage, model: Model) -> list[str] | None:
    """The view of each feature of `clustered_table`; None for a job without views."""
    widths = {name: storage.dataset(view.dataset).n_features for name, view in model.views.items()}
    return [name for name, width in widths.items() for _ in range(width)] or None


def files_phrase(storage: Storage, fields: dict[str, Any]) -> str:
    """The name of the file that holds the items of a job with these parameters, or the names of its views."""
    views = list(fields.get("views") or ())
    if not views:
        return storage.dataset(fields["dataset"]).filename
    return f"the {'view' if len(views) == 1 else 'views'} {listing(views)}"
