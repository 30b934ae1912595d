"""Running a derive_descriptors job."""

from pathlib import PurePath

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.derive_descriptors import DeriveDescriptors, DeriveDescriptorsResult, Dropped
from consensa.schemas.descriptors import RESIDUES
from consensa.wording import counted
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation import residues
from consensa_engine.descriptors.derive import eliminate, leading_components, standardised


def run(spec: DeriveDescriptors, context: Context) -> Outcome[DeriveDescriptorsResult]:
    """Drop the properties that say the same as others, and make the leading components of the rest a new dataset."""
    properties = residues.uploaded(context, spec.dataset)
    filename = context.dataset(spec.dataset).filename
    extents = np.ptp(properties.values, axis=0)
    dropped = [
        Dropped(name=name, reason="constant" if extent == 0 else "missing")
        for name, extent in zip(properties.names, extents, strict=True)
        if not extent > 0
    ]
    usable = np.flatnonzero(extents > 0)
    if not len(usable):
        raise InvalidInput("missing_values", f"Every property in {filename} is constant or lacks a value.")
    if dropped:
        context.warn(f"Dropped {len(dropped):,} of the properties for lacking a value or being constant.")
    with context.stage("Selecting properties", 1):
        names = [properties.names[column] for column in usable]
        columns = standardised(properties.values[:, usable])
        drops = eliminate(columns, spec.properties, spec.max_correlation)
        kept = np.delete(np.arange(len(names)), [drop.gone for drop in drops])
        components = leading_components(columns[:, kept], spec.components, spec.variance)
    dropped += [
        Dropped(name=names[drop.gone], reason="correlated", like=names[drop.stays], correlation=drop.correlation)
        for drop in drops
    ]
    scores = components.project(columns[:, kept])
    count = len(components.axes)
    axes = [f"PC{axis + 1}" for axis in range(count)]
    id = context.create_table(f"{PurePath(filename).stem}-pca{count}", Table(list(RESIDUES), axes, scores))
    result = DeriveDescriptorsResult(
        summary=[
            f"Kept {len(kept):,} of the {len(properties.names):,} properties in {filename}.",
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
