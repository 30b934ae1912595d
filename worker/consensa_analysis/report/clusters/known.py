"""Clusters beside what is known of the items: their classes, and other annotations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import chdtrc

from consensa.schemas.validity import Agreement
from consensa_analysis.annotations.columns import Classes, Numbers, as_classes, as_numbers, interpret, words
from consensa_analysis.annotations.join import Cells
from consensa_analysis.annotations.roles import is_batch
from consensa_analysis.report.figures.colouring import Colouring, by_class, by_value, colour_offsets
from consensa_analysis.report.phrases import in_prose
from consensa_analysis.report.sampling import evenly
from consensa_analysis.report.sheets import columns_of
from consensa_analysis.report.views import Sheet, View
from consensa_engine.arrays import Ints
from consensa_engine.validity.agreement import Contingency

MOST_TRACKS = 5
MIX = "a mix of"
MOST_DESCRIBED = 6
"""The clusters that an answer describes one by one."""
LEAST_CRAMERS_V = 0.3
"""Classes that are tied less closely to the clusters do not say what those are."""
_LEVEL, _CLEAR_ARI = 0.01, 0.5
_MOSTLY = 2 / 3
_MOST_PROBED = 5000
_BARE_CLASS = re.compile(r"[\d.+-]+|.|[IV]+|yes|no|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Annotation:
    """A column of classes or, if `classes` is None, of numbers."""

    name: str
    cells: Cells
    classes: Classes | None
    colour_offset: int = 0

    def colouring(self, items: Ints) -> Colouring:
        """A class has the same colour whichever items are shown."""
        if self.classes:
            codes, levels = self.classes.codes, self.classes.levels
            counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
            return by_class(self.name, levels, codes[items], counts, self.colour_offset)
        cells = [self.cells[item] for item in items.tolist()]
        if isinstance(column := as_numbers(cells), Numbers):
            return by_value(self.name, column.values)
        classes = as_classes(cells)
        return by_class(self.name, classes.levels, classes.codes)

    def counts(self, labels: Ints) -> Contingency:
        """Rows are clusters by number, with the noise in row 0, and columns are classes."""
        assert self.classes
        return Contingency.of(np.maximum(labels, 0), self.classes.codes)


def read_annotations(columns: Mapping[str, Cells], labels: Ints) -> list[Annotation]:
    """The columns of classes, by falling agreement with the clusters; then those of numbers.

    Colours go by the columns' own order, so that a class has the same under any clustering of the items.
    A column is judged by some of its cells, since reading a million numbers as text takes a second.
    """
    probed = evenly(len(labels), _MOST_PROBED).tolist()
    classes, numbers = [], []
    for name, cells in columns.items():
        some = [cells[item] for item in probed]
        column = interpret(name, some if len(set(some)) > 2 else cells)
        if isinstance(column, Classes):
            classes.append(Annotation(name, cells, column if len(column.codes) == len(cells) else as_classes(cells)))
        elif isinstance(column, Numbers):
            numbers.append(Annotation(name, cells, None))
    offsets = colour_offsets([len(entry.classes.levels) for entry in classes if entry.classes])
    classes = [replace(entry, colour_offset=offset) for entry, offset in zip(classes, offsets, strict=True)]
    classes.sort(key=lambda annotation: -np.nan_to_num(annotation.counts(labels).ari()))
    return [*classes, *numbers]


def tracks(annotations: Sequence[Annotation], items: Ints) -> list[Colouring]:
    return [annotation.colouring(items) for annotation in annotations[:MOST_TRACKS]]


def followed(annotations: Sequence[Annotation], labels: Ints) -> Annotation | None:
    """The classes that say best what these clusters are, if any do.

    A batch, or an earlier clustering, serves only if no other does.
    """
    tables = [(entry, entry.counts(labels)) for entry in annotations[: 2 * MOST_TRACKS] if entry.classes]
    ranked = [(_may_name_clusters(entry.name), table.ari(), entry) for entry, table in tables if _is_associated(table)]
    return max(ranked, key=lambda candidate: candidate[:2])[2] if ranked else None


def make_up(annotation: Annotation, labels: Ints) -> dict[int, str]:
    """Each cluster's `share_phrase`. A cluster in which no item has a class is left out."""
    assert annotation.classes
    table, levels = annotation.counts(labels), annotation.classes.levels
    clusters, starts = np.unique(table.rows, return_index=True)
    classes, counts = np.split(table.columns, starts[1:]), np.split(table.counts, starts[1:])
    return {
        cluster: share_phrase(annotation.name, [levels[level] for level in its_classes], its_counts)
        for cluster, its_classes, its_counts in zip(clusters.tolist(), classes, counts, strict=True)
    }


def share_phrase(annotation: str, classes: Sequence[str], counts: Ints) -> str:
    """Such as `mostly ALL (46 of 47)`, or `a mix of ALL (9) and AML (8)`.

    A class that means nothing by itself, such as `2` or `yes`, follows the annotation's name.
    """
    classes = [f"{annotation} {name}" if _BARE_CLASS.fullmatch(name) else name for name in classes]
    first, *others = np.argsort(-counts, kind="stable")[:2].tolist()
    total = int(counts.sum())
    if counts[first] >= _MOSTLY * total:
        return f"{'entirely' if counts[first] == total else 'mostly'} {classes[first]} ({counts[first]:,} of {total:,})"
    parts = [f"{classes[level]} ({counts[level]:,})" for level in (first, *others)]
    if rest := total - int(counts[[first, *others]].sum()):
        parts.append(f"others ({rest:,})")
    return f"{MIX} {in_prose(parts)}"


def agreement_views(agreement: list[Agreement]) -> list[View]:
    """The result's agreement with known classes, as a table if there is any."""
    columns = partial(columns_of, agreement, *Agreement.model_fields)
    return [Sheet("agreement", "Agreement with known classes.", columns)] if agreement else []


def _may_name_clusters(name: str) -> bool:
    return not is_batch(name) and {"cluster", "clusters", "louvain", "leiden"}.isdisjoint(words(name))


def _is_associated(table: Contingency) -> bool:
    """By chi-squared and Cramér's V. A few items can match their classes well without reaching any level."""
    rows, columns = np.count_nonzero(table.row_sizes), np.count_nonzero(table.column_sizes)
    if min(rows, columns) < 2:
        return False
    margins = table.row_sizes[table.rows].astype(np.float64) * table.column_sizes[table.columns]
    phi_squared = float((table.counts.astype(np.float64) ** 2 / margins).sum() - 1)
    is_significant = chdtrc((rows - 1) * (columns - 1), table.total * phi_squared) < _LEVEL
    is_strong = phi_squared / (min(rows, columns) - 1) >= LEAST_CRAMERS_V**2
    return bool(is_significant and is_strong) or table.ari() >= _CLEAR_ARI
