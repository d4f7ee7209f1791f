"""Where Leaflet is installed. The web app serves it, and the HTML export inlines it."""

from importlib.resources import files
from pathlib import Path

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def leaflet_folder() -> Path:
    """The folder that holds leaflet.js, leaflet.css and images/."""
    return Path(str(files("js_lib_leaflet") / "static" / "js_lib_leaflet"))
