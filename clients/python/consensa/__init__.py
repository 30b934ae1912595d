"""Consensa's contract (job kinds, resources, errors) and its HTTP client.

The kinds and the client load on first use, since each process of a job needs one kind, and most need no client.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from consensa.batches import Batch as Batch
from consensa.datasets import Dataset as Dataset
from consensa.errors import Conflict as Conflict
from consensa.errors import ConsensaError as ConsensaError
from consensa.errors import Forbidden as Forbidden
from consensa.errors import InvalidInput as InvalidInput
from consensa.errors import JobFailed as JobFailed
from consensa.errors import NotFound as NotFound
from consensa.errors import QueueFull as QueueFull
from consensa.errors import TooLarge as TooLarge
from consensa.errors import Unauthorized as Unauthorized
from consensa.errors import Unavailable as Unavailable
from consensa.jobs import Job as Job
from consensa.kinds import DECLARATIONS
from consensa.preprocess import Preprocess as Preprocess
from consensa.version import __version__ as __version__

if TYPE_CHECKING:
    from consensa.client import Client as Client
    from consensa.kinds.assign import Assign as Assign
    from consensa.kinds.characterize import Characterize as Characterize
    from consensa.kinds.cluster import Cluster as Cluster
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
else:
    _LAZY = {target.partition(":")[2]: target for target in ["consensa.client:Client", *DECLARATIONS.values()]}
    __all__ = [*_LAZY, *(name for name, value in globals().items() if isinstance(value, type))]

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return resolve_name(_LAZY[name])

    def __dir__() -> list[str]:
        return [*globals(), *_LAZY]
