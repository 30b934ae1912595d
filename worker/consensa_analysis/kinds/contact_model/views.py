"""A contact_model job's tables and figures."""

import io
from functools import partial

import numpy as np

from consensa.kinds.contact_model import Compared, ContactModel, ContactModelResult
from consensa.schemas.balancing import Calls
from consensa_analysis.kinds.contact_model import figures
from consensa_analysis.report.contacts import left_out_sheets, range_columns
from consensa_analysis.report.figures.strategies import strategies_plot
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_analysis.results.balancing import TITLES
from consensa_analysis.results.contacts import PREDICTORS
from consensa_engine.arrays import Array
from consensa_engine.protein.predictor import ContactPredictors

Job = Finished[ContactModel, ContactModelResult]


def views(job: Job) -> list[View]:
    result = job.result
    listed: list[View] = [
        Sheet("chains", "Each chain's family, contacts and held-out precision.", partial(by_chain, result)),
        Document("model.npz", "The model as plain arrays, for numpy.load.", partial(_arrays, job)),
    ]
    listed += left_out_sheets(result.left_out)
    if result.validation:
        listed += [
            Sheet("validation", "The model on held-out families.", partial(validation, result)),
            Plot(
                "precision",
                "Each chain, predicted by networks that never saw its family.",
                lambda figure: figures.precision_by_chain(figure, result.chains),
            ),
            Plot(
                "reliability",
                "Held-out pairs, in bands of probability. On the diagonal, a probability means what it says.",
                lambda figure: figures.reliability(figure, result.validation),
            ),
        ]
    if rows := result.comparison:
        main = [row for row in rows if row.hidden == job.spec.hidden]
        names = [
            TITLES[row.strategy] if rows == main else f"{TITLES[row.strategy]}, {row.hidden} units" for row in rows
        ]
        listed += [
            Sheet("comparison", "The strategies, cross-validated by family.", partial(comparison, rows)),
            Sheet("thresholds", "Each strategy at each threshold.", partial(_by_threshold, rows)),
            strategies_plot(names, rows),
            Plot(
                "by_threshold",
                "Calling a contact from each network output on. Undersampling mostly moves a network along one curve.",
                lambda figure: figures.by_threshold(figure, [TITLES[row.strategy] for row in main], main),
                (10, 3),
            ),
        ]
    return listed


def by_chain(result: ContactModelResult) -> Columns:
    plain = ("id", "length", "family", "contacts", "evidence")
    return {
        **columns_of(result.chains, *plain),
        **range_columns([chain.top_precision for chain in result.chains]),
    }


def validation(result: ContactModelResult) -> Columns:
    rows = result.validation
    return {
        "evidence": [row.evidence for row in rows],
        "chains": [row.n_chains for row in rows],
        **range_columns([row.top_precision for row in rows]),
        "average_precision": [row.average_precision for row in rows],
        "sensitivity_at_93": [row.sensitivity_at_93 for row in rows],
    }


def comparison(rows: list[Compared]) -> Columns:
    plain = [name for name in Compared.model_fields if name not in ("top_precision", "by_threshold")]
    return {
        **columns_of(rows, "strategy", "hidden", "ratio", *plain),
        **range_columns([row.top_precision for row in rows]),
    }


def _by_threshold(rows: list[Compared]) -> Columns:
    entries = [(row, calls) for row in rows for calls in row.by_threshold]
    return {
        **columns_of([row for row, _ in entries], "strategy", "hidden"),
        **columns_of([calls for _, calls in entries], "threshold", *Calls.model_fields),
    }


def _arrays(job: Job) -> list[bytes]:
    model = job.artifact(PREDICTORS, ContactPredictors)
    out = io.BytesIO()
    arrays: dict[str, Array] = {"descriptors": model.descriptors}
    for evidence, predictor in (("profile", model.from_profile), ("alignment", model.from_alignment)):
        if predictor:
            arrays[f"{evidence}_calibration"] = predictor.calibration
            for stage, networks in enumerate(predictor.stages, 1):
                layers = zip(*(network.layers() for network in networks), strict=True)
                for name, values in zip(("weights", "biases", "output_weights", "output_bias"), layers, strict=True):
                    arrays[f"{evidence}_stage{stage}_{name}"] = np.array(values)
    np.savez(out, allow_pickle=False, **arrays)
    return [out.getvalue()]
