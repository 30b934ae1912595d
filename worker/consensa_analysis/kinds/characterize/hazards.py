"""Hazard ratios of the clusters, adjusted for covariates."""

from dataclasses import dataclass

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.characterize import Characterize
from consensa.schemas.meaning import Cox, Hazard
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import Classes, Numbers, Unusable
from consensa_analysis.annotations.join import Cells
from consensa_analysis.kinds.characterize.columns import read_column
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.statistics.cox import fit_cox, likelihood_ratio_p

_MOST_CLASSES = 50
_EVENTS_PER_TERM = 5
"""With fewer, the ratios and their intervals are not to be trusted."""

Covariates = dict[str, Classes | Numbers]


@dataclass(frozen=True)
class _Term:
    name: str
    level: str | None
    reference: str | None
    values: Floats


def read_covariates(spec: Characterize, columns: dict[str, Cells]) -> Covariates:
    """Each is read as it is when it is tested by itself. One that cannot be read is refused."""
    covariates: Covariates = {}
    for name in dict.fromkeys(spec.covariates):
        column = read_column(spec, name, columns[name])
        if isinstance(column, Classes) and len(column.levels) > _MOST_CLASSES:
            column = Unusable(f"It has more than {_MOST_CLASSES} classes.")
        if isinstance(column, Unusable):
            raise _unfit(name, column.reason)
        covariates[name] = column
    return covariates


def cox_model(
    clusters: Ints, times: Floats, events: Floats, covariates: Covariates, reference: int | None, time_column: str
) -> Cox | None:
    """None if the complete items have no event, or are all in one cluster.

    Parameters
    ----------
    clusters
        Each item's number, or -1.
    times, events
        NaN where unknown. An event is 1.
    covariates
        An item that lacks one is left out.
    reference
        The cluster that the others are compared with; by default the largest that has an event.
    time_column
        Its name, for messages.
    """
    complete = (clusters > 0) & ~np.isnan(times + events)
    for column in covariates.values():
        complete &= column.codes >= 0 if isinstance(column, Classes) else ~np.isnan(column.values)
    clusters, times, happened = clusters[complete], times[complete], events[complete] == 1
    if not happened.any() or np.ptp(clusters) == 0:
        return None
    if reference is not None and reference not in clusters:
        message = f"`reference_cluster` {reference} has no item with {time_column!r} and every covariate."
        raise InvalidInput("invalid_parameter", message)
    reference = reference or _largest_with_an_event(clusters, happened)
    others = [cluster for cluster in np.unique(clusters).tolist() if cluster != reference]
    of_clusters = [_Term("cluster", str(cluster), str(reference), 1.0 * (clusters == cluster)) for cluster in others]
    adjusting = [term for name, column in covariates.items() for term in _terms(name, column, complete, happened)]
    terms = [*of_clusters, *adjusting]
    design = np.column_stack([term.values for term in terms])
    fit, reduced = fit_cox(design, times, happened), fit_cox(design[:, len(others) :], times, happened)
    telling = {
        term.name for term, redundant in zip(adjusting, fit.redundant[len(others) :], strict=True) if not redundant
    }
    for name in covariates:
        if name not in telling:
            where = f"Among the items with {time_column!r}"
            raise _unfit(name, f"{where} it is constant, or follows from the clusters or others.")
    figures = zip(np.exp(fit.coefficients), *fit.interval(), fit.p_values, strict=True)
    hazards = [
        Hazard(
            term=term.name,
            level=term.level,
            reference=term.reference,
            **dict(zip(("hazard_ratio", "lower", "upper", "p_value"), map(number, values), strict=True)),
        )
        for term, values in zip(terms, figures, strict=True)
    ]
    p_value = number(likelihood_ratio_p(fit, reduced))
    return Cox(covariates=list(covariates), n_items=len(times), events=happened.sum(), p_value=p_value, hazards=hazards)


def cox_warnings(endpoint: str, n_items: int, cox: Cox | None) -> list[str]:
    """For a model with covariates. `n_items` have the endpoint."""
    if cox is None:
        return [f"There is no Cox model of {endpoint!r}: too few items have every covariate."]
    warnings = []
    if lacking := n_items - cox.n_items:
        warnings.append(f"The Cox model of {endpoint!r} leaves out {counted(lacking, 'item')} lacking a covariate.")
    if cox.events < _EVENTS_PER_TERM * len(cox.hazards):
        warnings.append(
            f"The Cox model of {endpoint!r} has {counted(cox.events, 'event')} for {len(cox.hazards)} terms, "
            "so its hazard ratios are unreliable."
        )
    return warnings


def hazard_sentence(endpoint: str, cox: Cox) -> str:
    """For the summary."""
    of_clusters = [hazard for hazard in cox.hazards if hazard.term == "cluster"]
    ratios = [
        f"cluster {hazard.level} {hazard.hazard_ratio:.2f} ({hazard.lower:.2f} to {hazard.upper:.2f})"
        if hazard.hazard_ratio and hazard.upper
        else f"cluster {hazard.level} without a finite estimate"
        for hazard in of_clusters[:5]
    ]
    adjusted = f", adjusted for {listing(cox.covariates)}" if cox.covariates else ""
    more = f" and {len(of_clusters) - 5} more" if len(of_clusters) > 5 else ""
    test = "" if cox.p_value is None else f"; {p_phrase(cox.p_value)}"
    return (
        f"Hazard ratios for {endpoint!r} against cluster {of_clusters[0].reference}{adjusted}: "
        f"{', '.join(ratios)}{more}{test}."
    )


def _terms(name: str, column: Classes | Numbers, complete: Flags, happened: Flags) -> list[_Term]:
    """Classes are compared with the first in order, as in R, unless that has no event."""
    if isinstance(column, Numbers):
        return [_Term(name, None, None, column.values[complete])]
    codes = column.codes[complete]
    reference = codes[happened].min()
    others = [code for code in np.unique(codes) if code != reference]
    return [_Term(name, column.levels[code], column.levels[reference], 1.0 * (codes == code)) for code in others]


def _largest_with_an_event(clusters: Ints, happened: Flags) -> int:
    return int((np.bincount(clusters) * (np.bincount(clusters, happened) > 0)).argmax())


def _unfit(name: str, reason: str) -> InvalidInput:
    return InvalidInput("invalid_covariate", f"{name!r} cannot be one of the `covariates`. {reason}")
