"""An edition's registers of places: TEI's `listPlace`, in the file that points to it or beside that file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from geolinker.disk import files
from geolinker.documents.formats.tables.degrees import cell_point
from geolinker.documents.formats.xmltext import BodyText, Element, as_utf8
from geolinker.documents.model import Cluster, Link, PlaceSummary, Review
from geolinker.documents.urls import canonical_url, geonames_url, is_web_url, source_of
from geolinker.documents.validation import MAX_NAME_CHARACTERS
from geolinker.errors import InputError
from geolinker.notices import counted, notify, quoted

BY_REGISTER = "TEI register"
BY_REF = "TEI ref"
_NAMES = ("placeName", "geogName", "name", "settlement", "district", "region", "country", "bloc")
_MOST_NAMES = 4
_SOURCE_ORDER = ("osm", "wikidata", "geonames", "wikipedia", "web")
_GLOSS = re.compile(r"\s*\[[^\]]*\]")
_MOST_INTRODUCTION_CHARACTERS = 500  # of a register's own text


@dataclass
class RegisterEntry:
    element: Element
    names: list[str] = field(default_factory=list)
    country: str | None = None
    point: tuple[float, float] | None = None  # latitude, longitude
    urls: list[str] = field(default_factory=list)

    def cluster(self, id: str) -> Cluster:
        """A `geo` or a gazetteer's `idno` decides where the place is. Otherwise the entry is a guide."""
        cluster = Cluster(id, names=self.names[:_MOST_NAMES], near=self.point)
        urls = sorted(self.urls, key=lambda url: _SOURCE_ORDER.index(source_of(url)))
        known = [url for url in urls if source_of(url) != "web"]
        if known or self.point:
            lat, lon = self.point or (None, None)
            best, *same = known or urls[:1] or [""]
            cluster.link = Link(
                "MATCH",
                source_of(best) if best else None,
                best or None,
                same_urls=same,
                lat=lat,
                lon=lon,
                reason="the edition's register says so",
                place=PlaceSummary(next(iter(self.names), None)),
                review=Review(who=BY_REGISTER),
            )
        if self.country and not self.point and self.country not in self.names:
            cluster.within = [self.country]
        return cluster


Register = dict[str, RegisterEntry]


def register_of(body: BodyText, where: str) -> Register:
    """A file's entries by `xml:id`. One without an id is called by its number."""
    return {
        place.attributes.get("xml:id") or f"place {number}": _entry(place, where)
        for number, place in enumerate(body.entries, 1)
    }


def is_register(body: BodyText) -> bool:
    """Whether the file is a list of places, rather than a text that has one."""
    return bool(body.entries) and not body.places and len(body.text) <= _MOST_INTRODUCTION_CHARACTERS


def _entry(place: Element, where: str) -> RegisterEntry:
    entry = RegisterEntry(place)
    named = [child for tag in _NAMES for child in place.children or () if child.name == tag]
    named = [
        child for child in named if child.name == named[0].name
    ]  # <settlement> beside a name is its town
    names = (_GLOSS.sub("", child.all_text())[:MAX_NAME_CHARACTERS] for child in named)
    entry.names = list(dict.fromkeys(filter(None, names)))
    pointers = [each.attributes.get(name, "") for each in (place, *named) for name in ("sameAs", "ref")]
    for part in _own_parts(place):
        if part.name == "country":
            entry.country = entry.country or part.all_text() or part.attributes.get("key")
        elif part.name == "idno":
            pointers.append(_url_in_idno(part))
        elif part.name == "geo" and not entry.point:
            try:
                entry.point = cell_point(part.all_text())
            except InputError as error:
                notify(f"{where}: the geo of {quoted(''.join(entry.names[:1]))} is left out: {error.cause}")
    entry.urls = web_urls(" ".join(pointers))
    return entry


def _own_parts(place: Element) -> Iterator[Element]:
    """Its children and those of its locations. A location that names another place has that place's geo."""
    for child in place.children or ():
        yield child
        if child.name == "location":
            parts = child.children or []
            is_elsewhere = any(part.name == "placeName" and part.pointer for part in parts)
            yield from (part for part in parts if not (is_elsewhere and part.name == "geo"))


def _url_in_idno(idno: Element) -> str:
    text = idno.all_text()
    scheme = f"{idno.attributes.get('type')} {idno.attributes.get('subtype')}".lower()
    if "geonames" in scheme and text.isdecimal():
        return geonames_url(text)
    return canonical_url(text) if "wikidata" in scheme or "osm" in scheme else text


def web_urls(pointers: str) -> list[str]:
    """The web addresses among an attribute's pointers."""
    urls = filter(is_web_url, pointers.split())
    return list(dict.fromkeys(url if source_of(url) == "web" else canonical_url(url) for url in urls))


def entry_id(pointer: str) -> str:
    """The `xml:id` that "#p2", "places.xml#p2", "pl:p2" or a key means."""
    return re.split("[#:]", pointer)[-1]


class RegisterFinder:
    """Looks for an entry outside the file that points to it, and reads each register once.

    It tries the `given` files, the file that the pointer names, and then the registers in the edition's own
    folder. Only with `above` does it leave that folder, for the one above and wherever a pointer leads.
    """

    def __init__(self, given: Sequence[Path] = (), *, above: bool = False) -> None:
        self._above = above
        self._registers = {path: _read(path, only_registers=False) for path in given}
        self._given = list(given)
        self._folders: dict[Path, list[Path]] = {}
        for path in given:
            if not self._registers[path]:
                raise InputError("it has no listPlace with places in it", files.name_of(path))

    def find(self, pointer: str, edition: Path) -> RegisterEntry | None:
        for path in self._candidates(pointer, edition.resolve().parent):
            if entry := self._registers[path].get(entry_id(pointer)):
                return entry
        return None

    def _candidates(self, pointer: str, folder: Path) -> Iterator[Path]:
        yield from self._given
        named = PurePosixPath(unquote(pointer.rpartition("#")[0]))
        paths = [folder / named, folder / named.name] if self._above else [folder / named.name]
        yield from self._with_entries(paths, only_registers=False)
        for each in (folder, folder.parent) if self._above else (folder,):
            if each not in self._folders:
                self._folders[each] = list(self._with_entries(sorted(each.glob("*.*")), only_registers=True))
            yield from self._folders[each]

    def _with_entries(self, paths: Iterable[Path], *, only_registers: bool) -> Iterator[Path]:
        for path in paths:
            if path not in self._registers and files.suffix_of(path) in (".xml", ".tei"):
                self._registers[path] = {}
                with suppress(InputError, OSError):  # a neighbour that cannot be read is no register
                    self._registers[path] = (
                        _read(path, only_registers=only_registers) if path.is_file() else {}
                    )
                if entries := self._registers[path]:
                    notify(f"{files.name_of(path)}: read as a register of {counted(len(entries), 'place')}.")
            if self._registers.get(path):
                yield path


def _read(path: Path, *, only_registers: bool) -> Register:
    where = files.name_of(path)
    with files.open_binary(path) as stream:
        content, _ = as_utf8(files.read_whole(stream, where), where)
    if b"listPlace" not in content:
        return {}
    body = BodyText(content, where)
    return register_of(body, where) if is_register(body) or not only_registers else {}
