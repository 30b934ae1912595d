"""What the two contact runners share."""

from collections.abc import Callable, Sequence
from functools import partial

from consensa.datasets import LeftOut
from consensa.schemas.proteins import TopPrecision
from consensa.wording import listing
from consensa_analysis.data.proteins import Proteins
from consensa_analysis.jobs.context import Context
from consensa_analysis.report.page import Grid, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Sheet
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Array
from consensa_engine.learn.scores import mean_and_error
from consensa_engine.protein.chain import RANGES, Chain

PREDICTORS = "predictors"
"""The name of the artifact that a `contact_model` job keeps."""


def usable(context: Context, dataset: str, cause: Callable[[Chain], str | None]) -> tuple[list[Chain], list[LeftOut]]:
    """The chains without a `cause`, and all that is left out, by the reader too. The job is warned of those."""
    chains = context.data(dataset, Proteins).chains
    contents = context.dataset(dataset)
    causes = {chain.name: cause(chain) for chain in chains}
    already_left_out = {entry.id for entry in contents.left_out}
    refused = [
        LeftOut(id=name, reason=reason) for name, reason in causes.items() if reason and name not in already_left_out
    ]
    for warning in contents.warnings:
        context.warn(warning)
    if refused:
        context.warn(f"Left out the chains {listing([entry.id for entry in refused])}; `left_out` gives each cause.")
    return [chain for chain in chains if not causes[chain.name]], [*contents.left_out, *refused]


def lacks_profile(chain: Chain) -> str | None:
    """The cause for which a chain cannot be predicted, if there is one."""
    return None if chain.has_profile else "It has no PSSM, HSSP profile or alignment of the same stem."


def by_range(values: Array) -> TopPrecision:
    """The mean over chains of (chains, ranges), leaving out NaN."""
    return TopPrecision(
        **{name: number(mean_and_error(of_range)[0]) for name, of_range in zip(RANGES, values.T, strict=True)}
    )


def range_columns(rows: Sequence[TopPrecision | None], prefix: str = "top_L/5") -> Columns:
    """A column of precisions for each range."""
    return {f"{prefix}_{name}": [row and getattr(row, name) for row in rows] for name in RANGES}


def left_out_sheets(left_out: list[LeftOut]) -> list[Sheet]:
    """One, or none if all was used."""
    columns = partial(columns_of, left_out, "id", "reason")
    return [Sheet("left_out", "What could not be used, and why.", columns)] if left_out else []


def left_out_sections(left_out: list[LeftOut]) -> list[Section]:
    return [Section("Left out", Grid(sheet.columns())) for sheet in left_out_sheets(left_out)]
