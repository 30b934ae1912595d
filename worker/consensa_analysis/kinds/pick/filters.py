"""The items that a pick job's filters bar, and why."""

from collections.abc import Callable

import numpy as np

from consensa.kinds.pick import Pick
from consensa.schemas.comparisons import OPERATORS
from consensa.schemas.filters import Filter, check_filters, parse_filter
from consensa_analysis.compounds.activity import cleaned, interpret
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.stored_items import items_in

_STEP = 20_000
"""Structures between two reports of progress."""


def failures(spec: Pick, context: Context, advance: Callable[[int], None]) -> dict[int, str]:
    """By position, each barred item's first failure. PAINS are sought last, among the items that pass the rest."""
    data, filters = items_in(context, spec.dataset), [parse_filter(text) for text in spec.filters]
    smiles = data.smiles if isinstance(data, Molecules) else None
    columns = [*data.annotations, *(data.features if isinstance(data, Table) else [])]
    check_filters(filters, columns, has_structures=smiles is not None)
    barred: dict[int, str] = {}
    for each in filters:
        if each.name in columns:
            barred = _on_column(each, data, context) | barred
    computed = [each for each in filters if each.name not in columns]
    for start in range(0, len(data.ids), _STEP):
        step = range(start, min(start + _STEP, len(data.ids)))
        if smiles and computed:
            barred |= _on_properties(computed, {item: smiles[item] for item in step if item not in barred})
        if smiles and spec.exclude_pains:
            barred |= _on_pains({item: smiles[item] for item in step if item not in barred})
        advance(len(step))
    return dict(sorted(barred.items()))


def _on_column(test: Filter, data: Table | Molecules, context: Context) -> dict[int, str]:
    """An empty cell fails. A bound such as `>95` passes only if every value beyond it would."""
    if test.name not in data.annotations:
        assert isinstance(data, Table)
        values = data.values[:, data.features.index(test.name)]
        failing = np.flatnonzero(~OPERATORS[test.sign](values, test.limit)).tolist()
        return {item: test.failure("missing" if np.isnan(values[item]) else f"{values[item]:g}") for item in failing}
    cells = [cleaned(cell) for cell in data.annotations[test.name]]
    passed = interpret(test.name, cells, f"{test.sign}{test.limit!r}").hits or []
    if undecided := passed.count(None):
        context.warn(f"Barred {undecided:,} of the items, whose {test.name!r} is missing or does not settle {test}.")
    return {item: test.failure(cells[item] or "missing") for item, passes in enumerate(passed) if not passes}


def _on_properties(tests: list[Filter], smiles: dict[int, str]) -> dict[int, str]:
    from consensa_engine.chem.properties import properties

    barred = {}
    rows = properties(list(smiles.values()), [test.name.lower() for test in tests])
    for item, values in zip(smiles, rows, strict=True):
        for test, value in zip(tests, values, strict=True):
            if not OPERATORS[test.sign](value, test.limit):
                barred[item] = test.failure(f"{value:.5g}")
                break
    return barred


def _on_pains(smiles: dict[int, str]) -> dict[int, str]:
    from consensa_engine.chem.properties import pains_alerts

    alerts = pains_alerts(list(smiles.values()))
    return {item: f"PAINS {alert}" for item, alert in zip(smiles, alerts, strict=True) if alert}
