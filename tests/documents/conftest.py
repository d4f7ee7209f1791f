import pytest


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A folder for property tests, which cannot have a fresh one for each example."""
    return tmp_path_factory.mktemp("scratch")
