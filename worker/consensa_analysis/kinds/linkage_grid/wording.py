"""A grid's outcome and method, in sentences."""

from consensa.datasets import Dataset
from consensa.kinds.linkage_grid import Choice, Combined, LinkageGrid, LinkageGridResult
from consensa.wording import counted
from consensa_analysis.report.phrases import metric_phrase, sizes_phrase, table_phrase
from consensa_engine.grid.score import FULL_SHARE, MINOR, TIE

_WEAK = 0.25
"""Kaufman and Rousseeuw's bound, for a mean silhouette, on "no substantial structure"."""

SCORE = (
    "The score is the mean silhouette beyond what cutting noise in as many dimensions would give. It is scaled down "
    f"in proportion where under {FULL_SHARE:.0%} of the items have a positive silhouette outside the largest cluster; "
    f"in that count, a cluster under {MINOR:.0%} of the largest one's size, or of only a few items, is weighted by its "
    "size. So the score has no unit, and splitting off outliers earns almost none."
)


def combination_phrase(choice: Choice) -> str:
    return f"{metric_phrase(choice.metric)} with {choice.linkage.replace('ward', 'Ward')} linkage"


def summary(
    spec: LinkageGrid, dataset: Dataset, best: Choice, by_fitness: Choice | None, ensembles: list[Combined]
) -> list[str]:
    trees = len(spec.metrics) * len(spec.linkages)
    score = best.score or 0
    lines = [
        f"Scored {counted(trees * len(spec.ks), 'cut')} of {counted(trees, 'tree')} of {table_phrase(dataset)}.",
        f"The best is {combination_phrase(best)} (score {score:.3f}), with {sizes_phrase(best.sizes)}.",
    ]
    if score <= _WEAK:
        lines.append(f"No score is above {_WEAK}: {_why_weak(best)}.")
    if by_fitness:
        lines.append(
            f"The paper's fitness, which depends on the unit, would choose {combination_phrase(by_fitness)} at "
            f"k = {by_fitness.k}, with {by_fitness.largest:,} of the {sum(best.sizes):,} items in one cluster."
        )
    if ensembles:
        top = max(ensembles, key=lambda entry: entry.score or 0)
        verdict = "beats" if (top.score or 0) > score + TIE else "does not beat"
        lines.append(f"The best ensemble, {top.method.upper()} (score {top.score or 0:.3f}), {verdict} it.")
    return lines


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
