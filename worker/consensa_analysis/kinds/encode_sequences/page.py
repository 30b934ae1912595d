"""What an encode_sequences job's report says."""

from consensa.wording import counted
from consensa_analysis.kinds.encode_sequences.run import STAND_INS_NOTE, descriptors_title
from consensa_analysis.kinds.encode_sequences.views import Job
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import columns_of

_RULES = {
    "position": "Each position gave one value for each component, and a gap gave 0.",
    "mean": "Gaps were removed, and each component was averaged over the residues.",
    "acc": "Gaps were removed. For each two components and each lag, the products of their values at residues that "
    "far apart were averaged (Wold et al. 1993), giving 0 for a sequence too short to have such a pair.",
}


def page(job: Job) -> Page:
    result = job.result
    lengths = result.lengths
    nonstandard = sum(result.nonstandard.values())
    overview = (
        f"They have {lengths.shortest:,} to {lengths.longest:,} residues (median {lengths.median:g}), with "
        f"{counted(result.gaps, 'gap')} and {counted(nonstandard, 'non-standard residue')} in all."
    )
    sections = [Section("The sequences", Figures("pca"))]
    if result.left_out:
        columns = columns_of(result.left_out, "id", "line", "reason")
        sections.append(Section("Left out", Grid(columns)))
    answer = f"{counted(result.n_items, 'sequence')}, each as {counted(result.n_features, 'number')}"
    title = descriptors_title(job.spec)
    methods = f"Each residue was replaced by its values in {title}. {STAND_INS_NOTE} {_RULES[result.method]}"
    return Page(
        "Encoded sequences", answer, sections, methods, {"What was made": result.summary[1], "The sequences": overview}
    )
