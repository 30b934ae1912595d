"""Running a pick job."""

import numpy as np

from consensa.kinds.pick import Backup, Pick, Picked, PickResult
from consensa.wording import counted
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.pick.choose import Clusters, Request, choose, clusters_for, request, without_singletons
from consensa_analysis.kinds.pick.filters import failures
from consensa_analysis.kinds.pick.reasons import reasons
from consensa_analysis.kinds.pick.views import BARRED, COVERAGE, Barred, rounded
from consensa_analysis.preparation.items import naming, prepare
from consensa_analysis.preparation.stored_items import items_in
from consensa_engine.arrays import Ints
from consensa_engine.distances.blocks import check_defined
from consensa_engine.pick.backups import backups
from consensa_engine.pick.coverage import Coverage, cover, covered_share, even_radius


def run(spec: Pick, context: Context) -> Outcome[PickResult]:
    assert spec.count
    with context.stage("Preparing", 0.05):
        items = prepare(context, spec)
        space, barred = items.space, dict[int, str]()
        with naming(items.ids):
            check_defined(space)
        radius = rounded(even_radius(space, spec.count), 3) if spec.max_distance is None else spec.max_distance
    if spec.is_filtered:
        with context.stage("Filtering", 0.4, len(space)) as advance:
            barred = failures(spec, context, advance)
    asked = request(spec, context, items.ids, barred)
    clusters = clusters_for(spec, context, space, items.ids, radius)
    if clusters and spec.singletons == "exclude":
        asked = without_singletons(asked, clusters)
    with context.stage("Picking", 0.8, asked.wanted) as advance:
        chosen = choose(spec, space, asked, clusters, advance)
    with context.stage("Measuring the coverage", 1):
        covered, spare = cover(space, chosen, radius), asked.free.copy()
        spare[chosen] = False
        within = clusters.groups if clusters and spec.strategy != "diverse" else None
        reserves = backups(space, chosen, spare, within, spec.backups)
        drawn = np.random.default_rng(spec.seed).choice(np.flatnonzero(asked.free), asked.wanted, replace=False)
        by_chance = covered_share(space, np.r_[asked.given, drawn], radius)
    picks = _picks(spec, context, asked, chosen, clusters, covered, reserves)
    if clusters and spec.strategy == "one_per_cluster" and _repeats(clusters.groups[chosen], len(asked.given)):
        context.warn("There were fewer clusters to pick from than picks, so some clusters have more than one.")
    result = PickResult(
        summary=[],
        warnings=items.warnings,
        n_items=len(space),
        preprocessing=items.record,
        picks=picks,
        max_distance=radius,
        coverage=picks[-1].coverage,
        random_coverage=by_chance,
        mean_distance=rounded(covered.distances.mean()),
        largest_distance=rounded(covered.distances.max()),
        n_clusters=_count(clusters.numbers) if clusters else None,
        clusters_picked=_count(clusters.numbers[chosen]) if clusters else None,
        n_singletons=int(clusters.singletons.sum()) if clusters else None,
        singletons_picked=int(clusters.singletons[chosen].sum()) if clusters else None,
        n_filtered=len(barred),
    )
    result.summary = _summary(spec, result, items.description)
    return Outcome(result, {COVERAGE: covered, BARRED: Barred(list(barred), list(barred.values()))})


def _summary(spec: Pick, result: PickResult, description: str) -> list[str]:
    how = ""
    if spec.strategy == "diverse":
        how = ", each as far as possible from those before it"
    elif (result.n_clusters or 0) > 1:
        how = f", reaching {result.clusters_picked:,} of the {result.n_clusters:,} clusters"
    lines = [
        f"Picked {spec.count:,} of {description}{how}.",
        f"They cover {result.coverage:.1%} of the items to within a distance of {result.max_distance:g}; "
        f"as many random picks cover {result.random_coverage:.1%}.",
    ]
    if spec.is_filtered:
        lines.append(f"The filters barred {counted(result.n_filtered, 'item')}; filtered.csv says why.")
    if spec.singletons != "allow":
        lines.append(
            f"Of the {counted(result.n_singletons or 0, 'singleton')}, the picks hold {result.singletons_picked:,}."
        )
    return lines


def _count(clusters: Ints) -> int:
    return int(np.count_nonzero(np.bincount(clusters[clusters > 0])))


def _repeats(groups: Ints, n_included: int) -> bool:
    """Whether a pick that was not asked for shares its group with another."""
    return bool((np.bincount(groups)[groups[n_included:]] > 1).any())


def _picks(
    spec: Pick,
    context: Context,
    asked: Request,
    chosen: Ints,
    clusters: Clusters | None,
    covered: Coverage,
    reserves: list[list[tuple[int, float]]],
) -> list[Picked]:
    data, count, inside = items_in(context, spec.dataset), len(chosen), covered.first >= 0
    smiles = data.smiles if isinstance(data, Molecules) else None
    covers = np.bincount(covered.nearest[inside], minlength=count)
    shares = np.cumsum(np.bincount(covered.first[inside], minlength=count)) / len(inside)
    why = reasons(spec, chosen, len(asked.given), clusters, asked.free)
    numbers = sizes = [None] * count
    if clusters:
        members, numbers = np.bincount(np.maximum(clusters.numbers, 0)), clusters.numbers[chosen].tolist()
        sizes = [members[number] if number > 0 else None for number in clusters.numbers[chosen]]
    return [
        Picked(
            id=data.ids[item],
            smiles=smiles[item] if smiles else None,
            included=rank < len(asked.given),
            reason=why[rank],
            cluster=numbers[rank],
            cluster_size=sizes[rank],
            covers=covers[rank],
            coverage=shares[rank],
            backups=[Backup(id=data.ids[other], distance=rounded(distance)) for other, distance in reserves[rank]],
        )
        for rank, item in enumerate(chosen.tolist())
    ]
