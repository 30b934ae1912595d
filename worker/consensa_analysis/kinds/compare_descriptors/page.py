"""What a comparison's report says."""

from consensa_analysis.kinds.compare_descriptors.views import Job, disagreements
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import in_prose


def page(job: Job) -> Page:
    result = job.result
    sections = [
        Section(
            "How the sets relate",
            "Sets that lie close see the amino acids alike, so a model gains little from trying both. The "
            "complementary choice is in orange.",
            Figures("pca"),
            Figures("differences"),
        ),
        Section(
            "On two components",
            "The same, from each set's first two components alone. The variants of a set then merge.",
            Figures("pca_limited"),
        ),
        Section("Where sets disagree", Figures("disagreement"), Grid(disagreements(result), most=12)),
        Section("Each set's view of the residues", Figures("heatmaps")),
    ]
    methods = (
        "After van Westen et al. (2013), each set's Euclidean distances between the 20 amino acids were scaled to "
        "0–1. Two sets were compared by the mean and SD of the absolute differences over the 400 cells, and the "
        "table of means was centred and reduced by PCA. This was repeated on each set's first two components. The "
        f"complementary choice is the {job.spec.count} sets whose smallest mean difference is largest."
    )
    titles = [entry.title for entry in result.sets if entry.name in result.complementary]
    findings = {
        "Why these": "Of the sets compared, these see the 20 amino acids most differently, so a model has most to gain "
        "from trying each.",
        "How sure": "The differences are exact, but say nothing of which set will predict best on your proteins.",
    }
    return Page("Descriptor sets compared", Verbatim(f"Try {in_prose(titles)}"), sections, methods, findings)
