"""`undersample`: cluster-based balancing of a labelled table or of molecules."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.balancing import SAGHAFI, STRATEGY_HELP, BalancingSpec, Strategy, StrategyScores
from consensa.schemas.clustering import DEFAULT_BITS, DEFAULT_FINGERPRINT, has_structures
from consensa.schemas.compounds import activity_column, chemistry_citations
from consensa.spec import Cost, Inputs, Result, upload_as
from consensa.vocabulary import Fingerprint, Id
from consensa.wording import listing

_LABELS = ("class", "label", "target", "outcome")
_LIKELY_LABELS = ("active", "activity", "diagnosis")
"""These may name measurements too, so they count only over text or two values."""


class Position(BaseModel):
    """Where some rows of a class lie, on average."""

    density: float = Field(description="Closeness to the other rows of the cluster, from 0 to 1.")
    distance: float = Field(description="To the cluster's boundary, in standard deviations.")
    density_percentile: float = Field(description="Within the cluster; 0.5 over all rows.")
    distance_percentile: float


class Clustering(BaseModel):
    """How a large class was clustered, and how the kept rows differ from all of its rows."""

    k: int
    inertia: dict[int, float] = Field(description="By k: the mean squared distance to the centre.")
    sizes: list[int]
    kept_sizes: list[int]
    all_rows: Position
    kept_rows: Position


class BalancedClass(BaseModel):
    label: str
    n_items: int
    n_kept: int
    clustering: Clustering | None = Field(description="Null for a class that is kept whole.")


class UndersampleResult(Result):
    label: str = Field(description="The column that held the classes.")
    n_items: int
    n_kept: int
    ratio: float = Field(description="The largest class over the smallest, among the kept rows.")
    classes: list[BalancedClass] = Field(description="The largest first.")
    kept: list[str] = Field(description="The ids of the kept rows, in the input's order.")
    dataset: str | None = Field(description="With `save`: the id of the balanced table.")
    folds: int | None = Field(description="The folds that `compare` used.")
    comparison: list[StrategyScores]


class Undersample(BalancingSpec[UndersampleResult]):
    """Cut the large classes of a table or of molecules down to a ratio, keeping each of their clusters represented.

    Examples
    --------
    >>> import consensa
    >>> result = consensa.run(consensa.Undersample(dataset="wine", ratio=1))
    >>> result.table("classes")["kept"].tolist()
    [48, 48, 48]
    """

    kind: Literal["undersample"] = "undersample"
    dataset: Id = Field(
        description="The id of a table or molecules.", json_schema_extra=upload_as("table", "molecules")
    )
    label: str | None = Field(
        None,
        min_length=1,
        description="The column of classes, text or numeric. By default one named class, label, target or "
        "outcome; or else, among the columns of text or of two values, the only one, or one named active, activity "
        "or diagnosis.",
    )
    hit: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="For molecules: a label, or a comparison such as >=7, that parts the column into hit and miss.",
    )
    fingerprint: Fingerprint | None = Field(None, description=f"For structures: {DEFAULT_FINGERPRINT} by default.")
    fingerprint_bits: int = Field(DEFAULT_BITS, ge=64, le=16384, description="The length of a Morgan fingerprint.")
    strategy: Strategy = Field("even", description=STRATEGY_HELP)
    compare: bool = Field(False, description="Also cross-validate all the strategies, at the same ratio.")
    save: bool = Field(False, description="Also store the balanced table as a dataset, for further jobs.")

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "ratio": 1, "compare": True, "folds": 3}

    def resolve(self, inputs: Inputs) -> Self:
        dataset = inputs.dataset(self.dataset, "table", "molecules")
        self.check_ks()
        if self.fingerprint and not has_structures(dataset):
            raise InvalidInput("invalid_parameter", "`fingerprint` is for molecules with their structures.")
        if dataset.type == "molecules":
            return self._for_molecules(dataset)
        if self.hit:
            raise InvalidInput("invalid_parameter", "`hit` is for molecules, not for a table.")
        if self.label and dataset.n_features == len(dataset.first_features):
            label_among(self.label, dataset.annotations, dataset.first_features)
        return self.model_copy(update={"label": self.label or _default_label(dataset)})

    def _for_molecules(self, dataset: Dataset) -> Self:
        label = self.label or activity_column(dataset.annotations) or _default_label(dataset)
        label_among(label, dataset.annotations, [])
        fingerprint = self.fingerprint or (DEFAULT_FINGERPRINT if has_structures(dataset) else None)
        return self.model_copy(update={"label": label, "fingerprint": fingerprint})

    def cost(self, inputs: Inputs) -> Cost:
        """The classes' sizes are not known yet: `save` is taken to keep a fifth of the rows."""
        dataset = inputs.dataset(self.dataset, "table", "molecules")
        n, width = dataset.n_items, self.fingerprint_bits if self.fingerprint else dataset.n_features
        cells = n * width
        stored = n * (600 + width // 2) if dataset.type == "molecules" else (8 + 5 * self.save) * cells
        comparing = self.folds * (0.3 + 3e-6 * n + 3e-8 * cells) * self.compare
        return Cost(
            memory=stored + n * (200 + 100 * self.save + 60 * len(dataset.annotations)) + 30 * min(n, 2000) * width,
            seconds=0.02 + 1e-6 * n + 1e-8 * cells + comparing,
            advice="Use fewer rows or features.",
        )

    def citations(self) -> list[str]:
        return [SAGHAFI, *chemistry_citations(self.fingerprint, scaffolds=False)]


def label_among(label: str, annotations: list[str], features: list[str]) -> None:
    """Refuse a `label` that names no column, or the only feature."""
    if label not in annotations and label not in features:
        raise InvalidInput(
            "invalid_parameter", f"`label` {label!r} is not a column. There are {listing([*annotations, *features])}."
        )
    if features == [label]:
        raise InvalidInput("invalid_parameter", f"The table has no numeric column besides `label` {label!r}.")


def _default_label(dataset: Dataset) -> str:
    """A column of text has no precedence over one of 0 and 1: either may hold the classes, and the other a site.

    Five or more columns of two values are plainly features, such as a fingerprint's bits.
    """
    binary = dataset.facts.binary_features
    possible = [*dataset.annotations, *(binary if len(binary) < 5 else [])]
    named = _named(_LABELS, [*possible, *dataset.first_features]) or _named(_LIKELY_LABELS, [*possible, *binary])
    if named or len(possible) == 1:
        return (named or possible)[0]
    hint = f", such as {listing(possible)}" if possible else ""
    raise InvalidInput("label_needed", f"Name the column that holds the classes in `label` (--label){hint}.")


def _named(names: tuple[str, ...], columns: list[str]) -> list[str]:
    return [column for name in names for column in columns if column.lower() == name]
