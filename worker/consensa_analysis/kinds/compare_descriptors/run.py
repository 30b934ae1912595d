"""Running a comparison of descriptor sets."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from consensa.kinds.compare_descriptors import (
    Analysis,
    CompareDescriptors,
    CompareDescriptorsResult,
    ComparedSet,
    Disagreement,
)
from consensa.schemas.descriptors import CATALOGUE, RESIDUES
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation import residues
from consensa_engine.arrays import Floats
from consensa_engine.descriptors.compare import compare, complementary, residue_distances
from consensa_engine.preprocess.fitting import Steps, fit_transform
from consensa_engine.preprocess.mixed_units import has_mixed_units

_Z = ("z-scales", "Z-scales", "z-scales-3")
_PROTFP = ("protfp", "ProtFP", "protfp-pca3")
_MERGED = {
    "z-scales-3": _Z,
    "z-scales-5": _Z,
    "z-scales-binned": _Z,
    "protfp-pca3": _PROTFP,
    "protfp-pca5": _PROTFP,
    "protfp-pca8": _PROTFP,
}
"""On two components, a variant becomes this name and title, and takes its values from this set."""


@dataclass(frozen=True)
class NamedSet:
    name: str
    title: str
    values: Floats


def run(spec: CompareDescriptors, context: Context) -> Outcome[CompareDescriptorsResult]:
    """Compare the sets by their distances between residues, on all their components and on the first two."""
    with context.stage("Comparing", 1):
        uploaded = [
            _uploaded(spec, context, id, name) for id, name in zip(spec.datasets, spec.names or [], strict=True)
        ]
        named = [*(_built_in(name, CATALOGUE[name].title, name) for name in spec.sets), *uploaded]
        merged = dict.fromkeys(_MERGED.get(name, (name, CATALOGUE[name].title, name)) for name in spec.sets)
        full = _analysis(named, None)
        limited = _analysis([*(_built_in(*entry) for entry in merged), *uploaded], 2)
        sets = [
            ComparedSet(
                name=entry.name,
                title=entry.title,
                n_components=entry.values.shape[1],
                distances=residue_distances(entry.values).tolist(),
            )
            for entry in named
        ]
        pairs = sorted((_disagreement(a, b) for a, b in combinations(sets, 2)), key=lambda pair: -pair.mean)
        chosen = [sets[position] for position in complementary(np.array(full.mean), spec.count)]
    titles = {entry.name: entry.title for entry in sets}
    closest, farthest = (" and ".join(titles[name] for name in pair.sets) for pair in (pairs[-1], pairs[0]))
    verdict = [
        f"{closest} agree most (mean difference {pairs[-1].mean:.3f}); {farthest} differ most ({pairs[0].mean:.3f}).",
        f"A complementary choice is {', '.join(entry.title for entry in chosen)}.",
    ]
    result = CompareDescriptorsResult(
        summary=[
            f"Compared {len(sets)} descriptor sets by their distances between the 20 amino acids.",
            *(verdict if len(sets) > 2 else [f"{farthest} have a mean difference of {pairs[0].mean:.3f}."]),
        ],
        residues=list(RESIDUES),
        sets=sets,
        full=full,
        limited=limited,
        disagreements=pairs,
        complementary=[entry.name for entry in chosen],
    )
    return Outcome(result)


def _built_in(name: str, title: str, source: str) -> NamedSet:
    return NamedSet(name, title, residues.built_in(source).values)


def _uploaded(spec: CompareDescriptors, context: Context, dataset: str, name: str) -> NamedSet:
    values = residues.uploaded_set(context, dataset).values
    if spec.scale == "auto" and has_mixed_units(values):
        context.warn(f"The components of {name} seem to be in mixed units, and were z-scored. `scale` none keeps them.")
    return NamedSet(name, name, fit_transform(values, Steps(scale=spec.scale)).points)


def _analysis(sets: list[NamedSet], components: int | None) -> Analysis:
    comparison = compare(np.array([residue_distances(entry.values[:, :components]) for entry in sets]))
    return Analysis(
        names=[entry.name for entry in sets],
        titles=[entry.title for entry in sets],
        mean=comparison.mean.tolist(),
        sd=comparison.sd.tolist(),
        scores=comparison.scores.tolist(),
        explained=comparison.explained.tolist(),
    )


def _disagreement(a: ComparedSet, b: ComparedSet) -> Disagreement:
    difference = np.abs(np.subtract(a.distances, b.distances))
    by_residue = difference.sum(axis=1) / (len(RESIDUES) - 1)
    return Disagreement(
        sets=[a.name, b.name],
        mean=difference.mean(),
        residues={RESIDUES[row]: by_residue[row] for row in np.argsort(-by_residue, kind="stable")},
        pair=[RESIDUES[row] for row in divmod(int(difference.argmax()), len(RESIDUES))],
    )
