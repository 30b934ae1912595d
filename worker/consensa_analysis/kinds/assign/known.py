"""What a model's clusters are, by the known classes of the items that it was trained on."""

from consensa.errors import NotFound
from consensa.kinds.assign import Assign
from consensa_analysis.annotations.join import join
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.kinds.assign.frozen import load_frozen
from consensa_analysis.preparation.clustered import clustered_items
from consensa_analysis.report.clusters.known import followed, make_up, read_annotations


def training_classes(storage: Storage, spec: Assign) -> tuple[str, dict[int, str]] | None:
    """The annotation that the clusters follow, and for each cluster a phrase such as `mostly ALL (46 of 47)`.

    None if they follow none, or if the model or its annotations have been deleted since.
    """
    try:
        frozen = load_frozen(storage, spec.model, spec.k)
        ids, columns = clustered_items(frozen.storage, frozen.model)
        columns = join(frozen.storage, ids, columns, frozen.job.spec.get("annotations")).columns
    except NotFound:
        return None
    labels = frozen.model.labels
    annotation = followed(read_annotations(columns, labels), labels)
    return (annotation.name, make_up(annotation, labels)) if annotation else None
