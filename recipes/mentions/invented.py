"""Sentences of the kinds that the corpora lack: patterns, filled with real names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from geolinker.kinds import LOCAL_DIVISIONS, NATURE, Kind
from geolinker.mentions.languages.language import language_of
from geolinker.mentions.tagging.network import CLASSES, NAME, PERSON
from geolinker.names import rules
from recipes.mentions.examples import NO_PLACE, Mark
from recipes.mentions.lexicon import english_statistics
from recipes.mentions.places import Tags, name_in, world

Slots = dict[str, list[str]]

_SLOT = re.compile(r"\{(\w+)\}")
_MARKUP = re.compile(r"(\[|\|\w+\])")
_PLAIN_NAME = re.compile(r"[^\[\]{}|;()/（）]{2,28}")
_IN_PERSON = re.compile(r" (?:\w\. )?")
_MAJOR_POPULATION = 300_000
_COMMONEST = 1500
_RAREST = -17.5  # log probability
_KATAKANA_NAME = re.compile("[ァ-ヺー]{3,10}")
_JAPANESE_NAME = re.compile(r"[^A-Za-z]+")


class Patterns:
    """A language's sentence patterns. `names` fill the slots that the file leaves open."""

    def __init__(self, language: str, names: Slots, seed: int) -> None:
        data = rules.read_data(Path(__file__).with_name("data") / f"{language}.toml")
        lines = {"sentence": data["sentence"], **data["slots"]}
        self._slots = {
            **{slot: text.strip().splitlines() for slot, text in lines.items()},
            **{slot: rules.split_list(text) for slot, text in data["choices"].items()},
            **names,
        }
        self._random = random.Random(seed)

    def fill(self, slot: str) -> tuple[str, list[Mark]]:
        text, marks, opened = "", [], []
        for part in _MARKUP.split(self._expand(slot)):
            if part == "[":
                opened.append(len(text))
            elif part.startswith("|"):
                start = opened.pop()
                marks += [] if opened else [_mark(start, len(text), part[1:-1])]
            else:
                text += part
        return text, _with_whole_people(text, marks)

    def _expand(self, slot: str) -> str:
        text = _SLOT.sub(lambda inner: self._expand(inner[1]), self._random.choice(self._slots[slot.lower()]))
        return text.upper() if slot.isupper() else text.capitalize() if slot.istitle() else text


def _mark(start: int, end: int, tag: str) -> Mark:
    if tag in CLASSES:
        return Mark(start, end, NAME, (tag,))
    return Mark(start, end, tag if tag in ("NOM", PERSON) else NO_PLACE)


def _with_whole_people(text: str, marks: list[Mark]) -> list[Mark]:
    """A given name and a surname are one span."""
    joined: list[Mark] = []
    for mark in marks:
        is_second = joined and joined[-1].label == mark.label == PERSON
        if is_second and _IN_PERSON.fullmatch(text, joined[-1].end, mark.start):
            joined[-1] = joined[-1]._replace(end=mark.end)
        else:
            joined.append(mark)
    return joined


def world_slots(language: str) -> Slots:
    """Places as this language calls them, and people and common words as English has them."""
    slots: Slots = defaultdict(list)
    for place in world():
        is_written = language_of(language).is_spaced or f"name:{language}" in place.tags
        if not (is_written and _PLAIN_NAME.fullmatch(name := name_in(place, language))):
            continue
        if place.kind in LOCAL_DIVISIONS:
            # Texts name large places more often than small ones.
            slots["town"] += [f"[{name}|LOC]"] * (1 + min(150, place.population // 15_000))
        elif place.kind in NATURE | {Kind.STATE, Kind.COUNTRY}:
            slots["nature" if place.kind in NATURE else place.kind.label].append(f"[{name}|LOC]")
    slots["hashtag"] = [f"[#{town[1:].replace(' ', '')}" for town in slots["town"] if "-" not in town]
    return slots | _english_words()


@cache
def _english_words() -> Slots:
    slots: Slots = {}
    # A Brown cluster holds words that are used alike, so a few seeds bring many of their kind.
    clusters = english_statistics("cluster")
    seeds = {
        "given": "John Maria Henry Susan David Sarah Ahmed Mike Jennifer Peter Anna",
        "family": "Smith Johnson Garcia Miller Anderson Nguyen Schmidt Murphy Kowalski Thompson Patel Olson",
        "noun": "festival budget project program agreement election system crisis industry fire",
        "plural": "officials residents schools businesses troops projects voters relations",
        "role": "teacher officer lawyer farmer teenager worker",
        "quality": "federal private popular modern local peaceful",
        "capitalised": "Health Development Community Energy Youth Safety Business",
    }
    for slot, words in seeds.items():
        wanted = {clusters[word] for word in words.split()} - {0}
        is_cased_alike = str.islower if words.islower() else str.istitle
        alike = [w for w, c in clusters.items() if c in wanted and w.isalpha() and is_cased_alike(w)]
        slots[slot] = alike if slot == "family" else alike[:_COMMONEST]
    frequency = english_statistics("prob")
    slots["word"] = [
        word
        for word, log_probability in frequency.items()
        if word.isalpha() and word.islower() and -10 > log_probability > frequency.get(word.title(), _RAREST)
    ]
    return slots


def japanese_names(japan: Iterable[Tags]) -> Slots:
    slots: Slots = defaultdict(list)
    for tags in japan:
        if _PLAIN_NAME.fullmatch(name := tags["name"]) and (slot := _japanese_slot(tags)):
            if slot == "town":
                slots["stem"].append(name[:-1])
                slots[slot] += [f"[{name}|LOC]", f"[{name[:-1]}|LOC]"][: len(name) - 1]
            elif slot == "station":
                slots[slot].append(f"[{name.removesuffix('駅')}駅|FAC]")
            elif slot == "eatery" or (_JAPANESE_NAME.fullmatch(name) and len(name) < 12):
                name_class = {"state": "LOC", "nature": "LOC", "railway": "LINE"}.get(slot, "FAC")
                slots[slot].append(f"[{name}|{name_class}]")
    for place in world():
        if _KATAKANA_NAME.fullmatch(name := name_in(place, "ja")):
            slots["abroad"].append(name)
        if place.population > _MAJOR_POPULATION and "name:ja" in place.tags:
            slots["country"] += [
                f"[{name}|LOC]" for name in [name_in(place, "ja")] if _PLAIN_NAME.fullmatch(name)
            ]
    return slots


def _japanese_slot(tags: Tags) -> str | None:
    name = tags["name"]
    if tags.get("place") in ("city", "town", "village"):
        return "town"
    if tags.get("admin_level") == "4":
        return "state"
    if tags.get("railway") == "station":
        return "station"
    if tags.get("amenity") in ("restaurant", "cafe"):
        return "eatery"
    if tags.get("tourism") in ("hotel", "guest_house"):
        return "lodging"
    if tags.get("natural") in ("peak", "volcano", "water") or tags.get("place") == "island":
        return "nature"
    if "route" in tags and name.endswith("線"):
        return "railway"
    is_sight = {"tourism", "historic", "leisure"} & tags.keys() or tags.get("amenity") == "place_of_worship"
    return "sight" if is_sight and "name:en" in tags else None
