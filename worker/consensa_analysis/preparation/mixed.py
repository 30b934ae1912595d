"""A table of numbers, categories and ordered grades, prepared for Gower's distance.

A number or a grade is divided by its range, and a category becomes an indicator for each level, worth a half. The mean
of the absolute differences is then Gower's distance, so every algorithm that takes Manhattan's serves.
"""

import re
from typing import Any, cast

import numpy as np

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.preprocess import MixedColumn, Preprocessed
from consensa.schemas.study import StudySpec
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import Numbers, as_classes, as_numbers
from consensa_analysis.annotations.join import Cells
from consensa_analysis.annotations.roles import survival_columns
from consensa_analysis.data.model import Coding
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.grades import in_order
from consensa_analysis.preparation.latent import as_continuum, latent
from consensa_analysis.preparation.tables import Prepared
from consensa_analysis.readers import names
from consensa_analysis.report.phrases import in_prose
from consensa_engine.arrays import Flags, Floats
from consensa_engine.distances.gower import gower
from consensa_engine.distances.matrix import Distances
from consensa_engine.numeric.moments import moments
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space

_MOST_LEVELS, _FEW_LEVELS = 100, 10
_NO_TRAIT = re.compile(
    r"((true|known)[ _.-]?)?(class|label|cluster|group|subtype|truth|target|outcome|batch|plate)", re.I
)
"""Columns that hold the answer, or how the items were handled."""
_LEFT_OUT = _NO_TRAIT, names.KEY, names.OWNER
_TYPES = {"number": ("number", None), "ordered": ("ordered grade", None), "category": ("category", "categories")}


def codings_of(spec: StudySpec[Any], dataset: Dataset, table: Table) -> list[Coding]:
    """The columns to compare: those named, every feature, and the annotations that hold numbers or categories."""
    ordered = spec.ordered_columns or {}
    named = [*spec.categorical_columns, *ordered]
    columns = [*table.features, *table.annotations]
    if unknown := [name for name in named if name not in columns]:
        message = f"{dataset.filename} has no column {listing(unknown)}. Its columns are {listing(columns, 20)}."
        raise InvalidInput("unknown_column", message)
    descriptions = dataset.reading.options.get("annotation_columns", []) if dataset.reading else []
    descriptions = [*descriptions, *survival_columns(columns)]
    codings = []
    for name in columns:
        if name in named:
            codings.append(_as_named(name, cells_of(table, name), ordered.get(name)))
        elif name not in table.annotations:
            codings.append(Coding(name, "number", []))
        elif name not in descriptions and not any(pattern.fullmatch(name) for pattern in _LEFT_OUT):
            codings += filter(None, [_as_it_looks(name, table.annotations[name])])
    if not codings:
        raise InvalidInput(
            "no_features",
            f"No column of {dataset.filename} holds numbers or categories. Name some in `categorical_columns`.",
        )
    return codings


def _as_named(name: str, cells: Cells, order: list[str] | None) -> Coding:
    if order is None:
        levels = as_classes(cells).levels
        if len(levels) > _MOST_LEVELS:
            message = f"The column {name!r} has {len(levels):,} values, and a category may have {_MOST_LEVELS}."
            raise InvalidInput("too_many_levels", message, features=[name])
        return Coding(name, "category", levels)
    coding = Coding(name, "ordered", order)
    if unknown := unknown_levels(coding, cells):
        message = f"The column {name!r} has {listing(unknown)}, which `ordered_columns` does not list."
        raise InvalidInput("unknown_level", message, features=[name])
    return coding


def _as_it_looks(name: str, cells: Cells) -> Coding | None:
    """None for names, dates and free text, in which most items have a value of their own.

    Whole numbers under a name such as `site` are the codes of categories.
    """
    numbers = as_numbers(cells)
    are_codes = isinstance(numbers, Numbers) and names.LABEL.fullmatch(name) and not (numbers.values % 1 > 0).any()
    if isinstance(numbers, Numbers) and not are_codes:
        return Coding(name, "number", [])
    levels = as_classes(cells).levels
    if len(levels) > _FEW_LEVELS and not are_codes:
        words = [level for level in levels if not isinstance(as_numbers([level]), Numbers)]
        if 2 * len(words) < len(levels):
            message = f"The column {name!r} holds numbers, but also {listing(words)}. Leave such cells empty."
            raise InvalidInput("not_a_number", message, features=[name])
    n_known = len(cells) - cells.count(None)
    if len(levels) > min(_MOST_LEVELS, max(_FEW_LEVELS, 2 * n_known // 3)) or len(levels) == n_known > 3:
        return None
    order = None if are_codes else in_order(levels)
    return Coding(name, "ordered", order) if order else Coding(name, "category", levels)


def unknown_levels(coding: Coding, cells: Cells) -> list[str]:
    """The values of a column of grades or categories that are none of its levels."""
    codes = _level_codes(coding, cells)
    return list(dict.fromkeys(cell for cell, code in zip(cells, codes, strict=True) if cell and np.isnan(code)))


def _level_codes(coding: Coding, cells: Cells) -> Floats:
    """Positions in the levels; NaN for any other value. Case does not count, and `1.0` is `1`."""
    exact = {level: position for position, level in enumerate(coding.levels)}
    distinct = [cell for cell in dict.fromkeys(cells) if cell is not None]
    alike = as_classes([text.casefold() for text in [*coding.levels, *distinct]]).codes.tolist()
    by_spelling = {code: position for position, code in enumerate(alike[: len(exact)])}
    positions: dict[str | None, float] = {
        cell: exact.get(cell, by_spelling.get(code, np.nan))
        for cell, code in zip(distinct, alike[len(exact) :], strict=True)
    }
    return np.array([positions.get(cell, np.nan) for cell in cells], np.float64)


def cells_of(table: Table, name: str) -> Cells:
    """A column as text, whether it was read as a feature or as an annotation. One that is absent is empty."""
    if name not in table.features:
        return table.annotations.get(name, [None] * len(table.ids))
    return Table(table.ids, [name], table.values[:, [table.features.index(name)]]).features_as_text()[name]


def column_codes(table: Table, codings: list[Coding]) -> Floats:
    """(items, columns): numbers as they are, and the positions of levels; NaN where missing."""
    positions, columns = {name: position for position, name in enumerate(table.features)}, []
    for coding in codings:
        if coding.type != "number":
            columns.append(_level_codes(coding, cells_of(table, coding.name)))
        elif coding.name in positions:
            columns.append(table.values[:, positions[coding.name]])
        elif isinstance(numbers := as_numbers(cells_of(table, coding.name)), Numbers):
            columns.append(numbers.values)
        else:
            raise InvalidInput("not_a_number", f"The column {coding.name!r}: {numbers.reason}", features=[coding.name])
    return np.column_stack(columns)


def feature_columns(codings: list[Coding]) -> list[int]:
    """For each feature of `coded_table`, the position of its column."""
    return [column for column, coding in enumerate(codings) for _ in _feature_names(coding)]


def _feature_names(coding: Coding) -> list[str]:
    return [f"{coding.name}: {level}" for level in coding.levels] if coding.type == "category" else [coding.name]


def coded_table(table: Table, codings: list[Coding]) -> Table:
    """With grades numbered from 1, and an indicator for each level of a category. Other columns stay annotations."""
    return _with_indicators(table, codings, column_codes(table, codings))


def _with_indicators(table: Table, codings: list[Coding], codes: Floats) -> Table:
    parts = []
    for coding, column in zip(codings, codes.T[..., np.newaxis], strict=True):
        if coding.type == "category":
            parts.append(np.where(np.isnan(column), np.nan, column == np.arange(len(coding.levels))))
        else:
            parts.append(column + (coding.type == "ordered"))
    used = {coding.name for coding in codings}
    others = {name: cells for name, cells in table.annotations.items() if name not in used}
    return Table(table.ids, [name for coding in codings for name in _feature_names(coding)], np.hstack(parts), others)


def prepare_mixed(spec: StudySpec[Any], table: Table, codings: list[Coding]) -> tuple[Prepared, Table, Floats | None]:
    """The items under Gower's distance, their `coded_table`, and the same `as_continuum`."""
    codes, impute = column_codes(table, codings), spec.preprocess.impute
    gaps = np.isnan(codes)
    _check_gaps(table.ids, gaps, impute)
    coded = _with_indicators(table, codings, codes)
    is_category = np.array([coding.type == "category" for coding in codings])
    transform = _scaling(coded.values, is_category[feature_columns(codings)], int((~gaps).any(axis=0).sum()))
    low, span = _ranges(codes)
    scaled = np.where(is_category, codes, (codes - low) / span)
    distances: Distances | None = None
    repairs = []
    where = f"{counted(int(gaps.sum()), 'missing value')} in {counted(int(gaps.any(axis=0).sum()), 'column')}"
    if gaps.any() and impute == "pairwise":
        distances = gower(scaled, spec.preprocess.min_overlap or 1)
        repairs.append(f"Compared each pair over the columns that both have, passing over {where}.")
    elif gaps.any():
        repairs.append(f"Filled {where} with the median, or for a category with the shares of its levels.")
    sentence = _sentence(codings)
    record = Preprocessed(
        n_features=len(codings),
        scale="none",
        imputed=0 if distances else int(gaps.sum()),
        steps=[sentence, *repairs],
        summary=sentence,
        features=coded.features,
        columns=[MixedColumn(name=each.name, type=cast(Any, each.type), levels=each.levels) for each in codings],
        repairs=repairs,
    )
    points = transform.apply(coded.values)
    judged = Space(latent(scaled, codings, points), "euclidean")
    continuum = as_continuum(scaled, codings, points, feature_columns(codings))
    return Prepared(Space(points, "manhattan", distances), transform, record, judged=judged), coded, continuum


def _check_gaps(ids: list[str], gaps: Flags, impute: str | None) -> None:
    if impute == "none" and (incomplete := [ids[item] for item in np.flatnonzero(gaps.any(axis=1))]):
        message = f"Values are missing in items {listing(incomplete)}, and `preprocess.impute` is none."
        raise InvalidInput("missing_values", message, ids=incomplete)
    if empty := [ids[item] for item in np.flatnonzero(gaps.all(axis=1))]:
        raise InvalidInput("missing_values", f"Items {listing(empty)} have no values. Remove them.", ids=empty)


def _ranges(values: Floats) -> tuple[Floats, Floats]:
    """Each column's least value, and its range; 1 for a constant column."""
    low = np.nan_to_num(np.fmin.reduce(values))
    span = np.nan_to_num(np.fmax.reduce(values)) - low
    return low, np.where(span > 0, span, 1)


def _scaling(values: Floats, is_indicator: Flags, n_columns: int) -> Transform:
    """A missing category takes the mean of its indicators, which gives each distance its expected value."""
    low, span = _ranges(values)
    medians = Transform().with_stand_ins(values, "median", 0).fill
    assert medians is not None
    fill = np.where(is_indicator, moments(values)[0], medians)
    return Transform(fill=fill, centre=low, spread=n_columns * np.where(is_indicator, 2, span))


def _sentence(codings: list[Coding]) -> str:
    groups = []
    for type, words in _TYPES.items():
        if columns := [coding.name for coding in codings if coding.type == type]:
            groups.append(f"{counted(len(columns), *words)} ({listing(columns, 6)})")
    return f"Compared the items by Gower's distance over {in_prose(groups)}."
