"""What an ensemble job's report says."""

import numpy as np

from consensa.kinds.ensemble import EnsembleResult
from consensa.wording import counted
from consensa_analysis.kinds.ensemble import tables, wording
from consensa_analysis.kinds.ensemble.views import Job
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, rows_at


def page(job: Job) -> Page:
    result, files = job.result, {file.name for file in job.result.files}
    confidence = np.array(result.confidence)
    doubtful = np.argsort(confidence, kind="stable")[: (confidence <= wording.CORE_CONFIDENCE).sum()].tolist()
    sections = [
        _comparison(result),
        Section(
            "The clusters",
            f"The confidence is {wording.CORE_CONFIDENCE} or less for {len(doubtful):,} of {result.n_items:,} items.",
            Figures("pca" if "pca.svg" in files else "sizes", "confidence"),
            Grid(
                rows_at({"id": result.ids, "cluster": result.clusters, "confidence": result.confidence}, doubtful),
                most=15,
            ),
        ),
    ]
    if result.classes:
        about = f"From {', '.join(result.class_columns)}. F and QPI are those of {result.method.upper()}."
        sections.append(Section("The known classes", about, Grid(_headed(tables.classes(result)))))
    if len(job.spec.ks) * len(job.spec.settings) > 1:
        sections += _over_k(result, "by_k.svg" in files)
    if result.tests:
        caution = (
            "CVAA minus each rival, paired over k, with the 95% interval of the mean. All values of k share one "
            "data set, so a small p shows a steady difference on these data, and says nothing of others."
        )
        sections.append(Section("Paired t-tests", caution, Grid(tables.tests(result))))
    answer = f"{counted(result.n_clusters, 'cluster')} by {result.method.upper()}"
    return Page("Cluster ensemble", answer, sections, wording.methods(job.spec, result))


def _comparison(result: EnsembleResult) -> Section:
    entries = sorted(result.beside(), key=lambda entry: (entry.role, -entry.anmi))
    hidden = ("fingerprint", "metric", "k", "shuffled_ari", "shuffled_nmi")
    columns: Columns = {name: values for name, values in tables.scores(entries).items() if name not in hidden}
    about = "ANMI is agreement with the members, from 0 to 1. CSPA and HGPA force clusters of near-equal size."
    if result.classes:
        about += (
            " F rewards the one best cluster of each class, and so favours large clusters; QPI rewards keeping "
            "actives apart from inactives. Read both beside the clusters delivered and the shuffled scores."
        )
    columns["name"] = [wording.label(entry) for entry in entries]
    return Section(
        "Every consensus beside every member",
        about,
        Figures("comparison"),
        Grid(_headed(columns), mark=("name", result.method.upper())),
    )


def _headed(columns: Columns) -> Columns:
    return {{"f": "F", "shuffled_f": "shuffled_F"}.get(name, name): values for name, values in columns.items()}


def _over_k(result: EnsembleResult, drawn: bool) -> list[Section]:
    shown = [entry for entry in result.scores if entry.role == "consensus" or entry.name.casefold() == "ward"]
    titles = {"f": "F-measure", "qpi": "QPI"} if result.classes else {"anmi": "ANMI"}
    sections = [Section("Comparing k", Figures("by_k"))] if drawn else []
    return sections + [
        Section(f"{title} in every setting", Grid(tables.over_k(shown, measure))) for measure, title in titles.items()
    ]
