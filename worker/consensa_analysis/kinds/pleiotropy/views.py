"""A pleiotropy job's tables and figures."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.pleiotropy import Pleiotropy, PleiotropyResult, SharedGene
from consensa_analysis.kinds.pleiotropy import figures
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_engine.arrays import Floats
from consensa_engine.grid.conditions import SUMMARIES, condition_trees, overall_tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Pleiotropy, PleiotropyResult]


def views(job: Job) -> list[View]:
    result = job.result
    count = len(result.conditions)
    rows = -(-len(shown(job)) // 3)
    return [
        Sheet("genes", "The shared genes by rank, with their trees and scores.", partial(_genes, result)),
        Sheet("summaries", "Each gene's summaries in each condition.", partial(_summaries, result)),
        Sheet("near_matches", "Ids that differ only in case or punctuation.", partial(near_matches, result)),
        Document(
            "trees.nwk",
            "Each gene's tree of conditions, one a line, by rank.",
            lambda: ["".join(f"{gene.tree}\n" for gene in result.genes).encode()],
        ),
        Document(
            "conditions.nwk",
            "The tree of the conditions over all genes.",
            lambda: [newick(_overall(job), _names(result)).encode()],
        ),
        Plot(
            "top_genes",
            "The genes that differ most: mean ± SD in each condition, on the common scale.",
            partial(_top, result),
            (8, 4.4),
        ),
        Plot(
            "trees",
            "Each gene's tree of the conditions, from its mean, median, SD and variance in each.",
            partial(_trees, job),
            (8.5, 0.2 + rows * (0.8 + 0.2 * count)),
        ),
        Plot(
            "conditions",
            "The tree of the conditions, from their distances averaged over the genes.",
            lambda figure: figures.trees(figure, {"All genes": _overall(job)}, _names(result)),
            (5, max(3.4, 0.8 + 0.17 * count)),
        ),
        Plot(
            "differences",
            "How much the shared genes differ between conditions. Ticks mark control probes.",
            lambda figure: figures.differences(figure, result.genes),
            (5, 3.4),
        ),
    ]


def biological(result: PleiotropyResult) -> list[SharedGene]:
    """The genes other than controls, unless there are none."""
    return [gene for gene in result.genes if not gene.control] or result.genes


def shown(job: Job) -> list[SharedGene]:
    wanted = set(job.spec.show)
    return [gene for gene in job.result.genes if gene.id in wanted] or biological(job.result)[:12]


def ranking(result: PleiotropyResult) -> Columns:
    names = ("id", "rank", "difference", "explained", "control", "highest", "lowest")
    columns: Columns = columns_of(result.genes, *names)
    for column in result.enrichment:
        columns[f"enrichment_{column.name}"] = [gene.enrichment.get(column.name) for gene in result.genes]
    return columns


def near_matches(result: PleiotropyResult) -> Columns:
    return {
        **{
            f"in_{name}": [" | ".join(match.ids[position]) for match in result.near_matches]
            for position, name in enumerate(_names(result))
        },
        "joined": [match.joined for match in result.near_matches],
    }


def _names(result: PleiotropyResult) -> list[str]:
    return [condition.name for condition in result.conditions]


def _genes(result: PleiotropyResult) -> Columns:
    return ranking(result) | columns_of(result.genes, "height", "tree")


def _summaries(result: PleiotropyResult) -> Columns:
    return {
        "id": [gene.id for gene in result.genes for _ in result.conditions],
        "condition": _names(result) * len(result.genes),
        **{name: [value for gene in result.genes for value in getattr(gene, name)] for name in SUMMARIES},
    }


def _array(genes: list[SharedGene]) -> Floats:
    return np.stack(list(columns_of(genes, *SUMMARIES).values()), axis=2)


def _overall(job: Job) -> Floats:
    return overall_tree(_array(biological(job.result)), job.spec.metric, job.spec.linkage)


def _top(result: PleiotropyResult, figure: "Figure") -> None:
    figures.means(figure, biological(result)[:25], _names(result))


def _trees(job: Job, figure: "Figure") -> None:
    genes = shown(job)
    trees = condition_trees(_array(genes), job.spec.metric, job.spec.linkage)
    titled = {f"{gene.rank}. {gene.id}": tree for gene, tree in zip(genes, trees, strict=True)}
    figures.trees(figure, titled, _names(job.result))
