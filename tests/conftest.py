import os
import shutil

import pytest
from hypothesis import settings

from testbed.data import SHARED_DATA
from testbed.servers import Deployment, production_is_installed

pytest_plugins = ["tests.support.molecules"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("The public data sets are not at ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def needs_production():
    if not production_is_installed():
        pytest.skip("Postgres and Redis are not installed")


@pytest.fixture(scope="session")
def embedded():
    with Deployment() as deployment:
        yield deployment


@pytest.fixture(scope="session")
def production(needs_production):
    with Deployment(production=True) as deployment:
        yield deployment


@pytest.fixture(scope="session", params=["embedded", "production"])
def deployment(request):
    """Each back end in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def client(deployment):
    """A client of each back end in turn."""
    return deployment.client()


@pytest.fixture(scope="session")
def local(embedded):
    """A client of the embedded back end, for tests that no back end could change."""
    return embedded.client()


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not path:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
