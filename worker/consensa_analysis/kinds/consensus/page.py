"""What a consensus job's report says."""

from functools import partial

from consensa.algorithms import LANDMARKS, SAMPLED_ITEMS
from consensa.kinds.consensus import ConsensusResult
from consensa_analysis.kinds.consensus.clusters import Job, charts_of, was_rerun
from consensa_analysis.kinds.consensus.tables import by_k, outliers
from consensa_analysis.kinds.consensus.views import verdict_heatmap
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.sections import clusters_page, expression_chart, figures_at_each_k
from consensa_analysis.report.page import Beside, Block, Figures, Grid, Page, Section
from consensa_analysis.report.phrases import algorithm_phrase, ks_phrase, p_phrase
from consensa_analysis.report.sheets import Columns, without_empty_columns
from consensa_analysis.results.verdict import headline, method_text
from consensa_engine.verdict.constants import STABLE, UNTRUSTWORTHY

_WITH_OUTLIERS = "These describe the consensus of all the items, in which the outliers may take clusters of their own."


def page(job: Job) -> Page:
    result, charts = job.result, job.once(charts_of)
    scores = without_empty_columns(by_k(result))
    scores.pop("area", None)
    evidence: Columns = {
        name: scores.pop(name) for name in ("effect_size", "p_value", "stability", "score") if name in scores
    }
    on_blocks = (
        "Crisp blocks are stable clusters."
        if result.k > 1
        else "Blocks appear in data without clusters too, so they are no evidence by themselves."
    )
    sections = [
        Section(
            "Heatmaps",
            f"Each cell of the consensus is the share of resamples that put two items together. {on_blocks}",
            figures_at_each_k(charts, partial(_heatmap, result), expression_chart),
        ),
        Section("The evidence", *_evidence(result, {"k": scores["k"], **evidence})),
        *([_outliers(result)] if result.outliers else []),
        Section(
            "Comparing k",
            *([_WITH_OUTLIERS] if was_rerun(result) else []),
            Grid(scores, mark=("k", result.cut)),
            Figures("cdf", "stability", "tracking"),
        ),
    ]
    how_sure = partial(_how_sure, result)
    return clusters_page(charts, "Consensus clustering", headline(result), how_sure, sections, methods(job))


def _heatmap(result: ConsensusResult, _: Charts, cut: Cut) -> list[str]:
    return [verdict_heatmap(result) if cut.k == result.k else f"heatmap_k{cut.k}"]


def _how_sure(result: ConsensusResult, cut: Cut) -> str:
    """The test of this k, then the stability of its clusters."""
    if cut.k == 1:
        return result.reason
    test = result.reason
    if cut.k != result.k:
        test, p_value = f"k = {cut.k} was not tested.", result.at(cut.k).p_value
        if p_value is not None and p_value <= result.level:
            test = f"k = {cut.k} passes the test for clusters too ({p_phrase(p_value)}), but is not the best."
        elif p_value is not None:
            test = f"k = {cut.k} fails the test: data without clusters can split as cleanly ({p_phrase(p_value)})."
    stability = [value or 0.0 for value in cut.by_cluster["stability"]]
    weakest = min(stability)
    scale = f"a Jaccard stability of {weakest:.2f}, where 1 is perfect"
    if weakest > STABLE:
        return f"{test} Every cluster comes back when the items are resampled; the least stable has {scale}."
    grade = "cannot be trusted" if weakest < UNTRUSTWORTHY else "is only fairly stable"
    return f"{test} When the items are resampled, cluster {stability.index(weakest) + 1} {grade}: it has {scale}."


def _evidence(result: ConsensusResult, columns: Columns) -> list[Block]:
    if result.evidence is None or result.p_value is None:
        return [Beside(Figures("verdict"), Grid(columns) if len(columns) > 1 else "")]
    rule = (
        f"A k passes the test at a p-value up to {result.level:g}. Of those that pass, the verdict is the one with the "
        "highest score, which joins stability and separation. A k with a cluster too small to count has no score."
    )
    return [rule, Beside(Figures("verdict"), Grid(columns, mark=("k", result.k)))]


def _outliers(result: ConsensusResult) -> Section:
    text = "These items lie far from the others, or in a group too small to be a cluster."
    if result.k == 1:
        return Section("Outliers", f"{text} The test left them out.", Grid({"id": result.outliers}))
    text += " Each is listed with its nearest cluster."
    if result.cut is None:
        text += (
            " The scores and figures for each k describe the consensus of all the items. The verdict's clusters come "
            "from a consensus without the outliers."
        )
    elif result.cut != result.k:
        text += f" The verdict's clusters are those of the consensus at k = {result.cut} that are large enough."
    return Section("Outliers", text, Grid(outliers(result)))


def methods(job: Job) -> str:
    spec, result = job.spec, job.result
    algorithm = algorithm_phrase(str(spec.algorithm), str(spec.linkage), spec.metric)
    features = f" and {spec.feature_fraction:.0%} of the features" if spec.feature_fraction < 1 else ""
    sampled = (
        f"The trees and silhouettes cover about {SAMPLED_ITEMS:,} random items, and every other item went to the "
        f"cluster that it was joined with most often. PAC comes from random pairs (standard error below "
        f"{result.pac_error:.4f}). "
    )
    if spec.traits.uses_landmarks:
        algorithm += ", chosen at random"
        sampled = (
            f"The consensus covers landmarks: up to {LANDMARKS:,} random items, and members of any small, isolated "
            "group. Every other item was placed by a vote of its nearest landmarks, weighted by distance. "
        )
    return (
        f"{' '.join(result.preprocessing.steps)} Consensus clustering (Monti et al. 2003; Wilkerson and Hayes 2010) "
        f"drew {result.resamples or spec.resamples:,} subsamples of {spec.item_fraction:.0%} of the items{features}, "
        f"without replacement, and clustered each by {algorithm}, for {ks_phrase([entry.k for entry in result.by_k])}. "
        "The final clusters are cuts of the average-linkage tree of 1 − consensus. "
        "PAC is the share of pairs with a consensus above 0.1 and up to 0.9 (Şenbabaoğlu et al. 2014). "
        f"Clusters were assessed by Jaccard stability (Hennig 2007), which is untrustworthy below {UNTRUSTWORTHY} and "
        f"very stable above {STABLE}, and by silhouette (Rousseeuw 1987); and each k by the "
        f"consensus score (Bodinier et al. 2023){' and RCSI (John et al. 2020)' if spec.rcsi else ''}. "
        f"{sampled if result.route == 'sampled' else ''}{method_text(result, spec.null_references)}"
    )
