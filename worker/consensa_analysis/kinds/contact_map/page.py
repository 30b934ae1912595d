"""What a contact_map job's report says."""

import numpy as np

from consensa.kinds.contact_map import ContactMapResult
from consensa.wording import counted, listing
from consensa_analysis.kinds.contact_map.views import Job, by_chain, picture_of
from consensa_analysis.report.contacts import left_out_sections
from consensa_analysis.report.page import Figures, Grid, Page, Section

_MOST_SHOWN = 24


def page(job: Job) -> Page:
    result = job.result
    count = len(result.chains)
    more = f" These are the first {_MOST_SHOWN}; the job's files have them all." if count > _MOST_SHOWN else ""
    sections = [
        Section(
            "The maps",
            "Above the diagonal, darker pairs are likelier contacts. Below it are the L likeliest pairs of a chain "
            f"of L residues, over the true contacts where a structure was given; unsolved residues are shaded.{more}",
            Figures(*map(picture_of, result.chains[:_MOST_SHOWN])),
        ),
        Section(
            "The chains",
            "Precision among the L/5 likeliest pairs that are 6 to 11 positions apart (short), 12 to 23 (medium), "
            "and 24 or more (long): as the probabilities lead one to expect, and as found in a structure. "
            "A relative is a chain of the same family that the model was trained on.",
            Grid(by_chain(result)),
        ),
    ]
    sections += left_out_sections(result.left_out)
    methods = (
        "Contacts (Cβ atoms, or Cα for glycine, within 8 Å and at least 6 positions apart) were predicted by the "
        f"perceptrons of the model {job.spec.model}, from each chain's profile and, where its alignment was deep "
        "enough, coevolution. Probabilities were calibrated on families held out of training. Structures served "
        "only to score the predictions."
    )
    return Page("Contact prediction", counted(count, "contact map"), sections, methods, _findings(result))


def _findings(result: ContactMapResult) -> dict[str, str]:
    expected = {chain.id: long for chain in result.chains if (long := chain.expected_precision.long) is not None}
    findings = {"What they are": "For each chain, the probability that each two of its residues touch in its fold."}
    if not expected:
        return findings
    best = "the likeliest contacts between residues far apart in the sequence (the top L/5, long range)"
    sure = f"By the model's own probabilities, {np.mean(list(expected.values())):.0%} of {best} are right."
    if result.top_precision and result.top_precision.long is not None:
        sure += f" In the chains with a known structure, {result.top_precision.long:.0%} are."
    weak = [id for id, precision in expected.items() if precision < 0.5]
    doubt = f"Most of those contacts are expected to be wrong in {counted(len(weak), 'chain')}: {listing(weak)}."
    return findings | {"How sure": sure, "In doubt": doubt if weak else "In every chain, most should be right."}
