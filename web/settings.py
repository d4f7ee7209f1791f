"""How one server is set up, and the limits that it keeps."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.maps.leaflet import OSM_TILES
from geolinker.web.refusals import TooLargeError

MAX_BODY_BYTES = 8 * 2**20
MAX_UPLOAD_BYTES = 64 * 2**20
MAX_DOCUMENT_CLUSTERS = 2_000
MAX_DOCUMENT_CHARACTERS = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    public_url: str | None = None  # the address that users type, where a proxy or a DNS name is in front
    tiles: str | None = None  # a URL template, or "none"; unset, OSM's tiles are offered but start off
    tile_credit: str = ""

    def __post_init__(self) -> None:
        if self.public_url and _origin_of(self.public_url) != self.public_url.rstrip("/"):
            raise InputError(f"{self.public_url!r} is not an address like https://geo.example.org", "--url")
        if self.tile_url and not (self.tile_origin and "{z}" in self.tile_url):
            raise InputError(f"{self.tile_url!r} is not 'none' or a template like {OSM_TILES}", "--tiles")

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the server."""
        return is_loopback(self.host) and self.public_url is None

    @property
    def public_origin(self) -> str | None:
        return self.public_url and self.public_url.rstrip("/").lower()

    @property
    def tile_url(self) -> str | None:
        return None if self.tiles == "none" else self.tiles or OSM_TILES

    @property
    def tile_origin(self) -> str | None:
        return self.tile_url and _origin_of(self.tile_url.replace("{s}", "*"))


def check_size(document: Document) -> None:
    """Refuse a document that would keep a request, or a browser, busy for too long."""
    groups = document.mentions if document.clusters is None else document.clusters
    if len(groups or ()) > MAX_DOCUMENT_CLUSTERS or len(document.text or "") > MAX_DOCUMENT_CHARACTERS:
        raise TooLargeError(
            f"Document {document.id[:80]!r} is past the limit of {MAX_DOCUMENT_CLUSTERS:,} clusters "
            f"or {MAX_DOCUMENT_CHARACTERS:,} characters. Split it, or use `geolinker link`."
        )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _origin_of(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return f"{parts.scheme}://{parts.netloc}" if parts.scheme in ("http", "https") and parts.netloc else None
