"""The known classes of an ensemble job's items, from annotation columns."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.ensemble import check_names
from consensa.wording import listing
from consensa_analysis.annotations import columns
from consensa_analysis.annotations.join import Cells, join
from consensa_analysis.compounds import activity
from consensa_analysis.compounds.activity import Hits
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.kinds.ensemble.sources import Sources
from consensa_engine.arrays import Array
from consensa_engine.ensemble.actives import ACTIVE, INACTIVE, UNTESTED, Classes

_MOST_CLASSES = 1000
_NAMED_AS_CLASSES = re.compile("class|activ|target|label|type", re.IGNORECASE)


@dataclass(frozen=True)
class Known:
    columns: list[str]
    names: list[str]
    classes: Classes


def known_classes(sources: Sources) -> Known | None:
    """Those of the columns named, or of the molecules' `activity`, or else of the columns that look like classes."""
    spec, context, items = sources.spec, sources.context, sources.items
    joined = join(context, items.ids, items.annotations, spec.annotations)
    context.warnings += joined.warnings
    if spec.classes is None and (spec.assay or spec.activity or spec.hit):
        measured = activity.activities(context, spec, context.data(spec.dataset, Molecules))
        hits = {measured.column: measured.hits} if measured and measured.hits else {}
    elif spec.classes is None:
        added = {name: cells for name, cells in joined.columns.items() if cells is not items.annotations.get(name)}
        hits = _likely(added) or _likely(joined.columns)
    else:
        check_names("classes", spec.classes, list(joined.columns))
        hits = {name: _hits(name, joined.columns[name]) for name in spec.classes}
    status = {}
    for column, each in hits.items():
        for name, row in _status(column, each).items():
            status[f"{column}: {name}" if name and len(hits) > 1 else name or column] = row
    if not status and spec.classes:
        raise InvalidInput(
            "invalid_parameter", f"`classes` names {listing(spec.classes)}, in which no item has a class."
        )
    return Known(list(hits), list(status), Classes(np.stack(list(status.values())))) if status else None


def _hits(column: str, cells: Cells) -> Hits:
    """Each item's classes, or None if it was not tested. A column of yes and no has the one class ""."""
    hits = activity.interpret(column, [activity.cleaned(cell) for cell in cells], coded=True).hits
    if hits is not None:
        return hits
    if _measured("class", cells):
        advice = "Give 1 and 0 in their place; for molecules, `activity` and `hit` set a threshold."
        raise InvalidInput("invalid_parameter", f"`classes` names {column!r}, which holds measurements. {advice}")
    return [[cell] if cell else None for cell in cells]


def _measured(column: str, cells: Cells) -> bool:
    return isinstance(columns.interpret(column, cells), columns.Numbers)


def _likely(annotations: dict[str, Cells]) -> dict[str, Hits]:
    """A column of class names that is called so; else all columns of yes and no; else the first of class names."""
    text = {name: cells for name, cells in annotations.items() if not _measured(name, cells)}
    hits = {name: _hits(name, cells) for name, cells in text.items()}
    counts = {name: Counter(label for classes in each if classes for label in classes) for name, each in hits.items()}
    flags = [name for name in hits if counts[name].keys() == {""}]
    named = [name for name, count in counts.items() if 1 < len(count) <= min(_MOST_CLASSES, 2 * count.total() / 3)]
    chosen = [name for name in named if _NAMED_AS_CLASSES.search(name)][:1] or flags or named[:1]
    return {name: hits[name] for name in chosen}


def _status(column: str, hits: Hits) -> dict[str, Array]:
    actives: dict[str, list[int]] = {}
    for item, classes in enumerate(hits):
        for name in classes or []:
            actives.setdefault(name, []).append(item)
    if len(actives) > _MOST_CLASSES:
        raise InvalidInput(
            "invalid_parameter", f"Column {column!r} has {len(actives):,} classes; the limit is {_MOST_CLASSES:,}."
        )
    blank = np.where([classes is None for classes in hits], UNTESTED, INACTIVE).astype(np.int8)
    status = {name: blank.copy() for name in sorted(actives)}
    for name, row in status.items():
        row[actives[name]] = ACTIVE
    return status
