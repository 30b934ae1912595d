"""An ensemble job's scores as tables."""

from collections.abc import Sequence

from consensa.kinds.ensemble import EnsembleResult
from consensa.schemas.ensembles import Scored, Setting
from consensa_analysis.kinds.ensemble.wording import label
from consensa_analysis.report.sheets import Columns, columns_of

MEASURES = ("f", "qpi", "ari", "nmi")


def settings(entries: Sequence[Setting]) -> Columns:
    """Those of the columns `fingerprint` and `metric` that apply."""
    return {name: values for name, values in columns_of(entries, "fingerprint", "metric").items() if any(values)}


def scores(entries: list[Scored]) -> Columns:
    columns = settings(entries) | columns_of(entries, "k", "name", "role", "clusters", "largest", "anmi")
    if entries[0].known:
        shuffled = columns_of([entry.shuffled for entry in entries], *MEASURES)
        columns |= columns_of([entry.known for entry in entries], *MEASURES)
        columns |= {f"shuffled_{name}": values for name, values in shuffled.items()}
    return columns


def class_scores(result: EnsembleResult) -> Columns:
    rows = [entry for entry in result.scores for _ in result.classes]
    return {
        **settings(rows),
        **columns_of(rows, "k", "name", "role"),
        "class": [known.name for known in result.classes] * len(result.scores),
        "f": [value for entry in result.scores for value in entry.f_by_class],
        "qpi": [value for entry in result.scores for value in entry.qpi_by_class],
    }


def classes(result: EnsembleResult, chosen: Scored) -> Columns:
    known = result.classes
    return {
        "class": [entry.name for entry in known],
        **columns_of(known, "actives", "tested"),
        **{f"tanimoto_{name}": [entry.similarity[name] for entry in known] for name in known[0].similarity},
        "f": chosen.f_by_class,
        "qpi": chosen.qpi_by_class,
    }


def tests(result: EnsembleResult) -> Columns:
    names = ("score", "against", "pairs", "mean", "sd", "se", "lower", "upper", "t", "p")
    return settings(result.tests) | columns_of(result.tests, *names)


def over_k(entries: list[Scored], measure: str) -> Columns:
    """The layout of Saeed's tables: a row for each method and setting, and a column for each k."""
    rows: dict[tuple[object, ...], dict[int, Scored]] = {}
    for entry in sorted(entries, key=lambda entry: (entry.fingerprint or "", entry.role, entry.name)):
        rows.setdefault((entry.fingerprint, entry.role, entry.name, entry.metric), {})[entry.k] = entry
    firsts = [next(iter(row.values())) for row in rows.values()]
    columns: Columns = {"name": [label(entry) for entry in firsts], **settings(firsts)}
    for k in sorted({entry.k for entry in entries}):
        columns[f"k{k}"] = [measured(row[k], measure) if k in row else None for row in rows.values()]
    return columns


def measured(entry: Scored, measure: str) -> float | None:
    value: float | None = getattr(entry.known if measure in MEASURES else entry, measure)
    return value
