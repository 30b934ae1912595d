"""What a compare job's report says."""

from consensa.kinds.compare import DISSOLVED, RECOVERED, SURVIVING_SHARE, Clustering, CompareResult
from consensa_analysis.kinds.compare.views import Job, clusterings, moved, shared_items
from consensa_analysis.kinds.compare.wording import findings, headline, is_of_reruns
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, columns_of, without_empty_columns

_MOST_CROSS_TABLES, _MOST_COLUMNS = 4, 15
_RULE = (
    f"A cluster is recovered where its Jaccard similarity to its best match is at least {RECOVERED}. It survives if "
    f"{SURVIVING_SHARE:.0%} of the others recover it, and dissolves if the similarity is {DISSOLVED} or less in half."
)


def page(job: Job) -> Page:
    result = job.result
    overview = without_empty_columns(clusterings(result))
    fates = columns_of(result.fates, "cluster", "size", "verdict", "recovered", "mean_jaccard")
    sections = [
        Section("Side by side", Figures("alluvial"), Grid(overview)),
        Section("Which clusters survive", _RULE, Grid(fates, most=40), Figures("recovery", "agreement")),
        *_cross_tables(result),
    ]
    if result.moved:
        about = "Each item's cluster in every clustering, under the matched numbers."
        sections.append(Section("The items that moved", about, Grid(moved(result), most=40)))
    return Page("Comparison of clusterings", headline(result), sections, _methods(job), findings(result))


def _cross_tables(result: CompareResult) -> list[Section]:
    """Those of the clusterings that agree least with the first, unless they have too many clusters to print."""
    first, *others = result.clusterings
    printable = [other for other in others if other.k <= _MOST_COLUMNS]
    if is_of_reruns(result):
        printable = sorted((other for other in printable if other.n_moved), key=lambda other: other.ari or 0)[:1]
    return [
        Section(
            Verbatim(f"Cross-table: {first.name} against {other.name}"),
            f"Rows are the clusters of {first.name!r}. Columns are those of {other.name!r}, "
            "each with its matched number.",
            Grid(_cross_table(first, other), most=40),
        )
        for other in printable[:_MOST_CROSS_TABLES]
    ]


def _cross_table(first: Clustering, other: Clustering) -> Columns:
    counts = shared_items(first, other)
    rows = sorted({row for row, _ in counts})
    table: Columns = {"cluster": rows}
    for column in sorted({column for _, column in counts}, key=lambda column: other.matches.get(column, 10**9)):
        title = f"{column} → {other.matches[column]}" if column > 0 else "noise"
        table[title] = [counts.get((row, column), 0) for row in rows]
    return table


def _methods(job: Job) -> str:
    spec, result = job.spec, job.result
    if is_of_reruns(result):
        names = "; ".join(each.name for each in result.clusterings[1:])
        opening = (
            f"Job {spec.jobs[0]} was run again with one change at a time ({names}). Where the algorithm takes a number "
            "of clusters, each rerun was cut at the job's own; a recursive job was compared by its leaves."
        )
    else:
        opening = f"The clusters of jobs {', '.join(spec.jobs)} were compared on the items that they share, by id."
    return (
        f"{opening} Agreement is the adjusted Rand index (Hubert and Arabie 1985), with noise as one more cluster. "
        "Clusters were matched one to one with those of the first clustering, so that as many items as possible keep "
        f"their number; a pair must share half of the smaller one. {_RULE} The marks are Hennig's (2007)."
    )
