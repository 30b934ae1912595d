"""Faults are dealt only to servers that these tests started. No product code knows of them."""

import pytest

from testbed.servers import Deployment
from tests.faults.scene import LEASE, Scene


@pytest.fixture(scope="module")
def plant(needs_production):
    settings = {"lease": LEASE, "shutdown_grace": 0, "threads": 1, "callback_hosts": "127.0.0.1", "split_seconds": 1e9}
    with Deployment(production=True, **settings) as deployment:
        yield deployment


@pytest.fixture
def scene(plant):
    with Scene(plant) as scene:
        yield scene
