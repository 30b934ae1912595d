"""Running a contact_model job."""

from itertools import compress

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.contact_model import Compared, ContactModel, ContactModelResult, TrainedChain, Validation
from consensa.schemas.proteins import Evidence
from consensa.wording import counted, listing
from consensa_analysis.data import descriptor_sets
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.contact_model.fitting import Fitted, Training
from consensa_analysis.results.balancing import against_random
from consensa_analysis.results.contacts import PREDICTORS, by_range, lacks_profile, usable
from consensa_engine.arrays import Flags
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.families import families
from consensa_engine.protein.features import inputs
from consensa_engine.protein.predictor import LEAST_DEPTH, ContactPredictors, is_deep
from consensa_engine.protein.residues import LETTERS
from consensa_engine.runtime.threads import parallel_map

_LEAST_DEEP_SHARE = 0.2
"""Of the chains. A predictor trained on fewer alignments would do worse than one trained on all the profiles."""
_FEW_FAMILIES = 20


def run(spec: ContactModel, context: Context) -> Outcome[ContactModelResult]:
    """Train a predictor from profiles and, given enough deep alignments, a second one from coevolution."""
    with context.stage("Finding families", 0.02):
        chains, left_out = usable(context, spec.dataset, _cause)
        if not chains:
            raise InvalidInput("no_usable_chain", "No chain with a profile has a structure with any contact.")
        family = families(chains)
        deep = _deep(context, chains)
        if bare := [chain.name for chain in chains if chain.is_bare]:
            context.warn(f"{listing(bare)}: a single sequence teaches little. Give an alignment or a PSSM.")
    if spec.compare and len(set(family[deep] if deep.any() else family)) < 2:
        raise InvalidInput("too_few_families", "The chains are all of one family, and `compare` must hold one out.")
    values = descriptor_sets.get(spec.descriptors).values
    descriptors = np.array([values[letter] for letter in LETTERS], float)
    members: dict[Evidence, Flags] = {"profile": np.ones(len(chains), bool), "alignment": deep}
    evidences = [evidence for evidence in members if members[evidence].any()]
    fitted: dict[Evidence, Fitted] = {}
    folds = None
    comparison = list[Compared]()
    share = (0.2 if spec.compare else 0.98) / len(evidences)
    for evidence in evidences:
        training_chains = list(compress(chains, members[evidence]))
        start = context.fraction_done
        with context.stage(f"Features of {evidence}s", start + share / 4, len(training_chains)) as advance:
            features = inputs(training_chains, descriptors, evidence == "alignment", advance)
        training = Training(spec, context, evidence, training_chains, family[members[evidence]], features)
        fitted[evidence] = training.fit(start + share)
        if spec.compare and evidence == evidences[-1]:
            folds, comparison = training.compare(1)
        del features, training  # Or both predictors' features would be in memory at once.
    described = [
        _described(chain, chain_family, "alignment" if has_depth else "profile", fitted)
        for chain, chain_family, has_depth in zip(chains, family, deep, strict=True)
    ]
    result = ContactModelResult(
        summary=[],
        n_chains=len(chains),
        n_families=family.max() + 1,
        n_pairs=sum(np.count_nonzero(chain.contacts() >= 0) for chain in chains),
        n_contacts=sum(chain.contacts for chain in described),
        chains=described,
        left_out=left_out,
        validation=[entry.validation for entry in reversed(fitted.values()) if entry.validation],
        folds=folds,
        comparison=comparison,
    )
    result.summary = _summary(spec, context, result)
    from_alignment = fitted["alignment"].predictor if "alignment" in fitted else None
    sequences = {chain.name: chain.sequence for chain in chains}
    return Outcome(
        result, {PREDICTORS: ContactPredictors(descriptors, fitted["profile"].predictor, from_alignment, sequences)}
    )


def _described(chain: Chain, family: int, evidence: Evidence, fitted: dict[Evidence, Fitted]) -> TrainedChain:
    precision = fitted[evidence].precision.get(chain.name)
    return TrainedChain(
        id=chain.name,
        length=len(chain),
        family=family + 1,
        contacts=np.count_nonzero(chain.contacts() == 1),
        evidence=evidence,
        top_precision=None if precision is None else by_range(precision[np.newaxis]),
    )


def _cause(chain: Chain) -> str | None:
    """Why the chain cannot be trained on, if it cannot."""
    if not chain.has_profile:
        return lacks_profile(chain)
    if chain.coordinates is None:
        return "It has no structure of the same stem."
    return None if (chain.contacts() == 1).any() else "Its structure has no contact."


def _deep(context: Context, chains: list[Chain]) -> Flags:
    """The chains that the predictor from alignments is trained on; none, if it is not to be trained."""
    deep = np.array(parallel_map(is_deep, chains))
    if deep.mean() < _LEAST_DEEP_SHARE and any(chain.depth > 1 for chain in chains):
        context.warn(
            f"Only {deep.sum():,} of the {len(chains):,} chains have an alignment of {LEAST_DEPTH} or more effective "
            "rows, so the model does not use coevolution."
        )
    return deep if deep.mean() >= _LEAST_DEEP_SHARE else np.zeros_like(deep)


def _summary(spec: ContactModel, context: Context, result: ContactModelResult) -> list[str]:
    if result.n_families == 1:
        context.warn(
            "The chains are all of one family, so none could be held out: the model's precision is unknown, and "
            "its probabilities are too confident for other proteins."
        )
    elif result.n_families < _FEW_FAMILIES:
        context.warn(f"{result.n_families} families are few to learn from; {_FEW_FAMILIES} or more do better.")
    lines = [
        f"Trained on {counted(result.n_chains, 'chain')} in {counted(result.n_families, 'family', 'families')}, "
        f"in which {result.n_contacts:,} of {result.n_pairs:,} residue pairs are contacts."
    ]
    if phrases := [_precision_phrase(entry) for entry in result.validation if entry.top_precision.long is not None]:
        lines.append(f"On held-out families, the top L/5 long-range predictions are right {', and '.join(phrases)}.")
    if result.folds:
        lines.append(against_random([row for row in result.comparison if row.hidden == spec.hidden], result.folds))
    return lines


def _precision_phrase(validation: Validation) -> str:
    source = "with an alignment" if validation.evidence == "alignment" else "from a profile alone"
    return f"{validation.top_precision.long:.0%} of the time {source}"
