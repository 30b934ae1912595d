"""What the two contact runners share."""

from collections.abc import Callable

from consensa.datasets import LeftOut
from consensa.schemas.proteins import TopPrecision
from consensa.wording import listing
from consensa_analysis.data.proteins import Proteins
from consensa_analysis.jobs.context import Context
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
