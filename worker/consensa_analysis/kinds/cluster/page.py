"""What a cluster job's report says."""

from functools import partial

from consensa.wording import counted
from consensa_analysis.kinds.cluster import neighbour_views
from consensa_analysis.kinds.cluster.views import STRONG_SUPPORT, SUPPORT, Job, branch_columns, branch_marks, charts_of
from consensa_analysis.report import phrases, validity
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.sections import clusters_page, expression_section, figures_at_each_k, tree_chart
from consensa_analysis.report.page import Grid, Page, Section
from consensa_analysis.report.sheets import rows_at
from consensa_engine.cluster.neighbours import default_neighbours


def page(job: Job) -> Page:
    result, charts = job.result, job.once(charts_of)
    sections = [
        *neighbour_views.sections(result),
        *expression_section(charts),
        *_tree(job),
        Section("Validity indices", *validity.indices_blocks(job, result.k)),
    ]
    answer = f"{counted(result.k, 'cluster')} of items" if result.k else "No clusters"
    return clusters_page(charts, "Clustering", answer, partial(_how_sure, job), sections, _methods(job))


def _how_sure(job: Job, cut: Cut) -> str:
    untested = "This job does not test whether there are clusters at all; a consensus job does."
    return f"{validity.separation_sentence(job, cut.k)} {untested}"


def _tree(job: Job) -> list[Section]:
    if not job.spec.traits.builds_tree:
        return []
    fit, branches = job.result.cophenetic, job.result.branches
    text = [] if fit is None else [f"Its heights have a cophenetic correlation of {fit:.3f} with the distances."]
    tree = partial(tree_chart, about_marks=SUPPORT if branches else "", marks=branch_marks(branches or []))
    sections = [Section("The tree", *text, figures_at_each_k(job.once(charts_of), tree))]
    if branches:
        table = branch_columns(job, 6)
        rows = [row for row in range(len(table["au"]) - 1) if table["au"][row] >= STRONG_SUPPORT]
        rows.sort(key=lambda row: -table["size"][row])
        strong = Grid(rows_at(table, rows), most=30)
        about = f"The branches with an AU of {STRONG_SUPPORT} or more, largest first."
        sections.append(Section("Supported branches", about, strong))
    return sections


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    setting = {
        "kmeans": f"the best of {spec.restarts} starts",
        "gmm": f"{spec.covariance} covariances in {result.dimensions} dimensions, started from k-means",
        "spectral": f"a graph of the {spec.neighbours or default_neighbours(result.n_items)} nearest neighbours",
        "dbscan": f"core items that have {spec.min_samples} items within {result.max_distance or 0:.4g}",
        "hdbscan": f"clusters of at least {spec.min_cluster_size} items, and densities from {spec.min_samples}",
    }.get(spec.algorithm, "" if spec.radius is None else f"a greatest distance of {spec.radius:g}")
    method = phrases.algorithm_phrase(spec.algorithm, spec.linkage, spec.metric)
    if setting:
        method += f", with {setting}"
    sentences = [*result.preprocessing.steps, f"The items were clustered by {method}."]
    if len(spec.ks) > 1:
        sentences.append(f"Of {phrases.ks_phrase(spec.ks)}, the one with the highest mean silhouette was kept.")
    sentences.append(phrases.INDICES)
    if result.noise:
        sentences.append("Noise takes no part in them.")
    if result.index_sample:
        sentences.append(f"Silhouette and Dunn measured {result.index_sample:,} random items against all items.")
    if spec.folds:
        sentences.append(
            f"Whole clusters were dealt into {spec.folds} folds from the largest down, each to the fold that kept the "
            "sizes, and any activity classes, most even."
        )
    if spec.gap_references:
        sentences.append(phrases.gap_method(spec.gap_references))
    if spec.branch_support:
        sentences.append(
            f"Branch support (Suzuki and Shimodaira 2006) comes from {spec.resamples:,} bootstrap samples of the "
            "features at each scale from 0.5 to 1.4."
        )
    return " ".join(sentences)
