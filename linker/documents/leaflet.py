"""What every map shares. The web app serves Leaflet, and exported pages inline it."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from geolinker.documents.credit import COPYRIGHT_URL, CREDIT

if TYPE_CHECKING:
    from jinja2 import Environment

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def leaflet_folder() -> Path:
    """The folder that holds leaflet.js, leaflet.css and images/."""
    return Path(str(files("js_lib_leaflet") / "static" / "js_lib_leaflet"))


def tile_url(given: str | None = None) -> str | None:
    """The tiles' URL template: the one given, $GEOLINKER_TILES or OpenStreetMap's. "none" gives None."""
    url = given or os.environ.get("GEOLINKER_TILES") or OSM_TILES
    return None if url == "none" else url


def map_page_environment(package: str, name: str, libraries: Sequence[str] = ()) -> "Environment":
    """For a package's templates/NAME.html, with Leaflet, NAME.js and NAME.css as `script` and `style`.

    `libraries` are further scripts of that folder, which come before NAME.js.
    """
    from jinja2 import Environment, PackageLoader

    leaflet, own = leaflet_folder(), files(package) / "templates"
    script = (leaflet / "leaflet.js").read_text("utf-8").partition("//# sourceMappingURL")[0]
    script += "".join((own / file).read_text("utf-8") for file in (*libraries, f"{name}.js"))
    environment = Environment(
        loader=PackageLoader(package), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=(leaflet / "leaflet.css").read_text("utf-8") + (own / f"{name}.css").read_text("utf-8"),
        tiles=tile_url() or "none",
        copyright=COPYRIGHT_URL,
        credit=CREDIT,
    )
    return environment
