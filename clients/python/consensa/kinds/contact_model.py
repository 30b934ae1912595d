"""`contact_model`: training a predictor of protein contacts."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import LeftOut
from consensa.schemas import proteins
from consensa.schemas.balancing import SAGHAFI, STRATEGY_HELP, BalancingSpec, Calls, Strategy, StrategyScores
from consensa.schemas.descriptors import CATALOGUE, NumericSet
from consensa.schemas.proteins import Evidence, ProteinCounts, TopPrecision
from consensa.spec import Cost, Inputs, Result, upload_as
from consensa.vocabulary import Id

Hidden = Annotated[int, Field(ge=1, le=512)]
Threshold = Annotated[float, Field(gt=0, lt=1)]

COMPARED = ("baseline", "random", "ldld", "mdmd")
PAPER_SPECIFICITY = 0.93


class TrainedChain(BaseModel):
    id: str
    length: int
    family: int
    contacts: int
    evidence: Evidence = Field(description="Which predictor its precision is that of.")
    top_precision: TopPrecision | None = Field(description="From networks that its family was held out of.")


class Band(BaseModel):
    """Held-out pairs of about one predicted probability."""

    pairs: int
    predicted: float
    observed: float


class Validation(BaseModel):
    """One of the model's predictors, on families that were held out of its training."""

    evidence: Evidence
    n_chains: int
    folds: int
    top_precision: TopPrecision = Field(description="The mean over chains.")
    long_range_error: float | None = Field(description="The standard error of `top_precision.long`.")
    average_precision: float | None
    sensitivity_at_93: float | None = Field(description="At the paper's specificity of 0.93.")
    reliability: list[Band]


class CallsAtThreshold(Calls):
    threshold: float


class Compared(StrategyScores):
    """`baseline` is the paper's: it drops 20% of the non-contacts at random, and does not follow `ratio`."""

    hidden: int
    ratio: float = Field(description="Non-contacts for each contact in the training folds.")
    top_precision: TopPrecision
    sensitivity_at_93: float | None
    by_threshold: list[CallsAtThreshold]


class ContactModelResult(Result):
    n_chains: int
    n_families: int
    n_pairs: int
    n_contacts: int
    chains: list[TrainedChain]
    left_out: list[LeftOut]
    validation: list[Validation] = Field(description="The best predictor first; empty with one family alone.")
    folds: int | None = Field(description="The folds that `compare` used.")
    comparison: list[Compared]


class ContactModel(BalancingSpec[ContactModelResult]):
    """Learn which residues touch, from structures and their PSSMs or alignments.

    Examples
    --------
    For `consensa.run`, the dataset is a folder or an archive of protein files:

    >>> ContactModel(dataset="proteins/solved", compare=True).compared_strategies
    ['baseline', 'random', 'ldld', 'mdmd']
    """

    kind: Literal["contact_model"] = "contact_model"
    dataset: Id = Field(
        description="The id of proteins: structures, PSSMs and alignments, matched by file stem.",
        json_schema_extra=upload_as("proteins"),
    )
    strategy: Strategy = Field("random", description=STRATEGY_HELP)
    descriptors: NumericSet = Field("z-scales-5", description="What describes the residues of a profile window.")
    trainer: Literal["adam", "levenberg-marquardt"] = Field(
        "adam", description="levenberg-marquardt is the paper's; adam is as precise, and much faster."
    )
    hidden: Hidden = Field(64, description="The units of the hidden layer.")
    epochs: int = Field(4, ge=1, le=200, description="Passes over the pairs; for Levenberg-Marquardt, 5 steps each.")
    stages: int = Field(2, ge=1, le=3, description="Each stage after the first also sees the neighbouring predictions.")
    compare: bool = Field(
        False, description="Also cross-validate, by family, the paper's 20% baseline, random, LDLD and MDMD."
    )
    hidden_sizes: list[Hidden] = Field([], max_length=8, description="For `compare`: sizes to try besides `hidden`.")
    thresholds: list[Threshold] = Field(
        [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
        min_length=1,
        max_length=100,
        description="For `compare`: the network outputs from which a pair is called a contact.",
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "PROTEINS"}

    @property
    def compared_strategies(self) -> list[str]:
        return list(dict.fromkeys([*COMPARED, self.strategy])) if self.compare else []

    @property
    def compared_sizes(self) -> list[int]:
        return sorted({self.hidden, *self.hidden_sizes})

    def resolve(self, inputs: Inputs) -> Self:
        dataset = inputs.dataset(self.dataset, "proteins")
        self.check_ks()
        if not ProteinCounts.of(dataset).trainable:
            raise proteins.nothing_usable(dataset, "both a structure and a PSSM, HSSP or alignment of the same stem")
        return self

    def cost(self, inputs: Inputs) -> Cost:
        counts = ProteinCounts.of(inputs.dataset(self.dataset, "proteins"))
        networks = self.stages * (8 + 3 * self.folds * len(self.compared_strategies) * len(self.compared_sizes))
        network_seconds = 1e-5 * counts.contacts * self.epochs * (1 if self.trainer == "adam" else 10)
        return Cost(
            memory=(100 + 130 * bool(counts.alignments) + 6 * self.folds * self.compare) * counts.cells
            + counts.working_memory(inputs.threads),
            seconds=0.2 + (3e-6 + 2e-9 * counts.trainable) * counts.cells + networks * network_seconds,
            advice=proteins.MEMORY_ADVICE,
        )

    def citations(self) -> list[str]:
        return [SAGHAFI, *proteins.CITATIONS, CATALOGUE[self.descriptors].citation]
