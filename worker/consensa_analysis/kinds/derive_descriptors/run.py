"""The `derive_descriptors` runner."""

from functools import partial
from pathlib import PurePath

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.derive_descriptors import DeriveDescriptors, DeriveDescriptorsResult, Dropped
from consensa.schemas.descriptors import RESIDUES
from consensa.wording import counted
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation import residues
from consensa_analysis.report.figures import descriptors
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_engine.descriptors.derive import eliminate, leading_components, standardised

Job = Finished[DeriveDescriptors, DeriveDescriptorsResult]


def run(spec: DeriveDescriptors, context: Context) -> Outcome[DeriveDescriptorsResult]:
    found, filename = residues.uploaded(context, spec.dataset), context.dataset(spec.dataset).filename
    extents = np.ptp(found.values, axis=0)
    dropped = [
        Dropped(name=name, reason="constant" if extent == 0 else "missing")
        for name, extent in zip(found.names, extents, strict=True)
        if not extent > 0
    ]
    usable = np.flatnonzero(extents > 0)
    if not len(usable):
        raise InvalidInput("missing_values", f"Every property in {filename} is constant or lacks a value.")
    if dropped:
        context.warn(f"Dropped {len(dropped):,} of the properties for lacking a value or being constant.")
    with context.stage("Selecting properties", 1):
        names, columns = [found.names[column] for column in usable], standardised(found.values[:, usable])
        drops = eliminate(columns, spec.properties, spec.max_correlation)
        kept = np.delete(np.arange(len(names)), [drop.gone for drop in drops])
        components = leading_components(columns[:, kept], spec.components, spec.variance)
    dropped += [
        Dropped(name=names[drop.gone], reason="correlated", like=names[drop.stays], correlation=drop.correlation)
        for drop in drops
    ]
    scores, count = components.project(columns[:, kept]), len(components.axes)
    axes = [f"PC{axis + 1}" for axis in range(count)]
    id = context.create_table(f"{PurePath(filename).stem}-pca{count}", Table(list(RESIDUES), axes, scores))
    result = DeriveDescriptorsResult(
        summary=[
            f"Kept {len(kept):,} of the {len(found.names):,} properties in {filename}.",
            f"The new set, {id}, holds {components.explained.sum():.0%} of their variance in "
            f"{counted(count, 'component')}.",
        ],
        dataset=id,
        residues=list(RESIDUES),
        components=axes,
        scores=scores.tolist(),
        explained=components.explained.tolist(),
        kept=[names[column] for column in kept],
        loadings=components.axes.T.tolist(),
        dropped=dropped,
    )
    return Outcome(result)


def views(job: Job) -> list[View]:
    result = job.result
    return [
        Sheet("descriptors", "The new set.", partial(_by_component, result, result.residues, result.scores)),
        Sheet(
            "loadings", "The kept properties' weights.", partial(_by_component, result, result.kept, result.loadings)
        ),
        Sheet("variance", "The share of the variance that each component explains.", partial(_variance, result)),
        Sheet("dropped", "The properties dropped, in order, and why.", partial(_dropped, result)),
        Plot(
            "scores",
            "The residues on the first two components.",
            lambda figure: descriptors.residue_plane(figure, result.scores, result.explained),
            (5, 4.6),
        ),
        Plot(
            "loadings",
            "The kept properties' loadings. Those near each other say much the same of the residues.",
            lambda figure: descriptors.loading_plane(figure, result.loadings, result.explained, result.kept),
            (5, 4.6),
        ),
        Plot(
            "variance",
            "The variance explained by each component, and by all up to it.",
            lambda figure: descriptors.scree(figure, result.explained),
            (5, 3),
        ),
    ]


def _by_component(result: DeriveDescriptorsResult, ids: list[str], rows: list[list[float]]) -> Columns:
    return {"id": ids, **dict(zip(result.components, np.transpose(rows).tolist(), strict=True))}


def _variance(result: DeriveDescriptorsResult) -> Columns:
    shares = result.explained
    return {"component": result.components, "explained": shares, "cumulative": np.cumsum(shares).tolist()}


def _dropped(result: DeriveDescriptorsResult) -> Columns:
    return columns_of(result.dropped, *Dropped.model_fields)


def page(job: Job) -> Page:
    spec, result = job.spec, job.result
    sections = [
        Section("Scores and loadings", Figures("scores", "loadings")),
        Section("Variance explained", Figures("variance", across=2)),
        Section("The new descriptors", Grid(_by_component(result, result.residues, result.scores))),
        Section("Properties dropped", Grid(_dropped(result), most=30) if result.dropped else "None was dropped."),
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
    return Page("Derived descriptors", answer, sections, methods)
