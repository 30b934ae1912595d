"""What a job leaves behind: made in the subprocess, and stored by its parent in the finishing transaction."""

from dataclasses import dataclass

from sqlalchemy import Connection

from consensa.datasets import Contents
from consensa_store import blobs, datasets
from consensa_store.leases import Claim


@dataclass(frozen=True)
class NewDataset:
    id: str
    filename: str
    sha256: str
    contents: Contents
    data: bytes


@dataclass(frozen=True)
class Products:
    blobs: dict[str, bytes]
    datasets: list[NewDataset]
    n_warnings: int = 0

    def store(self, db: Connection, claim: Claim) -> None:
        for name, data in self.blobs.items():
            blobs.put(db, claim.job_id, name, data)
        for new in self.datasets:
            blobs.put(db, new.id, blobs.DATA, new.data)
            origin = datasets.Origin(new.filename, new.sha256)
            datasets.record(db, new.id, datasets.Filing(claim.project), origin, new.contents, data_owner=new.id)
