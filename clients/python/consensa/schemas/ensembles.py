"""What an ensemble job reports of its members, its consensus partitions and the known classes."""

from typing import Literal

from pydantic import BaseModel, Field

from consensa.vocabulary import Fingerprint, Metric

ConsensusMethod = Literal["cvaa", "cspa", "hgpa", "mcla", "hbgf", "eac"]
Member = Literal["single", "complete", "average", "weighted", "ward", "centroid", "median", "kmeans", "pam"]


class Setting(BaseModel):
    """What the members were built on. Each is null where it does not apply."""

    fingerprint: Fingerprint | None = None
    metric: Metric | None = None


class ClassScores(BaseModel):
    """Agreement with the known classes. F and QPI are means over the classes, from 0 to 100."""

    f: float | None
    qpi: float | None
    ari: float | None = Field(description="On the items that have exactly one class.")
    nmi: float | None = Field(description="On the same items, with the arithmetic mean of the entropies.")


class Scored(Setting):
    """One member, or one consensus, at one k."""

    k: int = Field(description="The number of clusters asked for.")
    name: str
    role: Literal["member", "consensus"]
    clusters: int = Field(description="The number of clusters delivered.")
    largest: int = Field(description="The items in the largest cluster.")
    anmi: float = Field(description="The mean NMI to the members; for a member, itself included.")
    reference: str | None = Field(None, description="For CVAA: the member that the others were relabelled to.")
    cut: int | None = Field(None, description="For CSPA: the members' pairs parted. For HGPA: their clusters split.")
    known: ClassScores | None = None
    shuffled: ClassScores | None = Field(None, description="The same for clusters of these sizes, filled at random.")
    f_by_class: list[float] = Field([], description="In the order of the result's `classes`.")
    qpi_by_class: list[float] = []


class Failure(Setting):
    """A member or a method that could not be run. The rest went on without it."""

    name: str
    role: Literal["member", "consensus"]
    code: str
    detail: str


class KnownClass(BaseModel):
    name: str
    actives: int
    tested: int = Field(description="Items known to be in the class or not. The others count nowhere.")
    similarity: dict[str, float | None] = Field(
        {}, description="For molecules: the actives' mean pairwise Tanimoto similarity, by fingerprint."
    )


class PairedTest(Setting):
    """A two-sided t-test of CVAA minus a rival, paired over k. Null where the differences do not vary."""

    score: Literal["f", "qpi"]
    against: str
    pairs: int
    mean: float
    sd: float
    se: float
    lower: float = Field(description="With `upper`, the 95% confidence interval of the mean difference.")
    upper: float
    t: float | None
    p: float | None
