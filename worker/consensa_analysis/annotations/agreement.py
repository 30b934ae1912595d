"""Clusters against known classes."""

import numpy as np

from consensa.schemas.validity import Agreement
from consensa_analysis.annotations.columns import Classes, interpret
from consensa_analysis.annotations.join import Cells
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Ints
from consensa_engine.validity.agreement import Contingency


def compare_with_known(labels: Ints, annotations: dict[str, Cells]) -> list[Agreement]:
    """The clusters' agreement with each column that holds classes. Labels are from 1, and -1 is noise."""
    agreement = []
    for name, cells in annotations.items():
        if isinstance(column := interpret(name, cells), Classes):
            table = Contingency.of(np.maximum(labels, 0), column.codes)
            ari = number(table.ari())
            nmi = number(table.nmi())
            agreement.append(
                Agreement(annotation=name, n_classes=len(column.levels), n_items=table.total, ari=ari, nmi=nmi)
            )
    return agreement


def agreement_sentence(agreement: list[Agreement]) -> list[str]:
    """A line of the summary, about the closest annotation, if there is any."""
    if not agreement:
        return []
    best = max(agreement, key=lambda entry: entry.ari or 0)
    return [f"Against the known {best.annotation!r}, ARI is {best.ari or 0:.2f} and NMI {best.nmi or 0:.2f}."]
