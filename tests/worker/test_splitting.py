"""How a job is cut into parts. tests/faults/test_splitting.py runs them."""

from hypothesis import given
from hypothesis import strategies as st

from consensa_store.settings import Settings
from consensa_worker.subprocesses.splitting import cut


def settings(threads):
    return Settings(database_url="postgresql://", broker_url="redis://", threads=threads, concurrency=1)


@given(units=st.integers(1, 100_000), seconds=st.floats(0, 1e4), threads=st.integers(1, 64))
def test_the_parts_hold_each_unit_once_and_feed_every_thread(units, seconds, threads):
    parts = cut(settings(threads), seconds, units)
    assert [unit for part in parts for unit in part] == list(range(units))
    assert len(parts) <= 32
    assert min(map(len, parts)) >= max(1, min(threads, units // 4))


def test_the_last_parts_are_short_so_that_workers_end_together():
    sizes = [len(part) for part in cut(settings(1), 3, 1000)]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1] <= 10


def test_a_few_large_units_are_not_joined():
    assert cut(settings(1), 100, 7) == [range(unit, unit + 1) for unit in range(7)]
