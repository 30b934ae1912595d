"""What a characterize job's report says."""

from consensa.kinds.characterize import CharacterizeResult, Profile, Survival, Untested
from consensa_analysis.kinds.characterize import gene_set_report, hazard_report, reproduction_report
from consensa_analysis.kinds.characterize.findings import answer, findings
from consensa_analysis.kinds.characterize.views import Job, association_columns, mismatch_columns, plot_names, plotted
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import columns_of


def page(job: Job) -> Page:
    result, sections = job.result, reproduction_report.sections(job)
    if result.associations:
        about = (
            "The effect size runs from 0 to 1: Cramér's V for classes, and for numbers the ranks' variance explained."
        )
        names = plot_names(result)
        figures = Figures(*(names[position] for position in plotted(result)), across=2)
        sections.append(Section("Annotations", about, Grid(association_columns(result)), figures))
    for entry in result.associations:
        if isinstance(entry, Survival):
            table = columns_of(entry.curves, "cluster", "n_items", "events", "expected", "median")
            sections.append(Section(f"Survival: {entry.annotation}", Grid(table)))
    sections += hazard_report.sections(job)
    if result.caveat:
        sections.append(_markers(result))
    sections += gene_set_report.sections(job)
    if result.untested:
        sections.append(Section("Columns not tested", Grid(columns_of(result.untested, *Untested.model_fields))))
    if (mismatches := mismatch_columns(result))["id"]:
        sections.append(Section("Ids that did not match", Grid(mismatches, most=30)))
    return Page(
        "Characterising the clusters", answer(job.spec, result), sections, _methods(job), findings(job.spec, result)
    )


def _markers(result: CharacterizeResult) -> Section:
    shown = result.markers
    view = ["view"] if any(marker.view for marker in shown) else []
    gene = ["gene"] if any(marker.gene for marker in shown) else []
    names = "cluster", *view, "feature", *gene, "effect_size", "auc", "mean", "mean_others", "fdr"
    strongest = columns_of(shown, *names)
    strongest["auc"] = [auc and round(auc, 12) for auc in strongest["auc"]]  # Or an AUC of 0 can read 1.1e-16.
    return Section(
        "Markers",
        Figures("marker_heatmap") if result.markers else "No feature passes, so there is no heatmap.",
        "How many markers are higher in each cluster than in the others, and how many are lower.",
        Grid(columns_of(result.clusters, *Profile.model_fields), name="marker_counts"),
        "The strongest of each. The effect size is the difference in means, in standard deviations.",
        Grid(strongest, most=60, name="markers", filter_by="cluster"),
    )


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    sentences = [f"The clusters are those of job {spec.job}."]
    if result.caveat:
        test = "Welch's t-test" if spec.test == "welch" else "the Wilcoxon rank-sum test"
        sentences.append(
            f"Each feature was compared between each cluster and all others by {test}, leaving out missing values, "
            "with Hedges's g as the effect size. Such p-values ignore that the clusters came from the same data "
            "(Gao et al. 2024)."
        )
    if result.associations:
        sentences.append(
            "Classes were tested by chi-squared (by shuffling where counts were small, and by Fisher's exact test for "
            "2 × 2 tables), and numbers by the Kruskal-Wallis test."
        )
    if any(isinstance(entry, Survival) for entry in result.associations):
        sentences.append(
            "Survival was tested by the log-rank test. The bands of a Kaplan-Meier curve are pointwise, from "
            "Greenwood's variance on the log(−log) scale."
        )
    for part in (reproduction_report, hazard_report, gene_set_report):
        sentences += part.methods(job)
    return " ".join([*sentences, "False discovery rates follow Benjamini and Hochberg (1995)."])
