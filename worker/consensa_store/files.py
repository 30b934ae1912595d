"""Files that are kept as they were sent, so that they can be read again with other options."""

import hashlib
from pathlib import Path

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import IntegrityError

from consensa.ids import new_id
from consensa.kept_files import KeptFile
from consensa.tagging import Labels
from consensa_store import blobs, orphans, resources
from consensa_store.database import reading
from consensa_store.resources import once
from consensa_store.tables import files


def store(engine: Engine, project: str, path: Path, filename: str, idempotency_key: str = "") -> KeptFile:
    """The new file, or the one that the same request stored before."""
    with path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    request = once(idempotency_key, filename, sha256)

    def earlier() -> KeptFile | None:
        with reading(engine) as db:
            id = resources.earlier(db, files, project, request)
            return get(db, project, id) if id else None

    if kept := earlier():
        return kept
    id = new_id("file")
    row = resources.new_row(id, project, Labels(), request)
    row |= {"filename": filename, "size": path.stat().st_size, "sha256": sha256}
    try:
        with path.open("rb") as content, orphans.purged_on_failure(engine, id), engine.connect() as db:
            orphans.write(db, id, blobs.UPLOAD, content)
            resources.insert(db, files, [row])
            orphans.adopt(db, id)
            kept = get(db, project, id)
            db.commit()
            return kept
    except IntegrityError:
        if twin := earlier():  # A request with the same idempotency key got in first.
            return twin
        raise


def get(db: Connection, project: str, id: str) -> KeptFile:
    return KeptFile.model_validate(resources.find(db, files, project, id), from_attributes=True)


def copy_to(engine: Engine, project: str, id: str, path: Path) -> KeptFile:
    """Write the file's bytes to `path`."""
    with reading(engine) as db:
        kept = get(db, project, id)
    with path.open("wb") as copy:
        copy.writelines(blobs.stream(engine, id, blobs.UPLOAD))
    return kept
