"""Each cluster's size, medoid, mean similarity, scaffold, hit rate and enrichment."""

from collections import Counter
from typing import Any

import numpy as np

from consensa.schemas.clustering import ItemsSpec
from consensa.schemas.compounds import MOST_CLUSTERS, Compounds
from consensa_analysis.compounds.activity import Activities, Hits
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.report.sheets import Columns
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.arrays import Ints
from consensa_engine.cluster.medoids import least_of_each, sums_within
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.grouping import members_of
from consensa_engine.space import Space


def summarise(
    molecules: Molecules, spec: ItemsSpec[Any], labels: Ints, known: Activities | None, most: int = MOST_CLUSTERS
) -> Compounds:
    sizes = np.unique(labels[labels > 0], return_counts=True)[1]
    table = by_cluster(molecules, spec, labels, known, most)
    return Compounds.model_validate(
        {
            "n_clusters": len(sizes),
            "n_singletons": int((sizes == 1).sum()),
            "activity": known and known.column,
            "hit": known and known.rule,
            "clusters": [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)],
        }
    )


def by_cluster(
    molecules: Molecules, spec: ItemsSpec[Any], labels: Ints, known: Activities | None, most: int | None = None
) -> Columns:
    """The fields of `CompoundCluster` for the `most` largest clusters, by falling size. Noise is in no cluster."""
    names, sizes = np.unique(labels[labels > 0], return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:most]
    rank = np.full(max(labels.max(), 0) + 1, -1)
    rank[names[largest]] = np.arange(len(largest))
    ranks, sizes = rank[np.maximum(labels, 0)], sizes[largest]
    points = fingerprints(molecules, spec.fingerprint, spec.fingerprint_bits)
    sums = sums_within(Space(Bits.of(points), "jaccard"), ranks)
    medoids, pairs = least_of_each(ranks, sums), np.where(sizes > 1, sizes * (sizes - 1), np.nan)
    return {
        "cluster": names[largest].tolist(),
        "size": sizes.tolist(),
        "medoid": [molecules.ids[medoid] for medoid in medoids],
        "mean_similarity": numbers((1 - np.bincount(ranks + 1, sums)[1:] / pairs).round(6)),
        **(_activity(ranks, medoids, known) if known else {}),
        **_structures(molecules, medoids),
    }


def _structures(molecules: Molecules, medoids: Ints) -> Columns:
    if molecules.smiles is None:
        return {"scaffold": [None] * len(medoids), "smiles": [None] * len(medoids)}
    from consensa_engine.chem.library import scaffolds

    smiles = [molecules.smiles[medoid] for medoid in medoids]
    return {"scaffold": [scaffold or None for scaffold in scaffolds(smiles)], "smiles": smiles}


def _activity(ranks: Ints, medoids: Ints, known: Activities) -> Columns:
    groups = members_of(ranks)
    columns: Columns = {}
    if known.values is not None:
        measured = (values[~np.isnan(values)] for values in map(known.values.take, groups))
        columns["median_activity"] = [number(np.median(values)) if len(values) else None for values in measured]
    return columns if known.hits is None else columns | _hit_rates(groups, medoids, known.hits)


def _hit_rates(groups: list[Ints], medoids: Ints, hits: Hits) -> Columns:
    """Of classes that are equally common in a cluster, the rarest in the library gives the rates."""
    overall = Counter(name for classes in hits for name in classes or [])
    all_tested = len(hits) - hits.count(None)
    rows = []
    for members, medoid in zip(groups, medoids, strict=True):
        tested = [classes for member in members if (classes := hits[member]) is not None]
        counts, of_medoid = Counter(name for classes in tested for name in classes), hits[medoid] or []
        most = max(counts.values(), default=0)
        leaders = sorted((name for name in counts if counts[name] == most), key=lambda name: (overall[name], name))
        commonest, *tied = leaders or [""]
        rate = most / len(tested) if tested else None
        enrichment = None if rate is None or not overall else rate * all_tested / max(overall[commonest], 1)
        named = ("; ".join(names) or None for names in (of_medoid, [commonest], tied))
        rows.append((*named, len(tested), most, rate, enrichment))
    names = ("medoid_class", "activity_class", "tied_classes", "tested", "hits", "hit_rate", "enrichment")
    has_classes = any(overall)  # With one kind of hit, its class is the empty text.
    return {
        name: [row[place] for row in rows] for place, name in enumerate(names) if has_classes or "class" not in name
    }
