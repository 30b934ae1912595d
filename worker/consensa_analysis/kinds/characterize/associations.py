"""Testing each annotation against the clusters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.characterize import Categorical, Characterize, Curve, Numeric, Survival, Untested
from consensa_analysis.annotations import roles
from consensa_analysis.annotations.columns import Classes, Numbers, Unusable, as_numbers
from consensa_analysis.annotations.join import Cells
from consensa_analysis.kinds.characterize.columns import read_column
from consensa_analysis.kinds.characterize.groups import Groups
from consensa_analysis.kinds.characterize.hazards import Covariates, cox_model, read_covariates
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Ints
from consensa_engine.statistics.association import Test, compare_classes, compare_numbers
from consensa_engine.statistics.fdr import benjamini_hochberg
from consensa_engine.statistics.survival import kaplan_meier, log_rank
from consensa_engine.validity.agreement import Contingency

Tested = Categorical | Numeric | Survival

_MOST_CLASSES = 500
_NO_CONTRAST = Unusable("Its values do not vary, or are known in one cluster alone.")


def associate(spec: Characterize, groups: Groups, columns: dict[str, Cells]) -> tuple[list[Tested], list[Untested]]:
    """The tests by rising p-value, and the columns that could not be tested."""
    tested, untested = [], []
    for name, outcome in _outcomes(spec, groups, columns):
        if isinstance(outcome, Unusable):
            untested.append(Untested(annotation=name, reason=outcome.reason))
        else:
            tested.append(outcome)
    if (spec.covariates or spec.reference_cluster) and not any(isinstance(entry, Survival) for entry in tested):
        raise InvalidInput(
            "invalid_survival",
            "`covariates` and `reference_cluster` are for survival, and none could be read. "
            "Give `time_column` and `event_column`.",
        )
    for entry, fdr in zip(tested, benjamini_hochberg(np.array([entry.p_value for entry in tested])), strict=True):
        entry.fdr = float(fdr)
    return sorted(tested, key=lambda entry: entry.p_value), untested


def _outcomes(spec: Characterize, groups: Groups, columns: dict[str, Cells]) -> Iterator[tuple[str, Tested | Unusable]]:
    forced, covariates = [*spec.categorical_columns, *spec.numeric_columns], read_covariates(spec, columns)
    if not spec.time_column:
        kept = {name: columns[name] for name in forced}
        columns = roles.with_follow_up({name: cells for name, cells in columns.items() if name not in kept}) | kept
    pairs, taken = roles.survival_pairs([name for name in columns if name not in forced]), set()
    if spec.time_column and spec.event_column:
        pairs = [(spec.time_column, spec.event_column)]
    for time, event in pairs:
        outcome = _survival(spec, time, event, columns, groups, covariates)
        if isinstance(outcome, Unusable) and spec.time_column:
            raise InvalidInput(
                "invalid_survival", f"{time!r} with {event!r} cannot be read as survival. {outcome.reason}"
            )
        taken |= {time} if isinstance(outcome, Unusable) else {time, event}
        yield f"{time} with {event}", outcome
    for name, cells in columns.items():
        if name in taken:
            continue
        batch = roles.is_batch(name) if spec.batch_columns is None else name in spec.batch_columns
        column = read_column(spec, name, cells, batch)
        if isinstance(column, Classes):
            yield name, _categorical(name, column, groups.tested, batch, spec.seed)
        else:
            yield name, _numeric(name, column, groups.tested) if isinstance(column, Numbers) else column


def _common(name: str, n_items: int, test: Test) -> dict[str, Any]:
    figures = {"statistic": number(test.statistic), "p_value": test.p_value, "effect_size": number(test.effect_size)}
    return {"annotation": name, "n_items": n_items, "test": test.name, "fdr": test.p_value, **figures}


def _categorical(name: str, column: Classes, labels: Ints, batch: bool, seed: int) -> Categorical | Unusable:
    if len(column.levels) > _MOST_CLASSES:
        return Unusable(f"It has more than {_MOST_CLASSES} classes.")
    if not (test := compare_classes(labels, column.codes, np.random.default_rng(seed))):
        return _NO_CONTRAST
    table = Contingency.of(labels, column.codes)
    return Categorical(
        **_common(name, table.total, test),
        classes=column.levels,
        counts=table.dense().tolist(),
        ari=number(table.ari()),
        batch=batch,
    )


def _numeric(name: str, column: Numbers, labels: Ints) -> Numeric | Unusable:
    if not (test := compare_numbers(labels, column.values)):
        return _NO_CONTRAST
    each = [column.values[(labels == group) & ~np.isnan(column.values)] for group in range(labels.max() + 1)]
    quartiles = [np.quantile(values, np.linspace(0, 1, 5)).tolist() if len(values) else None for values in each]
    return Numeric(**_common(name, sum(map(len, each)), test), quartiles=quartiles)


def _survival(
    spec: Characterize, time: str, event: str, columns: dict[str, Cells], groups: Groups, covariates: Covariates
) -> Survival | Unusable:
    if both := [name for name in (time, event) if name in covariates]:
        message = f"{both[0]!r} is the survival itself, so it is none of the `covariates`."
        raise InvalidInput("invalid_covariate", message)
    durations, outcomes = as_numbers(columns[time]), roles.read_events(event, columns[event], spec.event_value)
    if isinstance(durations, Unusable):
        return durations
    if isinstance(outcomes, Unusable):
        return outcomes
    event_codes, event_values = outcomes
    if (durations.values < 0).any():
        return Unusable("Some times are negative.")
    censored = event_codes == 0
    if censored.any() and np.isnan(durations.values[censored]).all():
        return Unusable("No censored item has a time. The column must hold the last follow-up for them.")
    known = (groups.tested >= 0) & ~np.isnan(durations.values + event_codes)
    times, events = durations.values[known], event_codes[known] == 1
    present, labels = np.unique(groups.tested[known], return_inverse=True)
    test, expected = log_rank(labels, times, events) if len(present) > 1 else (None, np.empty(0))
    if not test:
        return Unusable("No event happens while two clusters have items at risk.")
    curves = []
    for label, group in enumerate(present):
        curve = kaplan_meier(times[labels == label], events[labels == label])
        curves.append(
            Curve(
                cluster=groups.numbers[group],
                n_items=int(curve.at_risk[0]),
                events=int(curve.events.sum()),
                expected=expected[label],
                median=number(curve.median),
                **{name: getattr(curve, name).tolist() for name in ("times", "survival", "at_risk", "censored")},
            )
        )
    clusters = np.array([*groups.numbers, -1])[groups.tested]
    cox = cox_model(clusters, durations.values, event_codes, covariates, spec.reference_cluster, time)
    common = _common(time, len(times), test)
    return Survival(**common, event_column=event, event_values=event_values, curves=curves, cox=cox)
