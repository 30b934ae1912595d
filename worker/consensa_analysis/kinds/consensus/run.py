"""Running a consensus job."""

from dataclasses import dataclass

import numpy as np

from consensa.kinds.consensus import Consensus, ConsensusAtK, ConsensusResult
from consensa.schemas.matrix_use import SAMPLE
from consensa.wording import counted
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.consensus.stored import STORED, Rerun, Stored, StoredK
from consensa_analysis.preparation.items import Items, naming, prepare
from consensa_analysis.results.numbers import number, numbers
from consensa_analysis.results.verdict import cautions, describe, particulars
from consensa_engine.arrays import Array
from consensa_engine.cluster.method import Method
from consensa_engine.consensus import summary
from consensa_engine.consensus.resample import Resampler, Resampling
from consensa_engine.consensus.sampled import SHARE_ERROR, summarise_sampled
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.judge import Judgement, judge
from consensa_engine.verdict.null import Evidence
from consensa_engine.verdict.scores import RCSI_REFERENCES, consensus_score, rcsi


@dataclass(frozen=True)
class Part:
    labels: Array


def run(spec: Consensus, context: Context) -> Outcome[ConsensusResult]:
    with context.stage("Preparing", 0.05):
        items = prepare(context, spec)
    space, method = items.space, Method(str(spec.algorithm), str(spec.linkage), spec.restarts)
    features = spec.subsample_width(space.n_features) if spec.feature_fraction < 1 else None
    plan = Resampling(spec.subsample_size(len(space)), features, spec.seed)
    with naming(items.ids):
        resampled = _resample(spec, context, space, method, plan)
        with context.stage("Summarising", 0.93, len(spec.ks)) as advance:
            if spec.route == "sampled":
                each = summarise_sampled(space, resampled, spec.ks, SAMPLE, spec.seed, advance)
            else:
                each = summary.summarise(space, resampled, spec.ks, advance)
            by_k = [describe_k(found, delta) for found, delta in zip(each, summary.delta_areas(each), strict=True)]
            scores = parallel_map(
                lambda at: consensus_score(resampled[at], each[at].labels, each[at].k), range(len(each))
            )
        with context.stage("Judging", 0.95 if spec.rcsi else 1):
            judgement = judge(space, method, plan, each, spec.null_references, spec.level)
    _add_scores(by_k, scores, judgement.evidence)
    if spec.rcsi:
        with context.stage("Computing RCSI", 1, RCSI_REFERENCES + 1) as advance:
            for entry, value in zip(by_k, rcsi(space, method, spec.ks, plan, advance), strict=True):
                entry.rcsi = number(value)
    if unsampled := each[0].unsampled_pairs:
        context.warn(
            f"The consensus is unknown for {counted(unsampled, 'pair')} of items, never drawn together. "
            "Raise `resamples` or `item_fraction`."
        )
    result = _result(spec, items, judgement, by_k, unsampled)
    rerun = None if judgement.rerun_on is None else Rerun(judgement.rerun_on, _kept(judgement.ranked[0].found))
    stored = Stored({str(found.k): _kept(found) for found in each}, rerun, each[0].sample)
    core = ~judgement.outliers & ~(judgement.item_consensus < summary.CORE_CONSENSUS)
    model = Model(spec.dataset, space.metric, items.transform, judgement.labels + 1, core)
    return Outcome(result, {STORED: stored, MODEL: model})


def _resample(spec: Consensus, context: Context, space: Space, method: Method, plan: Resampling) -> Array:
    with context.stage("Resampling", 0.8, spec.resamples) as advance:
        resampler = Resampler(space, method, spec.ks, plan)
        parts = context.divide(spec.resamples, lambda share: Part(resampler.labels(share, advance)), Part)
    return parts[0].labels if len(parts) == 1 else np.concatenate([part.labels for part in parts], axis=1)


def _kept(found: summary.ConsensusSummary) -> StoredK:
    return StoredK(found.votes, found.tree, found.silhouettes.astype(np.float32))


def _add_scores(by_k: list[ConsensusAtK], scores: list[float], evidence: Evidence | None) -> None:
    tested = (
        dict(zip(evidence.ks, zip(evidence.effects, evidence.p_values, strict=True), strict=True)) if evidence else {}
    )
    for entry, score in zip(by_k, scores, strict=True):
        entry.consensus_score = number(score)
        if entry.k in tested:
            entry.effect_size, entry.p_value = map(number, tested[entry.k])


def _result(
    spec: Consensus, items: Items, judgement: Judgement, by_k: list[ConsensusAtK], unsampled: int
) -> ConsensusResult:
    verdict, best = describe(judgement, items.ids, spec.ks, spec.level), next(iter(judgement.ranked), None)
    sizes = np.bincount(judgement.labels, minlength=verdict.k).tolist()
    how = f", by {spec.algorithm} on the sampled route" if spec.route == "sampled" else ""
    return ConsensusResult(
        **dict(verdict),
        summary=[f"Clustered {items.description}{how}.", verdict.reason, *particulars(verdict, sizes)],
        warnings=[*items.warnings, *cautions(judgement, spec.ks)],
        n_items=len(items.ids),
        preprocessing=items.record,
        ids=items.ids,
        clusters=(judgement.labels + 1).tolist(),
        cut=best.found.k if best and not best.rerun else None,
        sizes=sizes,
        jaccard=numbers(best.found.jaccard[best.counts]) if best else [None],
        item_consensus=numbers(judgement.item_consensus.round(6)),
        by_k=by_k,
        route=spec.route or "exact",
        pac_error=SHARE_ERROR if spec.route == "sampled" else 0,
        unsampled_pairs=unsampled,
    )


def describe_k(found: summary.ConsensusSummary, delta_area: float) -> ConsensusAtK:
    return ConsensusAtK(
        k=found.k,
        pac=number(found.pac),
        sizes=found.sizes.tolist(),
        area=number(found.area),
        delta_area=number(delta_area),
        silhouette=number(found.silhouettes.mean()),
        cluster_consensus=numbers(found.cluster_consensus),
        jaccard=numbers(found.jaccard),
        cdf=numbers(found.cdf),
        labels=(found.labels + 1).tolist(),
        item_consensus=numbers(found.item_consensus.round(6)),
        core=found.core.tolist(),
    )
