"""The verdict on k, in words."""

from collections.abc import Sequence

from consensa.schemas.verdict import DEFAULT_LEVEL, DEFAULT_REFERENCES, Verdict
from consensa.wording import counted, listing
from consensa_analysis.preparation.items import Items
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import summarise
from consensa_engine.verdict.choice import STABLE, UNTRUSTWORTHY
from consensa_engine.verdict.judge import SAMPLE, Judgement, judge
from consensa_engine.verdict.null import CLOSE_CALL_REFERENCES

_FEW_ITEMS = 20


def verdict_on(
    items: Items,
    method: Method,
    ks: Sequence[int],
    seed: int = 0,
    references: int = DEFAULT_REFERENCES,
    level: float = DEFAULT_LEVEL,
) -> Verdict:
    """For a kind that chooses k its own way: the verdict of a consensus of 200 resamples of 80% of the items."""
    space, plan = items.space, Resampling(max(len(items.ids) * 4 // 5, max(ks)), seed=seed)
    each = summarise(space, resample(space, method, ks, plan, range(200)), ks)
    return describe(judge(space, method, plan, each, references, level), items.ids, ks, level)


def describe(judgement: Judgement, ids: Sequence[str], ks: Sequence[int], level: float) -> Verdict:
    return Verdict(
        k=judgement.k,
        p_value=judgement.evidence.p_value if judgement.evidence else None,
        level=level,
        reason=_reason(judgement, len(ks) == 1, level),
        runners_up=judgement.runners_up[:3],
        outliers=[ids[item] for item in judgement.outliers.nonzero()[0].tolist()],
    )


def headline(verdict: Verdict) -> str:
    if verdict.k > 1:
        return f"{verdict.k} clusters" + (", untested" if verdict.p_value is None else "")
    missed = verdict.p_value is not None and verdict.p_value <= verdict.level
    return "No clusters found by this method" if missed else "No evidence of clusters"


def particulars(verdict: Verdict, sizes: Sequence[int]) -> list[str]:
    """The sentences that follow the reason in a summary."""
    lines = []
    if verdict.k > 1:
        shown = ", ".join(map(str, sizes)) if len(sizes) <= 12 else f"{min(sizes)} to {max(sizes)}"
        others = f" Next best: k = {', '.join(map(str, verdict.runners_up))}." if verdict.runners_up else ""
        lines.append(f"The clusters have {shown} items.{others}")
    if count := len(verdict.outliers):
        subject = counted(count, "item is an outlier", "items are outliers")
        lines.append(f"{subject}: {listing(verdict.outliers)}.")
    return lines


def cautions(judgement: Judgement, ks: Sequence[int]) -> list[str]:
    """Warnings that go with the verdict."""
    n, best = len(judgement.labels), next(iter(judgement.ranked), None)
    found = []
    if judgement.finding == "no_null":
        cause = "There are too few items" if n < 6 else "The distances are too far from those of points in any space"
        found.append(f"{cause} for a sound null model, so `p_value` is null and `k` is only the most stable one.")
    if judgement.finding == "missed":
        found.append("This algorithm only splits off stray items here. Try `linkage` ward, or `algorithm` kmeans.")
    if judgement.finding == "noise" and n < _FEW_ITEMS:
        found.append(f"With {n} items the test can see only clusters that lie very far apart.")
    if best and judgement.finding == "clusters":
        if best.weakest < UNTRUSTWORTHY:
            found.append(f"At k = {best.k} one cluster has a Jaccard stability of only {best.weakest:.2f}.")
        if len(ks) > 1 and best.found.k == ks[-1]:
            found.append(f"The verdict comes from the largest k tried, {ks[-1]}. Raise `k` to see if more fit better.")
    return found


def method_text(verdict: Verdict, references: int) -> str:
    """For a report's methods paragraph."""
    if verdict.p_value is None:
        return "No test against data without clusters was made."
    more = f" ({CLOSE_CALL_REFERENCES} for a close call)" if references < CLOSE_CALL_REFERENCES else ""
    return (
        f"With outliers set aside, the items (at most {SAMPLE:,}) were tested for clusters in their leading principal "
        f"coordinates, against {references:,} uniform references{more} of the same spread for each statistic "
        f"(after Tibshirani et al. 2001), at a level of {verdict.level:g} with Bonferroni's correction across k. Given "
        "evidence, k is that of the cut with the best integrated completed likelihood (Biernacki et al. 2000), "
        "weighed with its clusters' Jaccard stability."
    )


def _reason(judgement: Judgement, given: bool, level: float) -> str:
    k, evidence = judgement.k, judgement.evidence
    if evidence is None:
        if k == 1:
            return "There is no evidence of clusters: apart from any outliers, the items are all equal."
        why = "the test is off" if judgement.finding == "off" else "no null model is sound here"
        choice = "is the only k tried" if given else "is the most stable"
        return f"k = {k} {choice}, but whether there are clusters at all is unknown, since {why}."
    p = "p < 0.0001" if evidence.p_value < 1e-4 else f"p = {evidence.p_value:.2g}"
    if judgement.finding == "noise":
        return f"There is no evidence of clusters: data without any can split as cleanly ({p}, level {level:g})."
    opening = f"The items split more cleanly than data without clusters do ({p})"
    if judgement.finding == "missed":
        return f"{opening}, but at no k did this algorithm find two groups large enough to be clusters."
    if given:
        return f"{opening}, and k = {k} is the only k tried."
    grade = "and all" if judgement.ranked[0].weakest >= STABLE else "though not all"
    return f"{opening}; k = {k} is the best in fit and stability together, {grade} its clusters are very stable."
