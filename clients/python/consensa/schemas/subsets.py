"""Parameters that confine a job to some of a dataset's items or features."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from consensa.errors import InvalidInput
from consensa.schemas.annotations import AnnotationsId
from consensa.schemas.clustering import CLUSTERING_KINDS
from consensa.schemas.comparisons import NUMBER
from consensa.spec import Cost, Inputs, Parameters, Spec, job_of, upload_as
from consensa.vocabulary import Id
from consensa.wording import listing

LABELLING_KINDS = (*CLUSTERING_KINDS, "assign")
"""Those whose results have `ids` and `clusters`."""

DEPEND_ON_SIZE = ("k", "largest_k", "route", "min_samples", "min_cluster_size")
"""The parameters whose defaults follow from the number of items, which for a subset only the running job knows."""

_CONDITION = re.compile(r"\s*(\S.*?)\s*(!=|<=|>=|==|=|<|>)\s*(\S.*?)\s*", re.DOTALL)


@dataclass(frozen=True)
class Condition:
    """One entry of `where`."""

    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """Raises `ValueError` unless the text is a column, a sign and a value."""
        parts = _CONDITION.fullmatch(text)
        if parts is None:
            raise ValueError(f"{text!r} is no condition like lineage=B, site!=Oslo or age>=60")
        if parts[2][0] in "<>" and not NUMBER.fullmatch(parts[3]):
            raise ValueError(f"{text!r} needs a number after {parts[2]}")
        return cls(parts[1], parts[2].replace("==", "="), parts[3])


def _parsable(text: str) -> str:
    Condition.parse(text)
    return text


class ItemSubset(Parameters):
    """The parameters of a kind that can take some of the items alone."""

    within: Id | None = Field(
        None,
        description="A finished clustering or assign job. Only the items in its `within_clusters` are taken.",
        json_schema_extra=job_of(*LABELLING_KINDS),
    )
    within_clusters: list[int] = Field([], max_length=1000, description="Clusters of the job `within`, by number.")
    where: list[Annotated[str, Field(max_length=500), AfterValidator(_parsable)]] = Field(
        [],
        max_length=100,
        description="Take only the items whose annotations meet these conditions, such as lineage=B, site!=Oslo or "
        "age>=60. Of several values of one column, any will do.",
    )
    annotations: AnnotationsId = None

    @property
    def takes_some_items(self) -> bool:
        return takes_some_items(dict(self))

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.parse(text) for text in self.where]

    def check_subset(self, inputs: Inputs) -> None:
        """Look up what the subset is chosen by, and refuse what cannot work."""
        if self.within_clusters and not self.within:
            raise InvalidInput(
                "invalid_parameter", "`within_clusters` needs the job `within`. For the number of clusters, give `k`."
            )
        if self.within and not self.within_clusters:
            raise InvalidInput("invalid_parameter", "`within` needs `within_clusters`: the clusters to take from it.")
        if self.within:
            inputs.job(self.within, *LABELLING_KINDS)
        if not self.where:
            return
        holders = [*item_datasets(dict(self)), *filter(None, [self.annotations])]
        datasets = [inputs.dataset(id, "table", "distances", "molecules", "annotations") for id in holders]
        if not (self.annotations and datasets[-1].n_features):  # Otherwise not all of its columns are known yet.
            known = [name for dataset in datasets for name in dataset.annotations]
            self.check_conditions([*known, *sorted(batch_columns(dict(self)).difference(known))])

    def check_conditions(self, known: list[str]) -> None:
        """Refuse a condition on a column that is not among these."""
        if unknown := [each.column for each in self.conditions if each.column not in known]:
            there = f"The annotations are {listing(known, 20)}." if known else "There are none: give `annotations`."
            raise InvalidInput("unknown_column", f"`where` names {listing(unknown)}, which is no annotation. {there}")


class Subset(ItemSubset):
    """The parameters of a kind that can take some of the items, and some of the features."""

    features: list[Annotated[str, Field(min_length=1, max_length=500)]] = Field(
        [],
        max_length=100_000,
        description="Cluster by these features alone, by id or gene name. Depth is still corrected by all of them.",
    )
    feature_list: Id | None = Field(
        None,
        description="The same from a file: a name on each line, or all the genes of a GMT file.",
        json_schema_extra=upload_as("gene_sets"),
    )

    @property
    def takes_some_features(self) -> bool:
        return bool(self.features or self.feature_list)

    def check_subset(self, inputs: Inputs) -> None:
        super().check_subset(inputs)
        if self.feature_list:
            inputs.dataset(self.feature_list, "gene_sets")
        if not self.takes_some_features:
            return
        if dict(self).get("metric") == "gower":
            raise InvalidInput(
                "invalid_parameter",
                "With `metric` gower, choose the columns by `ignore_columns`, not by `features`.",
            )
        for id in item_datasets(dict(self)):
            if (type := inputs.dataset(id, "table", "distances", "molecules").type) != "table":
                raise InvalidInput("invalid_parameter", f"`features` and `feature_list` are for a table, not {type}.")


def settle(spec: Spec[Any], inputs: Inputs) -> tuple[Spec[Any], Cost]:
    """The resolved spec, and its cost.

    A clustering of a subset keeps open what depends on the number of items, and is not refused for the memory that
    all of them would take. The running job settles and checks both for the subset.
    """
    resolved = spec.resolve(inputs)
    cost = resolved.cost(inputs)
    if not isinstance(spec, ItemSubset):
        return resolved, cost
    spec.check_subset(inputs)
    if not spec.takes_some_items or spec.kind == "assign":
        return resolved, cost
    as_given = {name: value for name, value in spec if name in DEPEND_ON_SIZE}
    return resolved.model_copy(update=as_given), replace(cost, memory=min(cost.memory, inputs.memory_limit))


def item_datasets(fields: dict[str, Any]) -> list[str]:
    """The ids of the datasets that hold a job's items, from its parameters."""
    return [fields["dataset"]] if fields.get("dataset") else list((fields.get("views") or {}).values())


def takes_some_items(fields: dict[str, Any]) -> bool:
    """Whether the job with these parameters is confined to some of the items."""
    return bool(fields.get("within") or fields.get("where"))


def batch_columns(fields: dict[str, Any]) -> set[str]:
    """Those whose effects the job with these parameters removes. One of numbers may have been read as a feature."""
    all_steps = [fields.get("preprocess") or {}, *(fields.get("view_preprocess") or {}).values()]
    return {column for steps in all_steps if (column := dict(steps).get("batch"))}
