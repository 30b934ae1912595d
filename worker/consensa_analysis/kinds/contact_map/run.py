"""Running a contact_map job."""

import re
from dataclasses import dataclass, replace

import numpy as np

from consensa.kinds.contact_map import ContactMap, ContactMapResult, PredictedChain
from consensa.schemas.proteins import LONGEST_IN_PARALLEL, TopPrecision
from consensa.wording import counted, listing
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.results.contacts import PREDICTORS, by_range, lacks_profile, usable
from consensa_engine.arrays import Singles
from consensa_engine.protein.assessment import expected_precision, top_precision
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.families import relatives
from consensa_engine.protein.predictor import LEAST_DEPTH, ContactPredictors
from consensa_engine.runtime.threads import parallel_map


@dataclass(frozen=True)
class Map:
    """One chain's prediction. It is an artifact of its own, so that making a chain's file loads no other chain."""

    chain: Chain
    """Without its profile and alignment."""
    probabilities: Singles
    """One for each of `chain.pairs()`."""


def run(spec: ContactMap, context: Context) -> Outcome[ContactMapResult]:
    """Predict each chain's contacts, and score those that came with a structure."""
    model = context.artifact(spec.model, PREDICTORS, ContactPredictors)
    chains, left_out = usable(context, spec.dataset, lacks_profile)
    files = _file_names(chains)
    maps = dict[str, object]()
    with context.stage("Predicting", 1, sum(len(chain) ** 2 for chain in chains)) as advance:

        def predict(chain: Chain) -> PredictedChain:
            chances, described = _predicted(model, chain, files[chain.name])
            maps[described.file] = Map(replace(chain, profile=None, alignment=None), chances)
            advance(len(chain) ** 2)
            return described

        all_short = max(map(len, chains)) <= LONGEST_IN_PARALLEL
        predicted = parallel_map(predict, chains) if all_short else list(map(predict, chains))
    _warn(context, model, chains, predicted)
    checked = [list(entry.top_precision.model_dump().values()) for entry in predicted if entry.top_precision]
    mean = by_range(np.array(checked, float)) if checked else None
    result = ContactMapResult(
        summary=_summary(predicted, mean), chains=predicted, left_out=left_out, top_precision=mean
    )
    return Outcome(result, maps)


def _summary(chains: list[PredictedChain], mean: TopPrecision | None) -> list[str]:
    n_deep = sum(chain.evidence == "alignment" for chain in chains)
    n_solved = sum(bool(chain.top_precision) for chain in chains)
    lines = [
        f"Predicted the contacts of {counted(len(chains), 'chain')}: {n_deep:,} with coevolution from "
        f"an alignment, and {len(chains) - n_deep:,} from a profile alone."
    ]
    right = "of the top L/5 long-range pairs are right."
    if mean and mean.long is not None:
        lines.append(f"In the {n_solved:,} with a structure, {mean.long:.0%} {right}")
    elif expected := [chain.expected_precision.long for chain in chains if chain.expected_precision.long is not None]:
        lines.append(f"By the model's own probabilities, {np.mean(expected):.0%} {right}")
    return lines


def _predicted(model: ContactPredictors, chain: Chain, file: str) -> tuple[Singles, PredictedChain]:
    chances, deep = model.probabilities(chain)
    related = relatives(chain, list(model.trained_on.values()))
    return chances, PredictedChain(
        id=chain.name,
        file=file,
        length=len(chain),
        evidence="alignment" if deep else "profile",
        expected_contacts=float(chances.sum()),
        expected_precision=by_range(expected_precision(chain, chances)[np.newaxis]),
        top_precision=by_range(top_precision(chain, chances)[np.newaxis]) if chain.solved else None,
        relative=list(model.trained_on)[related[0]] if len(related) else None,
    )


def _file_names(chains: list[Chain]) -> dict[str, str]:
    """`STEM.rr`, with `_` for what a file system or a URL would take amiss, and a number where that makes two alike."""
    names, taken = {}, set[str]()
    for chain in chains:
        name = stem = re.sub(r"[^\w .,+=()@-]|^[. -]", "_", chain.name)[:100]
        count = 1
        while name.lower() in taken:
            count += 1
            name = f"{stem}_{count}"
        taken.add(name.lower())
        names[chain.name] = f"{name}.rr"
    return names


def _warn(context: Context, model: ContactPredictors, chains: list[Chain], predicted: list[PredictedChain]) -> None:
    from_profile = [chain for chain, entry in zip(chains, predicted, strict=True) if entry.evidence == "profile"]
    why = f"have under {LEAST_DEPTH} effective rows" if model.from_alignment else "met a model trained without any"
    notes = [
        (
            "The alignments of {} " + why + ", so coevolution was not used.",
            [c.name for c in from_profile if c.depth > 1],
        ),
        (
            "{}: a single sequence says little about contacts. Give an alignment or a PSSM.",
            [chain.name for chain in from_profile if chain.is_bare],
        ),
        (
            "The model was trained on relatives of {}, so their precision overstates that on new proteins.",
            [entry.id for entry in predicted if entry.relative and entry.top_precision],
        ),
    ]
    for note, names in notes:
        if names:
            context.warn(note.format(listing(names)))
