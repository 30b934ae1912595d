"""A new table in the model's own features: by their names, in their units, and with their detection limits."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.assign import Conversion, check_overlap
from consensa.schemas.feature_names import pair_features, split_unit
from consensa.schemas.units import power_of_ten
from consensa.wording import counted, listing
from consensa_analysis.data.gene_sets import keys_of
from consensa_analysis.data.table import Limit, Table
from consensa_analysis.jobs.context import Context
from consensa_engine.arrays import Floats
from consensa_engine.numeric.moments import moments


@dataclass(frozen=True)
class Aligned:
    values: Floats
    """(new items, the training table's features); NaN where missing."""
    missing: list[str]
    """The features that the model uses and the new table lacks."""
    extra: list[str]
    renamed: dict[str, str]
    """The new table's spelling of each of the model's features, where the two differ."""
    conversions: list[Conversion]


def align(context: Context, old: Table, new: Table, used: list[str], by_gene: bool = False) -> Aligned:
    """`used` are the features that reach the model's distances. What is wrong with another one stops nothing.

    `by_gene` is for a cohort that will be standardised: features also pair by their genes, and units do not matter.
    """
    _check_unnamed(old.features, new.features)
    new = _with_annotated_features(new, old.features)
    pairs = pair_features(old.features, new.features)
    if by_gene and len(pairs) < len(old.features):
        pairs |= _paired_by_gene(old, new, pairs)
    check_overlap(used, pairs, new.features, new.ids)
    columns = {name: column for column, name in enumerate(new.features)}
    sources = np.array([columns[pairs[name]] if name in pairs else -1 for name in old.features])
    values = new.values.take(sources, axis=1)
    values[:, sources < 0] = np.nan
    conversions = [] if by_gene else _conversions(context, old, new, pairs, set(used))
    if conversions or new.limits:
        places = {name: column for column, name in enumerate(old.features)}
        for conversion in conversions:
            values[:, places[conversion.feature]] *= conversion.factor
        _take_models_limits(context, old, new, pairs, {each.feature: each.factor for each in conversions}, values)
    if old.cofactors and new.cofactors and not by_gene:
        _take_models_cofactors(old, new, pairs, values)
    paired = set(pairs.values())
    if extra := [name for name in new.features if name not in paired]:
        context.warn(f"Ignored {counted(len(extra), 'feature')} that the model does not have: {listing(extra)}.")
    renamed = {name: spelling for name, spelling in pairs.items() if name != spelling}
    return Aligned(values, [name for name in used if name not in pairs], extra, renamed, conversions)


def _paired_by_gene(old: Table, new: Table, paired: dict[str, str]) -> dict[str, str]:
    """For the model's features that are not yet `paired`. Of several new ones for a gene, the highest on average."""
    by_gene: dict[str, str] = {}
    for position in np.argsort(moments(new.values)[0], kind="stable").tolist():
        feature = new.features[position]
        by_gene |= dict.fromkeys(keys_of(feature, new.gene_names.get(feature)), feature)
    wanted = ((name, keys_of(name, old.gene_names.get(name))) for name in old.features if name not in paired)
    return {name: by_gene[key] for name, keys in wanted for key in reversed(keys) if key in by_gene}


def _check_unnamed(old: list[str], new: list[str]) -> None:
    """Columns without a header are named by their place, so after a missing one all would be mismatched."""
    if len(old) != len(new) and all(name == f"V{n}" for names in (old, new) for n, name in enumerate(names, 1)):
        raise InvalidInput(
            "missing_features",
            f"The model has {len(old):,} unnamed features and the dataset {len(new):,}, so they cannot be matched. "
            "Give the same columns in the same order, or name them in both.",
        )


def _with_annotated_features(table: Table, wanted: list[str]) -> Table:
    """Take back the numeric annotations that are `wanted`: in a few rows, a measurement can pass for a code."""
    if not table.annotations:
        return table
    paired, columns = pair_features(wanted, table.features), {}
    for name in pair_features([name for name in wanted if name not in paired], list(table.annotations)).values():
        with suppress(ValueError):
            columns[name] = np.array([cell or "nan" for cell in table.annotations[name]], np.float64)
    if not columns:
        return table
    values = np.column_stack([table.values, *columns.values()])
    return replace(table, features=[*table.features, *columns], values=values)


def _conversions(context: Context, old: Table, new: Table, pairs: dict[str, str], used: set[str]) -> list[Conversion]:
    """Refuses units that no power of ten converts, and warns of those that only one side states."""
    conversions, clashes, unchecked = [], dict[str, str](), []
    stating = pairs if old.units or new.units else {name: other for name, other in pairs.items() if name != other}
    for name, spelling in stating.items():
        wanted, given = _unit_of(old, name), _unit_of(new, spelling)
        if not (wanted and given):
            if (wanted or given) and name in used:
                unchecked.append(f"{name}: {wanted or given}")
        elif (power := power_of_ten(given, wanted)) is None:
            if name in used:
                clashes[name] = f"{name[:60]!r} is in {given[:30]}, and the model's in {wanted[:30]}"
        elif power:
            conversions.append(Conversion(feature=name, unit=given, model_unit=wanted, factor=10.0**power))
    if clashes:
        shown = "; ".join(list(clashes.values())[:5]) + (f"; and {len(clashes) - 5:,} more" if len(clashes) > 5 else "")
        message = f"Units differ by more than a metric prefix: {shown}. Send the values in the model's units."
        raise InvalidInput("unit_mismatch", message, features=list(clashes))
    if unchecked:
        context.warn(
            f"For {counted(len(unchecked), 'feature')}, the model or the dataset states no unit, so both were taken "
            f"to be in the other's: {listing(unchecked)}."
        )
    return conversions


def _unit_of(table: Table, feature: str) -> str | None:
    return table.units.get(feature) or split_unit(feature)[1]


def _take_models_cofactors(old: Table, new: Table, pairs: dict[str, str], values: Floats) -> None:
    """Change `values` to the model's arcsinh, since each FCS file's cofactors follow its own noise."""
    for column, name in enumerate(old.features):
        wanted, given = old.cofactors.get(name), new.cofactors.get(pairs.get(name, ""))
        if wanted and given and wanted != given:
            values[:, column] = np.arcsinh(np.sinh(values[:, column]) * given / wanted)


def _take_models_limits(
    context: Context, old: Table, new: Table, pairs: dict[str, str], factors: dict[str, float], values: Floats
) -> None:
    """Change `values` so that a result such as `<LOD` owes nothing to the other samples of its plate."""
    features = {spelling: name for name, spelling in pairs.items()}
    columns = {name: column for column, name in enumerate(old.features)}
    recorded = {(limit.feature, limit.above): limit.value for limit in old.limits}
    taken = []
    for limit in (limit for limit in new.limits if len(limit.items) and limit.feature in features):
        name = features[limit.feature]
        extreme = float((np.fmax if limit.above else np.fmin).reduce(old.values[:, columns[name]]))
        stand_in = limit.share * recorded.get((name, limit.above), extreme)
        cells = limit.items, columns[name]
        values[cells] = _with_stand_in(values[cells], limit, factors.get(name, 1), stand_in)
        taken.append(f"{name}: {stand_in:g}")
    if taken:
        context.warn(f"In the end, censored values that state no limit took the model's: {listing(taken)}.")


def _with_stand_in(values: Floats, limit: Limit, factor: float, stand_in: float) -> Floats:
    """The plate's own stand-in is exchanged for the model's, in the part of each value that it made up."""
    mixed = values + limit.weights * (stand_in - factor * limit.share * limit.value)
    return np.where(limit.weights == 1, stand_in, mixed)
