"""Running a pleiotropy job."""

from itertools import chain

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.pleiotropy import Condition, NearMatch, Pleiotropy, PleiotropyResult, SharedGene
from consensa.schemas.genes import turned_by_format
from consensa.value_warnings import DUPLICATE_ITEMS, OUTLYING_ITEMS
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.pleiotropy import enrichment
from consensa_analysis.kinds.pleiotropy.matching import is_control, none_shared, share
from consensa_analysis.report.newick import newicks
from consensa_analysis.report.sheets import Columns
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.grid.conditions import (
    FEWEST_REFERENCE_GENES,
    SUMMARIES,
    comparable,
    condition_trees,
    contrasts,
    summarise,
)
from consensa_engine.runtime.threads import parallel_map

_ON_CLUSTERING = (DUPLICATE_ITEMS, OUTLYING_ITEMS)
"""An upload's warnings that do not bear on this job."""


def run(spec: Pleiotropy, context: Context) -> Outcome[PleiotropyResult]:
    """Put the genes that all the datasets share on one scale, and rank them by how much they differ."""
    assert spec.names
    with context.stage("Matching the genes", 0.2):
        tables = [_genes_in_rows(spec, context, id) for id in spec.datasets]
        shared = share([table.ids for table in tables], spec.match == "loose")
        if not shared.rows.size:
            raise none_shared(spec.names, [table.ids for table in tables], shared.near)
        ids = np.array(tables[0].ids, object)[shared.rows[0]]
        n_known = [np.isfinite(table.values).sum(axis=1) for table in tables]
        counts = np.stack([known[rows] for known, rows in zip(n_known, shared.rows, strict=True)])
        usable = counts.min(axis=0) >= 2
        if not usable.any():
            raise InvalidInput("no_shared_genes", f"None of the {len(ids):,} shared genes has two values everywhere.")

    def summarised(position: int) -> Floats:
        return summarise(comparable(tables[position].values, shared.rows[position, usable], spec.scale))

    with context.stage("Summarising the shared genes", 0.5):
        summaries = np.stack(parallel_map(summarised, range(len(tables))), axis=1)
    with context.stage("Building each gene's tree", 1):
        genes = _ranked(spec, spec.names, ids[usable], summaries, counts.T[usable])
    conditions = [
        Condition(
            name=name,
            dataset=id,
            n_genes=len(table.ids),
            n_samples=len(table.features),
            n_missing=int((len(table.features) - known).sum()),
        )
        for name, id, table, known in zip(spec.names, spec.datasets, tables, counts, strict=True)
    ]
    scores = context.data(spec.enrichment, Table) if spec.enrichment else None
    result = PleiotropyResult(
        summary=_summary(conditions, genes),
        conditions=conditions,
        n_shared=len(genes),
        n_controls=sum(gene.control for gene in genes),
        genes=genes,
        near_matches=shared.near,
        left_out=ids[~usable].tolist(),
        enrichment=enrichment.join(genes, scores, spec.match == "loose") if scores else [],
    )
    result.warnings = [*_near_warnings(shared.near), *_warnings(spec, result)]
    return Outcome(result)


def _genes_in_rows(spec: Pleiotropy, context: Context, id: str) -> Table:
    dataset = context.dataset(id)
    table = context.data(id, Table)
    for warning in dataset.warnings:
        if not warning.startswith(_ON_CLUSTERING):
            context.warn(f"{dataset.filename}: {warning}")
    if not spec.transposes(dataset):
        return table
    if spec.genes == "auto" and not turned_by_format(dataset):
        context.warn(f"The {dataset.n_features:,} features of {dataset.filename} were taken as its genes.")
    return Table(table.features, table.ids, table.values.T)


def _ranked(spec: Pleiotropy, names: list[str], ids: Array, summaries: Floats, counts: Ints) -> list[SharedGene]:
    contrast = contrasts(summaries, counts)
    order = np.argsort(-contrast.difference.round(12), kind="stable")
    ids, summaries = ids[order], summaries[order]
    means = summaries[:, :, 0]
    trees = condition_trees(summaries, spec.metric, spec.linkage)
    columns: Columns = {
        "id": ids.tolist(),
        "rank": list(range(1, len(ids) + 1)),
        "difference": contrast.difference[order].tolist(),
        "explained": numbers(contrast.explained[order]),
        "control": list(map(is_control, ids)),
        "highest": [names[condition] for condition in means.argmax(axis=1).tolist()],
        "lowest": [names[condition] for condition in means.argmin(axis=1).tolist()],
        **dict(zip(SUMMARIES, np.moveaxis(summaries, 2, 0).tolist(), strict=True)),
        "tree": newicks(trees, names),
        "height": trees[:, -1, 2].tolist(),
    }
    return [SharedGene(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def _summary(conditions: list[Condition], genes: list[SharedGene]) -> list[str]:
    named = ", ".join(f"{condition.name} ({condition.n_samples:,} samples)" for condition in conditions)
    biological = [gene for gene in genes if not gene.control]
    lines = [f"{len(conditions)} conditions share {counted(len(genes), 'gene')}: {named}."]
    if not biological:
        return [*lines, "All of them are control probes, so the datasets share no biological gene."]
    if not biological[0].difference:
        return [*lines, "No gene differs between the conditions."]
    top = ", ".join(f"{gene.id} (highest in {gene.highest})" for gene in biological[:3])
    return [*lines, f"The genes that differ most are {top}."]


def _near_warnings(near: list[NearMatch]) -> list[str]:
    outcomes = {
        True: "They were joined.",
        False: "They were not joined; `match` loose joins those that have one spelling in each dataset.",
    }
    warnings = []
    for joined, outcome in outcomes.items():
        matches = [match for match in near if match.joined == joined]
        if matches:
            spellings = list(dict.fromkeys(chain.from_iterable(matches[0].ids)))
            which = counted(len(matches), "id differs", "ids differ")
            warnings.append(f"{which} only in case or punctuation, such as {listing(spellings)}. {outcome}")
    return warnings


def _warnings(spec: Pleiotropy, result: PleiotropyResult) -> list[str]:
    controls = [gene.id for gene in result.genes if gene.control]
    missing = sum(condition.n_missing for condition in result.conditions)
    absent = sorted(set(spec.show).difference(gene.id for gene in result.genes))
    unscored = sum(not gene.enrichment for gene in result.genes) if spec.enrichment else 0
    unscaled = spec.scale != "none" and result.n_shared < FEWEST_REFERENCE_GENES
    warnings = []
    if controls:
        warnings.append(f"{len(controls):,} shared ids are control probes, not biological genes: {listing(controls)}.")
    if missing:
        warnings.append(f"{counted(missing, 'missing value was', 'missing values were')} left out of the summaries.")
    if result.left_out:
        warnings.append(f"Left out for having under two values in some condition: {listing(result.left_out)}.")
    if absent:
        warnings.append(f"`show` names genes that are not shared: {listing(absent)}.")
    if unscored:
        warnings.append(f"{unscored:,} of the {result.n_shared:,} shared genes have no row in the enrichment scores.")
    if unscaled:
        warnings.append(f"Under {FEWEST_REFERENCE_GENES} genes are shared, so each sample was scaled on all its genes.")
    return warnings
