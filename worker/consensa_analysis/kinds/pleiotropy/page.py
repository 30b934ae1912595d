"""What a pleiotropy job's report says."""

from consensa.wording import counted
from consensa_analysis.kinds.pleiotropy.views import Job, near_matches, ranking
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import algorithm_phrase
from consensa_analysis.report.sheets import Columns

_SCALES = {
    "quantile": "Each sample's values were replaced by the normal scores of their ranks.",
    "zscore": "Each sample's values were z-scored.",
    "none": "The values were taken as they are.",
}


def page(job: Job) -> Page:
    spec, result = job.spec, job.result
    conditions: Columns = {
        "condition": [condition.name for condition in result.conditions],
        "genes": [condition.n_genes for condition in result.conditions],
        "samples": [condition.n_samples for condition in result.conditions],
    }
    sections = [
        Section(
            "The genes that differ most",
            "A gene's difference is the largest gap between two conditions, in mean or in SD.",
            Figures("top_genes"),
            Grid(ranking(result), most=15),
        ),
    ]
    if len(result.conditions) > 2 or spec.show:
        sections.append(Section("Each gene's tree of conditions", Figures("trees")))
    overall = ["conditions"] if len(result.conditions) > 2 else []  # All trees of two conditions have one shape.
    sections.append(Section("The conditions", Figures(*overall, "differences", across=2), Grid(conditions)))
    if result.enrichment:
        scores: Columns = {
            "score": [column.name for column in result.enrichment],
            "genes": [column.n_genes for column in result.enrichment],
            "Spearman with difference": [column.spearman for column in result.enrichment],
        }
        sections.append(Section("Enrichment scores", Grid(scores)))
    if result.near_matches:
        sections.append(Section("Ids that differ only in case or punctuation", Grid(near_matches(result), most=25)))
    controls = f", {result.n_controls:,} of them control probes" if result.n_controls else ""
    methods = (
        f"Genes were matched by id. {_SCALES[spec.scale]} After Choudhury and Ashraf (2022), each shared gene was "
        "summarised in each condition by its mean, median, SD and variance, and the conditions were joined by "
        f"{algorithm_phrase('hierarchical', spec.linkage, spec.metric)} between those summaries. Genes were ranked "
        "by the largest gap between two conditions in mean or SD."
    )
    findings = {
        "What differs": Verbatim(result.summary[1]),
        "How sure": "This is a ranking, and no test. Each condition is its own dataset, so a difference may also come "
        "from the laboratory or the platform.",
    }
    answer = f"{counted(result.n_shared, 'gene')} shared by {len(result.conditions)} conditions{controls}"
    return Page("Pleiotropy", answer, sections, methods, findings)
