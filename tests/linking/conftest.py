import pytest

from geolinker import Linker
from tests.linking.land import ELEMENTS


@pytest.fixture(scope="module")
def land(make_gazetteer, store):
    return make_gazetteer(ELEMENTS, store)


@pytest.fixture(scope="module")
def linker(land):
    with Linker(land) as linker:
        yield linker
