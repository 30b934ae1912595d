"""Values known only to lie below or above a limit, and what stands in for them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import counted
from consensa_analysis.readers import decimals
from consensa_analysis.readers.cells import MISSING
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import unreadable
from consensa_engine.arrays import Floats, Ints

_BELOW = (
    r"n\.?\s?d\.?|n/d|not\s+detected|non-?\s?detect(ed)?|undetect(ed|able)|bdl|blq|bql|bloq|lod|loq|lloq|llod|mdl"
    r"|below\s+(the\s+)?(lod|l?loq|(detection\s+)?limit|detection|range)|oor\s*<"
)
_ABOVE = r"aloq|alq|uloq|above\s+(the\s+)?(uloq|limit|range)|oor\s*>|undetermined|undet\.?|no\s?c[tq]"
"""The last are qPCR's: the signal did not rise within the last cycle."""
_SIGN = r"^[<>≤≥]=?\s*"
CENSORED = rf"(?i){_SIGN}([-+−]?[0-9.,'’\s]*[0-9](e[-+]?[0-9]+)?|[a-z]{{2,5}})?$|^({_BELOW}|{_ABOVE})$"


def stand_ins(
    text: pl.Series,
    analytes: Ints,
    measured: Floats | list[Floats],
    mark: str,
    options: Upload,
    place: Callable[[int], str],
    record: Record,
) -> Floats:
    """A value for each censored cell. What was done is added to the `record`.

    A cell that states no limit, such as `ND`, takes the tightest that is stated for its analyte, and otherwise the
    analyte's most extreme `measured` value. `place(i)` names cell i.
    """
    policy = options.censored
    if policy is None:
        raise InvalidInput(
            "censored_values",
            f"{place(0)}: {text[0]!r} is a censored value ({len(text):,} in all). Choose what stands in for them "
            "with `censored`: limit, half_limit, zero or missing. A column of categories goes in `annotation_columns`.",
        )
    above = is_above(text).to_numpy()
    stated = text.str.replace(_SIGN, "")
    limits = decimals.parse(stated, mark).to_numpy(writable=True)
    for cell in np.flatnonzero(np.isnan(limits) & stated.str.contains("[0-9]").to_numpy())[:1].tolist():
        raise unreadable(f"{place(cell)}: the limit in {text[cell]!r} is not a number.")
    needed = (policy != "missing") & (above | (policy != "zero"))
    unstated = np.isnan(limits) & needed
    groups = pl.DataFrame({"analyte": analytes, "above": above}).with_row_index().group_by("analyte", "above")
    for analyte, upper, members in groups.agg("index").sort("analyte", "above").iter_rows() if unstated.any() else ():
        if len(lacking := np.array(members)[unstated[members]]):
            known = limits[members] if len(lacking) < len(members) else measured[analyte]
            limits[lacking] = (np.fmax if upper else np.fmin).reduce(known)
    for cell in np.flatnonzero(np.isnan(limits) & needed)[:1].tolist():
        raise InvalidInput(
            "censored_values",
            f"{place(cell)}: {text[cell]!r} states no limit, and the analyte has no value to take one from. "
            "Choose `censored=zero` or `censored=missing`.",
        )
    lower = {"limit": limits, "half_limit": limits / 2, "zero": 0.0, "missing": np.nan}[policy]
    counts = record.counts
    counts |= {"censored": len(text), "censored_below": int((~above).sum()), "censored_above": int(above.sum())}
    note = (
        f"Replaced {counted(len(text), 'censored value')} ({counts['censored_below']:,} below a limit, "
        f"{counts['censored_above']:,} above) by the policy {policy}."
    )
    if unstated.any():
        note += f" {unstated.sum():,} state no limit, and took their analyte's stated one or its most extreme value."
    record.notes.append(note)
    return np.where(above, np.nan if policy == "missing" else limits, lower)


def with_zeros_missing(values: Floats, options: Upload, record: Record) -> Floats:
    """The same array, with NaN for each 0 if the upload or the export says that a zero was not measured."""
    if (options.zeros or record.detected.get("zeros")) == "missing" and (zeros := values == 0).any():
        values[zeros], record.counts["zeros"] = np.nan, int(zeros.sum())
        record.notes.append(f"Read {counted(record.counts['zeros'], 'zero')} as missing. `zeros=measured` keeps them.")
    return values


def with_signs(signs: pl.Series, values: pl.Series) -> pl.Series:
    """Results with the sign from a column of its own put in front. `U` is the laboratories' flag for undetected."""
    value = pl.col("value")
    lead = pl.when(is_above(signs)).then(pl.lit(">")).otherwise(pl.lit("<"))
    signed = pl.when(value.str.contains("^[-+−]?[.,]?[0-9]")).then(lead + value)
    marked = signed.when(value.is_in(list(MISSING))).then(lead).otherwise(value)
    frame = pl.DataFrame({"value": values})
    return frame.select(pl.when(is_sign(signs)).then(marked).otherwise(value)).to_series()


def is_above(text: pl.Series) -> pl.Series:
    return text.str.contains(rf"(?i)^([>≥]|({_ABOVE}|gt)$)")


def is_sign(text: pl.Series) -> pl.Series:
    return text.str.contains(CENSORED) | text.str.contains(r"(?i)^(uj?|lt|gt)$")
