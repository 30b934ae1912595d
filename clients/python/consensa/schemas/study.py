"""What `consensus` and `cluster` take beyond one table of numbers: views, batches, mixed columns and NMF."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Generic, Literal, Self

from pydantic import BaseModel, Field

from consensa.algorithms import Traits
from consensa.datasets import Dataset, Facts
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess
from consensa.schemas.annotations import annotations_of, annotations_sentence
from consensa.schemas.clustering import ItemsResult, ItemsSpec, check_orientation
from consensa.schemas.subsets import Subset, batch_columns
from consensa.schemas.views import ViewName, ViewResult, Views, check_one_source, check_view_names, joint_dataset
from consensa.spec import Inputs, ResultT, upload_as
from consensa.vocabulary import IdOrEmpty, Metric
from consensa.wording import listing

_COMBAT = (
    "Johnson WE, Li C, Rabinovic A (2007). Adjusting batch effects in microarray expression data using empirical "
    "Bayes methods. Biostatistics 8:118–127."
)
_GOWER = "Gower JC (1971). A general coefficient of similarity and some of its properties. Biometrics 27:857–871."
_KIM_AND_PARK = (
    "Kim H, Park H (2007). Sparse non-negative matrix factorizations via alternating non-negativity-constrained "
    "least squares for microarray data analysis. Bioinformatics 23:1495–1502."
)
_NEED_FEATURES = ("feature_fraction", "branch_support")
"""Parameters that draw from the measured features."""
_DRAW_REFERENCES = ("rcsi", "gap_references")
"""Parameters that cluster made-up tables of any real numbers."""


class Metagene(BaseModel):
    """One factor of an NMF. It has the number of the cluster that it is strongest in, if there are clusters."""

    metagene: int
    top_features: list[str] = Field(description="The most specific to it, by Kim and Park's score; 20 at most.")


class Crispness(BaseModel):
    """For NMF: how far its runs at one k agree. Both measures are 1 if all give the same clusters."""

    cophenetic: float | None = Field(None, description="For nmf: the cophenetic correlation of the runs' consensus.")
    dispersion: float | None = Field(None, description="For nmf: the mean of 4 (consensus − ½)².")


class StudyResult(ItemsResult):
    views: list[ViewResult] = Field([], description="With `views`: each one's part in the clusters.")
    metagenes: list[Metagene] = Field([], description="For nmf. metagenes.csv has every feature's weights.")


class StudySpec(Subset, ItemsSpec[ResultT], Generic[ResultT]):
    """A clustering of one dataset, or of several views of the same items."""

    dataset: IdOrEmpty = Field(
        "",
        description="The id of a table, distances or molecules. Give this or `views`.",
        json_schema_extra=upload_as("table", "distances", "molecules"),
    )
    views: Views | None = Field(
        None,
        description="In place of `dataset`: tables on the same items, each under a name, such as expression and "
        "methylation. They are joined by id, and an item may lack some. On the command line: NAME=FILE NAME=FILE.",
        json_schema_extra=upload_as("table"),
    )
    view_preprocess: dict[ViewName, Preprocess] | None = Field(
        None, description="For some of the `views`: the steps to take in place of `preprocess`."
    )
    view_weights: dict[ViewName, Annotated[float, Field(ge=1e-6, le=1e6)]] | None = Field(
        None, description="For some of the `views`: a weight. The others get from near 0, for noise, to 1."
    )
    metric: Literal[Metric, "gower"] | None = Field(  # type: ignore[assignment]
        None,
        description="The distance between items: euclidean by default, jaccard for molecules. gower also uses a "
        "table's columns of categories and grades.",
    )
    categorical_columns: list[str] = Field(
        [], max_length=1000, description="For gower: columns to compare as categories, whatever they look like."
    )
    ordered_columns: dict[str, Annotated[list[str], Field(min_length=2, max_length=100)]] | None = Field(
        None,
        description="For gower: columns of grades, each with its levels from the lowest up. Usual ones, such as "
        "I, II, III and low, medium, high, are known.",
    )

    @property
    @abstractmethod
    def traits(self) -> Traits:
        """Those of the algorithm."""

    def stays_sparse(self, dataset: Dataset) -> bool:
        return not self.traits.factorises and super().stays_sparse(dataset)

    def steps_of(self, view: str) -> Preprocess:
        """A view is reduced unless its steps say otherwise."""
        steps = (self.view_preprocess or {}).get(view, self.preprocess)
        return steps if steps.reduce is not None else steps.model_copy(update={"reduce": steps.auto})

    def source(self, inputs: Inputs) -> Dataset:
        """What is clustered, as if it were one dataset."""
        check_one_source(self.dataset, self.views)
        if not self.views and self.metric != "gower":
            return super().source(inputs)
        if self.assay or self.activity or self.hit:
            raise _invalid("`assay`, `activity` and `hit` are for molecules, not for `views` or `metric` gower.")
        if self.views:
            return self.as_one_dataset(lambda id: inputs.dataset(id, "table"))
        return self.as_one_dataset(lambda id: inputs.dataset(id, "table", "annotations"))

    def as_one_dataset(self, find: Callable[[str], Dataset]) -> Dataset:
        """`source`, without its checks."""
        if self.views:
            return joint_dataset([find(id) for id in self.views.values()])
        dataset = find(self.dataset)
        if self.metric != "gower":
            return dataset
        width = dataset.n_features + 4 * len(dataset.annotations)  # A category takes a feature for each level.
        return dataset.model_copy(update={"type": "table", "items": "rows", "n_features": width, "facts": Facts()})

    def resolve_study(self, inputs: Inputs) -> Self:
        """Check the views, the batches and the mixed columns, and settle the metric."""
        dataset = self.source(inputs)
        annotations = annotations_of(inputs, self.annotations, dataset)
        for name in ("view_preprocess", "view_weights"):
            check_view_names(name, getattr(self, name) or (), self.views or ())
        for steps in [*map(self.steps_of, self.views)] if self.views else [self.preprocess]:
            self._check_batch(steps, dataset, annotations)
        if self.metric != "gower" and (self.categorical_columns or self.ordered_columns):
            raise _invalid("`categorical_columns` and `ordered_columns` are for `metric` gower.")
        if self.traits.factorises:
            self._check_factorisable(dataset)
        if self.views:
            return self._resolve_views(inputs)
        return self._resolve_mixed() if self.metric == "gower" else self.resolve_items(dataset)

    def _resolve_views(self, inputs: Inputs) -> Self:
        assert self.views
        if len(self.views) < 2:
            raise _invalid("`views` needs at least two tables. Give a single one as `dataset`.")
        if self.metric not in (None, "euclidean"):
            raise _invalid(f"`views` are compared on their joint components, so leave `metric` {self.metric} out.")
        self._refuse((*_NEED_FEATURES, "fingerprint"), "`views`")
        for name, id in self.views.items():
            dataset, steps = inputs.dataset(id, "table"), self.steps_of(name)
            if steps.impute == "pairwise":
                raise _invalid("`views` need coordinates, which `preprocess.impute` pairwise does not give.")
            # An item without any value in a view only lacks that view.
            facts = dataset.facts.model_copy(update={"empty_items": []})
            try:
                check_orientation(dataset)
                steps.check(dataset.model_copy(update={"facts": facts}))
            except InvalidInput as error:
                raise in_view(name, error) from error
        return self.model_copy(update={"metric": "euclidean"})

    def _resolve_mixed(self) -> Self:
        """Pairs are compared on the columns that both have, wherever the algorithm can do with distances."""
        self._refuse((*_NEED_FEATURES, *_DRAW_REFERENCES, "fingerprint"), "`metric` gower")
        steps = self.preprocess
        if steps.changes_values or steps.top_features or steps.reduce or steps.batch:
            raise _invalid("`metric` gower scales each column by its range. Of `preprocess` it takes `impute` alone.")
        allowed = ["pairwise", "median", "none"] if self.on_distances else ["median", "none"]
        if steps.impute not in (None, *allowed):
            raise _invalid(f"With `metric` gower and this `algorithm`, `preprocess.impute` is {' or '.join(allowed)}.")
        if both := [name for name in self.categorical_columns if name in (self.ordered_columns or ())]:
            raise _invalid(f"{listing(both)} cannot be in both `categorical_columns` and `ordered_columns`.")
        for name, levels in (self.ordered_columns or {}).items():
            if len(set(levels)) < len(levels):
                raise _invalid(f"`ordered_columns` lists a level of {name!r} twice.")
        return self.model_copy(update={"preprocess": steps.model_copy(update={"impute": steps.impute or allowed[0]})})

    def _check_batch(self, steps: Preprocess, dataset: Dataset, annotations: Dataset | None) -> None:
        """The columns of numbers of a table are not all known here, so those are looked for when the job runs."""
        if not steps.batch or dataset.type != "table":
            return
        if self.metric in ("jaccard", "hamming"):
            raise _invalid(f"`preprocess.batch` shifts the values, which `metric` {self.metric} cannot take.")
        known = [*dataset.annotations, *(annotations.annotations if annotations else [])]
        has_others = dataset.n_features > len(dataset.first_features) or bool(self.views)
        has_others |= bool(annotations and annotations.n_features)
        if steps.batch not in [*known, *dataset.first_features] and not has_others:
            raise no_batch_column(steps.batch, known)

    def _check_factorisable(self, dataset: Dataset) -> None:
        steps, facts = self.preprocess, dataset.facts
        if self.views or dataset.type != "table":
            raise _invalid(f"`algorithm` nmf needs one table, not {'`views`' if self.views else dataset.type}.")
        if self.metric not in (None, "euclidean"):
            raise _invalid(f"`algorithm` nmf works on the values themselves, so leave `metric` {self.metric} out.")
        self._refuse(_DRAW_REFERENCES, "`algorithm` nmf")
        if facts.minimum is not None and facts.minimum < 0:
            raise InvalidInput(
                "negative_values",
                f"`algorithm` nmf needs values from 0 up, but {dataset.filename} has negative ones, down to "
                f"{facts.minimum:g}. Give the values from before they were centred or logged, or choose another "
                "`algorithm`.",
            )
        centring = {
            "normalize": steps.normalize in ("clr", "median"),
            "scale": steps.scale in ("center", "zscore"),
            "pca": steps.pca is not None,
        }
        for name, is_named in centring.items():
            if is_named:
                step = f"`preprocess.{name}` {getattr(steps, name)}"
                raise _invalid(f"{step} gives negative values, which `algorithm` nmf cannot take.")
        if facts.zero_items:
            message = f"Items {listing(facts.zero_items)} are 0 throughout, so NMF has no metagene for them."
            raise InvalidInput("constant_items", f"{message} Remove them.", ids=facts.zero_items)

    def _refuse(self, parameters: tuple[str, ...], beside: str) -> None:
        """Those of the parameters that this kind has must be at their defaults."""
        fields = type(self).model_fields
        for name in parameters:
            if name in fields and getattr(self, name) != fields[name].default:
                raise _invalid(f"`{name}` does not go with {beside}. Leave it out.")

    def study_cost(self, inputs: Inputs) -> tuple[float, float]:
        """The bytes and the seconds that views and mixed columns take, beyond those of the points that they give."""
        n, memory, seconds = self.source(inputs).n_items, 0.0, 0.0
        for name, id in (self.views or {}).items():
            view, steps = inputs.dataset(id, "table"), self.steps_of(name)
            memory += 32 * view.n_items * view.n_features + 32 * n * steps.features_before_pca(view)
            seconds += 2 * steps.seconds(view)
        if self.metric == "gower" and self.preprocess.impute == "pairwise":
            memory += 4 * n * n
        return memory, seconds

    def study_citations(self) -> list[str]:
        batches = bool(batch_columns(dict(self)))
        used = {_COMBAT: batches, _GOWER: self.metric == "gower", _KIM_AND_PARK: self.traits.factorises}
        return [citation for citation, is_used in used.items() if is_used]


def in_view(name: str, error: InvalidInput) -> InvalidInput:
    """The same error, saying which view it is about."""
    return InvalidInput(error.code, f"In the view {name!r}: {error.detail}", ids=error.ids, features=error.features)


def no_batch_column(column: str, known: list[str]) -> InvalidInput:
    return InvalidInput(
        "unknown_column",
        f"`preprocess.batch` names {column!r}, which is no annotation. {annotations_sentence(known)} Give a table that "
        "has it as `annotations`, or upload the dataset with it in `annotation_columns`.",
    )


def _invalid(message: str) -> InvalidInput:
    return InvalidInput("invalid_parameter", message)
