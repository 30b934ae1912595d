"""Running an explore job."""

from dataclasses import replace

import numpy as np

from consensa.algorithms import RESTARTS, default_min_samples
from consensa.kinds.explore import Compared, Explore, ExploreResult, LinkageFit
from consensa.schemas.validity import Partition, has_gap
from consensa.vocabulary import Linkage
from consensa_analysis.annotations.agreement import agreement_sentence
from consensa_analysis.annotations.join import join
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.explore.choice import answering_k, reasons
from consensa_analysis.kinds.explore.stability import RESAMPLED, assess_stability
from consensa_analysis.preparation.items import Items, naming, prepare
from consensa_analysis.report import phrases
from consensa_analysis.results.numbers import number
from consensa_analysis.results.partitions import FITTED, Fitted, add_gap, partition_warnings, result_fields, score
from consensa_analysis.results.verdict import verdict_on
from consensa_engine.arrays import Floats
from consensa_engine.cluster.dbscan import dbscan
from consensa_engine.cluster.hierarchical import cut_tree, tree_of
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.numbering import carry_through
from consensa_engine.space import Space
from consensa_engine.validity.agreement import ari
from consensa_engine.validity.cophenetic import cophenetic_correlation

_LINKAGES: tuple[Linkage, ...] = ("ward", "average", "complete", "single")


def run(spec: Explore, context: Context) -> Outcome[ExploreResult]:
    with context.stage("Preparing", 0.02):
        items = prepare(context, spec)
        joined = join(context, items.ids, items.annotations, spec.annotations)
    continuous, gap, verdict = has_gap(context.dataset(spec.dataset), spec.metric), None, None
    with naming(items.ids):
        with context.stage("Comparing linkages", 0.1):
            linkages, chosen, tree, space = _choose_linkage(spec, items.space, continuous)
            items, method = replace(items, space=space), Method("hierarchical", chosen.linkage)
            scored = score(space, carry_through(cut_tree(tree, spec.ks)))
            best, widths = scored.partitions[scored.best], scored.silhouettes[scored.best]
        if spec.gap_references and continuous:
            gap = add_gap(context, 0.5, space, method, scored, spec.gap_references, spec.seed)
        elif spec.gap_references:
            context.warn("The gap statistic is left out, since its references need a table of continuous features.")
        if spec.null_references:
            with context.stage("Testing for clusters", 0.75):
                verdict = verdict_on(items, method, spec.ks, spec.seed, spec.null_references)
        stability, resampled = assess_stability(spec, context, items, method, best.k)
        with context.stage("Comparing algorithms", 1):
            algorithms = _compare_algorithms(space, best, spec.seed)
    labels = np.array(best.labels)
    result = ExploreResult(
        summary=[f"Explored {items.description}."],
        **result_fields(items, joined, best),
        linkages=linkages,
        linkage=chosen.linkage,
        metric=chosen.metric,
        by_k=scored.partitions,
        gap=gap,
        verdict=verdict,
        consensus=stability,
        algorithms=algorithms,
    )
    result.warnings += _warnings(items, result)
    result.summary += [*_summary(spec, result, chosen), *items.preparation]
    model = Model(spec.dataset, space.metric, items.transform, labels, ~(widths < 0))
    return Outcome(result, {FITTED: Fitted(widths.astype(np.float32), tree), RESAMPLED: resampled, MODEL: model})


def _choose_linkage(
    spec: Explore, space: Space, continuous: bool
) -> tuple[list[LinkageFit], LinkageFit, Floats, Space]:
    """Every linkage's fit; then the chosen one, its tree and the space that it was built in."""
    euclidean = Space(space.points, "euclidean") if continuous and space.metric != "euclidean" else space
    tried = []
    for linkage in dict.fromkeys([*_LINKAGES, spec.linkage or _LINKAGES[0]]):
        linked = euclidean if linkage == "ward" else space
        tree = tree_of(linked, linkage)
        fit = number(cophenetic_correlation(linked.distances.matrix, tree))
        metric = spec.metric if linked is space else "euclidean"
        tried.append((LinkageFit(linkage=linkage, metric=metric, cophenetic=fit), tree, linked))
    best = max(tried, key=lambda entry: (entry[0].linkage == spec.linkage, entry[0].cophenetic or 0))
    return [entry[0] for entry in tried], *best


def _compare_algorithms(space: Space, best: Partition, seed: int) -> list[Compared]:
    """k-means is the paper's, with means, where the metric would give it medians or no centre; PAM on distances."""
    algorithm = "pam" if space.points is None else "kmeans"
    with_means = Space(space.points, "euclidean") if space.metric in ("manhattan", "chebyshev") else space
    centred = Method(algorithm, restarts=RESTARTS).partition(with_means, [best.k], seed)[0]
    del with_means
    dense, labels = dbscan(space, default_min_samples(len(space))), np.array(best.labels)
    others = score(space, np.stack([carry_through([labels - 1, centred])[1], dense.labels])).partitions
    return [
        Compared(
            **dict(entry),
            algorithm=name,
            ari=number(ari(labels, np.maximum(entry.labels, 0))),
            max_distance=dense.radius if name == "dbscan" else None,
        )
        for name, entry in zip(("hierarchical", algorithm, "dbscan"), [best, *others], strict=True)
    ]


def _warnings(items: Items, result: ExploreResult) -> list[str]:
    """Those about the cut that answers. Any more that the best silhouette's cut draws name that cut."""
    cuts, k = {entry.k: entry for entry in result.by_k}, answering_k(result)
    warnings = partition_warnings(items, cuts[k]) if k in cuts else []
    if k == result.k:
        return warnings
    opening = f"At the silhouette's k = {result.k}, which the column `cluster` keeps to,"
    of_best = [warning for warning in partition_warnings(items, cuts[result.k]) if warning not in warnings]
    return warnings + [f"{opening} {warning[0].lower()}{warning[1:]}" for warning in of_best]


def _summary(spec: Explore, result: ExploreResult, chosen: LinkageFit) -> list[str]:
    tree = f"{chosen.linkage.capitalize()} linkage on {phrases.metric_phrase(chosen.metric)}"
    fit = "" if chosen.cophenetic is None else f" (cophenetic correlation {chosen.cophenetic:.3f})"
    return [
        *reasons(result),
        f"{tree} {'was asked for' if spec.linkage else 'follows the distances best'}{fit}.",
        *(agreement_sentence(result.agreement) if answering_k(result) == result.k else []),
    ]
