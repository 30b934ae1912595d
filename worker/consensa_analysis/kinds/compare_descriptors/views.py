"""A comparison's tables and figures."""

from functools import partial
from itertools import combinations

from consensa.kinds.compare_descriptors import (
    Analysis,
    CompareDescriptors,
    CompareDescriptorsResult,
    ComparedSet,
    Disagreement,
)
from consensa_analysis.kinds.compare_descriptors import figures
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished, Plot, Sheet, View

Job = Finished[CompareDescriptors, CompareDescriptorsResult]


def views(job: Job) -> list[View]:
    result = job.result
    shown = shown_pair(job)
    a, b = (next(entry for entry in result.sets if entry.name == name) for name in shown.sets)
    listed: list[View] = [
        Sheet("distances", "Each set's distances between residues, from 0 to 1.", partial(_distances, result)),
        Sheet("disagreements", "The residues on which each two sets disagree most.", partial(disagreements, result)),
        Plot(
            "heatmaps",
            "Each set's distances between the residues, from alike (dark) to far apart (light).",
            partial(figures.heatmaps, sets=result.sets),
            (8.4, 2.95 * -(-len(result.sets) // 3)),
        ),
        Plot(
            "disagreement",
            f"Where {a.title} and {b.title} disagree: by pair of residues, and by residue.",
            partial(figures.disagreement, a=a, b=b, by_residue=shown.residues),
            (10, 4.2),
        ),
    ]
    for suffix, which, analysis in (("", "all", result.full), ("_limited", "the first two", result.limited)):
        on = f"on {which} components of each set"
        listed += [
            Sheet(f"differences{suffix}", f"The mean and SD between sets, {on}.", partial(_differences, analysis)),
            Sheet(f"pca{suffix}", f"The PCA of the mean differences, {on}.", partial(_scores, analysis)),
            Plot(
                f"differences{suffix}",
                f"The mean difference between sets (below the diagonal) and its SD (above), {on}. "
                "Sets that are alike are neighbours.",
                partial(figures.differences, analysis=analysis),
                (10, 1.6 + 0.3 * len(analysis.names)),
            ),
            Plot(
                f"pca{suffix}",
                f"The first three principal components of the table of mean differences, {on}.",
                partial(figures.pca, analysis=analysis, marked=result.complementary if not suffix else []),
                (10, 4.6),
            ),
        ]
    return listed + [_single_heatmap(job, number, entry) for number, entry in enumerate(result.sets, 1)]


def _single_heatmap(job: Job, number: int, entry: ComparedSet) -> Plot:
    """A user's name for a set is no part of a file's name."""
    name = entry.name if entry.name in job.spec.sets else f"own-{number - len(job.spec.sets)}"
    draw = partial(figures.heatmaps, sets=[entry])
    return Plot(f"heatmap_{name}", f"The distances between residues in {entry.title}.", draw, (5, 5.2), True)


def shown_pair(job: Job) -> Disagreement:
    """The pair of sets that the spec names or, by default, the one that differs most."""
    return next(pair for pair in job.result.disagreements if set(job.spec.pair or pair.sets) == set(pair.sets))


def disagreements(result: CompareDescriptorsResult) -> Columns:
    pairs = result.disagreements
    return {
        "set": [pair.sets[0] for pair in pairs],
        "other": [pair.sets[1] for pair in pairs],
        "mean": [pair.mean for pair in pairs],
        "residues": [" ".join(list(pair.residues)[:3]) for pair in pairs],
        "pair": [" ".join(pair.pair) for pair in pairs],
    }


def _distances(result: CompareDescriptorsResult) -> Columns:
    rows = [row for entry in result.sets for row in entry.distances]
    return {
        "set": [entry.name for entry in result.sets for _ in result.residues],
        "id": result.residues * len(result.sets),
        **{residue: [row[column] for row in rows] for column, residue in enumerate(result.residues)},
    }


def _differences(analysis: Analysis) -> Columns:
    pairs = list(combinations(range(len(analysis.names)), 2))
    return {
        "set": [analysis.names[a] for a, _ in pairs],
        "other": [analysis.names[b] for _, b in pairs],
        "mean": [analysis.mean[a][b] for a, b in pairs],
        "sd": [analysis.sd[a][b] for a, b in pairs],
    }


def _scores(analysis: Analysis) -> Columns:
    return {"set": analysis.names, **{f"PC{axis + 1}": [row[axis] for row in analysis.scores] for axis in range(3)}}
