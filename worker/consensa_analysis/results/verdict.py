"""The verdict on k, in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from consensa.algorithms import FIRST_RESAMPLES, SAMPLED_ITEMS
from consensa.schemas.verdict import DEFAULT_LEVEL, Evidence, Verdict
from consensa.wording import counted, listing
from consensa_analysis.preparation.items import Items
from consensa_analysis.report.phrases import p_phrase
from consensa_engine.arrays import Floats
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.analysis import Analysis, analyse
from consensa_engine.consensus.design import Design
from consensa_engine.consensus.monitor import Monitor
from consensa_engine.preprocess.thinning import thinned
from consensa_engine.verdict.constants import JUDGED_ITEMS, STRUCTURE_ITEMS, UNTRUSTWORTHY
from consensa_engine.verdict.gaps import Gaps
from consensa_engine.verdict.judge import Judgement

_FEW_ITEMS = 20
_MOST_RUNNERS_UP, _MOST_PAIRS_NAMED = 3, 4


def analyse_items(items: Items, design: Design, monitor: Monitor | None = None) -> Analysis:
    """The engine's analysis of prepared items. Counts are judged as they would be at one depth."""
    tested = items.logged or items
    measured, depths = tested.judged or tested.before_pca, items.depths
    are_counts = items.measurement in ("counts", "sparse_counts") and (items.table or items.sparse)
    if design.references and are_counts and depths is not None:
        measured, depths = thinned(items.values_of, depths, tested.transform, design.seed)
    analysis = analyse(items.space, replace(design, has_categories=bool(items.codings)), measured, depths, monitor)
    return analysis if items.continuum is None else _touching_too(analysis, items.continuum)


def _touching_too(analysis: Analysis, points: Floats) -> Analysis:
    """With the pairs of clusters added that no gap parts in these other points of the same items."""
    if not (analysis.answer and analysis.judgement.tests):
        return analysis
    sample = np.random.default_rng(0).permutation(np.flatnonzero(~analysis.outliers))[:JUDGED_ITEMS]
    touching = Gaps(points[sample]).touching(analysis.answer.labels[sample], analysis.answer.k)
    return replace(analysis, touching=sorted({*analysis.touching, *touching}))


def verdict_on(items: Items, method: Method, ks: Sequence[int], seed: int, references: int) -> Verdict:
    """For a kind that chooses k its own way: the verdict of a short consensus."""
    design = Design(method, ks, resamples=FIRST_RESAMPLES, references=references, level=DEFAULT_LEVEL, seed=seed)
    return describe(analyse_items(items, design), items.ids, design.level)


def describe(analysis: Analysis, ids: Sequence[str], level: float) -> Verdict:
    """The verdict as a result holds it, with clusters numbered from 1."""
    judgement = analysis.judgement
    touching = [(first + 1, second + 1) for first, second in analysis.touching]
    evidence: Evidence = "overlapping" if touching else "distinct"
    if judgement.k == 1:
        evidence = "none"
    elif not judgement.tests:
        evidence = "untested"
    return Verdict(
        k=judgement.k,
        evidence=evidence,
        p_value=judgement.p_value,
        level=level,
        reason=_reason(judgement, touching, len(analysis.cuts) == 1, level),
        touching=touching,
        runners_up=_runners_up(judgement),
        outliers=[ids[item] for item in np.flatnonzero(analysis.outliers).tolist()],
    )


def headline(verdict: Verdict) -> str:
    """The answer in a few words."""
    if verdict.k == 1:
        missed = verdict.p_value is not None and verdict.p_value <= verdict.level
        return "No clusters found by this method" if missed else "No evidence of clusters"
    if verdict.p_value is None:
        return f"{verdict.k} clusters, untested"
    return f"{verdict.k} {verdict.evidence} clusters" if verdict.evidence else f"{verdict.k} clusters"


def particulars(verdict: Verdict, sizes: Sequence[int]) -> list[str]:
    """The sentences that follow the reason in a summary."""
    lines = []
    if verdict.k > 1:
        shown = ", ".join(map(str, sizes)) if len(sizes) <= 12 else f"{min(sizes)} to {max(sizes)}"
        lines.append(f"The clusters have {shown} items.{_other_ks(verdict)}")
    if count := len(verdict.outliers):
        subject = counted(count, "item is an outlier", "items are outliers")
        placed = ", counted with the nearest cluster" if verdict.k > 1 else ""
        lines.append(f"{subject}{placed}: {listing(verdict.outliers)}.")
    return lines


def cautions(analysis: Analysis, method: Method) -> list[str]:
    """Warnings that go with the verdict."""
    n, finding, answer = len(analysis.outliers), analysis.judgement.finding, analysis.answer
    warnings = []
    if finding == "no_null":
        cause = "There are too few items" if n < 6 else "The distances are too far from those of points in any space"
        warnings.append(f"{cause} for a sound null model, so `p_value` is null and `k` is only the most stable one.")
    if finding == "missed" and method.algorithm != "pooled":
        warnings.append("This algorithm only splits off stray items here. Leave `algorithm` and `linkage` out.")
    if finding == "noise" and n < _FEW_ITEMS:
        warnings.append(f"With {n} items the test can see only clusters that lie very far apart.")
    if answer and finding == "clusters":
        if (weakest := float(np.nan_to_num(answer.jaccard).min())) < UNTRUSTWORTHY:
            warnings.append(f"At k = {answer.k} one cluster has a Jaccard stability of only {weakest:.2f}.")
        if len(analysis.cuts) > 1 and answer.k == analysis.cuts[-1].k:
            warnings.append(
                f"The verdict comes from the largest k tried, {answer.k}. Raise `k` to see if more fit better."
            )
    return warnings


def method_text(verdict: Verdict, references: int) -> str:
    """For a report's methods paragraph."""
    if verdict.p_value is None:
        return "No test against data without clusters was made."
    if verdict.evidence is None:
        return (
            "With outliers set aside, the items were tested for valleys between clusters against uniform references "
            f"of the same spread, at a level of {verdict.level:g}, as Consensa 0.2.0 and earlier did."
        )
    return (
        f"With outliers set aside, each k was tested in two ways, at a level of {verdict.level:g} with Bonferroni's "
        "correction across both and across k. On the leading principal axes (of at "
        f"most {STRUCTURE_ITEMS} items), the within-cluster sum of squares and the neighbour graph's least eigenvalues "
        f"were compared with those of up to {references:,} references of one cloud with the same "
        "spread (after Liu et al. 2008). Gaps between neighbouring clusters were "
        f"compared with the gaps of an even continuum (on at most {SAMPLED_ITEMS:,} items). Of the k that passed, the "
        "one with the highest score, from stability, eigengap and silhouette, is reported. "
        "Clusters are called distinct only if a gap parts "
        "every pair."
    )


def _runners_up(judgement: Judgement) -> list[int]:
    others = [candidate.k for candidate in judgement.ranked[1:]]
    if judgement.scores:
        others = [k for k in others if judgement.scores[k] >= judgement.scores[judgement.k] / 2]
    return others[:_MOST_RUNNERS_UP]


def _other_ks(verdict: Verdict) -> str:
    if not verdict.runners_up:
        return ""
    if verdict.p_value is None:
        return f" Next best: k = {', '.join(map(str, verdict.runners_up))}."
    coarser = sorted(k for k in verdict.runners_up if k < verdict.k)
    finer = sorted(k for k in verdict.runners_up if k > verdict.k)
    sides = [f"the {side} k = {', '.join(map(str, ks))}" for side, ks in (("coarser", coarser), ("finer", finer)) if ks]
    return f" Also supported: {' and '.join(sides)}."


def _reason(judgement: Judgement, touching: list[tuple[int, int]], given: bool, level: float) -> str:
    k, p_value = judgement.k, judgement.p_value
    if p_value is None:
        if k == 1:
            return "There is no evidence of clusters: apart from any outliers, the items are all equal."
        why = "the test is off" if judgement.finding == "off" else "no null model is sound here"
        choice = "is the only k tried" if given else "is the most stable"
        return f"k = {k} {choice}, but whether there are clusters at all is unknown, since {why}."
    p = p_phrase(p_value)
    if judgement.finding == "noise":
        where = f" at k = {next(iter(judgement.tests))}, the only k tried" if given else ""
        return f"There is no evidence of clusters{where}: data without any can split as cleanly ({p}, level {level:g})."
    if judgement.finding == "missed":
        return (
            f"The items have more structure than noise ({p}), but at no k that passed the test did this algorithm "
            "find groups large and stable enough to be clusters."
        )
    opening = f"At k = {k}, the only k tried, there are" if given else "There are"
    if not touching:
        return f"{opening} {k} distinct clusters ({p}), parted by gaps that no gradient or curve would leave."
    return (
        f"{opening} {k} overlapping clusters: the items have more structure than noise ({p}), but "
        f"{_touching_phrase(touching, k)} run into each other, and may be parts of a continuum."
    )


def _touching_phrase(touching: list[tuple[int, int]], k: int) -> str:
    pairs = k * (k - 1) // 2
    if len(touching) == pairs:
        return "they" if k == 2 else "they all"
    if len(touching) > _MOST_PAIRS_NAMED:
        return f"{len(touching):,} of their {pairs:,} pairs"
    return "clusters " + ", ".join(f"{first} and {second}" for first, second in touching)
