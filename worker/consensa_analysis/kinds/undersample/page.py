"""What an undersample job's report says."""

from consensa.schemas.clustering import fingerprint_length
from consensa_analysis.kinds.undersample.views import Job, by_class, comparison
from consensa_analysis.preparation.molecules import fingerprint_phrase
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import in_prose
from consensa_analysis.results.balancing import against_random, sampling_phrase
from consensa_engine.balance.comparison import HIDDEN


def page(job: Job) -> Page:
    spec, result = job.spec, job.result
    clustered = result.classes[0].clustering
    sections = [
        Section(
            "The classes",
            Figures("class_sizes", *(["elbow"] if clustered else []), across=2),
            Grid(by_class(result)),
            "The balanced table is balanced.csv" + (f", and the dataset {result.dataset}." if result.dataset else "."),
        )
    ]
    if clustered:
        sections.append(
            Section(
                "Which rows were kept",
                f"In the largest class, the kept rows lie on average at percentile "
                f"{100 * clustered.kept_rows.density_percentile:.0f} of their cluster's density, and "
                f"{100 * clustered.kept_rows.distance_percentile:.0f} of its distance to the boundary. "
                "An even draw gives 50.",
                Figures("kept_percentiles"),
            )
        )
    if result.comparison:
        scores = {name: values for name, values in comparison(result).items() if not name.endswith("error")}
        sections.append(
            Section(
                "Does the strategy matter?",
                "Every strategy keeps the same number of rows. Average precision needs no threshold, so it shows "
                "whether the classifier is better, and not just bolder.",
                Figures("strategies"),
                Grid(scores, mark=("strategy", spec.strategy)),
            )
        )
    answer = f"{result.n_kept:,} of {result.n_items:,} items kept"
    return Page("Undersampling", answer, sections, _methods(job), _findings(job))


def _findings(job: Job) -> dict[str, str]:
    result = job.result
    kept = [f"{entry.n_kept:,} of the {entry.n_items:,} of class {entry.label!r}" for entry in result.classes]
    tested = "It was not tested whether a classifier gains from this strategy; `compare` tests it."
    if result.comparison and result.folds:
        tested = against_random(result.comparison, result.folds)
    return {"What was kept": f"{in_prose(kept, 5)}.", "How sure": tested}


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    dataset, features = job.storage.dataset(spec.dataset), "z-scores"
    if dataset.type == "molecules":
        length = fingerprint_length(dataset, spec.fingerprint, spec.fingerprint_bits)
        features = fingerprint_phrase(spec.fingerprint, length)
    text = (
        f"Each class with more than {spec.ratio:g} times the rows of the smallest was cut to that number. It was "
        f"clustered by k-means on {features}{', with k at the elbow' if len(spec.ks) > 1 else ''}, and its rows were "
        f"{sampling_phrase(spec, spec.strategy)}."
    )
    if result.comparison:
        text += (
            f" Strategies were compared by stratified {result.folds}-fold cross-validation of a perceptron with "
            f"{HIDDEN} hidden units, undersampling the training folds only. Scores are means over every class but "
            "the largest, each told from the rest."
        )
    return text
