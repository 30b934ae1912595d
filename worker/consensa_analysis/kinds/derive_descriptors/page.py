"""What a derive_descriptors job's report says."""

import numpy as np

from consensa.kinds.derive_descriptors import DeriveDescriptorsResult
from consensa.wording import counted
from consensa_analysis.kinds.derive_descriptors.views import Job, by_component, dropped_columns
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import in_prose


def page(job: Job) -> Page:
    spec, result = job.spec, job.result
    sections = [
        Section("Scores and loadings", Figures("scores", "loadings")),
        Section("Variance explained", Figures("variance", across=2)),
        Section("The new descriptors", Grid(by_component(result, result.residues, result.scores))),
        Section(
            "Properties dropped", Grid(dropped_columns(result), most=30) if result.dropped else "None was dropped."
        ),
    ]
    methods = (
        "After the ProtFP recipe (van Westen et al. 2013), each complete property was "
        "standardised. Of the two that correlated most, the one that correlated more with the rest was dropped, "
        f"until at most {spec.properties} remained and no correlation was above {spec.max_correlation}. The "
        "descriptors are the residues' scores on the leading principal components of the rest."
    )
    answer = (
        f"{counted(len(result.components), 'descriptor')} from {counted(len(result.kept), 'property', 'properties')}"
    )
    return Page("Derived descriptors", answer, sections, methods, _findings(result))


def _findings(result: DeriveDescriptorsResult) -> dict[str, str]:
    sentences = []
    for name, loadings in list(zip(result.components, np.transpose(result.loadings), strict=True))[:3]:
        heaviest = [result.kept[row] for row in np.argsort(-np.abs(loadings), kind="stable")[:3]]
        sentences.append(f"{name} weighs most on {in_prose(heaviest)}.")
    completeness = f"They hold {sum(result.explained):.0%} of the variance of the properties that were kept."
    return {"What they are": Verbatim(" ".join(sentences)), "How complete": completeness}
