"""A travel note to try the form with, written around places that the loaded gazetteer really has."""

import re
from collections.abc import Iterator
from functools import partial
from string import Formatter

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Place
from geolinker.kinds import Kind

_WORLD = Box(-180, -90, 180, 90)
_TOWNS = (Kind.CITY, Kind.TOWN, Kind.VILLAGE)

# Each part of the day: the kinds that can play it, and how many degrees from the town to look.
_ROLES = {
    "station": ((Kind.STATION,), 0.05),
    "sight": ((Kind.CASTLE, Kind.TEMPLE, Kind.SHRINE, Kind.CHURCH), 0.05),
    "park": ((Kind.PARK, Kind.SQUARE), 0.05),
    "museum": ((Kind.MUSEUM, Kind.ZOO), 0.05),
    "river": ((Kind.RIVER,), 0.05),
    "next_town": (_TOWNS, 1.0),
}
# A sentence is left out where the gazetteer has nothing for it.
_SENTENCES = {
    "en": (
        "We arrived in {town} early on Saturday. ",
        "Our train stopped at {station}. ",
        "We spent the morning at {sight}. ",
        "After a picnic in {park}, the rain began. ",
        "We waited it out in {museum}. ",
        "In the evening we walked along the {river}. ",
        "\n\nOn Sunday we drove to {next_town} and had lunch at a small restaurant. ",
        "I would like to go back to {town} next year.",
    ),
    "ja": (
        "土曜の朝早く、{town}に着きました。",
        "{station}で電車を降ります。",
        "午前中は{sight}を見て回りました。",
        "{park}でお弁当を食べていると、雨が降ってきました。",
        "午後は{museum}で過ごしました。",
        "夕方は{river}のほとりを散歩しました。",
        "\n\n日曜は{next_town}まで足をのばし、小さな食堂で昼ごはん。",
        "春になったら、また{town}に行きたいです。",
    ),
}
_STATION = {"en": " Station", "ja": "駅"}  # which stations' names often lack
# A name that reads as one in a sentence: no list, bracket or number.
_PLAIN_NAME = re.compile(r"[^\d()（）/;:,\[\]]{2,32}")


def examples(gazetteer: Gazetteer) -> list[str]:
    """One note in English, and before it one in Japanese if its town is in Japan."""
    with gazetteer.snapshot():
        most_prominent = partial(gazetteer.in_box, _WORLD, limit=1, world=gazetteer.extent is None)
        centres = most_prominent(kinds=_TOWNS) or most_prominent()
        return [
            _note(lang, _cast(gazetteer, town, lang))
            for town in centres
            for lang in (("ja", "en") if town.country_code == "JP" else ("en",))
        ]


def _cast(gazetteer: Gazetteer, town: Place, lang: str) -> dict[str, str]:
    cast = {"town": next(_names(gazetteer, [town], lang), town.name)}
    for role, (kinds, reach) in _ROLES.items():
        box = Box(town.lon - reach, town.lat - reach, town.lon + reach, town.lat + reach)
        names = _names(gazetteer, gazetteer.in_box(box, kinds=kinds, limit=20), lang)
        if name := next((name for name in names if name not in cast.values()), None):
            cast[role] = name
    if "station" in cast and _STATION[lang].lower() not in cast["station"].lower():
        cast["station"] += _STATION[lang]
    return cast


def _names(gazetteer: Gazetteer, places: list[Place], lang: str) -> Iterator[str]:
    """The names that the places have in this language, and then their local ones."""
    tags = gazetteer.tags([place.id for place in places])
    translated = [tags[place.id].get(f"name:{lang}", "") for place in places]
    return filter(_PLAIN_NAME.fullmatch, translated + [place.name for place in places])


def _note(lang: str, cast: dict[str, str]) -> str:
    sentences = [
        sentence.format_map(cast)
        for sentence in _SENTENCES[lang]
        if all(role in cast for _, role, _, _ in Formatter().parse(sentence) if role)
    ]
    return "".join(sentences).replace(" \n", "\n")
