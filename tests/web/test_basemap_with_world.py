"""Close views of the base map, where an extract lies over the built-in world."""

import pytest

from geolinker.gazetteer.basemap import basemap
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.maps.basemaps import View
from tests.worlds import boundary, square


@pytest.mark.parametrize(("lat", "lon", "layer"), [(47.14, 9.52, "border"), (43.73, 7.42, "land")])
def test_only_at_a_coast_is_an_extract_set_off_from_what_lies_beyond(
    make_gazetteer, with_world, lat, lon, layer
):
    with Gazetteer(make_gazetteer(boundary(1, square(lat, lon, 0.02), 2, name="Freedonia"))) as gazetteer:
        drawn = basemap(gazetteer, View(lon - 0.1, lat - 0.1, lon + 0.1, lat + 0.1))
    assert [shape.layer for shape in drawn.shapes] == [layer]
