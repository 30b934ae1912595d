import pytest

from tests.support.visitor import Visitor


@pytest.fixture
def visit(browser):
    """Gives a visitor of a deployment, which must have met no fault by the test's end."""
    visitors = []

    def new_visitor(deployment):
        visitors.append(Visitor(browser, deployment.url))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.context.close()
        assert visitor.faults == []


@pytest.fixture
def own_key(embedded):
    return embedded.new_project()


@pytest.fixture
def lab(embedded, own_key):
    """A client of an empty project."""
    return embedded.client(own_key)


@pytest.fixture
def user(visit, embedded, own_key):
    """A visitor who has signed in to that project."""
    visitor = visit(embedded)
    visitor.context.request.post(f"{embedded.url}/v1/session", headers={"Authorization": f"Bearer {own_key}"})
    return visitor
