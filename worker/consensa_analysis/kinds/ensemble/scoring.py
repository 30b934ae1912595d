"""Every member and every consensus against the known classes, and the paper's tests."""

from dataclasses import asdict

import numpy as np

from consensa.kinds.ensemble import Ensemble
from consensa.schemas.ensembles import ClassScores, KnownClass, PairedTest, Scored
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.kinds.ensemble.known import Known
from consensa_analysis.kinds.ensemble.sources import Sources
from consensa_analysis.kinds.ensemble.stored import Clustering
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.arrays import Floats
from consensa_engine.ensemble.actives import mean_tanimoto
from consensa_engine.statistics.paired import paired_test

SHUFFLES = 5


def scored(sources: Sources, known: Known | None, clusterings: list[Clustering]) -> list[Scored]:
    settings, uploaded = sources.spec.settings, dict(zip(sources.uploaded.names, sources.uploaded.labels, strict=True))
    rng = np.random.default_rng(sources.spec.seed)
    orders = [rng.permutation(len(sources.items.ids)) for _ in range(SHUFFLES if known else 0)]
    entries = []
    for each in clusterings:
        entry = Scored(
            **settings[each.setting].model_dump(),
            **{name: getattr(each, name) for name in ("k", "name", "clusters", "largest", "anmi", "reference", "cut")},
            role="consensus" if each.consensus else "member",
        )
        if known:
            labels = (uploaded[each.name] if each.labels is None else each.labels).astype(np.int64)
            entry.f_by_class, entry.qpi_by_class = (scores.tolist() for scores in known.classes.separation(labels))
            entry.known = _class_scores(known.classes.means(labels))
            entry.shuffled = _class_scores(np.mean([known.classes.means(labels[order]) for order in orders], axis=0))
        entries.append(entry)
    return entries


def _class_scores(means: Floats) -> ClassScores:
    f, qpi, ari, nmi = numbers(means)
    return ClassScores(f=f, qpi=qpi, ari=ari, nmi=nmi)


def described_classes(sources: Sources, known: Known) -> list[KnownClass]:
    spec, context, classes = sources.spec, sources.context, known.classes
    similarity: dict[str, list[float | None]] = {}
    if context.dataset(spec.dataset).type == "molecules":
        for name in spec.fingerprints or (spec.fingerprint,):
            points = fingerprints(context.data(spec.dataset, Molecules), name, spec.fingerprint_bits)
            similarity[name or "uploaded"] = [number(mean_tanimoto(points, items)) for items in classes.actives]
    return [
        KnownClass(
            name=name,
            actives=len(classes.actives[index]),
            tested=len(sources.items.ids) - len(classes.untested[index]),
            similarity={fingerprint: means[index] for fingerprint, means in similarity.items()},
        )
        for index, name in enumerate(known.names)
    ]


def paired_tests(spec: Ensemble, scores: list[Scored]) -> list[PairedTest]:
    """In each setting, CVAA against the Ward member of that same setting, CSPA and HGPA."""
    known = {(e.fingerprint, e.metric, e.role, e.name.casefold(), e.k): e.known for e in scores if e.known}
    tests = []
    for setting in spec.settings:
        where = (setting.fingerprint, setting.metric)
        for score in ("f", "qpi"):
            for rival in (("member", "ward"), ("consensus", "cspa"), ("consensus", "hgpa")):
                pairs = [(known.get((*where, "consensus", "cvaa", k)), known.get((*where, *rival, k))) for k in spec.ks]
                differences = np.array([getattr(a, score) - getattr(b, score) for a, b in pairs if a and b])
                if len(differences) > 1:
                    statistics = {name: number(value) for name, value in asdict(paired_test(differences)).items()}
                    named = {"score": score, "against": rival[1], "pairs": len(differences)}
                    tests.append(PairedTest.model_validate(setting.model_dump() | named | statistics))
    return tests
