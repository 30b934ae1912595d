"""`ensemble`: several clusterings of the same items, combined into one."""

from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from consensa.algorithms import TRAITS
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.annotations import AnnotationsId, annotations_of
from consensa.schemas.citations import STREHL
from consensa.schemas.clustering import ItemsResult, ItemsSpec, check_k, default_ks, distinct_items
from consensa.schemas.ensembles import ConsensusMethod, Failure, KnownClass, Member, PairedTest, Scored, Setting
from consensa.spec import Cost, Inputs, upload_as
from consensa.vocabulary import Fingerprint, Id, Ks, Metric, as_list
from consensa.wording import listing
from consensa.working_sizes import CSPA_MEMBERS

Name = Annotated[str, Field(min_length=1, max_length=1000)]

SAEED_MEMBERS: list[Member] = ["single", "complete", "average", "weighted", "ward", "kmeans"]
_DEFAULT_UP_TO: dict[ConsensusMethod, float] = {
    "cvaa": float("inf"),
    "cspa": 100_000,
    "hgpa": 100_000,
    "mcla": float("inf"),
    "hbgf": float("inf"),
    "eac": 20_000,
}
_MOST_ENSEMBLES = 500
_NEED_FEATURES = (
    *("members", "partitions", "metric", "metrics", "fingerprint", "fingerprints"),
    *("assay", "activity", "hit"),
)

_SAEED = (
    "Saeed F, Salim N, Abdo A (2012). Voting-based consensus clustering for combining multiple clusterings of "
    "chemical structures. Journal of Cheminformatics 4:37."
)
_METIS = (
    "Karypis G, Kumar V (1998). A fast and high quality multilevel scheme for partitioning irregular graphs. "
    "SIAM Journal on Scientific Computing 20:359–392."
)
_CITATIONS = {
    "cvaa": [
        "Ayad HG, Kamel MS (2008). Cumulative voting consensus method for partitions with variable number of "
        "clusters. IEEE Transactions on Pattern Analysis and Machine Intelligence 30:160–173."
    ],
    "cspa": [_METIS],
    "hgpa": [
        "Gottesbüren L, Heuer T, Maas N, Sanders P, Schlag S (2024). Scalable high-quality hypergraph partitioning. "
        "ACM Transactions on Algorithms 20:9."
    ],
    "mcla": [_METIS],
    "hbgf": [
        "Fern XZ, Brodley CE (2004). Solving cluster ensemble problems by bipartite graph partitioning. "
        "Proceedings of the 21st International Conference on Machine Learning, 36.",
        _METIS,
    ],
    "eac": [
        "Fred ALN, Jain AK (2005). Combining multiple clusterings using evidence accumulation. IEEE Transactions on "
        "Pattern Analysis and Machine Intelligence 27:835–850."
    ],
}


class EnsembleResult(ItemsResult, Setting):
    """`clusters` is the consensus by `method`, at `k`, on `fingerprint` and `metric`."""

    k: int = Field(description="The number of clusters asked for. CVAA, MCLA and HBGF may deliver fewer.")
    n_clusters: int = Field(description="The number of clusters delivered.")
    method: ConsensusMethod
    anmi: float
    confidence: list[float] = Field(description="For each item, how far the members back its cluster: 0 to 1.")
    scores: list[Scored] = Field(description="Every member and every consensus, in every setting.")
    failures: list[Failure]
    class_columns: list[str] = Field(description="The annotation columns that gave the known classes.")
    classes: list[KnownClass]
    tests: list[PairedTest] = Field(description="CVAA against Ward, CSPA and HGPA, given classes and several k.")

    def beside(self) -> list[Scored]:
        """The members behind `clusters`, and every consensus of them."""
        chosen = (self.fingerprint, self.metric, self.k)
        return [entry for entry in self.scores if (entry.fingerprint, entry.metric, entry.k) == chosen]


class Ensemble(ItemsSpec[EnsembleResult]):
    """Combine several clusterings, built here or uploaded, by voting and by graph partitioning.

    Examples
    --------
    >>> import consensa
    >>> sorted(set(consensa.run(consensa.Ensemble(dataset="wine", k=3)).clusters))
    [1, 2, 3]
    """

    kind: Literal["ensemble"] = "ensemble"
    dataset: Id = Field(
        description="The id of a table, distances or molecules to cluster, or the partitions to combine.",
        json_schema_extra=upload_as("table", "distances", "molecules", "partitions"),
    )
    k: Ks | None = Field(
        None,
        description="The number of clusters, or several. By default the median of uploaded partitions, one for "
        "every 16 molecules, and otherwise 2 to 10.",
    )
    members: list[Member] | None = Field(
        None,
        max_length=20,
        description="The clusterings to build: single, complete, average, weighted, ward and kmeans, unless "
        "partitions are uploaded.",
    )
    partitions: Id | None = Field(
        None,
        description="Uploaded clusterings of the dataset's items, matched by id, to use as members.",
        json_schema_extra=upload_as("partitions"),
    )
    methods: list[ConsensusMethod] | None = Field(
        None,
        min_length=1,
        max_length=20,
        description="The consensus functions. By default all: eac up to 20,000 items, cspa and hgpa up to 100,000.",
    )
    method: ConsensusMethod | None = Field(
        None, description="The one that gives `cluster`; by default that with the best ANMI."
    )
    reference: Name | None = Field(
        None, description="CVAA's reference member; by default ward, else the member with the best ANMI."
    )
    update_reference: bool = Field(
        False, description="Let CVAA's reference be the running mean of the votes, taking the members in order."
    )
    metrics: list[Metric] = Field(
        [], max_length=20, description="Distances to compare. `cluster` comes from `metric`, by default the first."
    )
    fingerprints: list[Fingerprint] = Field(
        [], max_length=20, description="Fingerprints to compare. `cluster` comes from `fingerprint`, or the first."
    )
    restarts: int = Field(1, ge=1, le=1000, description="Starts of the k-means member.")
    classes: list[Name] | None = Field(
        None,
        max_length=1000,
        description="Annotation columns with the known classes: names parted by ; or |, or one column of 1 and 0 "
        "for each class. An empty cell is untested. By default such columns are looked for; [] for none.",
    )
    annotations: AnnotationsId = None

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "k": 3}

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    @property
    def settings(self) -> list[Setting]:
        """Each fingerprint with each metric."""
        pairs = product(self.fingerprints or (self.fingerprint,), self.metrics or (self.metric,))
        return [Setting(fingerprint=fingerprint, metric=metric) for fingerprint, metric in pairs]

    @property
    def has_distances(self) -> bool:
        """Whether the resolved job computes the n × n matrix, which k-means alone can do without."""
        return bool(set(self.members or []) - {"kmeans"})

    def source(self, inputs: Inputs) -> Dataset:
        dataset = inputs.dataset(self.dataset, "table", "distances", "molecules", "partitions")
        return dataset if dataset.type == "partitions" else super().source(inputs)

    def uploaded(self, inputs: Inputs) -> Dataset | None:
        """The uploaded members."""
        if self.partitions:
            return inputs.dataset(self.partitions, "partitions")
        return dataset if (dataset := self.source(inputs)).type == "partitions" else None

    def resolve(self, inputs: Inputs) -> Self:
        dataset, uploaded = self.source(inputs), self.uploaded(inputs)
        spec = self._without_features() if dataset.type == "partitions" else self._resolve_settings(dataset)
        members = list(dict.fromkeys(([] if uploaded else SAEED_MEMBERS) if self.members is None else self.members))
        if not members and not uploaded:
            raise InvalidInput("invalid_parameter", "There is nothing to combine: name `members`, or `partitions`.")
        if not members and len(spec.settings) > 1:
            raise InvalidInput("invalid_parameter", "`metrics` and `fingerprints` need `members` to build.")
        check_names("reference", [self.reference or ""], ["", *members, *_member_names(uploaded)])
        self._check_classes(inputs, dataset)
        ks = self.ks or _usual_ks(dataset, uploaded)
        check_k(dataset, ks)
        if len(ks) * len(spec.settings) > _MOST_ENSEMBLES:
            message = f"One job builds at most {_MOST_ENSEMBLES} ensembles. Use fewer values of `k`, or fewer settings."
            raise InvalidInput("invalid_parameter", message)
        methods = self.methods or [method for method, most in _DEFAULT_UP_TO.items() if dataset.n_items <= most]
        methods = list(dict.fromkeys([*methods, *([self.method] if self.method else [])]))
        return spec.model_copy(update={"k": ks, "members": members, "methods": methods})

    def _without_features(self) -> Self:
        named = [name for name in _NEED_FEATURES if getattr(self, name)]
        if self.preprocess.changes_values or self.preprocess.top_features:
            named.append("preprocess")
        if named:
            raise InvalidInput("invalid_parameter", f"The dataset holds partitions, so leave `{named[0]}` out.")
        return self

    def _resolve_settings(self, dataset: Dataset) -> Self:
        lists: dict[str, Any] = {}
        for one, several in (("metric", self.metrics), ("fingerprint", self.fingerprints)):
            if several:
                chosen = getattr(self, one) or several[0]
                lists |= {one: chosen, f"{one}s": list(dict.fromkeys([*several, chosen]))}
        spec = self.model_copy(update=lists).resolve_items(dataset)
        for setting in spec.settings:
            spec.model_copy(update=setting.model_dump()).resolve_items(dataset)
        return spec

    def _check_classes(self, inputs: Inputs, dataset: Dataset) -> None:
        annotations = dataset.annotations[len(_member_names(dataset)) :]
        added = annotations_of(inputs, self.annotations, dataset)
        if added is None or added.n_features == len(added.first_features):
            more = [*added.annotations, *added.first_features] if added else []
            check_names("classes", self.classes or [], [*annotations, *more])

    def cost(self, inputs: Inputs) -> Cost:
        dataset, uploaded = self.source(inputs), self.uploaded(inputs)
        n, k, built, methods = dataset.n_items, self.ks[-1], len(self.members or []), set(self.methods or [])
        counts = uploaded.facts.counts if uploaded else {}
        r, clusters = built + counts.get("partitions", 0), built * k + counts.get("clusters", 0)
        settings, ensembles = len(self.settings), len(self.settings) * len(self.ks)
        # EAC has a row for each pattern of labels. Built members agree enough for half the items to share one.
        patterns = min(counts.get("patterns", n) * k**built if uploaded else min(k**built, n // 2), n)
        eac = patterns**2 * ("eac" in methods)
        square = 5 * (n * n * self.has_distances + eac)
        tables = 80 * min(clusters * clusters / r, n * r / 2) + 4 * clusters * k * bool(methods & {"cspa", "hgpa"})
        graphs = 130 * n * min(r, CSPA_MEMBERS) * ("cspa" in methods) + 60 * n * r * ("hgpa" in methods)
        kept = n * (7 * r + 250 + 8 * ensembles * (built + len(methods)))
        points = 0 if dataset.type == "partitions" else self.points_bytes(dataset)
        combining = 3e-9 * n * r * (r + k / 4) + 1e-6 * n * r * len(methods & {"cspa", "hgpa"})
        return Cost(
            memory=square + tables + graphs + kept + points,
            seconds=self.preprocess.seconds(dataset)
            + n * n * settings * built * (3e-9 + 1e-9 * len(self.ks))
            + ensembles * (combining + 1e-8 * eac),
            advice="Leave eac out of `methods`, or use fewer items." if "eac" in methods else "Use fewer items.",
        )

    def citations(self) -> list[str]:
        algorithms = [member if member in TRAITS else "hierarchical" for member in self.members or []]
        methods = [citation for method in self.methods or [] for citation in _CITATIONS[method]]
        return [_SAEED, STREHL, *methods, *(TRAITS[algorithm].citation for algorithm in algorithms)]


def check_names(field: str, names: list[str], known: list[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        there = listing([name for name in known if name], 12) or "none"
        raise InvalidInput("invalid_parameter", f"`{field}` names {listing(unknown)}, but there are only: {there}.")


def _member_names(dataset: Dataset | None) -> list[str]:
    """A dataset of partitions lists them first among its `annotations`."""
    return dataset.annotations[: dataset.facts.counts.get("partitions", 0)] if dataset else []


def _usual_ks(dataset: Dataset, uploaded: Dataset | None) -> list[int]:
    most = distinct_items(dataset)
    if uploaded:
        return [max(2, min(uploaded.facts.counts["median_clusters"], most, 60_000))]
    if dataset.type == "molecules":
        return [max(2, min(round(dataset.n_items / 16), most, 60_000))]
    return default_ks(dataset, 10)
