"""Receivers of callbacks that hang, drip, are gone or ask for a pause."""

import time
from email.utils import formatdate

import pytest

from testbed.receiver import hung_receiver, receiver
from testbed.requests import TABLE, small
from testbed.servers import Deployment, wait_until


@pytest.fixture(scope="module", params=["embedded", "production"])
def server(request):
    if request.param == "production":
        yield request.getfixturevalue("plant")
    else:
        with Deployment(callback_hosts="127.0.0.1") as deployment:
            yield deployment


@pytest.fixture
def lims(server):
    return server.client(server.new_project())


def announce(client, url, count=1):
    """A batch of jobs that fail as they are submitted, each with a callback."""
    return client.submit_batch([{"callback_url": url}] * count)


def states(client):
    return sorted(delivery.state for delivery in client.callbacks())


def test_a_hung_receiver_delays_only_itself_and_deleting_the_batch_ends_its_callbacks(server, lims):
    other = server.client(server.new_project())
    with hung_receiver() as hung, receiver() as hook:
        batch = announce(lims, hung.url, 24)
        wait_until(lambda: hung.accepted >= 4)
        for client in (other, lims):
            announce(client, hook.url)
        wait_until(lambda: len(hook.calls) == 2)
        assert sum(delivery.attempts > 0 for delivery in lims.callbacks()) < 24
        lims.delete(batch)
        wait_until(lambda: states(lims) == ["delivered"])


@pytest.mark.parametrize("server", ["embedded"], indirect=True)
def test_a_dripping_receiver_is_cut_off_at_the_deadline(lims):
    with hung_receiver() as hung:
        announce(lims, hung.url)
        wait_until(lambda: [each.last_error for each in lims.callbacks()] == ["No answer within 10 s."])
        lims.cancel_callbacks()
        wait_until(lambda: hung.open == 0)


def test_a_receiver_that_is_gone_is_not_called_again(lims):
    with receiver([410]) as hook:
        announce(lims, hook.url)
        wait_until(lambda: states(lims) == ["abandoned"])
    assert len(hook.calls) == 1


@pytest.mark.parametrize("header", ["5000", formatdate(time.time() + 50_000, usegmt=True)], ids=["seconds", "date"])
def test_a_pause_that_the_receiver_asks_for_is_kept(server, lims, header):
    with receiver([429], [("Retry-After", header)]) as hook:
        announce(lims, hook.url)
        (delivery,) = wait_until(lambda: [each for each in lims.callbacks() if each.last_error])
    ((pause,),) = server.sql("SELECT due_at - created_at FROM callbacks WHERE id = :id", id=delivery.id)
    assert pause >= 5000


def test_callbacks_are_cancelled_by_batch_by_id_or_all_and_only_in_their_project(server, lims):
    other = server.client(server.new_project())
    with receiver([503] * 99, [("Retry-After", "5000")]) as hook:
        batch, _, _ = announce(lims, hook.url, 3), announce(lims, hook.url, 3), announce(other, hook.url)
        assert other.cancel_callbacks(about=batch.id) == 0
        assert lims.cancel_callbacks(about=batch.id) == 3
        assert lims.cancel_callbacks(id=next(lims.callbacks(state="pending")).id) == 1
        assert lims.cancel_callbacks(url=f"{hook.url}/other") == 0
        assert lims.cancel_callbacks() == 2
        lims.run(small({"text": TABLE}))  # Attempts that were under way end meanwhile, and must revive nothing.
    assert (states(lims), states(other)) == (["cancelled"] * 6, ["pending"])
