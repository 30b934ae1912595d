"""The tables and the report's sections for molecules."""

from dataclasses import replace
from typing import Any

import numpy as np

from consensa.schemas.clustering import ItemsResult, ItemsSpec
from consensa.schemas.compounds import CompoundCluster, Compounds
from consensa_analysis.compounds.activity import activities
from consensa_analysis.compounds.summary import by_cluster, summarise
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import AtK, Block, Grid, Page, Pictures, Section
from consensa_analysis.report.sheets import Columns, columns_of, without_empty_columns
from consensa_analysis.report.views import Finished, Sheet, View

Job = Finished[ItemsSpec[Any], ItemsResult]

_FIRST_DRAWN, _MOST_ENRICHED, _MOST_AT_OTHER_K = 20, 10, 100
_COLUMNS = (
    *("cluster", "size", "medoid", "mean_similarity", "activity_class", "median_activity"),
    *("tested", "hits", "hit_rate", "enrichment", "scaffold"),
)
_ALWAYS_FETCHED = 20_000
"""With more clusters, finding all their scaffolds takes longer than the job did."""


def cluster_views(job: Job, compounds: Compounds) -> list[View]:
    def columns() -> Columns:
        molecules = job.storage.data(job.spec.dataset, Molecules)
        known = activities(job.storage, job.spec, molecules)
        return by_cluster(molecules, job.spec, np.array(job.result.clusters), known)

    about = "Each cluster's size, medoid, mean similarity, scaffold, hit rate and enrichment."
    return [Sheet("compound_clusters", about, columns, compounds.n_clusters > _ALWAYS_FETCHED)]


def reading_views(storage: Storage, id: str) -> list[View]:
    """What happened to the file's records, for those who never see the dataset."""
    dataset = storage.dataset(id)

    def left_out() -> Columns:
        return columns_of(dataset.left_out, "id", "line", "reason")

    def structures() -> Columns:
        molecules = storage.data(id, Molecules)
        return {
            "id": molecules.ids,
            **({"smiles": molecules.smiles} if molecules.smiles else {}),
            "duplicate_of": [molecules.ids[first] if first >= 0 else None for first in molecules.duplicate_of.tolist()],
            "empty_fingerprint": (molecules.words.max(axis=1) == 0).tolist(),
        }

    listed: list[View] = [Sheet("molecules", "Each molecule without its salts, and its flags.", structures)]
    if dataset.left_out:
        listed.append(Sheet("left_out", "The records that could not be read.", left_out))
    return listed


def with_clusters(job: Job, page: Page, compounds: Compounds) -> Page:
    """The largest clusters follow the page's first section, at every k. The drawings of the rest come last."""
    molecules = job.storage.data(job.spec.dataset, Molecules)
    known = activities(job.storage, job.spec, molecules) if len(page.labels) > 1 else None
    blocks = {}
    for k, labels in page.labels.items():
        if np.array_equal(labels, job.result.clusters):
            blocks[k] = _largest(compounds)
        elif labels.max() > 0:
            blocks[k] = _largest(summarise(molecules, job.spec, labels, known, _MOST_AT_OTHER_K))
    rest = _medoids(compounds.clusters[_FIRST_DRAWN:])
    at_k = f" at k = {compounds.n_clusters:,}" if len(blocks) > 1 else ""
    last = [Section(f"The other medoids{at_k}", rest)] if rest.drawings else []
    first = Section("The compounds in each cluster", AtK(blocks))
    sections = [*page.sections[:1], first, *page.sections[1:], *last]
    methods = (
        " Each cluster of compounds is described by its medoid, the medoid's scaffold (Bemis and Murcko 1996) and the"
        " mean Tanimoto similarity of its pairs."
    )
    if compounds.hit:
        methods += " Enrichment is a cluster's hit rate over that of all tested compounds."
    return replace(page, sections=sections, methods=page.methods + methods)


def _largest(compounds: Compounds) -> list[Block]:
    clusters = compounds.clusters
    table = without_empty_columns(columns_of(clusters, *_COLUMNS))
    if "activity_class" in table:
        table["activity_class"] = [_commonest_class(cluster) for cluster in clusters]
    sentences = ["A medoid is the member most similar to the others."]
    if compounds.n_singletons:
        sentences.append(f"{compounds.n_singletons:,} of the {compounds.n_clusters:,} clusters are singletons.")
    if len(clusters) < compounds.n_clusters:
        sentences.append(f"The {len(clusters):,} largest are listed.")
    if compounds.hit:
        sentences.append(f"A compound is a hit if its {compounds.hit}.")
    medoids = _medoids(clusters[:_FIRST_DRAWN])
    return [
        Verbatim(" ".join(sentences)),
        medoids,
        Grid(table, most=25, name="compound_clusters"),
        *_enriched(compounds),
    ]


def drawings(pairs: list[tuple[str | None, str]]) -> Pictures:
    """Each SMILES with its caption. Ready fingerprints have nothing to draw."""
    from consensa_engine.chem.drawing import svg

    return Pictures([(svg(smiles), caption) for smiles, caption in pairs if smiles])


def _enriched(compounds: Compounds) -> list[Block]:
    """Ranked by the hits beyond those expected, which a lucky singleton cannot win."""
    rich = [
        cluster
        for cluster in compounds.clusters
        if cluster.activity_class is None and (cluster.hits or 0) > 1 and (cluster.enrichment or 0) > 1
    ]
    rich.sort(key=lambda cluster: -(cluster.hits or 0) * (1 - 1 / (cluster.enrichment or 1)))
    pictures = _medoids(rich[:_MOST_ENRICHED])
    about = "Where the hits are: the clusters with the most hits beyond those that the overall hit rate predicts."
    shown = pictures.drawings and len(compounds.clusters) > _FIRST_DRAWN
    return [about, pictures] if shown else []


def _medoids(clusters: list[CompoundCluster]) -> Pictures:
    return drawings([(cluster.smiles, _caption(cluster)) for cluster in clusters])


def _commonest_class(cluster: CompoundCluster) -> str | None:
    return f"{cluster.tied_classes.count(';') + 2} classes tie" if cluster.tied_classes else cluster.activity_class


def _caption(cluster: CompoundCluster) -> str:
    """Only the medoid's own class stands beside its name. Any other is marked as the cluster's."""
    parts = [f"Cluster {cluster.cluster}, n = {cluster.size:,}", cluster.medoid[:40]]
    if not cluster.tested or cluster.enrichment is None:
        return " · ".join(parts)
    share, name = f"{cluster.hits:,}/{cluster.tested:,}", cluster.activity_class
    if name is None or (name == cluster.medoid_class and not cluster.tied_classes):
        return " · ".join([*parts, f"{(name or 'hits')[:40]} {share} ({cluster.enrichment:.1f}×)"])
    if cluster.medoid_class:
        parts[1] += f" ({cluster.medoid_class[:40]})"
    if cluster.tied_classes:
        return " · ".join([*parts, f"{_commonest_class(cluster)}, at {share} each"])
    return " · ".join([*parts, f"commonest class: {name[:40]} {share} ({cluster.enrichment:.1f}×)"])
