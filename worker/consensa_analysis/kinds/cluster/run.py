"""Running a cluster job."""

import numpy as np

from consensa.kinds.cluster import Branch, Cluster, ClusterAtK, ClusterResult
from consensa.schemas.validity import Indices, Partition
from consensa.wording import counted
from consensa_analysis.annotations.agreement import agreement_sentence
from consensa_analysis.annotations.join import join
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.cluster.fit import HEIGHT_PRECISION, Fit, fit, method_of
from consensa_analysis.kinds.cluster.neighbour_views import leakage_sentence
from consensa_analysis.kinds.cluster.neighbours import cutoffs_of, folds_of, nearest_neighbours
from consensa_analysis.kinds.cluster.views import STRONG_SUPPORT
from consensa_analysis.preparation.items import naming, prepare
from consensa_analysis.report import phrases
from consensa_analysis.results.metagenes import numbered_like, with_metagenes
from consensa_analysis.results.numbers import number
from consensa_analysis.results.partitions import FITTED, Fitted, add_gap, partition_warnings, result_fields, score
from consensa_analysis.results.study import with_preparation
from consensa_engine.arrays import Floats, Ints
from consensa_engine.runtime import draws
from consensa_engine.space import Space
from consensa_engine.validity.cophenetic import cophenetic_correlation
from consensa_engine.validity.support import branch_support

_EXACT_WORK, _SAMPLE_WORK, _LEAST_SAMPLE = 4 * 10**10, 10**10, 1000
"""Without a distance matrix, the values of features that silhouettes read: at most for all items, or for a sample."""


def run(spec: Cluster, context: Context) -> Outcome[ClusterResult]:
    share = 0.2 if spec.branch_support or spec.gap_references else 1  # Of the progress, before those two.
    with context.stage("Preparing", 0.05 * share):
        items = prepare(context, spec)
        joined = join(context, items.ids, items.annotations, spec.annotations)
    space, gap, branches, cophenetic = items.space, None, None, None
    sample = None if spec.needs_matrix(spec.as_one_dataset(context.dataset)) else _sample(space, spec.seed)
    with naming(items.ids):
        with context.stage("Clustering", 0.8 * share, len(space)) as advance:
            fits = fit(spec, space, advance)
        by_cutoff = cutoffs_of(fits) if len(spec.cutoffs) > 1 else []
        fits = _distinct(fits[:1] if by_cutoff else fits, spec, context)
        with context.stage("Scoring", share):
            scored = score(space, np.stack([each.labels for each in fits]), sample)
            chosen, best, widths = fits[scored.best], scored.partitions[scored.best], scored.silhouettes[scored.best]
            if (tree := chosen.tree) is not None:
                cophenetic = number(cophenetic_correlation(space.distances.matrix if sample is None else space, tree))
                _warn_of_tree(context, tree, best.k)
            histogram = nearest_neighbours(space, spec.seed) if spec.algorithm == "butina" else None
            folds = folds_of(spec, context, space, chosen.labels) if spec.folds else None
        if spec.gap_references:
            until = 0.4 if spec.branch_support else 1
            gap = add_gap(context, until, space, method_of(spec), scored, spec.gap_references, spec.seed)
        if spec.branch_support and tree is not None:
            branches = _branches(spec, context, space, tree)
    if len(spec.ks) > 2 and best.k == spec.ks[-1] and (best.silhouette or 1) < 1:
        context.warn(f"The best k, {best.k}, is the largest that was tried. A larger `k` may be better still.")
    labels = np.array(best.labels)
    result = ClusterResult(
        summary=[f"Clustered {items.description}."],
        **result_fields(items, joined, best),
        **best.model_dump(include={"sizes", "noise", *Indices.model_fields}),
        by_k=[_at_k(entry, each) for entry, each in zip(scored.partitions, fits, strict=True)],
        index_sample=len(sample) if sample is not None and len(sample) < len(space) else None,
        gap=gap,
        max_distance=chosen.radius,
        dimensions=chosen.dimensions,
        cophenetic=cophenetic,
        branches=branches,
        by_cutoff=by_cutoff,
        nearest_neighbours=histogram,
        folds=folds,
    )
    result.warnings += partition_warnings(items, best)
    result.summary += [*_summary(spec, result), *items.preparation]
    core = (labels > 0) & ~(widths < 0) if chosen.core is None else chosen.core
    model = Model(spec.dataset, space.metric, items.transform, labels, core)
    fitted = Fitted(widths.astype(np.float32), tree, chosen.probabilities)
    outcome = with_preparation(Outcome(result, {FITTED: fitted, MODEL: model}), items, context, spec.seed)
    return with_metagenes(outcome, items, numbered_like(chosen.factors, chosen.labels)) if chosen.factors else outcome


def _at_k(partition: Partition, fitted: Fit) -> ClusterAtK:
    return ClusterAtK(
        **dict(partition),
        **dict(fitted.crispness or {}),
        bic=None if fitted.bic is None else number(fitted.bic),
        divergence=number(fitted.factors.divergence) if fitted.factors else None,
    )


def _sample(space: Space, seed: int) -> Ints:
    """A bit is charged as a feature, though it costs less, since fingerprints are clustered so much faster."""
    n = len(space)
    each = n * (space.n_features + 30)
    size = n if n * each <= _EXACT_WORK else min(n, max(_LEAST_SAMPLE, _SAMPLE_WORK // each))
    return np.asarray(draws.subsets(draws.streams(seed, "indices", range(1)), n, size)[0])


def _distinct(fits: list[Fit], spec: Cluster, context: Context) -> list[Fit]:
    """One partition for each number of clusters delivered, which can be fewer than were asked for."""
    kept: dict[int, Fit] = {}
    for each, asked in zip(fits, spec.ks or [0], strict=True):
        if (k := int(each.labels.max()) + 1) < asked:
            context.warn(f"At k = {asked}, {spec.algorithm} put items in only {k} of the clusters.")
        kept.setdefault(k, each)
    return [kept[k] for k in sorted(kept)]


def _warn_of_tree(context: Context, tree: Floats, k: int) -> None:
    heights = tree[:, 2]
    if 1 < k <= len(tree) and np.isclose(heights[-k], heights[1 - k], rtol=HEIGHT_PRECISION, atol=0):
        context.warn(
            f"The cut into {k} clusters falls among merges tied at a height of {heights[-k]:.4g}, so the order of the "
            "items decides the clusters. Try another `k` or `linkage`."
        )
    if inversions := int((heights[1:] < heights[:-1] * (1 - HEIGHT_PRECISION)).sum()):
        context.warn(
            f"The tree has {counted(inversions, 'inversion')}: a merge that is lower than the one before it, as "
            "centroid and median linkage can make. It is cut in the order of its merges, not by height."
        )


def _branches(spec: Cluster, context: Context, space: Space, tree: Floats) -> list[Branch]:
    with context.stage("Branch support", 1, spec.resamples) as advance:
        support = branch_support(space, tree, spec.linkage, spec.resamples, spec.seed, advance)
    return [
        Branch(size=int(merge[3]), height=merge[2], au=au, bp=bp)
        for merge, au, bp in zip(tree, support.au, support.bp, strict=True)
    ]


def _summary(spec: Cluster, result: ClusterResult) -> list[str]:
    sizes = phrases.sizes_phrase(result.sizes) if result.k else "no cluster"
    noise = f", and {counted(result.noise, 'item')} of noise" if result.noise else ""
    lines = [f"Found {sizes}{noise}, by {phrases.algorithm_phrase(spec.algorithm, spec.linkage, spec.metric)}."]
    if spec.algorithm == "dbscan" and spec.max_distance is None:
        lines.append(f"The radius, {result.max_distance:.4g}, was chosen from the data.")
    if result.by_cutoff:
        counts = "; ".join(f"{each.max_distance:g}: {each.k:,} ({each.singletons:,})" for each in result.by_cutoff)
        lines.append(f"That is at a distance of {spec.radius:g}. Clusters (and singletons) by cutoff are {counts}.")
    if result.folds:
        lines.append(f"The clusters were dealt, whole, into {spec.folds} folds. {leakage_sentence(result.folds)}")
    if result.silhouette is not None:
        sampled = f" in a random sample of {result.index_sample:,} items" if result.index_sample else ""
        among = f", the best of {phrases.ks_phrase(spec.ks)}" if len(spec.ks) > 1 else ""
        lines.append(f"The mean silhouette is {result.silhouette:.2f}{sampled}{among}.")
    if len(spec.ks) > 1:
        lines.append("Data without clusters have a best k too; a consensus job tests whether there are any.")
    if result.branches:
        strong = sum(branch.au >= STRONG_SUPPORT for branch in result.branches[:-1])
        lines.append(
            f"{strong:,} of the tree's {len(result.branches) - 1:,} branches have an AU of {STRONG_SUPPORT} or more."
        )
    return [*lines, *phrases.gap_sentence(result.gap), *agreement_sentence(result.agreement)]
