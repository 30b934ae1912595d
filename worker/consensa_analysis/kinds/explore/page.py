"""What an explore job's report says."""

from functools import partial

from consensa.kinds.explore import Pair, Stability
from consensa_analysis.kinds.explore.choice import answer, answering_k, reasons
from consensa_analysis.kinds.explore.views import Job, algorithm_columns, charts_of, linkage_columns
from consensa_analysis.report import phrases, validity
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.sections import clusters_page, expression_section, figures_at_each_k, tree_chart
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns
from consensa_analysis.results.verdict import method_text
from consensa_engine.consensus.pairs import STABLE_CONSENSUS

_MOST_NAMED = 25


def page(job: Job) -> Page:
    result, stability, charts = job.result, job.result.consensus, job.once(charts_of)
    groups: Columns = {
        "group": list(range(1, len(stability.stable_groups) + 1)),
        "size": [len(group.ids) for group in stability.stable_groups],
        "consensus": [group.consensus for group in stability.stable_groups],
        "items": [_named(group.ids) for group in stability.stable_groups],
    }
    sections = [
        Section(
            "The tree",
            figures_at_each_k(charts, tree_chart),
            "The cophenetic correlation says how well a tree's heights follow the distances.",
            Grid(linkage_columns(result), mark=("linkage", result.linkage), name="linkages"),
        ),
        *expression_section(charts),
        Section("Comparing k", *validity.indices_blocks(job, answering_k(result))),
        Section(
            f"Stability at k = {result.k}",
            "Only the k with the best silhouette was resampled, so this and the next section stay at that k.",
            Figures("consensus_heatmap"),
            f"In a stable group every pair has a consensus of {STABLE_CONSENSUS} or more.",
            Grid(groups, most=20, name="stable_groups"),
            f"Outliers, usually apart from almost all other items: {_named(stability.outliers) or 'none'}.",
            Grid(_pairs(stability), name="pairs"),
        ),
        Section(
            "Other algorithms",
            f"ARI is against the tree's clusters. DBSCAN's radius, {result.algorithms[-1].max_distance:.4g}, "
            "was chosen from the data; its noise takes no part in the indices, which flatters them.",
            Grid(algorithm_columns(result)),
        ),
    ]
    return clusters_page(
        charts, "Exploring the clusters", answer(result), partial(_how_sure, job), sections, _methods(job)
    )


def _how_sure(job: Job, cut: Cut) -> str:
    result = job.result
    if cut.k == answering_k(result):
        return " ".join(reasons(result))
    return f"This is another cut of the same tree. {validity.separation_sentence(job, cut.k)}"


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
        *([phrases.gap_method(spec.gap_references)] if result.gap else []),
        *phrases.gap_sentence(result.gap),
        f"Consensus clustering (Monti et al. 2003) drew {spec.resamples:,} subsamples of {spec.item_fraction:.0%} of "
        "the items, without replacement.",
        *([method_text(result.verdict, spec.null_references)] if result.verdict else []),
    ]
    return " ".join(sentences)
