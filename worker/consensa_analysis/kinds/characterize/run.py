"""Running a characterize job."""

from collections import Counter

import numpy as np

from consensa.kinds.characterize import Categorical, Characterize, CharacterizeResult, Marker, Profile, Survival
from consensa.schemas.meaning import KAPP
from consensa.wording import counted, listing
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.characterize.associations import associate
from consensa_analysis.kinds.characterize.enrichment import GeneSetTests, enrichment_sentence
from consensa_analysis.kinds.characterize.groups import Groups, groups_of
from consensa_analysis.kinds.characterize.hazards import cox_warnings, hazard_sentence
from consensa_analysis.kinds.characterize.markers import MARKED, Marked, in_turns, mark, strongest
from consensa_analysis.kinds.characterize.subject import subject_of
from consensa_analysis.kinds.characterize.validation import reproduction_sentence
from consensa_analysis.preparation.batches import follows_batches
from consensa_analysis.preparation.clustered import files_phrase
from consensa_analysis.report.phrases import p_phrase, sizes_phrase

_CAVEAT = (
    "The clusters were made from these features, so the markers' p-values and FDRs are optimistic: even pure noise "
    "gives significant ones. Use them to rank the features, not as evidence that the clusters are real."
)
_BATCH_LARGELY = 0.5
"""A value of Cramér's V."""


def run(spec: Characterize, context: Context) -> Outcome[CharacterizeResult]:
    with context.stage("Preparing", 0.1):
        subject = subject_of(spec, context)
        groups, joined = groups_of(spec, subject.context, subject.model), subject.joined
        spec.check_columns(list(joined.columns))
    with context.stage("Testing annotations", 0.4):
        associations, untested = associate(spec, groups, joined.columns)
    with context.stage("Finding markers", 0.8):
        marked = mark(spec, subject, groups)
        profiles, markers = _profiles(spec, groups, marked)
    enrichment, reproduction = None, []
    if spec.gene_sets and marked:
        with context.stage("Testing gene sets", 0.9):
            enrichment = GeneSetTests(spec, context.data(spec.gene_sets, GeneSets), marked, groups.numbers).summary()
    if subject.cohort:
        with context.stage("Testing reproduction", 1):
            reproduction = subject.cohort.reproduction(spec, context)
    for entry in associations:
        if spec.covariates and isinstance(entry, Survival):
            context.warnings += cox_warnings(entry.annotation, entry.n_items, entry.cox)
    caveat = _CAVEAT.replace("clusters were made from", "items were placed by") if subject.cohort else _CAVEAT
    batches = [entry for entry in associations if isinstance(entry, Categorical) and _is_batch_effect(entry)]
    warnings = [*map(_batch_warning, batches), *joined.warnings]
    if untested:
        warnings.append(f"Could not test {listing([entry.annotation for entry in untested])}; `untested` says why.")
    if marked:
        warnings.append(caveat)
    result = CharacterizeResult(
        summary=[],
        warnings=warnings,
        k=groups.k,
        clusters=profiles,
        markers=markers,
        caveat=caveat if marked else None,
        associations=associations,
        batch_effects=[entry.annotation for entry in batches],
        untested=untested,
        mismatches=joined.mismatches,
        enrichment=enrichment,
        reproduction=reproduction,
    )
    result.summary = _summary(spec, context, result, groups, marked)
    if reproduction:
        result.provenance.citations = [KAPP]
    return Outcome(result, {MARKED: marked} if marked else {})


def _profiles(spec: Characterize, groups: Groups, marked: Marked | None) -> tuple[list[Profile], list[Marker]]:
    profiles, markers, sizes = [], [], np.bincount(groups.labels[groups.labels >= 0])
    for group, cluster in enumerate(groups.numbers):
        higher, lower = strongest(marked.tests, group, spec.fdr) if marked else np.empty((2, 0), np.int64)
        profiles.append(Profile(cluster=cluster, size=int(sizes[group]), higher=len(higher), lower=len(lower)))
        if marked:
            listed = (in_turns(side, marked.views, spec.top_markers) for side in (higher, lower))
            markers += [marked.marker(group, cluster, feature) for side in listed for feature in side]
    return profiles, markers


def _is_batch_effect(entry: Categorical) -> bool:
    return entry.batch and follows_batches(entry.effect_size or 0, entry.p_value)


def _batch_warning(entry: Categorical) -> str:
    extent = "largely" if (entry.effect_size or 0) >= _BATCH_LARGELY else "in part"
    return (
        f"Possible batch effect: {entry.annotation!r} explains the clusters {extent} "
        f"(Cramér's V {entry.effect_size:.2f}, {p_phrase(entry.p_value)}). "
        "They may show how the items were processed, and not their biology. `preprocess.batch` removes a batch effect."
    )


def _summary(
    spec: Characterize, context: Context, result: CharacterizeResult, groups: Groups, marked: Marked | None
) -> list[str]:
    sizes = sizes_phrase([profile.size for profile in result.clusters])
    lines = [f"Characterised {sizes} from {files_phrase(context, context.job(spec.job).spec)}."]
    if result.reproduction:
        lines.append(reproduction_sentence(result.reproduction))
    if groups.outliers:
        lines.append(f"Left out the job's {counted(len(groups.outliers), 'outlier')}: {listing(groups.outliers)}.")
    if marked:
        lines += _marker_counts(marked, spec.fdr)
    if tested := result.associations:
        linked = [entry.annotation for entry in tested if entry.fdr <= spec.fdr]
        differences = listing(linked) or "none"
        lines.append(f"Of {counted(len(tested), 'annotation')} tested, the clusters differ in {differences}.")
    survivals = [entry for entry in result.associations if isinstance(entry, Survival)]
    lines += [hazard_sentence(entry.annotation, entry.cox) for entry in survivals[:3] if entry.cox]
    if result.enrichment:
        lines.append(enrichment_sentence(result.enrichment))
    return lines


def _marker_counts(marked: Marked, fdr: float) -> list[str]:
    is_marker = (marked.tests.fdr <= fdr).any(axis=0)
    features = counted(len(marked.features), "feature")
    lines = [f"{is_marker.sum():,} of {features} mark a cluster at an FDR of {fdr:g}."]
    if marked.views:
        counts = Counter(np.array(marked.views)[is_marker].tolist())
        lines.append(f"By view: {', '.join(f'{view} {counts[view]:,}' for view in dict.fromkeys(marked.views))}.")
    return lines
