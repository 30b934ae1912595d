"""Running a grid."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from consensa.kinds.linkage_grid import Choice, Combination, Combined, Cut, LinkageGrid, LinkageGridResult
from consensa.schemas.genes import is_wide, turned_by_format, with_genes_as_items
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.linkage_grid.stored import STORED, Stored, by_size, clusters_at, gene_table, tree_name
from consensa_analysis.kinds.linkage_grid.wording import summary
from consensa_analysis.preparation.items import naming
from consensa_analysis.preparation.plans import named_steps_only
from consensa_analysis.preparation.tables import prepare_table
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.arrays import Floats
from consensa_engine.cluster.hierarchical import cut_tree
from consensa_engine.distances.blocks import check_range
from consensa_engine.ensemble.combine import combine
from consensa_engine.ensemble.members import Members
from consensa_engine.grid.score import winner
from consensa_engine.grid.search import ScoredTree, Scores, score_partitions, search
from consensa_engine.space import Space

_ENSEMBLES = ("cspa", "hgpa", "mcla")


@dataclass(frozen=True)
class Part:
    """The trees of some of the metrics: one worker's share of a split job."""

    trees: list[ScoredTree]


def run(spec: LinkageGrid, context: Context) -> Outcome[LinkageGridResult]:
    """Score every cut of a tree for each distance and linkage, and keep the best as the job's clusters."""
    dataset = with_genes_as_items(context.dataset(spec.dataset))
    table = gene_table(context, spec.dataset)
    if is_wide(dataset):
        context.warn(
            f"The grid clustered {dataset.n_items:,} items over {dataset.n_features:,} features, which may be "
            "samples over genes. To cluster the genes, upload the file with the other value of `items`."
        )
    trees = _search(spec, context, table)
    combinations = [_combination(scored, spec.ks) for scored in trees]
    chosen = winner([entry.score or 0 for entry in combinations], [entry.k for entry in combinations])
    best = Choice(**combinations[chosen].model_dump(exclude={"by_k", "by_fitness"}))
    prepared = prepare_table(table, named_steps_only(spec.preprocess), best.metric)
    space, transform, record = prepared.space, prepared.transform, prepared.record
    labels = clusters_at(trees[chosen].tree, best.k)
    ensembles = _ensembles(spec, context, space, trees, best.k) if spec.ensemble else []
    by_fitness = _best_by_fitness(trees, combinations)
    result = LinkageGridResult(
        summary=summary(spec, dataset, best, ensembles),
        warnings=[*dataset.warnings, *record.repairs],
        n_items=len(table.ids),
        preprocessing=record,
        ids=table.ids,
        clusters=labels.tolist(),
        k=best.k,
        best=best,
        best_by_fitness=by_fitness,
        combinations=combinations,
        ensembles=ensembles,
    )
    stored = Stored({tree_name(scored.metric, scored.linkage): scored.tree for scored in trees})
    turned = turned_by_format(context.dataset(spec.dataset))
    clustered = context.create_table(f"genes of {dataset.filename}", table) if turned else spec.dataset
    model = Model(clustered, best.metric, transform, labels, np.ones(len(labels), np.bool_))
    return Outcome(result, {STORED: stored, MODEL: model})


def _search(spec: LinkageGrid, context: Context, table: Table) -> list[ScoredTree]:
    steps = len(spec.metrics) * (1 + len(spec.linkages))
    with context.stage("Building and scoring trees", 0.7 if spec.ensemble else 0.98, steps) as advance:

        def rows(share: range) -> Part:
            trees = []
            for metric in (spec.metrics[position] for position in share):
                space = prepare_table(table, named_steps_only(spec.preprocess), metric).space
                with naming(table.ids):
                    check_range(space)
                    trees += search(space.coordinates(), metric, spec.linkages, spec.ks, advance)
            return Part(trees)

        return [scored for part in context.divide(len(spec.metrics), rows, Part) for scored in part.trees]


def _cuts(scores: Scores, ks: list[int]) -> list[Cut]:
    columns = {name: numbers(getattr(scores, name)) for name in Cut.model_fields if name != "k"}
    return [Cut.model_validate({"k": k} | {name: columns[name][row] for name in columns}) for row, k in enumerate(ks)]


def _choice(scored: ScoredTree, cut: Cut) -> Choice:
    return Choice(
        **cut.model_dump(),
        metric=cast(Any, scored.metric),
        linkage=cast(Any, scored.linkage),
        sizes=np.bincount(clusters_at(scored.tree, cut.k))[1:].tolist(),
        cophenetic=number(scored.cophenetic),
    )


def _combination(scored: ScoredTree, ks: list[int]) -> Combination:
    cuts = _cuts(scored.cuts, ks)
    fittest = _highest(scored.cuts.fitness)
    return Combination(
        **_choice(scored, cuts[winner(scored.cuts.score, ks)]).model_dump(),
        by_fitness=None if fittest is None else cuts[fittest],
        by_k=cuts,
    )


def _highest(values: Floats) -> int | None:
    return None if np.isnan(values).all() else int(np.nanargmax(values))


def _best_by_fitness(trees: list[ScoredTree], combinations: list[Combination]) -> Choice | None:
    fittest = [
        (scored, entry.by_fitness) for scored, entry in zip(trees, combinations, strict=True) if entry.by_fitness
    ]
    return _choice(*max(fittest, key=lambda pair: pair[1].fitness or 0)) if fittest else None


def _ensembles(spec: LinkageGrid, context: Context, space: Space, trees: list[ScoredTree], k: int) -> list[Combined]:
    with context.stage("Combining the trees", 1):
        members = Members.of(np.concatenate([cut_tree(scored.tree, [k]) for scored in trees]))
        partitions = [by_size(combine(members, method, k, spec.seed).labels) - 1 for method in _ENSEMBLES]
        scores = score_partitions(space.coordinates(), space.metric, partitions)
    cuts = _cuts(scores, [int(labels.max()) + 1 for labels in partitions])
    return [
        Combined(**cut.model_dump(), method=method, sizes=np.bincount(labels).tolist(), labels=(labels + 1).tolist())
        for method, cut, labels in zip(_ENSEMBLES, cuts, partitions, strict=True)
    ]
