"""What a consensus job's report says."""

from collections import Counter
from typing import Any

from consensa.algorithms import SAMPLED_ITEMS
from consensa.kinds.consensus import ConsensusResult
from consensa_analysis.kinds.consensus.tables import by_k, outliers, statuses
from consensa_analysis.kinds.consensus.views import Job, featured, heatmap_ks, was_rerun
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import algorithm_phrase, ks_phrase
from consensa_analysis.report.sheets import Columns, rows_at
from consensa_analysis.report.validity import agreement_section
from consensa_analysis.results.verdict import headline, method_text
from consensa_engine.consensus.summary import CORE_CONSENSUS
from consensa_engine.verdict.constants import STABLE, UNTRUSTWORTHY

_WITH_OUTLIERS = "These describe the consensus of all the items, in which the outliers may take clusters of their own."


def page(job: Job) -> Page:
    result = job.result
    shown = "heatmap_verdict" if was_rerun(result) else f"heatmap_k{featured(result).k}"
    others = [name for k in heatmap_ks(result) if (name := f"heatmap_k{k}") != shown]
    scores = {name: values for name, values in by_k(result).items() if set(values) != {None} and name != "area"}
    evidence: Columns = {
        name: scores.pop(name) for name in ("effect_size", "p_value", "stability", "score") if name in scores
    }
    sections = [
        Section("The evidence", Figures("verdict", "pca"), *_evidence(result, {"k": scores["k"], **evidence})),
        *([_outliers(result)] if result.outliers else []),
        *([*_clusters(result), *agreement_section(result.agreement)] if result.k > 1 else []),
        Section(
            "Consensus",
            "Each cell is the share of resamples that put two items together. "
            + (
                "Crisp blocks are stable clusters."
                if result.k > 1
                else "Blocks appear in data without clusters too, so they are no evidence by themselves."
            ),
            Figures(shown, "silhouettes"),
            Figures(*others, across=4),
        ),
        Section(
            "Comparing k",
            *([_WITH_OUTLIERS] if was_rerun(result) else []),
            Grid(scores, mark=("k", result.cut)),
            Figures("cdf", "stability"),
            Figures("tracking"),
        ),
    ]
    return Page("Consensus clustering", headline(result), sections, _methods(job))


def _evidence(result: ConsensusResult, columns: Columns) -> list[str | Grid]:
    if result.evidence is None or result.p_value is None:
        return [Grid(columns)] if len(columns) > 1 else []
    rule = (
        f"A k passes the test at a p-value up to {result.level:g}. Of those that pass, the verdict is the one with the "
        "highest score, which joins stability and separation. A k with a cluster too small to count has no score."
    )
    return [rule, Grid(columns, mark=("k", result.k))]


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


def _clusters(result: ConsensusResult) -> list[Section]:
    status, numbers = statuses(result), list(range(1, result.k + 1))
    core = Counter(cluster for cluster, value in zip(result.clusters, status, strict=True) if value == "core")
    doubtful = [item for item, value in enumerate(status) if value == "ambiguous"]
    doubtful.sort(key=lambda item: result.item_consensus[item] or 0)
    columns: dict[str, list[Any]] = {
        "id": result.ids,
        "cluster": result.clusters,
        "item_consensus": result.item_consensus,
    }
    return [
        Section(
            f"The {result.k} clusters",
            f"A Jaccard stability below {UNTRUSTWORTHY} is untrustworthy; above {STABLE} is very stable.",
            Grid(
                {
                    "cluster": numbers,
                    "size": result.sizes,
                    "core_items": [core[n] for n in numbers],
                    "jaccard": result.jaccard,
                    **({"runs_into": _neighbours(result)} if result.touching else {}),
                }
            ),
        ),
        Section(
            "Ambiguous items",
            f"For {len(doubtful):,} of the {result.n_items:,} items, the mean consensus with their cluster is below "
            f"{CORE_CONSENSUS}.",
            Grid(rows_at(columns, doubtful)),
        ),
    ]


def _neighbours(result: ConsensusResult) -> list[str]:
    """For each cluster, those that it touches."""
    pairs = sorted([*result.touching, *(pair[::-1] for pair in result.touching)])
    return [", ".join(str(b) for a, b in pairs if a == cluster) or "none" for cluster in range(1, result.k + 1)]


def _methods(job: Job) -> str:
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
        sampled = f"The consensus covers a random {SAMPLED_ITEMS:,} items, and every other item followed its nearest. "
    return (
        f"{' '.join(result.preprocessing.steps)} Consensus clustering (Monti et al. 2003; Wilkerson and Hayes 2010) "
        f"drew {result.resamples or spec.resamples:,} subsamples of {spec.item_fraction:.0%} of the items{features}, "
        f"without replacement, and clustered each by {algorithm}, for {ks_phrase([entry.k for entry in result.by_k])}. "
        "The final clusters are cuts of the average-linkage tree of 1 − consensus. "
        "PAC is the share of pairs with a consensus above 0.1 and up to 0.9 (Şenbabaoğlu et al. 2014). "
        "Clusters were assessed by Jaccard stability (Hennig 2007) and silhouette (Rousseeuw 1987), and each k by the "
        f"consensus score (Bodinier et al. 2023){' and RCSI (John et al. 2020)' if spec.rcsi else ''}. "
        f"{sampled if result.route == 'sampled' else ''}{method_text(result, spec.null_references)}"
    )
