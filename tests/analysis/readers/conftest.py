import pytest

from consensa.datasets import Upload
from consensa.errors import ConsensaError
from consensa_analysis import readers
from consensa_analysis.readers.source import Source


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """`read(text or bytes, **options)` gives the contents and the table."""
    path = tmp_path_factory.mktemp("readers") / "upload"

    def reading(content, limit=2**30, item_limit=2**30, **options):
        path.unlink(missing_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return readers.read(Source(path, Upload(**options), limit, item_limit))

    return reading


@pytest.fixture(scope="session")
def refusal(read):
    """`refusal(content, **options)` gives the error as `code: detail`."""

    def refusing(content, **options):
        with pytest.raises(ConsensaError) as caught:
            read(content, **options)
        return f"{caught.value.code}: {caught.value.detail}"

    return refusing
