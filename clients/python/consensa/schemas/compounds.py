"""What is said of each cluster of molecules, whichever kind made the clusters."""

import re

from pydantic import BaseModel, Field

MOST_CLUSTERS = 1000
"""The clusters that a result lists and a report draws. `compound_clusters.csv` has them all."""

ANALOGUE_DISTANCE = 0.35
"""The usual Jaccard distance for Butina's clusters: a Tanimoto similarity of 0.65."""

_ACTIVITY_NAMES = (r"(is[ _]?)?(active|hit)", r"(.*[ _])?(activity[ _]?class|outcome)", r"activity|class|label|target")


class CompoundCluster(BaseModel):
    """Similarity is Tanimoto's, on the job's fingerprint. Untested compounds count in no rate."""

    cluster: int
    size: int
    medoid: str = Field(description="The id of the member most similar to the others.")
    smiles: str | None = Field(description="The medoid's; null for ready fingerprints.")
    scaffold: str | None = Field(description="The medoid's Bemis–Murcko scaffold; null if it has no ring.")
    mean_similarity: float | None = Field(description="Over the pairs of members; null for a singleton.")
    medoid_class: str | None = Field(None, description="If activity is given as classes: the medoid's own.")
    activity_class: str | None = Field(None, description="The cluster's commonest class.")
    tied_classes: str | None = Field(None, description="The classes that are just as common in it, parted by `;`.")
    median_activity: float | None = Field(None, description="If activity is given as measurements.")
    tested: int | None = None
    hits: int | None = None
    hit_rate: float | None = Field(None, description="Hits over tested members.")
    enrichment: float | None = Field(None, description="The hit rate over that of all tested compounds.")


class Compounds(BaseModel):
    n_clusters: int
    n_singletons: int
    activity: str | None = Field(None, description="The column that gave the activities.")
    hit: str | None = Field(None, description="What counted as a hit, in words.")
    clusters: list[CompoundCluster] = Field(description=f"The {MOST_CLUSTERS:,} largest, by falling size.")


def butina_bytes(n_items: int) -> int:
    """The most that the pairs of neighbours take which Butina's clustering keeps."""
    return 24 * min(n_items * n_items // 2, 100 * n_items, 2**23)


def activity_column(columns: list[str]) -> str | None:
    """The column whose name most suggests that it holds activities."""
    matches = (name for pattern in _ACTIVITY_NAMES for name in columns if re.fullmatch(pattern, name, re.IGNORECASE))
    return next(matches, None)


_RDKIT = "RDKit: Open-source cheminformatics. https://www.rdkit.org"
_MORGAN = "Rogers D, Hahn M (2010). Extended-connectivity fingerprints. J Chem Inf Model 50:742–754."
_OTHER_FINGERPRINTS = {
    "maccs": "Durant JL, Leland BA, Henry DR, Nourse JG (2002). Reoptimization of MDL keys for use in drug discovery. "
    "J Chem Inf Comput Sci 42:1273–1280.",
    "crippen": "Wildman SA, Crippen GM (1999). Prediction of physicochemical parameters by atomic contributions. "
    "J Chem Inf Comput Sci 39:868–873.",
}
_MURCKO = "Bemis GW, Murcko MA (1996). The properties of known drugs. 1. Molecular frameworks. J Med Chem 39:2887–2893."


def chemistry_citations(fingerprint: str | None, scaffolds: bool) -> list[str]:
    """Ready fingerprints, which have no name, need none."""
    return [_RDKIT, _OTHER_FINGERPRINTS.get(fingerprint, _MORGAN), *[_MURCKO] * scaffolds] if fingerprint else []
