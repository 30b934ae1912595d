"""What the releases' own databases do not happen to hold."""

from sqlalchemy import text

from consensa_migrations import upgrade
from consensa_store import callbacks
from consensa_store.database import connect
from consensa_store.settings import Settings


def test_quoted_keys_and_pending_callbacks_carry_over(tmp_path):
    engine = connect(Settings(data_dir=tmp_path))
    upgrade(engine, "0002")
    batch = "INSERT INTO batches (id, project, tags, idempotency_key, created_at, unfinished) "
    batch += "VALUES (:id, 'lab', '[]', :key, 0, 0)"
    callback = "INSERT INTO callbacks VALUES ('msg_1', 'lab', 'a', :url, '{}', 'pending', 0, NULL, 0, 0)"
    with engine.begin() as db:
        db.execute(text(batch), [{"id": id, "key": key} for id, key in {"a": '"x"', "b": '"y"', "c": "y"}.items()])
        db.execute(text(callback), {"url": "https://lims.example:8443/hook?a=1"})
    upgrade(engine)
    with engine.connect() as db:
        assert dict(db.execute(text("SELECT id, idempotency_key FROM batches")).all()) == {
            "a": "x",
            "b": '"y"',
            "c": "y",
        }
    assert callbacks.receivers_due(engine) == [callbacks.Receiver("lab", "https://lims.example:8443")]
