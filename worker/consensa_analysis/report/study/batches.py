"""The items before and after their batches were corrected."""

from functools import partial
from typing import Any

from consensa.preprocess import BatchCorrection
from consensa_analysis.preparation.batches import uncorrected
from consensa_analysis.preparation.frozen_sparse import before_pca
from consensa_analysis.report.clusters.clustering import prepared
from consensa_analysis.report.figures.colouring import by_class
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.scatter import principal_plane, scatter
from consensa_analysis.report.page import Block, Figures, Grid, Page, Section
from consensa_analysis.report.sampling import MOST_SHOWN, evenly
from consensa_analysis.report.sheets import Columns, columns_from_rows, without_empty_columns
from consensa_analysis.report.study.omics import view_results, view_stem
from consensa_analysis.report.views import Chart, Finished, Sheet, View
from consensa_analysis.results.study import view_alone
from consensa_engine.space import Space

Job = Finished[Any, Any]


def _corrections(job: Job) -> dict[int | None, BatchCorrection]:
    """By the position of the view; under None for a single table."""
    records: dict[int | None, Any] = {position: view.preprocessing for position, view in enumerate(view_results(job))}
    records[None] = job.result.preprocessing
    return {position: record.batch for position, record in records.items() if record.batch}


def _name(job: Job, position: int | None, when: str) -> str:
    return f"batches_{when}" if position is None else f"{view_stem(job, position)}_batches_{when}"


def _view_name(job: Job, position: int | None) -> str | None:
    return None if position is None else view_results(job)[position].name


def views(job: Job) -> list[View]:
    listed: list[View] = []
    for position, correction in _corrections(job).items():
        where = "" if position is None else f" in {_view_name(job, position)!r}"
        for when, share in (("before", correction.variance_before), ("after", correction.variance_after)):
            caption = f"The items{where} {when} the correction: the batches hold {share:.1%} of the variance."
            listed.append(Chart(_name(job, position, when), caption, partial(_scatter, job, position, when)))
    return [Sheet("batches", "The size of each batch.", lambda: _table(job)), *listed] if listed else []


def sections(job: Job, _: Page) -> list[Section]:
    if not (corrections := _corrections(job)):
        return []
    blocks: list[Block] = [
        "Both figures show the features that were clustered. After the correction, batches should mix."
    ]
    blocks += [Figures(_name(job, position, "before"), _name(job, position, "after")) for position in corrections]
    if confounded := {name: v for each in corrections.values() for name, v in each.confounded.items()}:
        blocks.append(
            "These classes are spread unevenly over the batches, so their differences were partly removed too. "
            "Cramér's V is 1 where the batch gives the class away."
        )
        blocks.append(Grid({"annotation": list(confounded), "cramers_v": list(confounded.values())}, name="confounded"))
    return [Section("Batches", *blocks, Grid(_table(job), most=12))]


def methods(job: Job) -> str:
    if not (corrections := _corrections(job)):
        return ""
    columns = " and ".join(dict.fromkeys(repr(correction.column) for correction in corrections.values()))
    return (
        f"Batches ({columns}) were corrected by parametric ComBat (Johnson et al. 2007) without covariates, after "
        "normalisation and before features were chosen."
    )


def _table(job: Job) -> Columns:
    rows = [
        (_view_name(job, position), batch, size)
        for position, correction in _corrections(job).items()
        for batch, size in correction.sizes.items()
    ]
    return without_empty_columns(columns_from_rows(rows, "view", "batch", "size"))


def _scatter(job: Job, position: int | None, when: str) -> Drawing:
    items = job.once(prepared)
    if items.fused and position is not None:
        items = view_alone(items, items.fused.views[position])
    table, transform = items.sparse.as_table() if items.sparse else items.table, items.transform
    assert table
    assert transform.combat
    shown = evenly(len(table.ids), MOST_SHOWN)
    features = uncorrected(table, transform) if when == "before" else before_pca(table, transform)
    plane = principal_plane(Space(features[shown], "euclidean"), [table.ids[item] for item in shown.tolist()])
    column = _corrections(job)[position].column
    return scatter(plane, by_class(column, transform.combat.names, transform.combat.batches[shown]))
