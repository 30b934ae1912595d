"""Running a consensus job."""

from dataclasses import replace

import numpy as np

from consensa.kinds.consensus import Consensus, ConsensusAtK, ConsensusResult
from consensa.value_warnings import OUTLYING_ITEMS
from consensa.wording import counted, listing
from consensa_analysis.annotations.agreement import agreement_sentence, compare_with_known
from consensa_analysis.annotations.join import Joined, join
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.consensus.stored import STORED, Rerun, Stored, StoredK
from consensa_analysis.preparation.items import Items, naming, prepare
from consensa_analysis.results.artefacts import artefact_warnings
from consensa_analysis.results.metagenes import with_consensus_metagenes
from consensa_analysis.results.numbers import number, numbers, shares
from consensa_analysis.results.study import with_preparation
from consensa_analysis.results.verdict import analyse_items, cautions, describe, particulars
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.analysis import Analysis
from consensa_engine.consensus.design import Design
from consensa_engine.consensus.resample import constant_in_some_draws
from consensa_engine.consensus.sampled import SHARE_ERROR
from consensa_engine.consensus.scores import RCSI_REFERENCES, rcsi
from consensa_engine.consensus.summary import CORE_CONSENSUS, ConsensusSummary, delta_areas
from consensa_engine.verdict.judge import Judgement


def run(spec: Consensus, context: Context) -> Outcome[ConsensusResult]:
    """Prepare the items, analyse them, and put the verdict into words."""
    with context.stage("Preparing", 0.05):
        items = prepare(context, spec)
        joined = join(context, items.ids, items.annotations, spec.annotations)
    design = _design(spec, items)
    with naming(items.ids):
        analysis = analyse_items(items, design, context)
    result = _result(spec, items, joined, design, analysis)
    if spec.rcsi:
        with context.stage("Computing RCSI", 1, RCSI_REFERENCES + 1) as advance:
            ks, plan = [entry.k for entry in result.by_k], design.plan(len(items.ids))
            for entry, value in zip(result.by_k, rcsi(items.space, design.method, ks, plan, advance), strict=True):
                entry.rcsi = number(value)
    core = ~analysis.outliers & ~(np.array(result.item_consensus, float) < CORE_CONSENSUS)
    model = Model(spec.dataset, items.space.metric, items.transform, np.array(result.clusters), core, analysis.outliers)
    model = replace(model, by_landmarks=bool(design.landmarks))
    outcome = Outcome(result, {STORED: _stored(analysis, result), MODEL: model})
    outcome = with_preparation(outcome, items, context, spec.seed)
    if spec.traits.factorises:
        with context.stage("Finding the metagenes", 1):
            return with_consensus_metagenes(outcome, items, analysis, spec.seed)
    return outcome


def _design(spec: Consensus, items: Items) -> Design:
    return Design(
        Method(str(spec.algorithm), str(spec.linkage), spec.restarts),
        spec.ks,
        largest_k=spec.largest_k or 0,
        resamples=spec.resamples,
        item_fraction=spec.item_fraction,
        features=spec.subsample_width(items.space.n_features) if spec.feature_fraction < 1 else None,
        sampled=spec.route == "sampled",
        references=spec.null_references,
        level=spec.level,
        seed=spec.seed,
        with_outliers=not spec.preprocess.auto,
    )


def _result(spec: Consensus, items: Items, joined: Joined, design: Design, analysis: Analysis) -> ConsensusResult:
    n, answer, cuts = len(items.ids), analysis.answer, analysis.cuts
    verdict = describe(analysis, items.ids, spec.level)
    labels = answer.labels if answer else np.zeros(n, np.int64)
    sizes = np.bincount(labels, minlength=verdict.k).tolist()
    how = f", by {spec.algorithm} on the sampled route" if spec.route == "sampled" else ""
    if spec.route == "sampled" and spec.traits.uses_landmarks and cuts[0].sample is not None:
        how = f", through {len(cuts[0].sample):,} of them as landmarks"
    # The upload's outliers go by the raw values, so the verdict's list takes their place.
    warnings = [text for text in items.warnings if not (spec.null_references and text.startswith(OUTLYING_ITEMS))]
    if len(flat := constant_in_some_draws(items.space, design.features)):
        warnings.append(
            f"The items {listing([items.ids[item] for item in flat])} have one value in so many features that some "
            "draws of features leave them no correlation. They sat those resamples out."
        )
    if unsampled := cuts[0].unsampled_pairs:
        warnings.append(
            f"The consensus is unknown for {counted(unsampled, 'pair')} of items, never drawn together. "
            "Raise `resamples` or `item_fraction`."
        )
    agreement = compare_with_known(labels + 1, joined.columns)
    return ConsensusResult(
        **dict(verdict),
        summary=[
            f"Clustered {items.description}{how}.",
            verdict.reason,
            *particulars(verdict, sizes),
            *(agreement_sentence(agreement) if verdict.k > 1 else []),
            *items.preparation,
        ],
        warnings=[*warnings, *joined.warnings, *artefact_warnings(items, labels), *cautions(analysis, design.method)],
        n_items=n,
        preprocessing=items.record,
        ids=items.ids,
        clusters=(labels + 1).tolist(),
        cut=verdict.k if any(cut is answer for cut in cuts) else None,
        sizes=sizes,
        jaccard=numbers(answer.jaccard) if answer else [None],
        item_consensus=shares(answer.item_consensus) if answer else [None] * n,
        by_k=[_at_k(cut, delta, analysis.judgement) for cut, delta in zip(cuts, delta_areas(cuts), strict=True)],
        resamples=analysis.resamples,
        route=spec.route or "exact",
        pac_error=SHARE_ERROR if spec.route == "sampled" and not spec.traits.uses_landmarks else 0,
        unsampled_pairs=unsampled,
        agreement=agreement,
    )


def _at_k(cut: ConsensusSummary, delta_area: float, judgement: Judgement) -> ConsensusAtK:
    test = judgement.tests.get(cut.k)
    return ConsensusAtK(
        k=cut.k,
        pac=number(cut.pac),
        sizes=cut.sizes.tolist(),
        effect_size=number(test.effect) if test else None,
        p_value=test.p_value if test else None,
        stability=number(judgement.stabilities.get(cut.k, cut.stability)),
        score=judgement.scores.get(cut.k),
        consensus_score=number(cut.score),
        area=number(cut.area),
        delta_area=number(delta_area),
        silhouette=number(cut.silhouettes.mean()),
        cluster_consensus=numbers(cut.cluster_consensus),
        jaccard=numbers(cut.jaccard),
        cdf=numbers(cut.cdf),
        labels=(cut.labels + 1).tolist(),
        item_consensus=shares(cut.item_consensus),
        core=cut.core.tolist(),
    )


def _stored(analysis: Analysis, result: ConsensusResult) -> Stored:
    def kept(cut: ConsensusSummary) -> StoredK:
        return StoredK(cut.votes, cut.tree, cut.silhouettes.astype(np.float32))

    answer, rerun = analysis.answer, None
    if answer and result.cut is None:
        rerun = Rerun(np.arange(result.n_items) if answer.sample is None else answer.sample, kept(answer))
    return Stored({str(cut.k): kept(cut) for cut in analysis.cuts}, rerun, analysis.cuts[0].sample)
