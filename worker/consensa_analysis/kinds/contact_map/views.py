"""A contact_map job's files."""

import textwrap
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from consensa.errors import NotFound
from consensa.kinds.contact_map import ContactMap, ContactMapResult, PredictedChain
from consensa_analysis.data.proteins import Proteins
from consensa_analysis.kinds.contact_map.figures import contact_map
from consensa_analysis.kinds.contact_map.run import Map
from consensa_analysis.report.contacts import left_out_sheets, range_columns
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_engine.arrays import Singles
from consensa_engine.protein.chain import CONTACT_DISTANCE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[ContactMap, ContactMapResult]

_MOST_FETCHED = 100
"""Pictures beyond these are drawn on request only."""


def views(job: Job) -> list[View]:
    result = job.result
    listed: list[View] = [Sheet("chains", "Each chain's evidence and precision.", partial(by_chain, result))]
    listed += left_out_sheets(result.left_out)
    for place, chain in enumerate(result.chains):
        caption = f"The contact map of {chain.id}, from its {chain.evidence}."
        listed += [
            Document(chain.file, f"The contacts of {chain.id}, in CASP RR format.", partial(_casp_rr, job, chain)),
            Plot(picture_of(chain), caption, partial(_draw, job, chain), (5, 5), place >= _MOST_FETCHED),
        ]
    return listed


def picture_of(chain: PredictedChain) -> str:
    return chain.file.removesuffix(".rr")


def by_chain(result: ContactMapResult) -> Columns:
    chains = result.chains
    return {
        **columns_of(chains, "id", "length", "evidence", "relative"),
        **range_columns([chain.expected_precision for chain in chains], "expected"),
        **(range_columns([chain.top_precision for chain in chains]) if result.top_precision else {}),
    }


@dataclass(frozen=True)
class _AllMaps:
    """What release 0.1.0 stored in place of each `Map`."""

    probabilities: dict[str, Singles]


def _map(job: Job, predicted: PredictedChain) -> Map:
    try:
        return job.artifact(predicted.file, Map)
    except NotFound:
        chains = {chain.name: chain for chain in job.storage.data(job.spec.dataset, Proteins).chains}
        return Map(chains[predicted.id], job.artifact("maps", _AllMaps).probabilities[predicted.id])


def _casp_rr(job: Job, predicted: PredictedChain) -> list[bytes]:
    """Every pair at least 6 apart, the likeliest first. Positions count from 1 along the sequence in the file."""
    import polars as pl

    stored = _map(job, predicted)
    header = ["PFRMAT RR", f"TARGET {picture_of(predicted)}", "METHOD Consensa", "MODEL 1"]
    header += textwrap.wrap(stored.chain.sequence, 50)
    first, second = stored.chain.pairs()
    rows = pl.DataFrame(
        {"i": first + 1, "j": second + 1, "from": 0, "to": int(CONTACT_DISTANCE), "p": stored.probabilities}
    )
    ranked = rows.sort("p", descending=True, maintain_order=True)
    lines = ranked.write_csv(include_header=False, separator=" ", float_precision=6)
    return ["\n".join([*header, f"{lines}END\n"]).encode()]


def _draw(job: Job, predicted: PredictedChain, figure: "Figure") -> None:
    stored = _map(job, predicted)
    long = predicted.top_precision.long if predicted.top_precision else None
    contact_map(figure, stored.chain, stored.probabilities, "" if long is None else f": long-range top L/5 {long:.2f}")
