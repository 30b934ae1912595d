import pytest

from testbed.servers import Deployment

STRICT = {
    "callback_hosts": "127.0.0.1",
    "queue_limit": 40,
    "item_limit": 1000,
    "upload_limit": "1MB",
    "request_limit": "3MB",
}


@pytest.fixture(scope="session", params=["embedded", "production"])
def strict(request):
    """Each back end in turn, with low limits and with callbacks to loopback."""
    if request.param == "production":
        request.getfixturevalue("needs_production")
    with Deployment(request.param == "production", **STRICT) as deployment:
        yield deployment


@pytest.fixture
def key(deployment):
    return deployment.new_project()


@pytest.fixture
def http(deployment, key):
    """In an empty project, on each back end in turn. What it leaves unfinished is cancelled."""
    yield deployment.http(key)
    with deployment.client(key) as client:
        for job in [*client.jobs(state="queued"), *client.jobs(state="running")]:
            client.cancel(job)
