"""The one answer of an explore job, among the k that its test, its silhouettes and its gap statistic name."""

import numpy as np

from consensa.kinds.explore import ExploreResult
from consensa_analysis.results.verdict import headline


def answering_k(result: ExploreResult) -> int:
    """The cut of the tree that shows the verdict's clusters or, if none does, the one with the best silhouette."""
    return _verdicts_cut(result) or result.k


def answer(result: ExploreResult) -> str:
    """In a few words. It counts the clusters of the cut at `answering_k`, which the report goes on to list."""
    verdict, shown = result.verdict, _verdicts_cut(result)
    if verdict is None or shown is None:
        return f"{result.k} clusters, {'not confirmed' if verdict else 'untested'}"
    if shown == verdict.k:
        return headline(verdict)
    return f"{shown} clusters: {verdict.k} {verdict.evidence or 'main'}, and {shown - verdict.k} of stray items"


def reasons(result: ExploreResult) -> list[str]:
    """The answer and how sure it is; then what the other criteria say, and why they do not decide."""
    verdict, shown = result.verdict, _verdicts_cut(result)
    if verdict is None:
        return [f"k = {result.k} has the best silhouette, but whether there are clusters at all was not tested."]
    if shown is None:
        return [
            f"k = {result.k} is the best cut of this tree, by its silhouette, but the test does not confirm it.",
            f"The test says: {verdict.reason}",
            "No cut of this tree gives those clusters; a consensus job does.",
        ]
    lines = [verdict.reason]
    if shown != verdict.k:
        lines.append(f"The tree gives them at k = {shown}, since it also sets stray items apart as clusters.")
    others = {"silhouette": result.k, "gap statistic": result.gap and result.gap.one_standard_error}
    if agreeing := [name for name, k in others.items() if k == shown]:
        lines.append(f"The {' and the '.join(agreeing)} agree{'s' * (len(agreeing) == 1)}.")
    if differing := [f"the {name} would take k = {k}" for name, k in others.items() if k and k != shown]:
        lines.append(f"By itself {', and '.join(differing)}, but a best score is no test, so the test decides.")
    if shown != result.k:
        lines.append(
            f"The column `cluster` of the assignments, and later jobs, keep to the silhouette's k = {result.k}."
        )
        if shown > 1:
            lines.append(f"The test's clusters are column `k{shown}`, and `k` = {shown} in characterize and assign.")
    return lines


def _verdicts_cut(result: ExploreResult) -> int | None:
    """The first cut with as many clusters as the verdict, not counting those of outliers or of one item."""
    verdict = result.verdict
    if verdict is None:
        return None
    if verdict.k == 1:
        return 1
    ordinary = ~np.isin(result.ids, verdict.outliers)
    for entry in result.by_k:
        if np.count_nonzero(np.bincount(np.array(entry.labels)[ordinary]) > 1) == verdict.k:
            return entry.k
    return None
