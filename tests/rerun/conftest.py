import pytest

from tests.rerun.sites import QUICK, Site, documents


@pytest.fixture
def empty(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def tiny(empty):
    """With a first version that is quick to make, for tests that never look at its topics."""
    empty.write("a", documents(20, length=5))
    empty.call(settings=QUICK)
    return empty


@pytest.fixture
def site(empty):
    """With a first version of 1,000 documents."""
    empty.write("a", documents(800))
    empty.write("b", documents(200, first=800))
    empty.call()
    return empty
