"""What an explore job's report says."""

from collections import Counter

from consensa.kinds.explore import Pair, Stability
from consensa_analysis.kinds.explore.views import Job, algorithm_columns, linkage_columns
from consensa_analysis.report import phrases, validity
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns
from consensa_analysis.results.verdict import headline, method_text
from consensa_engine.consensus.pairs import STABLE_CONSENSUS

_MOST_NAMED = 25


def page(job: Job) -> Page:
    result, stability = job.result, job.result.consensus
    curves = [Figures("indices")] * (len(result.by_k) > 1 or result.gap is not None)
    groups: Columns = {
        "group": list(range(1, len(stability.stable_groups) + 1)),
        "size": [len(group.ids) for group in stability.stable_groups],
        "consensus": [group.consensus for group in stability.stable_groups],
        "items": [_named(group.ids) for group in stability.stable_groups],
    }
    sections = [
        Section(
            "The tree",
            Figures("dendrogram"),
            "The cophenetic correlation says how well a tree's heights follow the distances.",
            Grid(linkage_columns(result), mark=("linkage", result.linkage)),
        ),
        Section(
            "Choosing k",
            *curves,
            Grid(validity.partition_columns(result.by_k), mark=("k", result.k)),
            Figures("pca", "silhouettes"),
        ),
        Section(
            f"Stability at k = {result.k}",
            Figures("consensus", across=2),
            f"In a stable group every pair has a consensus of {STABLE_CONSENSUS} or more.",
            Grid(groups, most=20),
            f"Outliers, usually apart from almost all other items: {_named(stability.outliers) or 'none'}.",
            Grid(_pairs(stability)),
        ),
        Section(
            "Other algorithms",
            f"ARI is against the tree's clusters. DBSCAN's radius, {result.algorithms[-1].max_distance:.4g}, "
            "was chosen from the data; its noise takes no part in the indices, which flatters them.",
            Grid(algorithm_columns(result)),
        ),
        *validity.agreement_section(result.agreement),
    ]
    return Page("Exploring the clusters", _answer(job), sections, _methods(job))


def _answer(job: Job) -> str:
    k, verdict = job.result.k, job.result.verdict
    if verdict is None:
        return f"{k} clusters by silhouette"
    same = verdict.k == k and not verdict.outliers and min(Counter(job.result.clusters).values()) > 1
    return headline(verdict) if same else f"{k} clusters by silhouette. Verdict: {headline(verdict).lower()}"


def _named(ids: list[str]) -> str:
    return ", ".join(ids[:_MOST_NAMED]) + f" and {len(ids) - _MOST_NAMED:,} more" * (len(ids) > _MOST_NAMED)


def _pairs(stability: Stability) -> Columns:
    """The three lists side by side."""
    rows = min(5, len(stability.most_stable_pairs))

    def cells(pairs: list[Pair]) -> list[str]:
        return [*(f"{pair.first} – {pair.second} ({pair.consensus:.2f})" for pair in pairs), *[""] * rows][:rows]

    return {
        "most_stable_pairs": cells(stability.most_stable_pairs),
        "least_stable_pairs": cells(stability.least_stable_pairs),
        "most_ambiguous_pairs": cells(stability.ambiguous_pairs),
    }


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    why = "as asked" if spec.linkage else "which had the highest cophenetic correlation of four linkages"
    sentences = [
        *result.preprocessing.steps,
        "Following Kakraba et al. (2025), the items were clustered by "
        f"{phrases.algorithm_phrase('hierarchical', result.linkage, result.metric)}, {why}. Of "
        f"{phrases.ks_phrase(spec.ks)}, the one with the highest mean silhouette was kept.",
        phrases.INDICES,
        *[phrases.gap_method(spec.gap_references)] * (result.gap is not None),
        f"Consensus clustering (Monti et al. 2003) drew {spec.resamples:,} subsamples of {spec.item_fraction:.0%} of "
        "the items, without replacement.",
        *([method_text(result.verdict, spec.null_references)] if result.verdict else []),
    ]
    return " ".join(sentences)
