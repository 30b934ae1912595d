"""Running an undersample job."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import get_args

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.undersample import BalancedClass, Clustering, Position, Undersample, UndersampleResult
from consensa.schemas.balancing import Strategy, StrategyScores
from consensa.wording import counted, listing
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.undersample.classes import Classes, classes_of, classes_of_text
from consensa_analysis.kinds.undersample.molecules import fingerprint_rows, kept_contents, label_cells
from consensa_analysis.preparation.stored_items import as_annotations, items_in, some_items
from consensa_analysis.results.balancing import against_random, sampling_of, strategy_scores
from consensa_engine.arrays import Array, Flags, Ints
from consensa_engine.balance.comparison import compare
from consensa_engine.balance.scaling import z_scorer
from consensa_engine.balance.selection import Balancer
from consensa_engine.balance.survey import Survey
from consensa_engine.learn.network import FeatureRows

KEPT = "kept"
_FEW = 5


@dataclass(frozen=True)
class Kept:
    """One entry for each kept row, in the input's order."""

    rows: Ints
    classes: Array
    clusters: Array
    """From 1; 0 in a class that is kept whole."""
    percentiles: Array
    """(2, rows): of density and of distance; NaN in a class that is kept whole."""


def run(spec: Undersample, context: Context) -> Outcome[UndersampleResult]:
    assert spec.label
    with context.stage("Preparing", 0.1):
        data = items_in(context, spec.dataset)
        classes, features = _classes_and_features(spec, context, data)
        rows = np.flatnonzero(classes.codes >= 0)
        balancer = Balancer(features, rows, classes.codes[rows], sampling_of(spec))
        smallest = int(np.bincount(balancer.classes)[-1])
        _check(spec, context, classes, smallest)
    with context.stage("Undersampling", 0.2 if spec.compare else 0.9):
        kept, by_class = _kept_by_class(balancer, classes, balancer.kept(spec.strategy))
    folds = min(spec.folds, smallest) if spec.compare else None
    comparison = _comparison(context, balancer, folds) if folds else []
    saved = None
    if spec.save:
        name = f"{PurePath(context.dataset(spec.dataset).filename).stem}-balanced"
        saved = _save(context, spec.dataset, name, balanced(data, spec.label, classes.names, kept))
    ratio = by_class[0].n_kept / smallest
    result = UndersampleResult(
        summary=_summary(spec, by_class, ratio) + ([against_random(comparison, folds)] if folds else []),
        label=spec.label,
        n_items=len(data.ids),
        n_kept=len(kept.rows),
        ratio=ratio,
        classes=by_class,
        kept=[data.ids[row] for row in kept.rows.tolist()],
        dataset=saved,
        folds=folds,
        comparison=comparison,
    )
    return Outcome(result, {KEPT: kept})


def _summary(spec: Undersample, classes: list[BalancedClass], ratio: float) -> list[str]:
    """`classes` have the largest first."""
    before = (
        f"{sum(each.n_items for each in classes):,} rows fall into {len(classes)} classes of {spec.label!r}, with the "
        f"largest {classes[0].n_items / classes[-1].n_items:,.1f} times the smallest."
    )
    n_cut = sum(each.clustering is not None for each in classes)
    if not n_cut:
        return [before, f"No class is over {spec.ratio:g} times the smallest, so every labelled row is kept."]
    after = (
        f"Kept {sum(each.n_kept for each in classes):,} rows, at {ratio:.4g}:1: "
        f"{counted(n_cut, 'class was', 'classes were')} cut by the strategy {spec.strategy!r}, and every row of the "
        "rest stays."
    )
    return [before, after]


def _save(context: Context, source: str, name: str, data: Table | Molecules) -> str:
    if isinstance(data, Table):
        return context.create_table(name, data)
    return context.create_dataset(name, kept_contents(context.dataset(source), data), data)


def _classes_and_features(spec: Undersample, context: Context, data: Table | Molecules) -> tuple[Classes, FeatureRows]:
    assert spec.label
    if isinstance(data, Table):
        classes = classes_of(data, spec.label)
        return classes, z_scorer(data.values, classes.feature)
    cells, warnings = label_cells(spec, data)
    context.warnings += [*context.dataset(spec.dataset).warnings, *warnings]
    advice = ", or say in `hit` what parts its values, such as >=7"
    return classes_of_text(cells, spec.label, advice), fingerprint_rows(spec, data)


def _check(spec: Undersample, context: Context, classes: Classes, smallest: int) -> None:
    if smallest < _FEW:
        few = f"The smallest class, {classes.names[-1]!r}, has only {smallest} of the rows"
        if spec.compare:
            raise InvalidInput("too_few_items", f"{few}; `compare` needs {_FEW}.")
        context.warn(f"{few}, and the others are cut to match it. If it is a stray label, correct it.")
    if alike := classes.lookalikes:
        context.warn(
            f"The labels {listing(alike)} count as different classes. If they mean the same, spell them alike."
        )
    if unlabelled := np.count_nonzero(classes.codes < 0):
        context.warn(f"{counted(int(unlabelled), 'row has', 'rows have')} no {spec.label!r}, and will be left out.")
    if missing := context.dataset(spec.dataset).facts.n_missing - unlabelled * (classes.feature is not None):
        context.warn(
            f"{counted(int(missing), 'missing value')} counted as the feature's mean in choosing rows. "
            "They are still missing in the balanced table."
        )


def _kept_by_class(balancer: Balancer, classes: Classes, rows: Ints) -> tuple[Kept, list[BalancedClass]]:
    codes, chosen = classes.codes[rows].astype(np.uint8), np.zeros(len(classes.codes), bool)
    kept = Kept(rows, codes, np.zeros(len(rows), np.uint8), np.full((2, len(rows)), np.nan, np.float32))
    chosen[rows] = True
    by_class = []
    for label, name in enumerate(classes.names):
        is_kept, clustering = chosen[balancer.members(label)], None
        if not is_kept.all():
            survey = balancer.survey(label)
            kept.clusters[codes == label] = survey.clusters[is_kept] + 1
            kept.percentiles[:, codes == label] = survey.percentiles[:, is_kept]
            clustering = Clustering(
                k=survey.k,
                inertia=survey.inertia,
                sizes=[len(members) for members in survey.members],
                kept_sizes=np.bincount(survey.clusters[is_kept], minlength=survey.k).tolist(),
                all_rows=_position(survey, slice(None)),
                kept_rows=_position(survey, is_kept),
            )
        by_class.append(
            BalancedClass(label=name, n_items=len(is_kept), n_kept=int(is_kept.sum()), clustering=clustering)
        )
    return kept, by_class


def _position(survey: Survey, rows: Flags | slice) -> Position:
    density, distance = survey.percentiles[:, rows].mean(axis=1)
    return Position(
        density=float(survey.density[rows].mean()),
        distance=float(survey.distance[rows].mean()),
        density_percentile=density,
        distance_percentile=distance,
    )


def _comparison(context: Context, balancer: Balancer, folds: int) -> list[StrategyScores]:
    strategies = get_args(Strategy)
    with context.stage("Comparing strategies", 0.95, folds * len(strategies)) as advance:
        scores = compare(balancer, strategies, folds, advance)
    return [strategy_scores(strategy, scores[strategy], scores["random"]) for strategy in strategies]


def balanced(data: Table | Molecules, label: str, names: list[str], kept: Kept) -> Table | Molecules:
    """The kept rows as they were. Labels that were a feature become an annotation."""
    if isinstance(data, Molecules):
        return some_items(data, kept.rows)
    table = some_items(data, kept.rows)
    if label in table.annotations:
        return table
    table = as_annotations(table, {label})
    table.annotations[label] = [names[code] for code in kept.classes.tolist()]
    return table
