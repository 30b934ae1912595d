"""Several views of the same items, each prepared by its own scale, as one set of points."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess, Preprocessed
from consensa.schemas.study import StudySpec, in_view
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import Cells, join
from consensa_analysis.data.model import FrozenView
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.errors import coded_errors
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.batches import batch_warnings
from consensa_analysis.preparation.tables import Prepared, prepare_table
from consensa_analysis.preparation.view_join import (
    ViewJoin,
    check_ids,
    check_linked,
    join_views,
    mismatch_warnings,
    with_values,
)
from consensa_analysis.subsets.features import listed_features
from consensa_engine.arrays import Floats, Ints
from consensa_engine.preprocess.automatic import has_one_main_axis
from consensa_engine.preprocess.fusion import Block, Weighed, completed, completed_at_random, side_by_side, weigh
from consensa_engine.preprocess.recognise import recognise
from consensa_engine.preprocess.thinning import thinned
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.evening import at_one_depth

_FEWEST_ITEMS = 3
_SLIGHT_WEIGHT = 0.1
"""An item whose views have less of the weight than this is placed by little more than chance."""


@dataclass(frozen=True)
class PreparedView:
    """One view. Its `table` and `prepared` cover the items that have it."""

    name: str
    dataset: Dataset
    table: Table
    prepared: Prepared
    weighed: Weighed
    block: Block
    judged: Block
    """`block` as the verdict tests it: counts are thinned to one depth."""

    @property
    def frozen(self) -> FrozenView:
        return FrozenView(self.dataset.id, self.weighed.transform)


@dataclass(frozen=True)
class Fused:
    """The views, and how their items were joined."""

    views: list[PreparedView]
    joined: ViewJoin

    @property
    def weights(self) -> Floats:
        """Each view's share of the joint variance."""
        weights = np.array([view.weighed.weight for view in self.views])
        return np.asarray(weights / weights.sum())


def fuse(storage: Storage, spec: StudySpec[Any]) -> Fused:
    """Join the spec's views, and prepare and weigh each."""
    assert spec.views
    datasets = {name: storage.dataset(id) for name, id in spec.views.items()}
    tables = {name: storage.data(id, Table) for name, id in spec.views.items()}
    check_ids(tables)
    joined = join_views(tables)
    for name, rows in joined.rows.items():
        if len(rows) < _FEWEST_ITEMS:
            message = f"The view {name!r} has values for {counted(len(rows), 'item')}, and needs {_FEWEST_ITEMS}."
            raise InvalidInput("too_few_items", message)
    check_linked(joined)
    columns = join(storage, joined.ids, joined.annotations, spec.annotations).columns

    def prepare_view(name: str) -> PreparedView:
        items, table = joined.items[name], with_values(tables[name], joined.rows[name])
        annotations = {column: [cells[item] for item in items] for column, cells in columns.items()}
        with about_view(name):
            prepared = _prepared(table, _steps(spec, name, table), annotations, listed_features(storage, spec, table))
            weight = (spec.view_weights or {}).get(name)
            return PreparedView(name, datasets[name], table, prepared, *_weighed(table, prepared, items, weight))

    return Fused(parallel_map(prepare_view, tables), joined)


@contextmanager
def about_view(name: str) -> Iterator[None]:
    """Have an error say which view it is about."""
    try:
        with coded_errors():
            yield
    except InvalidInput as error:
        raise in_view(name, error) from error


def _steps(spec: StudySpec[Any], name: str, table: Table) -> Preprocess:
    """ComBat is for measurements. Flags such as mutations are corrected only if their own steps ask for it."""
    steps = spec.steps_of(name)
    if steps.batch and name not in (spec.view_preprocess or ()) and recognise(table.values) == "scores":
        return steps.model_copy(update={"batch": None})
    return steps


def _prepared(table: Table, steps: Preprocess, annotations: dict[str, Cells], listed: Ints | None) -> Prepared:
    prepared = prepare_table(table, steps, "euclidean", False, annotations, "view", listed)
    components = prepared.transform.components
    if components is None or not components.explained[0] > 0:
        raise InvalidInput("constant_features", "No feature varies among its items. Leave the view out.")
    return prepared


def _weighed(table: Table, prepared: Prepared, items: Ints, weight: float | None) -> tuple[Weighed, Block, Block]:
    assert prepared.before_pca
    judged = features = prepared.before_pca.coordinates()
    if (depths := prepared.depths) is not None:
        if prepared.measurement in ("counts", "sparse_counts"):
            space, depths = thinned(lambda rows, used: table.values[np.ix_(rows, used)], depths, prepared.transform, 0)
            judged = space.coordinates()
        judged = at_one_depth(judged, depths)
    weighed = weigh(prepared.transform, features, judged, weight)
    components = weighed.transform.components
    assert components
    block, tested = (Block(items, (each - each.mean(axis=0)) / weighed.unit, components) for each in (features, judged))
    return weighed, block, tested


def joint_points(fused: Fused) -> Prepared:
    """As in one wide table, items are compared by direction if any view was reduced and no axis outweighs the rest."""
    views, n = fused.views, len(fused.joined.ids)
    transform = side_by_side([view.weighed.transform for view in views], [len(view.table.features) for view in views])
    components = transform.components
    assert components
    features = completed([view.block for view in views], n)
    points = components.project(features)
    judged = completed_at_random([view.judged for view in views], n, np.random.default_rng(0))
    reduced = any(len(view.block.components.axes) < view.block.features.shape[1] for view in views)
    by_size = replace(components, explained=np.sort(components.explained)[::-1])
    by_direction = reduced and not has_one_main_axis(by_size, n)
    weights = ", ".join(f"{view.name} {weight:.0%}" for view, weight in zip(views, fused.weights, strict=True))
    joining = f"Joined the views' {points.shape[1]} components, weighted {weights}"
    joining += ", and scaled each item to length 1." if by_direction else "."
    record = Preprocessed(
        n_features=points.shape[1],
        scale="none",
        imputed=sum(view.prepared.record.imputed for view in views),
        steps=[*(f"{view.name}: {' '.join(view.prepared.record.steps)}" for view in views), joining],
        summary=" ".join([*(f"{view.name}: {view.prepared.record.summary}" for view in views), joining]),
        features=[feature_name(view.name, feature) for view in views for feature in view.prepared.record.features],
    )
    space = Space(points, "cosine" if by_direction else "euclidean")
    return Prepared(space, transform, record, Space(features, "euclidean"), judged=Space(judged, "euclidean"))


def feature_name(view: str, feature: str) -> str:
    """Among the features of all the views."""
    return f"{view}: {feature}"


def view_warnings(fused: Fused) -> list[str]:
    warnings = mismatch_warnings(fused.joined)
    weight_known = np.zeros(len(fused.joined.ids))
    for view, weight in zip(fused.views, fused.weights, strict=True):
        weight_known[view.block.items] += weight
        warnings += [f"{view.name}: {warning}" for warning in (*view.dataset.warnings, *view.prepared.record.repairs)]
        warnings += batch_warnings(view.prepared.record.batch)
        if not view.weighed.stands_out and weight < _SLIGHT_WEIGHT / len(fused.views):
            warnings.append(
                f"The features of {view.name!r} vary together no more than noise does, so the view has next to no "
                "weight. To make it count, name it in `view_weights`."
            )
    if guessed := [fused.joined.ids[item] for item in np.flatnonzero(weight_known < _SLIGHT_WEIGHT)]:
        warnings.append(
            f"The items {listing(guessed)} have only views of little weight, so their clusters are guesses."
        )
    return warnings
