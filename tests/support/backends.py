import pytest


@pytest.fixture(params=["sqlite"])
def backend(request):
    return request.param


@pytest.fixture
def location(backend, tmp_path):
    """The path or URL of a new, empty store."""
    return str(tmp_path / "store.db")
