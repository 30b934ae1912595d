import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """As in a job. BLAS's own threads would fight the engine's for the cores."""
    with threadpool_limits(1):
        yield
