"""Running an ensemble job."""

from dataclasses import replace
from typing import cast

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.ensemble import Ensemble, EnsembleResult
from consensa.schemas.ensembles import ConsensusMethod, Failure
from consensa.wording import counted, listing
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.ensemble import wording
from consensa_analysis.kinds.ensemble.build import Builder
from consensa_analysis.kinds.ensemble.known import known_classes
from consensa_analysis.kinds.ensemble.scoring import described_classes, paired_tests, scored
from consensa_analysis.kinds.ensemble.sources import Sources
from consensa_analysis.kinds.ensemble.stored import STORED, Clustering, Stored, consensus_by_k, rounded_anmi
from consensa_analysis.results.artefacts import artefact_warnings
from consensa_analysis.results.numbers import from_one
from consensa_engine.arrays import Ints
from consensa_engine.validity.separation import separations


def run(spec: Ensemble, context: Context) -> Outcome[EnsembleResult]:
    sources = Sources(spec, context)
    with context.stage("Preparing", 0.03):
        items, known = sources.items, known_classes(sources)
        _ = sources.uploaded  # Ids that do not match should cost no clustering.
    if sources.may_be_partitions:
        context.warn(
            "The table's few whole numbers were clustered as measurements. If its columns are clusterings to "
            "combine, upload it with `type=partitions` (--type partitions)."
        )
    units = len(spec.settings) * len(spec.ks) * (len(spec.members or []) + len(spec.methods or []))
    with context.stage("Building and combining", 0.9, units) as advance:
        attempts = Builder(sources, advance).everything()
    made, failures = [entry for entry in attempts if not entry.error], _failures(spec, attempts)
    with context.stage("Scoring", 1):
        best = _best(sources, made, failures)
        scores = scored(sources, known, made)
        classes = described_classes(sources, known) if known else []
    assert best.labels is not None
    assert best.confidence is not None
    labels = from_one(best.labels)
    if unplaced := [items.ids[item] for item in np.flatnonzero(labels < 0)]:
        context.warn(
            f"No member has a vote on {counted(len(unplaced), 'item')}, whose cluster is -1: {listing(unplaced)}."
        )
    result = EnsembleResult(
        **sources.main.model_dump(),
        summary=[],
        n_items=len(items.ids),
        preprocessing=items.record,
        ids=items.ids,
        clusters=labels.tolist(),
        k=best.k,
        n_clusters=best.clusters,
        method=cast(ConsensusMethod, best.name),
        anmi=best.anmi,
        confidence=best.confidence.astype(np.float64).round(6).tolist(),
        scores=scores,
        failures=failures,
        class_columns=known.columns if known else [],
        classes=classes,
        tests=paired_tests(spec, scores),
    )
    result.summary = [*wording.summary(spec, result, items.description), *items.preparation]
    result.warnings = [
        *items.warnings,
        *artefact_warnings(items, np.array(result.clusters)),
        *wording.warnings(spec, result),
    ]
    model = Model(spec.dataset, items.space.metric, items.transform, labels, best.confidence > wording.CORE_CONFIDENCE)
    offered = {id(entry) for entry in consensus_by_k(spec, made).values()}  # The report can switch to these.
    kept = [
        entry if id(entry) in offered else replace(entry, confidence=None) for entry in made if entry.labels is not None
    ]
    return Outcome(result, {STORED: Stored(kept), MODEL: model})


def _failures(spec: Ensemble, attempts: list[Clustering]) -> list[Failure]:
    """Once each, although a failure comes back at every k."""
    settings, failed = spec.settings, {(f.setting, f.consensus, f.name): f for f in attempts if f.error}
    return [
        Failure(
            **settings[entry.setting].model_dump(),
            name=entry.name,
            role="consensus" if entry.consensus else "member",
            code=str(entry.error),
            detail=entry.detail,
        )
        for entry in failed.values()
    ]


def _best(sources: Sources, made: list[Clustering], failures: list[Failure]) -> Clustering:
    """At each k, the method named or the one with the best ANMI; then the k with the best silhouette.

    Where no distances were computed, ANMI chooses k too. Ties go to the earlier method and the smaller k.
    """
    spec = sources.spec
    by_k = list(consensus_by_k(spec, made).values())
    if not by_k:
        in_setting = [f for f in failures if (f.fingerprint, f.metric) == (spec.fingerprint, spec.metric)]
        cause = next((f for f in in_setting if f.role == "consensus" and spec.method in (None, f.name)), in_setting[0])
        raise InvalidInput(cause.code, cause.detail)
    if len(by_k) == 1 or not spec.has_distances:
        return max(by_k, key=rounded_anmi)
    labels = np.array([entry.labels for entry in by_k], np.int64)
    widths = np.nan_to_num([entry.silhouette for entry in separations(sources.space(sources.main), labels)], nan=-1)
    return max(zip(map(_divides, labels), widths, by_k, strict=True), key=lambda ranked: ranked[:2])[2]


def _divides(labels: Ints) -> bool:
    """False for a partition that only splits off outliers, which any silhouette would flatter."""
    sizes = np.bincount(labels[labels >= 0])
    return bool(np.count_nonzero(sizes >= max(3, sizes.mean() / 50)) > 1)
