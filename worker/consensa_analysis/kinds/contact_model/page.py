"""What a contact_model job's report says."""

from consensa.schemas.balancing import Calls
from consensa.schemas.descriptors import CATALOGUE
from consensa.wording import counted
from consensa_analysis.kinds.contact_model.views import Job, by_chain, comparison, validation
from consensa_analysis.report.contacts import left_out_sections
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.results.balancing import sampling_phrase


def page(job: Job) -> Page:
    result = job.result
    sections = []
    if result.validation:
        sections.append(
            Section(
                "What to expect on an unrelated protein",
                "Top L/5 is the share of true contacts among the L/5 likeliest pairs of a chain of L residues: 6 to "
                "11 positions apart (short), 12 to 23 (medium), and 24 or more (long). The last column is the "
                "sensitivity at a specificity of 0.93.",
                Grid(validation(result)),
                Figures("precision", "reliability"),
            )
        )
    if result.comparison:
        columns = comparison(result.comparison)
        mark = ("strategy", job.spec.strategy)
        ranking = ["average_precision", "sensitivity_at_93", *(name for name in columns if name.startswith("top"))]
        sections.append(
            Section(
                "Does the strategy matter?",
                "These measures need no threshold, so they show which network ranks the pairs best.",
                Figures("strategies"),
                Grid({name: columns[name] for name in ["strategy", "hidden", *ranking]}, mark),
                "These call a contact from an output of 0.5. The baseline keeps far more non-contacts, so it says "
                "yes less often; only rows of one ratio can be compared.",
                Grid({name: columns[name] for name in ["strategy", "hidden", "ratio", *Calls.model_fields]}, mark),
                Figures("by_threshold"),
            )
        )
    sections.append(
        Section("The chains", f"To predict, run contact_map with the model {job.id}.", Grid(by_chain(result)))
    )
    sections += left_out_sections(result.left_out)
    long = result.validation[0].top_precision.long if result.validation else None
    if long is None:
        return Page("Contact model", "A model without an estimate of its precision", sections, _methods(job))
    first = result.validation[0]
    error = f", give or take {first.long_range_error:.0%}" if first.long_range_error else ""
    findings = {
        "What it does": "It predicts which residues of a protein touch. Its best guesses are the L/5 likeliest pairs "
        "that lie 24 or more positions apart, in a chain of L residues.",
        "How sure": f"That {long:.0%}{error}, was measured on {counted(first.n_chains, 'chain')} whose families were "
        f"left out of the training, each predicted from its {first.evidence}.",
    }
    return Page("Contact model", f"A model whose best guesses are {long:.0%} right", sections, _methods(job), findings)


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    trainer = "Adam" if spec.trainer == "adam" else "Levenberg-Marquardt"
    text = (
        "A contact is a pair of residues at least 6 positions apart whose Cβ atoms (Cα for glycine) are within 8 Å. "
        f"Perceptrons with {spec.hidden} hidden units were trained by {trainer} on sequence separation, profile "
        f"windows in {CATALOGUE[spec.descriptors].title} descriptors and, for chains with an alignment, couplings "
        "from its shrunk inverse covariance with the average product correction (Dunn et al. 2008). "
    )
    if spec.stages > 1:
        text += "Each later stage also saw the held-out predictions around a pair (Jones et al. 2015). "
    text += f"Non-contacts were {sampling_phrase(spec, spec.strategy)}, up to {spec.ratio:g} for each contact. "
    if result.validation:
        text += (
            f"Precision was estimated, and probabilities calibrated, by {result.validation[0].folds}-fold "
            "cross-validation that kept each family in one fold."
        )
    if result.comparison:
        text += f" Strategies were compared in {result.folds} such folds, undersampling the training folds only."
    return text
