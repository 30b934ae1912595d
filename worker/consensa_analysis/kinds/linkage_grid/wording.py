"""A grid's outcome and method, in sentences."""

from consensa.datasets import Dataset
from consensa.kinds.linkage_grid import Choice, Combined, LinkageGrid, LinkageGridResult
from consensa.wording import counted
from consensa_analysis.report.phrases import metric_phrase, sizes_phrase, table_phrase
from consensa_engine.grid.score import FULL_SHARE, MINOR, TIE

_WEAK = 0.25
"""Kaufman and Rousseeuw's bound, for a mean silhouette, on "no substantial structure"."""

CHOICES = (
    "Clustering takes two choices. The distance says when two items are alike, and the linkage says when two groups of "
    "them are. Each pair of choices gives a tree, which was cut into every number of clusters (k), and each cut "
    "got a score."
)
FITNESS = (
    "Choudhury and Ashraf chose by a fitness, which is shown for comparison only. It changes with the unit of the "
    "values, and rewards splitting off outliers."
)
SCORE = (
    "The score is the mean silhouette beyond what cutting noise in as many dimensions would give. It is scaled down "
    f"in proportion where under {FULL_SHARE:.0%} of the items have a positive silhouette outside the largest cluster; "
    f"in that count, a cluster under {MINOR:.0%} of the largest one's size, or of only a few items, is weighted by its "
    "size. So the score has no unit, and splitting off outliers earns almost none."
)


def combination_phrase(choice: Choice) -> str:
    return f"{metric_phrase(choice.metric)} with {choice.linkage.replace('ward', 'Ward')} linkage"


def summary(spec: LinkageGrid, dataset: Dataset, best: Choice, ensembles: list[Combined]) -> list[str]:
    trees = len(spec.metrics) * len(spec.linkages)
    score = best.score or 0
    lines = [
        f"Tried {counted(trees, 'way')} to cluster {table_phrase(dataset)}, "
        f"each at {counted(len(spec.ks), 'value')} of k.",
        f"The clearest gives {sizes_phrase(best.sizes)}, by {combination_phrase(best)}.",
        _strength(best),
    ]
    if ensembles:
        top = max(ensembles, key=lambda entry: entry.score or 0)
        verdict = "beats" if (top.score or 0) > score + TIE else "does not beat"
        lines.append(f"The best ensemble, {top.method.upper()} (score {top.score or 0:.3f}), {verdict} it.")
    return lines


def how_sure(spec: LinkageGrid, result: LinkageGridResult, k: int) -> str:
    """Of the best tree's clusters at this k."""
    best = result.best
    if k != best.k:
        tree = next(
            entry for entry in result.combinations if (entry.metric, entry.linkage) == (best.metric, best.linkage)
        )
        score = tree.by_k[spec.ks.index(k)].score or 0
        return f"This cut of the same tree scores {score:.2f}, against {best.score or 0:.2f} at k = {best.k}."
    agreeing, others = sum(entry.k == k for entry in result.combinations) - 1, len(result.combinations) - 1
    rivals = f" Of the {counted(others, 'other way')} tried, {agreeing or 'none'} also chose k = {k}." if others else ""
    return f"{_strength(best)}{rivals}"


def fitness_choice(result: LinkageGridResult) -> list[str]:
    """What the paper's measure would have chosen, if it is defined."""
    if (choice := result.best_by_fitness) is None:
        return []
    return [
        f"Here it would choose {combination_phrase(choice)} at k = {choice.k}, with {choice.largest:,} of the "
        f"{result.n_items:,} items in one cluster."
    ]


def _strength(best: Choice) -> str:
    score = best.score or 0
    scale = f"They score {score:.2f}, where noise gives about 0 and perfect clusters 1"
    if score <= _WEAK:
        return f"{scale}. That is low: {_why_weak(best)}."
    return f"{scale}: {'a clear' if score > 2 * _WEAK else 'a moderate'} division."


def _why_weak(best: Choice) -> str:
    n_outside_largest = sum(best.sizes) - best.largest
    if n_outside_largest < FULL_SHARE * sum(best.sizes) and (best.silhouette or 0) > 2 * _WEAK:
        return f"the best cut sets {counted(n_outside_largest, 'item')} well apart, and leaves the rest as one cluster"
    return "even the best cut is a weak division of the items"


def methods(spec: LinkageGrid, result: LinkageGridResult) -> str:
    ensemble = f" All trees' cuts at k = {result.k} were combined by CSPA, HGPA and MCLA (Strehl and Ghosh 2002)."
    return (
        f"{' '.join(result.preprocessing.steps)} After Choudhury and Ashraf (2022), the items were clustered "
        f"hierarchically under each distance ({', '.join(spec.metrics)}) and linkage ({', '.join(spec.linkages)}); "
        f"Ward's linkage squares the distances, as R's ward.D2. Each tree was cut at {len(spec.ks)} values of k "
        f"from {spec.ks[0]} to {spec.ks[-1]}, and silhouettes (Rousseeuw 1987) were computed over all pairs. {SCORE} "
        "The paper's fitness was reconstructed from its prose, as the mean silhouette over the clusters' average "
        f"distance to their centroids.{ensemble if spec.ensemble else ''}"
    )
