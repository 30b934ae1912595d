"""What is worth knowing of a table before any job runs on it."""

import numpy as np

from consensa.datasets import Contents, DatasetType, Facts, Orientation
from consensa.value_warnings import CONSTANT_FEATURES, DUPLICATE_ITEMS, OUTLYING_ITEMS
from consensa.wording import counted, listing, shape_phrase
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.numeric.oddities import equal_by_chance, looks_like_counts, outlying, twins, two_valued
from consensa_engine.runtime.threads import in_blocks

FEWEST_GENES = 100
"""A table with fewer rows is never suspected of being genes × samples."""
_MOST_NAMED = 100


def describe(
    table: Table,
    type: DatasetType,
    items: Orientation | None,
    counts: dict[str, int] | None = None,
    id_column: str | None = None,
) -> Contents:
    """A dense table's summary, facts and warnings. `counts` are the reader's, to which more are added."""
    values, (n, width) = table.values, table.values.shape
    low, high, gaps, least, most = _extremes(values)
    twin = twins(values)
    copies = np.flatnonzero(twin != np.arange(n))
    has_features = type == "table"
    if has_features:
        copies = copies[~equal_by_chance(values, copies)]
    constant = (least == most) & has_features & (n > 1)
    facts = common_facts(table, low, high, constant, twin, copies, counts or {})
    facts.n_missing = int(gaps.sum())
    facts.incomplete_items = _first_flagged(table.ids, gaps)
    facts.empty_items = _first_flagged(table.ids, gaps == width)
    facts.empty_features = _first_flagged(table.features, np.isnan(least))
    if gaps.any():
        facts.n_complete_features = width - int(np.isnan(values.min(axis=0)).sum())
    if has_features and facts.minimum is not None and facts.maximum is not None:
        facts.binary_features = [table.features[i] for i in two_valued(values, least, most)]
        facts.raw_counts = looks_like_counts(values, facts.minimum, facts.maximum)
        if (far := _outlying_at_any_depth(values, low, high)).any():
            facts.outlying_items, facts.counts["outlying_items"] = _first_flagged(table.ids, far), int(far.sum())
    return contents_of_table(table, type, items, facts, id_column, int(np.count_nonzero(gaps)))


def common_facts(
    table: Table | SparseTable,
    low: Floats,
    high: Floats,
    constant: Flags,
    twin: Ints,
    copies: Ints,
    counts: dict[str, int],
) -> Facts:
    """Those that dense and sparse tables have alike.

    `low` and `high` are each item's extremes, and `constant` marks features. `twin` has for each item the first that
    is equal to it, and `copies` are the later ones that deserve a look.
    """
    ids, is_empty = table.ids, np.isnan(low).all()
    tally = {
        "constant_features": int(constant.sum()),
        "duplicate_items": len(copies),
        "even_text": even_text(table.annotations),
    }
    return Facts(
        n_distinct=int((twin == np.arange(len(ids))).sum()),
        minimum=None if is_empty else float(np.nanmin(low)),
        maximum=None if is_empty else float(np.nanmax(high)),
        counts=counts | {name: count for name, count in tally.items() if count},
        constant_items=_first_flagged(ids, low == high),
        zero_items=_first_flagged(ids, (low == 0) & (high == 0)),
        n_complete_features=len(table.features),
        constant_features=_first_flagged(table.features, constant),
        duplicate_items=[(ids[twin[item]], ids[item]) for item in copies[:_MOST_NAMED]],
    )


def _outlying_at_any_depth(values: Floats, low: Floats, high: Floats) -> Flags:
    """Jobs correct amounts for depth or loading, so in such a table an item must stand out after that too."""
    far = outlying(values, low, high)
    if not far.any():
        return far
    # These load numba, which most uploads can do without.
    from consensa_engine.preprocess.depth import fit_depth
    from consensa_engine.preprocess.recognise import AMOUNTS, items_are_like_genes, recognise

    if recognise(values) not in AMOUNTS or items_are_like_genes(values):
        return far
    return far & outlying(values, low, high, fit_depth(values, "total").size_factors(values))


def _first_flagged(names: list[str], flags: Array) -> list[str]:
    return [names[position] for position in np.flatnonzero(flags)[:_MOST_NAMED]]


def contents_of_table(
    table: Table | SparseTable,
    type: DatasetType,
    items: Orientation | None,
    facts: Facts,
    id_column: str | None,
    n_incomplete: int = 0,
) -> Contents:
    """With the warnings that follow from the facts."""
    n, width = len(table.ids), len(table.features)
    what = shape_phrase(n, items, width) if type == "table" else f"{type.capitalize()} of {counted(n, 'item')}"
    return Contents(
        type=type,
        n_items=n,
        n_features=width,
        items=items,
        summary=f"{what}, starting with {listing(table.ids[:3])}.",
        id_column=id_column,
        first_ids=table.ids[:10],
        first_features=table.features[:10],
        annotations=list(table.annotations),
        facts=facts,
        warnings=_warnings(facts, n * width, n_incomplete),
    )


def even_text(annotations: dict[str, list[str | None]]) -> int:
    """The greatest length that all the filled cells of one column share, as aligned sequences do; 0 if none."""
    lengths = (set(map(len, filter(None, cells))) for cells in annotations.values())
    return max((sizes.pop() for sizes in lengths if len(sizes) == 1), default=0)


def _extremes(values: Floats) -> tuple[Floats, Floats, Ints, Floats, Floats]:
    """Each item's least and greatest value and missing cells, then each feature's least and greatest value."""
    n, width = values.shape

    def block(start: int, stop: int) -> tuple[Array, ...]:
        # NumPy reduces quickly only along long runs of memory.
        part = np.asarray(values[start:stop], order="F" if width < 64 else "C")
        low, high = part.min(axis=1), part.max(axis=1)
        if not np.isnan(low).any():
            return low, high, np.zeros(len(part), np.int64), part.min(axis=0), part.max(axis=0)
        low, high, least, most = (pick.reduce(part, axis=axis) for axis in (1, 0) for pick in (np.fmin, np.fmax))
        return low, high, np.isnan(part).sum(axis=1), least, most

    low, high, gaps, least, most = zip(*in_blocks(block, n, max(32, 2**17 // width)), strict=True)
    return np.concatenate(low), np.concatenate(high), np.concatenate(gaps), np.fmin.reduce(least), np.fmax.reduce(most)


def _warnings(facts: Facts, cells: int, incomplete: int) -> list[str]:
    """Each must be one that `value_warnings.is_about_values` knows."""
    warnings, counts = [], facts.counts
    if facts.n_missing:
        share = f"({facts.n_missing / cells:.1%})"
        missing = counted(facts.n_missing, f"value {share} is", f"values {share} are")
        warnings.append(f"{missing} missing, in {counted(incomplete, 'item')}.")
    if facts.empty_items:
        warnings.append(f"The items {listing(facts.empty_items)} have no values.")
    if facts.constant_features:
        first = listing(facts.constant_features[:5])
        warnings.append(f"{CONSTANT_FEATURES} ({counts['constant_features']:,}): {first}.")
    if facts.duplicate_items:
        original, copy = facts.duplicate_items[0]
        warnings.append(
            f"{DUPLICATE_ITEMS} ({counts['duplicate_items']:,}): {listing([original, copy])} have the same values."
        )
    if facts.outlying_items:
        warnings.append(
            f"{OUTLYING_ITEMS} ({counts['outlying_items']:,}), which may take clusters of their own: "
            f"{listing(facts.outlying_items[:5])}."
        )
    return warnings
