"""What the kinds that undersample share: their parameters, and the scores of a classifier."""

from typing import Literal

from pydantic import BaseModel, Field

from consensa.errors import InvalidInput
from consensa.spec import ResultT, Spec
from consensa.vocabulary import Ks, as_list

Strategy = Literal["random", "even", "ldld", "mdmd", "density", "distance"]

STRATEGY_HELP = (
    "Which rows to favour: mdmd, dense ones far from their cluster's boundary; ldld, sparse ones near it; "
    "density or distance, high values of that alone; even, none, but spread over the clusters and both measures; "
    "random, none, and no clusters."
)
SAGHAFI = (
    "Saghafi S, Saghafi M (2025). Cluster-based data balancing for protein contact map prediction using MLP "
    "neural networks. Research Square preprint. doi:10.21203/rs.3.rs-7528788/v1."
)
_MOST_K = 100


class BalancingSpec(Spec[ResultT]):
    """A job that undersamples."""

    ratio: float = Field(4.0, ge=1, le=10_000, description="Rows kept of a large class, for each of the smallest.")
    k: Ks = Field(
        list(range(2, 11)), description="The k-means clusters of a large class: one k, or those to find the elbow in."
    )
    tilt: float = Field(
        0.4,
        ge=0,
        le=50,
        description="For ldld, mdmd, density and distance: the most favoured row weighs e^tilt times a middling one.",
    )
    folds: int = Field(10, ge=2, le=20, description="For `compare`: the folds, as far as the data allow.")

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    def check_ks(self) -> None:
        if self.ks[-1] > _MOST_K:
            raise InvalidInput(
                "k_too_large", f"`k` = {self.ks[-1]} is more than the {_MOST_K} that `{self.kind}` takes."
            )


class Calls(BaseModel):
    """How right a classifier's yes and no are, as means over the held-out folds."""

    accuracy: float | None
    sensitivity: float | None
    specificity: float | None
    precision: float | None
    f1: float | None
    mcc: float | None


class StrategyScores(Calls):
    """One strategy, cross-validated. Its calls are at a network output of 0.5."""

    strategy: str
    average_precision: float | None
    average_precision_error: float | None = Field(description="The standard error over the folds.")
    gain_over_random: float | None = Field(description="In average precision, on the same folds.")
    gain_error: float | None = Field(description="The standard error of that difference.")
