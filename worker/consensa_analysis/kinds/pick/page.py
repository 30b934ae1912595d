"""What a pick job's report says."""

from consensa.kinds.pick import Picked
from consensa.schemas.compounds import MOST_CLUSTERS
from consensa.wording import counted, listing
from consensa_analysis.compounds.report import drawings
from consensa_analysis.kinds.pick.plates import plate_layout
from consensa_analysis.kinds.pick.views import Job, filtered_columns, pick_columns
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import metric_phrase

_STRATEGIES = {
    "one_per_cluster": "Picks went round the clusters from the largest down, one to each.",
    "proportional": "Each cluster got picks in proportion to its size, by largest remainder.",
}
_SINGLETONS = {
    "share": "The singletons got their share of the picks, each the one farthest from all the picks before it.",
    "exclude": "Singletons were not picked.",
}
_LARGEST_PLATE_SHOWN = 384


def page(job: Job) -> Page:
    result = job.result
    shown = result.picks[:MOST_CLUSTERS]
    table = {name: values for name, values in pick_columns(job).items() if name != "smiles"}
    if "reason" in table:
        table["reason"] = [reason and job.noun.reword(reason) for reason in table["reason"]]
    sections = [
        Section(
            "Coverage",
            f"An item is covered if a pick lies within {result.max_distance:g} of it. The nearest pick is "
            f"{result.mean_distance:.3g} away on average, and {result.largest_distance:.3g} at most.",
            Figures("coverage_by_picks", "coverage_by_distance"),
        ),
        Section("The picks", Grid(table)),
    ]
    if result.n_filtered:
        text = "Each has its first failure. They stay in the clusters and in the coverage."
        sections.append(Section("Barred by the filters", text, Grid(filtered_columns(job), most=20)))
    if job.spec.plate_wells <= _LARGEST_PLATE_SHOWN:
        text = "Each well shows its pick's rank. plate_map.csv and plate_layout.csv have the ids."
        sections.append(Section("The plates", text, Grid(plate_layout(job.spec, table, "rank"), most=32)))
    if shown[0].smiles:
        pictures = drawings([(pick.smiles, _caption(rank, pick)) for rank, pick in enumerate(shown, 1)])
        sections.append(Section("The picks' structures", pictures))
    answer = f"{counted(len(result.picks), 'pick covers', 'picks cover')} {result.coverage:.1%} of the items"
    n_uncovered = result.n_items - round(result.coverage * result.n_items)
    left_out = f"{counted(n_uncovered, 'item has', 'items have')} no pick within that distance."
    findings = {
        "The picks": f"{result.summary[0]} The list starts with {listing([pick.id for pick in result.picks[:3]])}.",
        "How good": result.summary[1],
        "Left out": left_out if n_uncovered else "None: every item has a pick within that distance.",
    }
    return Page("Pick list", answer, sections, _methods(job), findings)


def _caption(rank: int, pick: Picked) -> str:
    caption = f"{rank}. {pick.id[:40]} · covers {pick.covers:,}"
    return f"{caption} · included" if pick.included else caption


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    sentences = [*result.preprocessing.steps, f"Items were compared by {metric_phrase(spec.metric)}."]
    if spec.strategy == "diverse":
        sentences.append("Each pick was the item farthest from all the picks before it (MaxMin; Ashton et al. 2002).")
    else:
        sentences += [
            f"The clusters were those of job {spec.job}."
            if spec.job
            else f"They were clustered by sphere exclusion (Butina 1999) at a distance of {result.max_distance:g}.",
            _STRATEGIES[spec.strategy],
            f"A cluster's first pick was its {'medoid' if spec.job else 'centre'}, and each further one the member "
            "farthest from its picks so far (MaxMin; Ashton et al. 2002).",
        ]
    if spec.singletons in _SINGLETONS:
        sentences.append(_SINGLETONS[spec.singletons])
    if spec.filters:
        sentences.append(f"Picks and backups had to meet {', '.join(spec.filters)}.")
    if spec.exclude_pains:
        sentences.append("Compounds that match RDKit's PAINS catalogue (Baell and Holloway 2010) were barred.")
    if spec.include or spec.exclude:
        sentences.append(f"Ids included beforehand: {len(set(spec.include)):,}; excluded: {len(set(spec.exclude)):,}.")
    if spec.backups:
        within = "" if spec.strategy == "diverse" else " of its cluster"
        sentences.append(f"A pick's backups are the nearest unused items{within}.")
    return " ".join(sentences)
