"""The one map of every page. The web app serves its script and style, and saved pages inline them."""

import hashlib
import os
from base64 import b64encode
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

_OWN_SCRIPTS = ("controls.js", "framing.js", "ground.js", "tiles.js", "markers.js", "layout.js", "map.js")


@cache
def map_script() -> str:
    """Leaflet, its plugin for crowded markers, and `GeoMap`, the only name that our own part adds."""
    libraries = [_leaflet() / "leaflet.js", _marker_cluster() / "leaflet.markercluster.js"]
    bare = [library.read_text("utf-8").partition("//# sourceMappingURL")[0] for library in libraries]
    own = [(_own() / name).read_text("utf-8") for name in _OWN_SCRIPTS]
    return "\n;".join(bare) + "\n;const GeoMap = (() => {\n" + "\n".join(own) + "\nreturn GeoMap;\n})();\n"


@cache
def map_style() -> str:
    return (_leaflet() / "leaflet.css").read_text("utf-8") + (_own() / "map.css").read_text("utf-8")


def tile_url(given: str | None = None) -> str | None:
    """The tiles' URL template: the one given, $GEOLINKER_TILES or OpenStreetMap's. "none" gives None."""
    url = given or os.environ.get("GEOLINKER_TILES") or OSM_TILES
    return None if url == "none" else url


def map_page_environment(package: str, name: str) -> "Environment":
    """For a package's templates/NAME.html, with the map, NAME.js and NAME.css as `script` and `style`."""
    from jinja2 import Environment, PackageLoader

    own = files(package) / "templates"
    script = map_script() + (own / f"{name}.js").read_text("utf-8")
    environment = Environment(
        loader=PackageLoader(package), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=map_style() + (own / f"{name}.css").read_text("utf-8"),
    )
    return environment


def _leaflet() -> Traversable:
    return files("js_lib_leaflet") / "static" / "js_lib_leaflet"


def _marker_cluster() -> Traversable:
    return files("xstatic.pkg.leaflet_markercluster") / "data"


def _own() -> Traversable:
    return files("geolinker.maps") / "templates"
