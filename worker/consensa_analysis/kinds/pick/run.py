"""Running a pick job."""

import numpy as np

from consensa.kinds.pick import Backup, Pick, Picked, PickResult
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.pick.choose import Choice, choose, request
from consensa_analysis.kinds.pick.views import COVERAGE, rounded
from consensa_analysis.preparation.items import described, naming, prepare
from consensa_engine.arrays import Ints
from consensa_engine.distances.blocks import check_defined
from consensa_engine.pick.coverage import Coverage, backups, cover, covered_share, even_radius


def run(spec: Pick, context: Context) -> Outcome[PickResult]:
    assert spec.count
    with context.stage("Preparing", 0.05):
        items = prepare(context, spec)
        space, asked = items.space, request(spec, context, items.ids)
        with naming(items.ids):
            check_defined(space)
        radius = rounded(even_radius(space, spec.count), 3) if spec.max_distance is None else spec.max_distance
    choice = choose(spec, context, space, asked, radius)
    with context.stage("Measuring the coverage", 1):
        covered, spare = cover(space, choice.picks, radius), asked.free.copy()
        spare[choice.picks] = False
        reserves = backups(space, choice.picks, spare, choice.groups, spec.backups)
        drawn = np.random.default_rng(spec.seed).choice(np.flatnonzero(asked.free), asked.wanted, replace=False)
        by_chance = covered_share(space, np.r_[asked.given, drawn], radius)
    picks, clusters = _picks(spec, context, choice, covered, reserves), choice.clusters
    found, reached = (None, None) if clusters is None else (_count(clusters), _count(clusters[choice.picks]))
    if spec.strategy == "one_per_cluster" and _repeats(choice, len(asked.given)):
        context.warn("There were fewer clusters to pick from than picks, so some clusters have more than one.")
    where = f", reaching {reached:,} of the {found:,} clusters" if (found or 0) > 1 else ""
    how = ", each as far as possible from those before it" if spec.strategy == "diverse" else where
    result = PickResult(
        summary=[
            f"Picked {spec.count:,} of {items.description}{how}.",
            f"They cover {picks[-1].coverage:.1%} of the items to within a distance of {radius:g}; "
            f"as many random picks cover {by_chance:.1%}.",
        ],
        warnings=items.warnings,
        n_items=len(space),
        preprocessing=items.record,
        picks=picks,
        max_distance=radius,
        coverage=picks[-1].coverage,
        random_coverage=by_chance,
        mean_distance=rounded(covered.distances.mean()),
        largest_distance=rounded(covered.distances.max()),
        n_clusters=found,
        clusters_picked=reached,
    )
    return Outcome(result, {COVERAGE: covered})


def _count(clusters: Ints) -> int:
    return int(np.count_nonzero(np.bincount(clusters[clusters > 0])))


def _repeats(choice: Choice, included: int) -> bool:
    """Whether a pick that was not asked for shares its cluster with another."""
    assert choice.groups is not None
    groups = choice.groups[choice.picks]
    return bool((np.bincount(groups)[groups[included:]] > 1).any())


def _picks(
    spec: Pick, context: Context, choice: Choice, covered: Coverage, reserves: list[list[tuple[int, float]]]
) -> list[Picked]:
    data, count, inside = described(context, spec.dataset), len(choice.picks), covered.first >= 0
    smiles, included = data.smiles if isinstance(data, Molecules) else None, len(set(spec.include))
    covers = np.bincount(covered.nearest[inside], minlength=count)
    shares = np.cumsum(np.bincount(covered.first[inside], minlength=count)) / len(inside)
    clusters = sizes = [None] * count
    if choice.clusters is not None:
        counts, clusters = np.bincount(np.maximum(choice.clusters, 0)), choice.clusters[choice.picks].tolist()
        sizes = [counts[cluster] if cluster > 0 else None for cluster in choice.clusters[choice.picks]]
    return [
        Picked(
            id=data.ids[item],
            smiles=smiles[item] if smiles else None,
            included=rank < included,
            cluster=clusters[rank],
            cluster_size=sizes[rank],
            covers=covers[rank],
            coverage=shares[rank],
            backups=[Backup(id=data.ids[other], distance=rounded(distance)) for other, distance in reserves[rank]],
        )
        for rank, item in enumerate(choice.picks.tolist())
    ]
