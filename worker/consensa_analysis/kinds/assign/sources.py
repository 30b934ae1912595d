"""Matching new items to a model of any source: one dataset, several views, or a mixed table."""

from dataclasses import replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.assign import Assign
from consensa.schemas.feature_names import pair_features
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.features import Aligned, align
from consensa_analysis.kinds.assign.frozen import Frozen
from consensa_analysis.kinds.assign.matching import Matched, are_usable, match
from consensa_analysis.preparation.mixed import cells_of, coded_table, column_codes, feature_columns, unknown_levels
from consensa_analysis.preparation.view_join import check_ids, join_views
from consensa_analysis.preparation.views import about_view, feature_name
from consensa_engine.arrays import Ints
from consensa_engine.preprocess.fusion import NEIGHBOURS, Block, completed


def match_items(spec: Assign, context: Context, frozen: Frozen) -> Matched:
    """The training items and the new ones, under the model's frozen preprocessing."""
    if frozen.model.views:
        return _views(spec, context, frozen)
    if frozen.model.codings:
        return _mixed(spec, context, frozen)
    needs_positive = frozen.is_nmf and not spec.standardize
    if needs_positive and (context.dataset(spec.dataset).facts.minimum or 0) < 0:
        filename = context.dataset(spec.dataset).filename
        raise InvalidInput(
            "negative_values", f"The model is an NMF of values from 0 up, but {filename} has negative ones."
        )
    return match(spec, context, frozen)


def _views(spec: Assign, context: Context, frozen: Frozen) -> Matched:
    """A view that an item lacks, or lacks over half of, is filled from the nearest training items."""
    assert spec.views
    model = frozen.model
    old = join_views({name: frozen.storage.data(view.dataset, Table) for name, view in model.views.items()})
    tables = {name: context.data(id, Table) for name, id in spec.views.items()}
    check_ids(tables)
    ids = list(dict.fromkeys(id for table in tables.values() for id in table.ids))
    positions = {id: position for position, id in enumerate(ids)}
    trained, blocks, gaps, aligned = [], [], [], {}
    for name, view in model.views.items():
        components, items = view.transform.components, np.empty(0, np.int64)
        assert components
        features = np.empty((0, len(components.mean)))
        missing = np.ones((len(ids), len(components.mean)), np.bool_)
        if name in tables:
            matched = _one_view(spec, context, frozen, name, old.rows[name])
            items = np.array([positions[id] for id in matched.ids], np.int64)[matched.usable]
            training, features = np.asarray(matched.training), np.asarray(matched.points)[matched.usable]
            missing[items] = False if matched.gaps is None else matched.gaps[matched.usable]
            aligned[name] = matched.features
        else:
            training = view.transform.before_pca.apply(frozen.storage.data(view.dataset, Table).values[old.rows[name]])
        trained.append(Block(old.items[name], training, components))
        blocks.append(Block(items, features, components))
        gaps.append(missing)
    usable = ~np.all([block.lacking(len(ids)) for block in blocks], axis=0)
    _warn_of_lacking(context, frozen, ids, blocks)
    training, points = completed(trained, len(old.ids)), completed(blocks, len(ids), trained)
    filled = np.hstack(gaps)
    widths = [block.features.shape[1] for block in blocks]
    lacking = np.repeat([block.lacking(len(ids)) for block in blocks], widths, axis=0).T
    unfilled = np.where(lacking, 0, points) if lacking.any() else None
    return Matched(old.ids, training, ids, points, filled.sum(axis=1), usable, _merged(aligned), filled, unfilled)


def _one_view(spec: Assign, context: Context, frozen: Frozen, name: str, rows: Ints) -> Matched:
    """As if the view were a model by itself. `rows` are those of its training table that hold values."""
    assert spec.views
    of_view = replace(context, warnings=[])
    with about_view(name):
        matched = match(spec.model_copy(update={"dataset": spec.views[name]}), of_view, frozen.view(name), rows)
    context.warnings += [f"{name}: {warning}" for warning in of_view.warnings]
    return matched


def _warn_of_lacking(context: Context, frozen: Frozen, ids: list[str], blocks: list[Block]) -> None:
    weights = np.array([block.components.explained.sum() for block in blocks])
    for name, block, share in zip(frozen.model.views, blocks, weights / weights.sum(), strict=True):
        if lacking := [ids[item] for item in np.flatnonzero(block.lacking(len(ids)))]:
            context.warn(
                f"The view {name!r}, which has {share:.0%} of the model's weight, is lacking for "
                f"{counted(len(lacking), 'item')}: {listing(lacking)}. The {NEIGHBOURS} nearest training items stood "
                "in for it."
            )


def _merged(by_view: dict[str, Aligned | None]) -> Aligned:
    """How the features of all the views were matched, each under its view's name."""
    merged = Aligned(np.empty((0, 0)), [], [], {}, [])
    for view, aligned in by_view.items():
        assert aligned
        merged.missing.extend(feature_name(view, name) for name in aligned.missing)
        merged.extra.extend(feature_name(view, name) for name in aligned.extra)
        merged.renamed.update({feature_name(view, name): spelling for name, spelling in aligned.renamed.items()})
        merged.conversions.extend(
            each.model_copy(update={"feature": feature_name(view, each.feature)}) for each in aligned.conversions
        )
    return merged


def _mixed(spec: Assign, context: Context, frozen: Frozen) -> Matched:
    """Ranges and levels are the training table's. A level that it never had counts as a missing value."""
    model = frozen.model
    old, given = frozen.training(Table), context.data(spec.dataset, Table)
    new, aligned = _in_models_columns(context, frozen, old, given)
    for coding in model.codings:
        if coding.type != "number" and (unknown := unknown_levels(coding, cells_of(new, coding.name))):
            context.warn(f"The model has never seen {listing(unknown)} in {coding.name!r}, and took that for missing.")
    gaps = np.isnan(column_codes(new, model.codings))
    if incomplete := [new.ids[item] for item in np.flatnonzero(gaps.any(axis=1))]:
        where = f"There are missing values in {counted(len(incomplete), 'item')}: {listing(incomplete)}."
        if frozen.steps.impute == "none":
            raise InvalidInput("missing_values", f"{where} The model's `preprocess.impute` is none.", ids=incomplete)
        context.warn(f"{where} Each was filled from the training items.")
    training, points = (model.transform.apply(coded_table(table, model.codings).values) for table in (old, new))
    imputed, filled = gaps.sum(axis=1), gaps[:, feature_columns(model.codings)]
    return Matched(old.ids, training, new.ids, points, imputed, are_usable(imputed, gaps.shape[1]), aligned, filled)


def _in_models_columns(context: Context, frozen: Frozen, old: Table, new: Table) -> tuple[Table, Aligned]:
    """The new table under the model's names, and its numbers in the model's units."""
    codings = frozen.model.codings
    names, columns = [coding.name for coding in codings], [*new.features, *new.annotations]
    pairs = pair_features(names, columns)
    missing = [name for name in names if name not in pairs]
    if 2 * len(missing) > len(names):
        raise InvalidInput(
            "missing_features",
            f"The dataset lacks {len(missing):,} of the model's {len(names):,} columns: {listing(missing)}. "
            f"Columns are matched by name, and its own are {listing(columns)}.",
            features=missing,
        )
    context.used_columns.update(pairs.values())
    numbers = [each.name for each in codings if each.type == "number" and pairs.get(each.name) in new.features]
    measured = [new.features.index(pairs[name]) for name in numbers if name in old.features]
    features, values, conversions = list[str](), np.empty((len(new.ids), 0)), []
    if measured:
        features = [name for name in numbers if name in old.features]
        part = replace(new, features=[pairs[name] for name in features], values=new.values[:, measured], annotations={})
        aligned = align(context, old, part, features)
        values, conversions = aligned.values[:, [old.features.index(name) for name in features]], aligned.conversions
    text: dict[str, Cells] = {name: cells_of(new, column) for name, column in pairs.items() if name not in features}
    extra = [name for name in new.features if name not in pairs.values()]
    renamed = {name: spelling for name, spelling in pairs.items() if name != spelling}
    return Table(new.ids, features, values, text), Aligned(values, missing, extra, renamed, conversions)
