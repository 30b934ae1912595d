"""Choosing the items of a subset: by the clusters of an earlier job, and by annotations."""

import math
from collections import defaultdict
from typing import Any, cast

from consensa.errors import InvalidInput
from consensa.schemas.comparisons import OPERATORS
from consensa.schemas.subsets import Condition, ItemSubset, item_datasets
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import Unusable, as_classes, as_numbers
from consensa_analysis.annotations.join import Cells, join, rows_of
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.stored_items import items_in
from consensa_analysis.preparation.view_join import check_ids, merged_columns
from consensa_analysis.subsets.narrowed import all_ids


def choose_items(spec: ItemSubset, context: Context) -> list[str]:
    """The ids that the spec's `within` and `where` leave, in the dataset's order."""
    fields = dict(spec)
    if views := fields.get("views"):  # A part of the ids would no longer look like row numbers.
        check_ids({name: context.data(id, Table) for name, id in views.items()})
    ids = all_ids(context, fields)
    tests = [_in_clusters(spec, context, ids)] if spec.within else []
    if spec.where:
        tests += _meeting_conditions(spec, context, ids)
    chosen = [id for id, *passes in zip(ids, *tests, strict=True) if all(passes)]
    if not chosen:
        raise InvalidInput("empty_subset", f"There is no item {subset_phrase(spec)}.")
    return chosen


def subset_phrase(spec: ItemSubset) -> str:
    """Such as `in cluster 1 of job X, with age>=60`."""
    parts = []
    if spec.within:
        numbers = " or ".join(map(str, sorted(set(spec.within_clusters))))
        parts.append(f"in cluster {numbers} of job {spec.within}")
    if spec.where:
        parts.append(f"with {', '.join(spec.where)}")
    return ", ".join(parts)


def _in_clusters(spec: ItemSubset, context: Context, ids: list[str]) -> list[bool]:
    earlier = cast(Any, context.result(str(spec.within)))
    present, wanted = set(earlier.clusters), set(spec.within_clusters)
    if absent := sorted(wanted - present):
        known = ", ".join(map(str, sorted(present))) if len(present) <= 20 else f"{min(present)} to {max(present)}"
        raise InvalidInput(
            "unknown_cluster", f"`within_clusters` has {absent[0]}, but the clusters of job {spec.within} are {known}."
        )
    if set(ids).isdisjoint(earlier.ids):
        raise InvalidInput(
            "no_shared_ids",
            f"No item of the job `within` ({listing(earlier.ids, 3)}) is in the dataset ({listing(ids, 3)}).",
        )
    pairing = rows_of(ids, earlier.ids, "items of the job `within`")
    members = {id for id, cluster in zip(earlier.ids, earlier.clusters, strict=True) if cluster in wanted}
    if lacking := [id for id in pairing.mismatches.without_items if id in members]:
        context.warn(f"The dataset lacks {counted(len(lacking), 'item')} of `within_clusters`: {listing(lacking)}.")
    return [id in members for id in ids]


def _meeting_conditions(spec: ItemSubset, context: Context, ids: list[str]) -> list[list[bool]]:
    """For each condition, the items that meet it. The values that one column may equal make one condition."""
    holders = [items_in(context, dataset) for dataset in item_datasets(dict(spec))]
    item_columns = merged_columns(ids, [(holder.ids, holder.annotations) for holder in holders])
    columns = join(context, ids, item_columns, spec.annotations).columns
    spec.check_conditions(list(columns))
    tests, allowed = [], defaultdict[str, set[str]](set)
    for condition in spec.conditions:
        cells = columns[condition.column]
        if condition.sign == "=":
            allowed[condition.column] |= _spellings(condition, cells)
        elif condition.sign == "!=":
            barred = {None, *_spellings(condition, cells)}
            tests.append([cell not in barred for cell in cells])
        else:
            tests.append(_compared(condition, cells))
    for name in dict.fromkeys(condition.column for condition in spec.conditions):
        if unknown := [id for id, cell in zip(ids, columns[name], strict=True) if cell is None]:
            context.warn(f"Left out {counted(len(unknown), 'item')} with no value for {name!r}: {listing(unknown)}.")
    return tests + [[cell in values for cell in columns[name]] for name, values in allowed.items()]


def _spellings(condition: Condition, cells: Cells) -> set[str]:
    """The cells that equal the condition's value, as text or as a number. A value that no item has is refused."""
    column = as_classes([condition.value, *cells])
    equal = {cell for cell, code in zip(cells, column.codes[1:], strict=True) if cell and code == column.codes[0]}
    if not equal:
        raise InvalidInput(
            "unknown_value",
            f"`where`: no item has {condition.value!r} for {condition.column!r}. "
            f"Its values are {listing(as_classes(cells).levels, 20)}.",
        )
    return equal


def _compared(condition: Condition, cells: Cells) -> list[bool]:
    column = as_numbers(cells)
    if isinstance(column, Unusable):
        raise InvalidInput("invalid_parameter", f"`where` compares {condition.column!r} with a number. {column.reason}")
    compare, limit = OPERATORS[condition.sign], float(condition.value)
    return [not math.isnan(value) and compare(value, limit) for value in column.values.tolist()]
