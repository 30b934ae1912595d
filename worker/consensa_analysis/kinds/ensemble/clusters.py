"""An ensemble job's clusters at each k, in the form that its report and figures take."""

import numpy as np

from consensa.kinds.ensemble import Ensemble, EnsembleResult
from consensa_analysis.annotations.join import join
from consensa_analysis.data.partitions import Partitions
from consensa_analysis.kinds.ensemble.stored import STORED, Stored, consensus_by_k
from consensa_analysis.kinds.ensemble.wording import CORE_CONFIDENCE
from consensa_analysis.report.clusters.charts import Charts
from consensa_analysis.report.clusters.clustering import Certainty, Clustering, Cut, clustering_of, offered_ks
from consensa_analysis.report.views import Finished
from consensa_analysis.results.numbers import from_one

Job = Finished[Ensemble, EnsembleResult]

_MOST_KS = 10
_CERTAINTY = Certainty(
    "confidence",
    float(np.nextafter(CORE_CONFIDENCE, 1)),
    "backed in its cluster by at most half of the clusterings' votes",
)


def charts_of(job: Job) -> Charts:
    """At each k, the consensus that the job would have chosen. Releases up to 0.2.0 kept no confidence at another k."""
    spec, result = job.spec, job.result
    best = consensus_by_k(spec, job.artifact(STORED, Stored).found)
    cuts = {result.k: Cut(result.k, np.array(result.clusters), np.array(result.confidence))}
    for k in offered_ks(best, result.k, _MOST_KS):
        labels, confidence = best[k].labels, best[k].confidence
        assert labels is not None
        certainty = np.full(len(labels), np.nan) if confidence is None else confidence.astype(np.float64).round(6)
        cuts.setdefault(k, Cut(k, from_one(labels), certainty))
    if job.storage.dataset(spec.dataset).type != "partitions":
        return Charts(clustering_of(job, result.k, cuts.values(), _CERTAINTY))
    described = job.storage.data(spec.dataset, Partitions).descriptions
    columns = join(job.storage, result.ids, described, spec.annotations).columns
    return Charts(Clustering(result.ids, job.noun, result.k, dict(sorted(cuts.items())), _CERTAINTY, columns))
