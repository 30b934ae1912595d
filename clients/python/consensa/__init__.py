"""Consensa's contract (job kinds, resources, errors), its HTTP client, and the door to its library.

Every name loads on first use: a job's process needs one kind and no client, and the engine needs no pydantic.
"""

from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from consensa.kinds import DECLARATIONS
from consensa.version import __version__ as __version__

if TYPE_CHECKING:
    from consensa.anndata_clusters import write_clusters as write_clusters
    from consensa.batches import Batch as Batch
    from consensa.client import Client as Client
    from consensa.datasets import Dataset as Dataset
    from consensa.errors import Conflict as Conflict
    from consensa.errors import ConsensaError as ConsensaError
    from consensa.errors import Forbidden as Forbidden
    from consensa.errors import InvalidInput as InvalidInput
    from consensa.errors import JobFailed as JobFailed
    from consensa.errors import NotFound as NotFound
    from consensa.errors import QueueFull as QueueFull
    from consensa.errors import RequestTimeout as RequestTimeout
    from consensa.errors import StorageFull as StorageFull
    from consensa.errors import TooLarge as TooLarge
    from consensa.errors import Unauthorized as Unauthorized
    from consensa.errors import Unavailable as Unavailable
    from consensa.jobs import Job as Job
    from consensa.kinds.assign import Assign as Assign
    from consensa.kinds.characterize import Characterize as Characterize
    from consensa.kinds.cluster import Cluster as Cluster
    from consensa.kinds.compare import Compare as Compare
    from consensa.kinds.compare_descriptors import CompareDescriptors as CompareDescriptors
    from consensa.kinds.consensus import Consensus as Consensus
    from consensa.kinds.contact_map import ContactMap as ContactMap
    from consensa.kinds.contact_model import ContactModel as ContactModel
    from consensa.kinds.derive_descriptors import DeriveDescriptors as DeriveDescriptors
    from consensa.kinds.encode_sequences import EncodeSequences as EncodeSequences
    from consensa.kinds.ensemble import Ensemble as Ensemble
    from consensa.kinds.explore import Explore as Explore
    from consensa.kinds.linkage_grid import LinkageGrid as LinkageGrid
    from consensa.kinds.pick import Pick as Pick
    from consensa.kinds.pleiotropy import Pleiotropy as Pleiotropy
    from consensa.kinds.undersample import Undersample as Undersample
    from consensa.preprocess import Preprocess as Preprocess
    from consensa.results import Result as Result
    from consensa_analysis.library.estimator import ConsensusClustering as ConsensusClustering
    from consensa_analysis.library.reading import read as read
    from consensa_analysis.library.running import dry_run as dry_run
    from consensa_analysis.library.running import run as run
else:
    _ERRORS = (
        *("ConsensaError", "Conflict", "Forbidden", "InvalidInput", "JobFailed"),
        *("NotFound", "QueueFull", "RequestTimeout", "StorageFull", "TooLarge", "Unauthorized", "Unavailable"),
    )
    _CONTRACT = [
        "consensa.anndata_clusters:write_clusters",
        "consensa.batches:Batch",
        "consensa.client:Client",
        "consensa.datasets:Dataset",
        "consensa.jobs:Job",
        "consensa.preprocess:Preprocess",
        "consensa.results:Result",
        *(f"consensa.errors:{name}" for name in _ERRORS),
        *DECLARATIONS.values(),
    ]
    _LIBRARY = [
        "consensa_analysis.library.estimator:ConsensusClustering",
        "consensa_analysis.library.reading:read",
        "consensa_analysis.library.running:dry_run",
        "consensa_analysis.library.running:run",
    ]
    _TARGETS = {target.partition(":")[2]: target for target in [*_CONTRACT, *_LIBRARY]}
    _HAS_LIBRARY = find_spec("consensa_analysis") is not None
    __all__ = [name for name, target in _TARGETS.items() if _HAS_LIBRARY or target in _CONTRACT]

    def __getattr__(name: str) -> object:
        if name in __all__:
            globals()[name] = resolve_name(_TARGETS[name])
            return globals()[name]
        if name in _TARGETS:
            raise ImportError(
                f"consensa.{name} computes in this process, but only Consensa's client is installed. "
                "Install the whole of Consensa, or send the job to a server with consensa.Client."
            )
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
