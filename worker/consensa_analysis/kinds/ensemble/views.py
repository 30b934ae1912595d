"""An ensemble job's tables and figures."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.ensemble import EnsembleResult
from consensa.schemas.ensembles import Scored, Setting
from consensa_analysis.kinds.ensemble import figures, tables
from consensa_analysis.kinds.ensemble.clusters import Job, charts_of
from consensa_analysis.kinds.ensemble.stored import STORED, Clustering, Stored
from consensa_analysis.kinds.ensemble.wording import CORE_CONFIDENCE, chosen_at, label, ranked_at, setting_name
from consensa_analysis.report.clusters.charts import listed_charts
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Plot, Sheet, View
from consensa_analysis.results.numbers import from_one
from consensa_engine.arrays import Floats
from consensa_engine.consensus.numbering import carry_numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MOST_BARS = 30
_TITLES = {"anmi": "ANMI", "f": "F", "qpi": "QPI", "ari": "ARI", "clusters": "Clusters delivered"}


def views(job: Job) -> list[View]:
    spec, result = job.spec, job.result
    listed: list[View] = [
        Sheet("assignments", "Each item's cluster, by each method, and its confidence.", partial(_assignments, job)),
        Sheet("scores", "Every member and every consensus, in every setting.", lambda: tables.scores(result.scores)),
        comparison_plot(result, result.k, "comparison"),
        confidence_plot(result.confidence, "confidence"),
        sizes_plot(job, result.k, "sizes"),
    ]
    if spec.members:
        listed.append(Sheet("members", "Each item's cluster in each member that was built.", partial(_members, job)))
    if job.storage.dataset(spec.dataset).type != "partitions":
        listed += listed_charts(job, charts_of)
    if len(spec.ks) * len(spec.settings) > 1:
        listed.append(Sheet("all_assignments", "Every consensus, in every setting.", partial(_everything, job), True))
    if len(spec.ks) > 1:
        listed.append(Plot("by_k", "Each consensus (solid) and member (dotted).", partial(_by_k, job), (8.5, 3.2)))
    if result.classes:
        listed += [
            Sheet(
                "classes",
                "The known classes, and how well `cluster` gathers each.",
                lambda: tables.classes(result, chosen_at(spec, result, result.k)),
            ),
            Sheet(
                "class_scores", "F and QPI for each class, for every partition.", lambda: tables.class_scores(result)
            ),
            Sheet("f_by_k", "The mean F-measure at each k.", lambda: tables.over_k(result.scores, "f")),
            Sheet("qpi_by_k", "The mean QPI at each k.", lambda: tables.over_k(result.scores, "qpi")),
        ]
    if result.tests:
        listed.append(Sheet("tests", "t-tests of CVAA minus each rival, paired over k.", lambda: tables.tests(result)))
    return listed


def comparison_plot(result: EnsembleResult, k: int, name: str) -> Plot:
    entries = ranked_at(result, k)[:_MOST_BARS]
    baseline = " A black mark is the score of shuffled labels." if result.classes else ""
    caption = f"Each consensus (blue) and member (grey) at k = {k}.{baseline}"
    size = 8 if result.classes else 5.4, 0.9 + 0.22 * len(entries)
    return Plot(name, caption, partial(_comparison, result, entries), size)


def _clusterings_at(job: Job, k: int, consensus: bool) -> list[Clustering]:
    """In the main setting: each consensus, or else each member."""
    main = job.spec.settings.index(Setting(fingerprint=job.result.fingerprint, metric=job.result.metric))
    stored = job.artifact(STORED, Stored).found
    return [
        clustering
        for clustering in stored
        if (clustering.setting, clustering.k, clustering.consensus) == (main, k, consensus)
    ]


def _column(clustering: Clustering) -> list[int]:
    assert clustering.labels is not None
    listed: list[int] = from_one(clustering.labels).tolist()
    return listed


def _assignments(job: Job) -> Columns:
    """Every method's clusters take the numbers of those in `cluster` that they overlap most. A failed one is empty."""
    result, chosen = job.result, np.array(job.result.clusters)
    columns: Columns = {"id": result.ids, "cluster": result.clusters}
    columns |= {method: [None] * result.n_items for method in job.spec.methods or []}
    for clustering in _clusterings_at(job, result.k, consensus=True):
        labels = np.array(_column(clustering))
        known = labels > 0
        labels[known] = 1 + carry_numbers(np.where(chosen > 0, chosen - 1, result.k)[known], labels[known])
        columns[clustering.name] = labels.tolist()
    return {**columns, "confidence": result.confidence}


def _members(job: Job) -> Columns:
    return {
        "id": job.result.ids,
        **{clustering.name: _column(clustering) for clustering in _clusterings_at(job, job.result.k, consensus=False)},
    }


def _everything(job: Job) -> Columns:
    names = [setting_name(setting).split(", ") if len(job.spec.settings) > 1 else [] for setting in job.spec.settings]
    stored = [clustering for clustering in job.artifact(STORED, Stored).found if clustering.consensus]
    by_name = {"_".join([entry.name, *names[entry.setting], f"k{entry.k}"]): _column(entry) for entry in stored}
    return {"id": job.result.ids, **by_name}


def _comparison(result: EnsembleResult, entries: list[Scored], figure: "Figure") -> None:
    measures = ("anmi", "f", "qpi", "ari") if result.classes else ("anmi", "clusters")
    figures.bars(
        figure,
        [label(entry) for entry in entries],
        [entry.role == "consensus" for entry in entries],
        {_TITLES[name]: [tables.measured(entry, name) for entry in entries] for name in measures},
        {_TITLES[name]: [getattr(e.shuffled, name) for e in entries] for name in measures if name in tables.MEASURES},
    )


def _by_k(job: Job, figure: "Figure") -> None:
    result = job.result
    shown = [(e.role, e.name) for e in sorted(result.beside(), key=lambda entry: entry.role)][:12]
    in_setting = [e for e in result.scores if (e.fingerprint, e.metric) == (result.fingerprint, result.metric)]
    series = [[entry for entry in in_setting if (entry.role, entry.name) == key] for key in shown]
    panels = {
        _TITLES[name]: [{entry.k: tables.measured(entry, name) for entry in entries} for entries in series]
        for name in (("anmi", "f", "qpi") if result.classes else ("anmi", "clusters"))
    }
    figures.lines(figure, [label(e[0]) for e in series], [role == "consensus" for role, _ in shown], panels, result.k)


def confidence_plot(confidence: Sequence[float] | Floats, name: str) -> Plot:
    caption = "How far the members back each item's cluster. Up to the dotted line, an item is ambiguous."
    return Plot(
        name, caption, lambda figure: figures.histogram(figure, np.array(confidence), CORE_CONFIDENCE), (5, 3.2)
    )


def sizes_plot(job: Job, k: int, name: str) -> Plot:
    def draw(figure: "Figure") -> None:
        by_method = _clusterings_at(job, k, consensus=True)
        figures.sizes(figure, {entry.name.upper(): entry.labels for entry in by_method if entry.labels is not None})

    return Plot(name, "The sizes of each method's clusters, from the largest down.", draw, (5, 3.2))
