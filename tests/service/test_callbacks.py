"""Callbacks, sent to a receiver that each test starts on loopback."""

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from consensa import InvalidInput
from consensa_store.callbacks import check_url
from testbed.receiver import receiver
from testbed.requests import TABLE, endless, refusal, small
from testbed.servers import wait_until


@pytest.fixture
def lims(strict):
    return strict.client(strict.new_project())


def delivery(lims, about, **wanted):
    def matching():
        return [each for each in lims.callbacks(about=about.id) if wanted.items() <= each.model_dump().items()]

    (found,) = wait_until(matching)
    return found


def test_a_callback_is_signed_and_repeated_until_it_is_accepted(strict, lims):
    with receiver([500]) as hook:
        job = lims.submit(small({"text": TABLE}), external_id="plate-17", callback_url=hook.url)
        record = delivery(lims, job, state="delivered")
    assert record.attempts == len(hook.calls) == 2
    for call in hook.calls:
        event = Webhook(lims.signing_secret()).verify(call.body, call.headers)
        assert call.headers["webhook-id"] == record.id
        assert (event["type"], event["data"]["id"], event["data"]["external_id"]) == (
            "job.succeeded",
            job.id,
            "plate-17",
        )
    other = strict.client(strict.new_project())
    assert list(other.callbacks()) == list(other.callbacks(about=job.id)) == []
    with pytest.raises(WebhookVerificationError):
        Webhook(other.signing_secret()).verify(call.body, call.headers)


def test_every_way_of_ending_is_announced_once(strict):
    key = strict.new_project()
    lims = strict.client(key)
    with receiver() as hook:
        jobs = [small({"text": TABLE}), small({"text": TABLE}, k=99), endless(strict.http(key))]
        batch = lims.submit_batch([job | {"callback_url": hook.url} for job in jobs], callback_url=hook.url)
        lims.cancel(batch.jobs[2])
        lims.cancel(batch.jobs[2])
        for about in (batch, *batch.jobs):
            delivery(lims, about, state="delivered")
    assert sorted(call.event["type"] for call in hook.calls) == [
        "batch.finished",
        "job.cancelled",
        "job.failed",
        "job.succeeded",
    ]


def test_a_redirect_is_not_followed(lims):
    with receiver() as elsewhere, receiver([307] * 20, [("Location", elsewhere.url)]) as hook:
        job = lims.submit(small({"text": TABLE}), callback_url=hook.url)
        delivery(lims, job, state="pending", last_error="The receiver answered 307.")
    assert elsewhere.calls == []


def test_a_renewed_secret_replaces_the_old_one(strict):
    http = strict.http(strict.new_project())
    old, new = http.get("/v1/callbacks/secret").json(), http.post("/v1/callbacks/secret").json()
    assert old != new == http.get("/v1/callbacks/secret").json()


def test_no_host_is_allowed_by_default(http):
    with receiver() as hook:
        job = small({"text": TABLE}, callback_url=hook.url)
        assert refusal(http.post("/v1/jobs", json=job)) == (422, "callback_host_not_allowed")
        batch = {"jobs": [{}], "callback_url": hook.url}
        assert refusal(http.post("/v1/batches", json=batch)) == (422, "callback_host_not_allowed")
        (failure,) = http.post("/v1/batches", json={"jobs": [job]}).json()["failures"]
    assert failure["error"]["code"] == "callback_host_not_allowed"
    assert http.get("/v1/callbacks").json()["items"] == hook.calls == []


def test_the_allow_list_matches_whole_hosts_and_ports():
    """Addresses are only parsed here; nothing is sent."""
    allowed = ["lims.example", "eln.example:443"]
    for url in ("http://lims.example:81/a", "https://LIMS.example/", "https://eln.example/a?b"):
        check_url(url, allowed)
    others = ["lims.example.other.example", "sub.lims.example", "lims.example@other.example", "eln.example", "", "["]
    for host in others:
        with pytest.raises(InvalidInput):
            check_url(f"http://{host}/lims.example", allowed)
