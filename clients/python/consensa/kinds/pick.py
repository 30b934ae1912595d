"""`pick`: a list of representative or diverse compounds."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.algorithms import TRAITS
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.kinds import stored_preprocess
from consensa.preprocess import Preprocess, Preprocessed
from consensa.schemas.annotations import annotations_of
from consensa.schemas.clustering import CLUSTERING_KINDS, ItemsSpec, has_structures
from consensa.schemas.compounds import ANALOGUE_DISTANCE, butina_bytes
from consensa.schemas.filters import PROPERTIES, FilterText, check_filters, parse_filter
from consensa.spec import Cost, Inputs, Result, job_of, upload_as
from consensa.vocabulary import Id, IdOrEmpty
from consensa.wording import listing
from consensa.working_sizes import STRIP_CELLS

Strategy = Literal["one_per_cluster", "proportional", "diverse"]

PLATE_COLUMNS = {24: 6, 48: 8, 96: 12, 384: 24, 1536: 48}
"""By the number of wells."""

_PLATE = 96
_MAXMIN = (
    "Ashton M, Barnard J, Casset F, et al. (2002). Identification of diverse database subsets using property-based "
    "and fragment-based molecular descriptions. Quantitative Structure-Activity Relationships 21:598–604."
)
_PAINS = (
    "Baell JB, Holloway GA (2010). New substructure filters for removal of pan assay interference compounds (PAINS) "
    "from screening libraries and for their exclusion in bioassays. Journal of Medicinal Chemistry 53:2719–2740."
)


class Backup(BaseModel):
    id: str
    distance: float = Field(description="From the pick that it would replace.")


class Picked(BaseModel):
    id: str
    smiles: str | None = Field(description="Without salts; null unless the dataset holds structures.")
    included: bool = Field(description="True if `include` named it.")
    reason: str | None = Field(None, description="Why it was picked, in a few words.")
    cluster: int | None = Field(description="-1 is noise; null if no clusters were used.")
    cluster_size: int | None
    covers: int = Field(description="The covered items that are nearest to this pick, itself among them.")
    coverage: float = Field(description="The share of the items covered by this pick and those before it.")
    backups: list[Backup]


class PickResult(Result):
    n_items: int
    preprocessing: Preprocessed
    picks: list[Picked] = Field(description="Those included, then the others in order of precedence.")
    max_distance: float = Field(description="An item within this distance of a pick is covered.")
    coverage: float = Field(description="The share of all the items, excluded ones too, that the picks cover.")
    random_coverage: float = Field(description="The same for one random choice of as many, under the same lists.")
    mean_distance: float = Field(description="From an item to its nearest pick.")
    largest_distance: float
    n_clusters: int | None
    clusters_picked: int | None = Field(description="The clusters with at least one pick.")
    n_singletons: int | None = Field(None, description="The items that are alone in a cluster, or in none.")
    singletons_picked: int | None = None
    n_filtered: int = Field(0, description="The items that fail `filters` or hold a PAINS substructure.")


class Pick(ItemsSpec[PickResult]):
    """Choose exactly `count` representative or diverse compounds, or items of a table.

    Examples
    --------
    >>> import consensa
    >>> len(consensa.run(consensa.Pick(dataset="drugs", count=12)).picks)
    12
    """

    kind: Literal["pick"] = "pick"
    dataset: IdOrEmpty = Field(
        "",
        description="The id of molecules, a table or distances; by default that of `job`.",
        json_schema_extra=upload_as("table", "distances", "molecules"),
    )
    count: int | None = Field(
        None, ge=1, le=100_000, description=f"How many to pick: by default a tenth of the items, and {_PLATE} at most."
    )
    strategy: Strategy = Field(
        "one_per_cluster",
        description="one_per_cluster goes round the clusters from the largest down; proportional gives each its "
        "share; diverse takes, again and again, the item farthest from all the picks.",
    )
    job: Id | None = Field(
        None,
        description="A finished job whose clusters to pick from, and whose metric, fingerprint and preprocessing "
        "are then the defaults. Without one, the clusters are Butina's at `max_distance`.",
        json_schema_extra=job_of(*CLUSTERING_KINDS),
    )
    max_distance: float | None = Field(
        None,
        ge=0,
        description=f"A pick covers the items within this distance: {ANALOGUE_DISTANCE} for molecules under jaccard, "
        "and otherwise the distance within which a typical item has 1 / `count` of the items.",
    )
    include: list[str] = Field([], max_length=100_000, description="Ids that must be picked. They count in `count`.")
    exclude: list[str] = Field([], max_length=1_000_000, description="Ids that may be neither picks nor backups.")
    backups: int = Field(1, ge=0, le=20, description="Replacements to name for each pick.")
    singletons: Literal["allow", "share", "exclude"] = Field(
        "allow",
        description="For items alone in their cluster: allow treats each as a cluster, so they come last; share "
        "gives them their share of `count`, the most diverse first; exclude bars them.",
    )
    filters: list[FilterText] = Field(
        [],
        max_length=50,
        description="Conditions that picks and backups must meet, such as mw<=500, on a column of the dataset or on "
        f"{', '.join(PROPERTIES)}.",
    )
    exclude_pains: bool = Field(False, description="Bar the compounds that match RDKit's PAINS catalogue.")
    plate_wells: Literal[24, 48, 96, 384, 1536] = Field(96, description="The plates of the plate map.")
    empty_columns: list[int] = Field([], max_length=48, description="Columns of each plate to keep free for controls.")
    annotations: Id | None = Field(
        None,
        description="For `preprocess.batch`: a table that has the batches; by default that of `job`.",
        json_schema_extra=upload_as("annotations"),
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "drugs", "count": 12, "max_distance": 0.7, "include": ["aspirin"]}

    @property
    def on_distances(self) -> bool:
        return True

    @property
    def is_filtered(self) -> bool:
        return bool(self.filters) or self.exclude_pains

    @property
    def makes_clusters(self) -> bool:
        """Whether the job runs Butina's clustering itself."""
        return not self.job and (self.strategy != "diverse" or self.singletons != "allow")

    def resolve(self, inputs: Inputs) -> Self:
        if self.assay or self.activity or self.hit:
            raise InvalidInput("invalid_parameter", "Activities do not guide `pick`. For hit rates, run `cluster`.")
        spec = self._following(inputs.job(self.job, *CLUSTERING_KINDS).spec) if self.job else self
        if not spec.dataset:
            raise InvalidInput("invalid_parameter", "Give a `dataset`, or a `job` that clustered one.")
        dataset = spec.source(inputs)
        annotations_of(inputs, spec.annotations, dataset)
        spec = spec.resolve_items(dataset)
        spec._check_filters(dataset)
        spec._check_plates()
        included = len(set(spec.include))
        count = spec.count or max(min(dataset.n_items // 10, _PLATE), included, 1)
        if both := sorted(set(spec.include) & set(spec.exclude)):
            raise InvalidInput(
                "invalid_parameter", f"{listing(both)} cannot be in both `include` and `exclude`.", ids=both
            )
        if included > count:
            raise InvalidInput("invalid_parameter", f"`include` names {included:,} items, but `count` is {count:,}.")
        if count > dataset.n_items:
            raise InvalidInput("count_too_large", f"`count` is {count:,}, but there are {dataset.n_items:,} items.")
        usual = ANALOGUE_DISTANCE if dataset.type == "molecules" and spec.metric == "jaccard" else None
        radius = usual if spec.max_distance is None else spec.max_distance
        return spec.model_copy(update={"count": count, "max_distance": radius})

    def _check_filters(self, dataset: Dataset) -> None:
        """The features of a wide table are not all known here, so its filters are checked when the job runs."""
        if self.exclude_pains and not has_structures(dataset):
            raise InvalidInput("invalid_parameter", "`exclude_pains` needs molecules with their structures.")
        if dataset.type == "molecules" or dataset.n_features == len(dataset.first_features):
            columns = [*dataset.annotations, *dataset.first_features]
            check_filters(list(map(parse_filter, self.filters)), columns, has_structures(dataset))

    def _check_plates(self) -> None:
        width = PLATE_COLUMNS[self.plate_wells]
        if not set(self.empty_columns) < set(range(1, width + 1)):
            raise InvalidInput("invalid_parameter", f"`empty_columns` must be some, not all, of 1 to {width}.")

    def _following(self, job: dict[str, Any]) -> Self:
        """With each setting that was left at its default taken from the job, where that has a single one."""
        if job.get("views") or job.get("metric") == "gower":
            raise InvalidInput("invalid_parameter", "`pick` cannot follow a `job` with `views` or `metric` gower.")
        taken = {name: job[name] for name in ("dataset", "metric", "fingerprint") if isinstance(job.get(name), str)}
        if self.dataset not in ("", taken.get("dataset")):
            return self
        taken["fingerprint_bits"] = job.get("fingerprint_bits", self.fingerprint_bits)
        taken["preprocess"] = Preprocess.model_validate(stored_preprocess(job))
        if taken["preprocess"].batch:
            taken["annotations"] = job.get("annotations")
        defaults = Pick()
        return self.model_copy(
            update={name: value for name, value in taken.items() if getattr(self, name) == getattr(defaults, name)}
        )

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        n, count = dataset.n_items, self.count or 1
        pair = 1e-9 if dataset.type == "molecules" else 3e-9 + 1e-10 * dataset.n_features
        clustering = n * n * pair / (8 if self.metric == "jaccard" else 1)
        if self.strategy == "diverse" and not self.makes_clusters:
            clustering = 0
        filtering = n * (2e-3 * self.exclude_pains + 4e-4 * bool(self.filters) * has_structures(dataset))
        matrix = 12 * n * n if self.preprocess.impute == "pairwise" and dataset.facts.n_missing else 0
        by_popcount = self.metric == "jaccard" and self.max_distance is not None
        strips = 16 * min(n * (count if by_popcount else max(count, 300)), STRIP_CELLS)
        return Cost(
            memory=self.points_bytes(dataset) + 500 * count * (3 + self.backups) + strips + matrix + butina_bytes(n),
            seconds=filtering + clustering + 8 * pair * n * count + 1e-4 * count,
        )

    def citations(self) -> list[str]:
        used = {TRAITS["butina"].citation: self.makes_clusters, _MAXMIN: True, _PAINS: self.exclude_pains}
        return [citation for citation, is_used in used.items() if is_used]
