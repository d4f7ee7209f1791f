"""Which of a table's columns plainly holds places, by its title."""

from collections.abc import Sequence

from geolinker.documents.formats.tables.model import title_key

PLACE_TITLES = frozenset(map(title_key, [
    "place", "places", "place name", "place names", "location", "locations", "location name", "toponym",
    "full address", "ort", "ortsname", "lieu", "lugar", "luogo", "località", "plaats", "paikka", "miejsce",
    "место", "地名", "場所", "地点", "地點", "장소",
]))  # fmt: skip
# Beside another such column, one of these is only a piece of the place.
_PERHAPS_A_PIECE = frozenset(map(title_key, [
    "address", "city", "town", "village", "locality", "settlement", "municipality", "adresse", "stadt",
    "ville", "commune", "dirección", "ciudad", "endereço", "cidade", "indirizzo", "città", "адрес", "город",
    "住所", "所在地", "地址", "城市", "주소",
]))  # fmt: skip


def is_place_title(title: object) -> bool:
    return title_key(title) in PLACE_TITLES or title_key(title) in _PERHAPS_A_PIECE


def obvious_place_column(header: Sequence[str]) -> str | None:
    """The title of the one column that holds places, unless none does or several may."""
    whole = [title for title in header if title_key(title) in PLACE_TITLES]
    titles = whole or list(filter(is_place_title, header))
    return titles[0] if len(titles) == 1 else None
