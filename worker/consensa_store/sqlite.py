"""What is particular to SQLite: its file and journal, its errors and its disk.

A deletion is a write too, so a disk that is quite full could never be freed. Therefore nothing is stored unless it
fits, and a reserve file holds some space for the day on which another program fills the disk.
"""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import Connection, Engine, create_engine, event, make_url

from consensa.errors import ConsensaError, InvalidInput, database_full

FILE = "consensa.db"
SHARED_MARK = "shared-between-hosts"
"""A file of this name in the data folder keeps every host, the file server too, from using a write-ahead log."""

_OLDEST = (3, 26)
_RESERVE, _RESERVE_BYTES = "reserve", 8 * 2**20
_MARGIN = 2**20
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afs", "afp", "lustre", "gpfs", "beegfs", "ceph", "gluster", "sshfs")
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
"""A quota shows as an error in writing."""


def connect(folder: Path, **options: Any) -> Engine:
    if sqlite3.sqlite_version_info < _OLDEST:
        raise InvalidInput(
            "sqlite_too_old",
            f"This Python has SQLite {sqlite3.sqlite_version}, and Consensa needs {_OLDEST[0]}.{_OLDEST[1]}. Use a "
            "Python from conda or uv, which bring their own.",
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < _MARGIN:  # Even opening the database takes some space.
        (folder / _RESERVE).unlink(missing_ok=True)
    if not (folder / FILE).exists():  # Closing a descriptor of the file would drop this process's locks on it.
        (folder / FILE).touch(mode=0o600)
    if not (folder / SHARED_MARK).exists() and _is_on_the_network(folder):
        (folder / SHARED_MARK).touch()
    address = make_url("sqlite://").set(database=str(folder / FILE))
    engine = create_engine(address, connect_args={"timeout": 120}, **options)
    event.listen(engine, "connect", partial(_configure, (folder / SHARED_MARK).exists()))
    return engine


def _is_on_the_network(folder: Path) -> bool:
    path = folder.resolve()
    if path.drive.startswith("\\\\"):  # A share on Windows.
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    # Of several mounts at one place, as under an automounter, the last counts.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.removeprefix("fuse.").startswith(_NETWORK_FILE_SYSTEMS)


def _configure(shared: bool, connection: Any, _: object) -> None:
    """A write-ahead log needs memory that all its users share, so several hosts take the slower rollback journal."""
    if connection.execute("PRAGMA page_count").fetchone()[0] == 0:
        connection.executescript("PRAGMA page_size=16384; PRAGMA auto_vacuum=FULL")
    journal = ["journal_mode=DELETE"] if shared else ["journal_mode=WAL", "synchronous=NORMAL"]
    for pragma in (*journal, "wal_autocheckpoint=256", "journal_size_limit=8388608", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def name_fault(engine: Engine, error: BaseException) -> ConsensaError | None:
    """A full disk frees the reserve, so that what must be written next can be."""
    name = getattr(error, "sqlite_errorname", "")
    if name in _NO_ROOM:
        (_folder(engine) / _RESERVE).unlink(missing_ok=True)
        return database_full()
    if name in ("SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK"):
        detail = "The data folder's file system has no locks. Set CONSENSA_DATA_DIR to a folder on a local disk."
        return ConsensaError("database_error", detail)
    return None


def will_pass(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL"))


def free_bytes(engine: Engine) -> int:
    return shutil.disk_usage(_folder(engine)).free


def require_space(db: Connection, size: int, large: bool) -> None:
    """Raise `StorageFull` unless the reserve stands, and these bytes fit in the log and then, with it, in the file."""
    folder, logged = _folder(db.engine), 0
    with suppress(FileNotFoundError):
        logged = (folder / f"{FILE}-wal").stat().st_size
    spare = free_bytes(db.engine) - logged - (4 if large else 2) * size - _MARGIN
    has_reserve = (folder / _RESERVE).exists()
    if spare < (0 if has_reserve else _RESERVE_BYTES):
        raise database_full()
    if not has_reserve:
        (folder / _RESERVE).write_bytes(os.urandom(2**20) * (_RESERVE_BYTES // 2**20))  # Zeros could be compressed.


def give_space_back(engine: Engine) -> None:
    """Move the log into the file, which then shrinks. On a disk that is nearly full, empty the log's own file too."""
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
    if free_bytes(engine) < 8 * _RESERVE_BYTES:
        # This holds up every writer while it waits for the readers, hence the short timeout.
        impatient = sqlite3.connect(_folder(engine) / FILE, timeout=0.2)
        with closing(impatient), suppress(sqlite3.OperationalError):
            impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def back_up(engine: Engine, target: Path) -> None:
    """Copy the database, as it is at one moment, to a new file that its owner alone can read."""
    target.touch(mode=0o600, exist_ok=False)
    try:
        source = sqlite3.connect(_folder(engine) / FILE, timeout=120)
        with closing(source), closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.Error as error:
        target.unlink()
        raise ConsensaError("database_error", f"The backup failed: {error}.") from error


def _folder(engine: Engine) -> Path:
    return Path(engine.url.database or "").parent
